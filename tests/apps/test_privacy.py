"""Nothing contacts anybody or writes a device id. strace watches, since native code passes Python's hooks by."""

import http.server
import os
import re
import shutil
import socket
import subprocess
import sys
import threading
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from tests.browser import Visit
from tests.servers import serving

ROOT = Path(__file__).parents[2]
STARTS = {
    "collage serve": ["collage", "serve", "--port"],
    "streamlit run": ["streamlit", "run", ROOT / "streamlit_app.py", "--server.port"],
}
KEPT = ("PATH", "PYTHONPATH", "LANG", "COLLAGE_CACHE_DIR", "COLLAGE_DATA_DIR", "COLLAGE_MODEL_DIR")


class Watch:
    """A new user's empty home, and a record of every network address that their programs turn to."""

    def __init__(self, folder):
        self.home, self.log = folder / "home", folder / "strace.log"
        self.home.mkdir()
        calls = "trace=connect,sendto,sendmsg,sendmmsg"
        self.prefix = ["strace", "-D", "-f", "--seccomp-bpf", "-qq", "-s", "0", "-e", calls, "-o", self.log]

    def contacts(self):
        return re.findall(r"sa_family=AF_INET6?, [^}]*", self.log.read_text())

    def traces(self):
        return self.contacts() + [str(path) for path in self.home.rglob("*") if path.is_file()]

    def run(self, *arguments):
        subprocess.run([*self.prefix, sys.executable, *arguments], cwd=self.home.parent, check=True)


@pytest.fixture
def plain_environment(album, monkeypatch):
    """Drops whatever might turn telemetry off for us: this process's variables, and those that mark a CI run."""
    for name in set(os.environ) - set(KEPT):
        monkeypatch.delenv(name)


@pytest.fixture
def watch(tmp_path, plain_environment, monkeypatch):
    if not shutil.which("strace"):
        pytest.skip("needs strace on the PATH")
    watch = Watch(tmp_path)
    monkeypatch.setenv("HOME", str(watch.home))
    return watch


def test_the_watch_sees_a_childs_native_connection_and_a_new_file(watch):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        shell = ["bash", "-c", f"echo id > ~/id; echo event > /dev/tcp/127.0.0.1/{port}"]
        watch.run("-c", f"import subprocess; subprocess.run({shell})")
    contact, file = watch.traces()
    assert f"htons({port})" in contact and file.endswith("id")


def test_a_collage(watch):
    watch.run("-m", "collage", "demo")
    assert (watch.home.parent / "demo.jpg").exists() and watch.traces() == []


def test_the_libraries_of_the_export(watch):
    watch.run("-c", "import scoring.training.export, onnxscript, torch.onnx")
    assert watch.traces() == []


@pytest.mark.parametrize("start", STARTS)
def test_the_server_and_its_pages(start, watch, browser, tmp_path):
    with serving(*STARTS[start], folder=tmp_path, under=watch.prefix) as server:
        visit = Visit(browser, server.url)
        visit.page.get_by_role("button", name="Try the samples").click()
        expect(visit.page.locator(".cell")).to_have_count(6)
        for title, path in ("Why this layout", "why"), ("Method lab", "lab"), ("Rate", "rate"):
            visit.page.get_by_role("link", name=title).click()
            visit.page.wait_for_url(f"**/{path}")
            expect(visit.page.locator("[data-test-script-state=notRunning]")).to_have_count(1)
            visit.note_icons()
        visit.page.goto(f"{server.url}/api/docs")
        expect(visit.page.get_by_text("Make Collage")).to_be_visible()
        visit.note_icons()
        visit.close()
    assert [url for url in visit.requests if not url.startswith((server.url, "blob:", "data:"))] == []
    assert watch.traces() == [] and not visit.errors


@pytest.mark.parametrize("start", STARTS)
def test_serving_other_computers_looks_up_no_address(start, tmp_path):
    """The look-ups are replaced, so that they go nowhere even if this fails."""
    (tmp_path / "spy.py").write_text(
        "import pathlib, runpy, sys\n"
        "from streamlit import net_util\n"
        "net_util.get_external_ip = net_util.get_internal_ip = pathlib.Path('asked').touch\n"
        "runpy.run_module(sys.argv.pop(1), run_name='__main__')\n"
    )
    *command, port = STARTS[start]
    host = "--host" if start == "collage serve" else "--server.address"
    with serving("spy", *command, host, "0.0.0.0", port, folder=tmp_path, COLLAGE_TOKEN=os.urandom(16).hex()) as server:
        assert httpx.get(f"{server.url}/api/health", timeout=60).status_code == 200
    assert not (tmp_path / "asked").exists()


def test_trainings_download_asks_for_the_file_and_tells_nothing_more(plain_environment, tmp_path):
    seen = []

    class Hub(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append((self.path, self.headers["User-Agent"]))
            self.send_error(404)

        do_HEAD = do_POST = do_GET

    with http.server.HTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever).start()
        variables = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HUB_CACHE": str(tmp_path)}
        variables |= {"HOME": str(tmp_path), "COLLAGE_MODEL_DIR": ""}
        script = "import torch; from scoring.training.dinov2 import Dinov2; Dinov2(torch.device('cpu'))"
        subprocess.run([sys.executable, "-c", script], env=os.environ | variables, capture_output=True)
        hub.shutdown()
    [(path, agent)] = set(seen)
    assert path == "/facebook/dinov2-small/resolve/main/model.safetensors" and "torch" not in agent
