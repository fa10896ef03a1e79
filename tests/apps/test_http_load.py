"""A server that stays up: stalled clients, clients that leave, large work, and a lack of room or files."""

import errno
import json
import os
import select
import socket
import threading
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import pytest
import uvicorn
from starlette.applications import Starlette

from carriers.backend.batch import CPU_WORKERS
from carriers.backend.stopping import check_stop
from collage.apps import serve
from collage.apps.http import queue, stalls, tasks
from collage.options import MachineOptions
from tests.pictures import encoded, noise
from tests.servers import eventually, free_port, serving

PHOTO = encoded(noise(48, 32, 0))
SMALL, LARGE = {"size": "60x40px"}, {"size": "9000x6000"}
PART = b'--b\r\nContent-Disposition: form-data; name="photos"; filename="a"\r\n\r\n'
posix = pytest.mark.skipif(os.name == "nt", reason="needs ulimit")


@pytest.fixture
def spool(tmp_path, monkeypatch):
    (folder := tmp_path / "tmp").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    return folder


@pytest.fixture
def client(spool, monkeypatch):
    """The whole server but for Streamlit's pages, in this process, so that its limits can be lowered."""
    monkeypatch.setattr(serve, "warm_up", lambda machine: None)
    app = Starlette(**serve.web_app("127.0.0.1", "", MachineOptions())[1])
    server = uvicorn.Server(uvicorn.Config(app, port=free_port(), log_config=None, timeout_graceful_shutdown=1))
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    eventually(lambda: server.started)
    with httpx.Client(base_url=f"http://127.0.0.1:{server.config.port}", timeout=60) as client:
        yield client
    server.should_exit = True
    thread.join(30)


@pytest.fixture
def endless(monkeypatch):
    """Large collages run until they are stopped, and then until `may_end` is set. Lists those that are running."""
    running, may_end, make = [], threading.Event(), tasks.make
    may_end.set()

    def run(progress):
        running.append(True)
        try:
            while not threading.Event().wait(0.01):
                check_stop()
        finally:
            may_end.wait(30)
            running.pop()

    def prepare(form, machine):
        task = make(form, machine)
        return task._replace(run=run) if task.is_large else task

    monkeypatch.setattr(tasks, "make", prepare)
    return running, may_end


@contextmanager
def sending(client, data):
    with socket.create_connection(("127.0.0.1", client.base_url.port), timeout=30) as connection:
        connection.sendall(data)
        yield connection


def head(line="POST /api/collages", kind="multipart/form-data; boundary=b", length=100_000, cookie=""):
    fields = f"Host: localhost\r\nContent-Type: {kind}\r\nContent-Length: {length}\r\nCookie: {cookie}"
    return f"{line} HTTP/1.1\r\n{fields}\r\n\r\n".encode()


def post(client, path, form):
    return client.post(f"/api/{path}", files={"photos": PHOTO}, data=form)


def queued(client):
    return client.get("/api/health").json()["queued"]


@pytest.mark.parametrize("start", [head() + PART, head()[:-4] + b"\r\nMore: "], ids=["body", "headers"])
@pytest.mark.parametrize("trickles", [False, True])
def test_a_request_that_stalls_or_trickles_times_out(client, spool, monkeypatch, start, trickles):
    monkeypatch.setattr(stalls, "PATIENCE", 0.5)
    with sending(client, start) as connection:
        eventually(lambda: select.select([connection], [], [], 0.1)[0] or connection.sendall(b"x" * trickles), 30)
        assert connection.recv(1000).startswith(b"HTTP/1.1 408")
    assert not list(spool.iterdir())


def test_a_slow_but_steady_upload_gets_through(client, monkeypatch):
    monkeypatch.setattr(stalls, "PATIENCE", 1)

    def body():
        for chunk in PART + PHOTO, *[bytes(5000)] * 15, b"\r\n--b--\r\n":
            yield chunk
            threading.Event().wait(0.1)

    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    assert client.post("/api/score", content=body(), headers=headers).status_code == 200


def test_an_answer_that_nobody_reads_is_dropped(client, monkeypatch):
    monkeypatch.setattr(stalls, "PATIENCE", 0.2)
    monkeypatch.setattr(tasks, "score", lambda *_: tasks.Task(lambda _: tasks.Answer(bytes(50_000_000))))
    body = PART + b"x\r\n--b--\r\n"
    with sending(client, head("POST /api/score", length=len(body)) + body) as connection:
        connection.recv(1)
        threading.Event().wait(1.5)
        assert 0 < len(connection.makefile("rb").read()) < 50_000_000


def test_the_web_apps_uploads_time_out_too(client, monkeypatch):
    client.get("/", headers={"Accept": "text/html"})
    work = client.post("/studio/collages").json()["id"]
    monkeypatch.setattr(stalls, "PATIENCE", 0.5)
    cookie = "; ".join(f"{name}={value}" for name, value in client.cookies.items())
    with sending(client, head(f"PUT /studio/collages/{work}/uploads?name=a.jpg&key=a", cookie=cookie)) as connection:
        assert connection.recv(1000).startswith(b"HTTP/1.1 408")


