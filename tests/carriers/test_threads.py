"""The lasting threads, and the open files that threads used to cost."""

import multiprocessing
import os
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import httpx
import numpy as np
import psutil
import pytest

from carriers.backend.batch import CPU_WORKERS, each
from carriers.backend.threads import spread
from collage.photos import cache
from tests.pictures import encoded, noise
from tests.servers import serving

FEW_FILES = ["sh", "-c", 'ulimit -n 128 && exec "$@"', "sh"]
posix = pytest.mark.skipif(os.name == "nt", reason="needs fork and ulimit")


def nested_sum(depth):
    return sum(spread(2, nested_sum, [depth - 1] * 4)) if depth else 1


def test_the_same_threads_serve_every_call():
    used = {thread for _ in range(30) for thread in each(lambda _: threading.current_thread(), range(20))}
    assert len(used - {threading.current_thread()}) <= CPU_WORKERS


def test_calls_run_side_by_side_and_come_back_in_order():
    meeting = threading.Barrier(2, timeout=30)
    assert list(spread(2, lambda x, y: (meeting.wait(), x + y)[1], [1, 2], [10, 20])) == [11, 22]


def test_nested_use_ends():
    assert nested_sum(4) == 4**4


def test_a_busy_pool_neither_delays_other_work_nor_keeps_its_arrays():
    release, busy = threading.Event(), threading.Semaphore(0)
    with ThreadPoolExecutor(1) as other:
        long_job = other.submit(list, spread(2, lambda _: (busy.release(), release.wait(30))[1], range(9)))
        assert busy.acquire(timeout=30) and busy.acquire(timeout=30)
        array = np.ones(3)
        held = weakref.ref(array)
        assert list(spread(2, np.sum, [array] * 3)) == [3, 3, 3]
        del array
        assert held() is None
        release.set()
        assert all(long_job.result())


def test_an_error_reaches_the_caller_and_stops_the_rest():
    begun, ended = [], []

    def work(number):
        begun.append(number)
        threading.Event().wait(0.02)
        ended.append(number)
        return 1 / number

    with pytest.raises(ZeroDivisionError):
        list(spread(2, work, range(500)))
    assert sorted(begun) == sorted(ended) and len(begun) < 500


def in_child():
    meeting = threading.Barrier(2, timeout=10)
    list(spread(2, lambda _: meeting.wait(), range(2)))
    cache.write("test", "child", cache.read("test", "parent", bytes))


@posix
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_has_threads_and_a_cache():
    nested_sum(2)
    cache.write("test", "parent", b"inherited")
    child = multiprocessing.get_context("fork").Process(target=in_child, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0 and cache.read("test", "child", bytes) == b"inherited"


def test_many_threads_share_one_connection(private_cache):
    cache.write("test", "key", b"value")
    meeting = threading.Barrier(40, timeout=60)

    def connections(_):
        assert cache.read("test", "key", bytes) == b"value"
        meeting.wait()
        found = [file for file in psutil.Process().open_files() if file.path == str(private_cache / "test/cache.db")]
        meeting.wait()
        return len(found)

    with ThreadPoolExecutor(40) as pool:
        assert set(pool.map(connections, range(40))) == {1}


@posix
def test_a_batch_of_300_photos_needs_few_open_files(tmp_path):
    for number in range(300):
        folder = tmp_path / "albums" / str(number // 2)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.png").write_bytes(encoded(noise(48, 32, number)))
    (tmp_path / "out").mkdir()
    command = [sys.executable, "-m", "collage", "batch", "albums", "--each-folder", "-o", "out"]
    options = ["--size", "48x64", "--layout", "grid", "--carrier", "crop"]
    run = subprocess.run([*FEW_FILES, *command, *options], cwd=tmp_path, capture_output=True, text=True)
    assert "150 made, 0 unchanged, 0 failed" in run.stderr and "Skipped" not in run.stdout + run.stderr


@posix
def test_300_requests_need_few_open_files(tmp_path):
    with (
        serving("collage", "serve", "--port", folder=tmp_path, under=FEW_FILES) as server,
        httpx.Client(base_url=server.url, timeout=120) as client,
        ThreadPoolExecutor(4) as clients,
    ):

        def score(number):
            return client.post("/api/score", files={"photos": encoded(noise(48, 32, number % 30))}).status_code

        assert list(clients.map(score, range(300))) == [200] * 300
