"""Ctrl-C stops every command within two seconds, quietly, and leaves nothing behind."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil
import pytest
from PIL import Image

from tests.pictures import clouds, encoded, noise
from tests.servers import eventually, free_port, listens

pytestmark = pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")


@pytest.fixture
def place(tmp_path, album):
    """A folder of photos, in which commands run and keep their temporary files. The network is already compiled."""
    for name in "tmp", "out", "albums/a", "albums/b":
        (tmp_path / name).mkdir(parents=True)
    for number in range(200):
        (tmp_path / "albums" / "ab"[number % 2] / f"{number}.png").write_bytes(encoded(noise(48, 32, number)))
    Image.fromarray(clouds(4000, 3000)).save(tmp_path / "large.jpg")
    return tmp_path


@contextmanager
def started(place, *arguments, **variables):
    environment = os.environ | {"TMPDIR": str(place / "tmp"), "PYTHONPATH": str(Path(__file__).parents[2])} | variables
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [sys.executable, *arguments]
    with subprocess.Popen(command, cwd=place, env=environment, start_new_session=True, **pipes) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def announcing(function, command):
    return "-m", "tests.announcing", *function.rsplit(".", 1), *command.split()


def interrupt(process, place):
    """Press Ctrl-C half a second after the process has reached the work in question."""
    assert any("REACHED" in line for line in process.stdout), process.stderr.read()
    time.sleep(0.5)
    children = psutil.Process(process.pid).children()
    os.killpg(process.pid, signal.SIGINT)
    assert process.wait(2) == 130
    errors = process.stderr.read()
    assert "Traceback" not in errors and "Error" not in errors, errors
    assert not any(child.is_running() for child in children)
    assert not [*(place / "tmp").iterdir(), *(place / "out").iterdir()]


@pytest.mark.parametrize(
    ("function", "command"),
    [
        ("scoring.analyse_many", "make albums/a albums/b -o out/wall.jpg"),
        ("scoring.analyse_many", "score albums/a albums/b"),
        ("scoring.analyse_many", "batch albums --each-folder -o out"),
        ("carriers.methods.seam.carve", "retarget large.jpg -o out/thin.jpg --size 1000x3000 --carrier seam --exact"),
        ("scoring.analyse_many", "compare large.jpg -o out/sheet.jpg --size 2000x3000"),
    ],
    ids=["make", "score", "batch", "a long kernel", "compare"],
)
def test_a_command_at_work(function, command, place):
    with started(place, *announcing(function, command)) as process:
        interrupt(process, place)


def test_while_loops_are_compiled(place):
    command = announcing("collage.layout.trees.search", "demo -o out/demo.jpg")
    with started(place, *command, NUMBA_CACHE_DIR=str(place / "loops")) as process:
        interrupt(process, place)


@pytest.mark.parametrize("option", ["--api-only", ""], ids=["alone", "with the web app"])
def test_a_server_with_a_request_running(option, place):
    port = free_port()
    command = announcing("collage.apps.http.tasks.score", f"serve --port {port} {option}")
    files = [("photos", path.read_bytes()) for path in place.glob("albums/*/*.png")]
    with ThreadPoolExecutor(1) as client, started(place, *command, STREAMLIT_SERVER_HEADLESS="true") as process:
        eventually(lambda: listens(port))
        client.submit(httpx.post, f"http://127.0.0.1:{port}/api/score", files=files, timeout=60)
        interrupt(process, place)


def test_while_the_solver_looks_for_a_conflict(place):
    script = """if True:
        import contextlib, signal
        from collage.apps.interrupts import stopping_promptly
        from tests.layout.test_weighted import *

        photos = {at: {"weight": weight} for at, weight in enumerate(np.geomspace(0.3, 3, 60))}
        photos[59]["cell"] = 2
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with stopping_promptly():
            while True:
                with contextlib.suppress(CollageError):
                    assign_by_weight(problem_for(mixed(60), photos=photos), sixty_cells())
                print("REACHED", flush=True)
    """
    with started(place, "-c", script) as process:
        interrupt(process, place)


def test_a_draft_that_another_thread_is_writing_is_removed(place):
    script = """if True:
        import pathlib, signal, threading, time
        from collage.apps.interrupts import stopping_promptly
        from scoring.atomic import Drafts

        def write():
            with Drafts() as drafts, drafts.open(pathlib.Path("out/wall.jpg")) as file:
                file.write(b"half")
                print("REACHED", flush=True)
                time.sleep(60)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        with stopping_promptly():
            threading.Thread(target=write).start()
            time.sleep(60)
    """
    with started(place, "-c", script) as process:
        interrupt(process, place)