def test_stalled_uploads_keep_nobody_out(client, spool):
    with ExitStack() as stack:
        stalled = [stack.enter_context(sending(client, head() + PART)) for _ in range(stalls.MOST_ARRIVING + 6)]
        eventually(lambda: len(select.select(stalled, [], [], 0)[0]) == 6, 20)
        assert post(client, "collages", SMALL).status_code == 200
    eventually(lambda: not list(spool.iterdir()), 20)


def test_a_client_that_leaves_stops_its_work(client, endless, spool):
    request = client.build_request("POST", "/api/collages", files={"photos": PHOTO}, data=LARGE)
    with sending(client, head(kind=request.headers["content-type"], length=len(request.read())) + request.content):
        eventually(lambda: endless[0], 30)
    eventually(lambda: not (endless[0] or queued(client) or list(spool.iterdir())), 30)


def test_a_cancelled_job_has_its_place_and_its_photos_until_it_has_stopped(client, endless, spool):
    running, may_end = endless
    may_end.clear()
    job = post(client, "jobs", LARGE).json()
    eventually(lambda: running, 30)
    client.delete(f"/api/jobs/{job['id']}")
    assert queued(client) == 1 and list(spool.glob("*/0"))
    may_end.set()
    eventually(lambda: not (running or queued(client) or list(spool.iterdir())), 30)


def test_small_work_passes_large_work_and_health_says_when_it_cannot(client, endless, monkeypatch):
    answers = [post(client, "jobs", LARGE) for _ in range(queue.LARGE_PLACES + 1)]
    assert [answer.status_code for answer in answers] == [202] * queue.LARGE_PLACES + [429]
    eventually(lambda: len(endless[0]) == CPU_WORKERS, 30)
    assert post(client, "collages", SMALL).status_code == 200
    assert client.get("/api/health").json()["status"] == "ok"
    monkeypatch.setattr(queue, "PLACES", queue.LARGE_PLACES)
    assert client.get("/api/health").json()["status"] == "busy"


def test_the_work_of_a_request_is_bounded(client, endless, monkeypatch):
    answer = client.post("/api/assess", files=[("source", PHOTO), *[("results", PHOTO)] * 51])
    assert answer.status_code == 422 and "at most 50" in answer.text
    huge = b"P5 16000 16000 255\n"
    answer = client.post("/api/score", files=[("photos", huge)] * 60)
    assert answer.status_code == 422 and "15,360 megapixels" in answer.text
    answer = post(client, "collages", SMALL | {"texts": json.dumps([{"text": "a"}] * 251)})
    assert answer.status_code == 422 and "at most 250" in answer.text
    monkeypatch.setattr(queue, "MOST_SECONDS", 0.1)
    answer = post(client, "collages", LARGE)
    assert answer.status_code == 422 and "0.1 seconds" in answer.text


def failing(code):
    def fail(*arguments, **keywords):
        raise OSError(code, os.strerror(code))

    return fail


@pytest.mark.parametrize(("code", "status"), [(errno.ENOSPC, 507), (errno.EDQUOT, 507), (errno.EMFILE, 503)])
@pytest.mark.parametrize("place", ["os.mkdir", "collage.render.pdf._write_picture"])
def test_a_lack_of_room_or_files_is_the_servers_fault(client, monkeypatch, caplog, place, code, status):
    monkeypatch.setattr(place, failing(code))
    answer = post(client, "collages", SMALL | {"format": "pdf"})
    assert answer.status_code == status and os.strerror(code) in answer.text and os.strerror(code) in caplog.text


def test_a_photo_that_cannot_be_read_back_fails_its_job_rather_than_being_skipped(client, monkeypatch):
    read = Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda path: (failing(errno.EMFILE) if path.name == "1" else read)(path))
    job = client.post("/api/jobs", files=[("photos", PHOTO)] * 2, data=SMALL | {"skip_unreadable": True}).json()
    eventually(lambda: client.get(f"/api/jobs/{job['id']}").json()["state"] in ("done", "failed"))
    assert client.get(f"/api/jobs/{job['id']}/result").status_code == 503


@posix
def test_a_disk_that_takes_no_more_shows_in_health(tmp_path):
    tiny_files = ["sh", "-c", 'ulimit -f 64 && exec "$@"', "sh"]
    with serving("collage", "serve", "--api-only", "--port", folder=tmp_path, under=tiny_files) as server:
        assert httpx.post(f"{server.url}/api/score", files={"photos": bytes(200_000)}, timeout=60).status_code == 507
        health = httpx.get(f"{server.url}/api/health", timeout=60)
        assert (health.status_code, health.json()["status"]) == (503, "failing")


@posix
def test_500_large_files_need_few_open_files(tmp_path, spool):
    few_files = ["sh", "-c", 'ulimit -n 256 && exec "$@"', "sh"]
    files = [("photos", PHOTO + bytes(1_100_000))] * 500
    with serving("collage", "serve", "--port", folder=tmp_path, under=few_files, TMPDIR=str(spool)) as server:
        answer = httpx.post(f"{server.url}/api/score", files=files, timeout=300)
        assert len(answer.json()["photos"]) == 500 and not list(spool.glob("collage-uploads-*"))
