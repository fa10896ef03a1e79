"""The web app, as a real server in a real browser."""

import http.client
import shutil
import socket
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import numpy as np
import psutil
import pytest
from collage.web.server import SETTINGS
from PIL import Image
from playwright.sync_api import expect, sync_playwright

import collage

ROOT = Path(__file__).parents[1]
COMMANDS = {
    "collage serve": ["collage", "serve", "--port"],
    "streamlit run": ["streamlit", "run", str(ROOT / "streamlit_app.py"), "--server.port"],
}


def status(port, host):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=10)
    connection.request("GET", "/", headers={"Host": host})
    return connection.getresponse().status


@pytest.fixture(scope="module", params=COMMANDS)
def server(request, tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    folder = tmp_path_factory.mktemp("server")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COLLAGE_CACHE_DIR", str(folder))
        patch.setenv("STREAMLIT_SERVER_HEADLESS", "true")
        process = subprocess.Popen([sys.executable, "-m", *COMMANDS[request.param], str(port)], cwd=folder)
    try:
        for _ in range(300):
            try:
                status(port, "localhost")
                break
            except ConnectionError:
                time.sleep(0.2)
        yield port, process.pid
    finally:
        process.kill()
        process.wait()


def test_both_start_commands_have_the_same_settings():
    sections = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text())
    assert {f"{name}.{key}": value for name, keys in sections.items() for key, value in keys.items()} == SETTINGS


def test_it_listens_on_loopback_only_and_refuses_a_foreign_host(server):
    port, pid = server
    listening = [link.laddr for link in psutil.Process(pid).net_connections() if link.status == psutil.CONN_LISTEN]
    assert listening == [("127.0.0.1", port)]
    assert (status(port, f"localhost:{port}"), status(port, "photos.example")) == (200, 400)


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on the PATH")
def test_upload_pick_a_size_and_download(server, folder):
    (folder / "**bad**.jpg").write_text("not a photo")
    files = sorted(folder.iterdir())
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(120_000)
        requested = []
        page.on("request", lambda request: requested.append(request.url))
        page.goto(f"http://127.0.0.1:{server[0]}")
        page.get_by_role("combobox").click()
        page.get_by_role("option", name="Screen").click()
        page.locator("input[type=file]").set_input_files(files)
        expect(page.get_by_text("**bad**.jpg: not an image")).to_be_visible(timeout=120_000)
        expect(page.get_by_test_id("stImage").locator("img")).to_have_js_property("naturalWidth", 1400)
        with page.expect_download() as download:
            page.get_by_role("button", name="Download PNG").click()
        downloaded = np.asarray(Image.open(download.value.path()))
    assert np.array_equal(downloaded, collage.make(files, (1920, 1080), gap=12).image)
    assert all(url.startswith(("http://127.0.0.1", "blob:", "data:")) for url in requested)
