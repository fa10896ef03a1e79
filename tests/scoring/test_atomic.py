import errno
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from scoring.atomic import Drafts, WriteError, abandon


def contents(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("fault", [OSError(errno.EACCES, "Permission denied"), KeyboardInterrupt()])
@pytest.mark.parametrize("failing", range(5))
def test_a_fault_at_any_rename_puts_everything_back(tmp_path, monkeypatch, fault, failing):
    for name in "acd":
        (tmp_path / name).write_bytes(b"old " + name.encode())
    before, renames, replace = contents(tmp_path), [], Path.replace

    def replace_or_fail(path, target):
        renames.append(path)
        if len(renames) == failing + 2:
            raise fault
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", replace_or_fail)
    with pytest.raises((WriteError, KeyboardInterrupt)), Drafts() as drafts:
        for name in "abcd":
            drafts.write(tmp_path / name, b"new")
        drafts.commit()
    assert contents(tmp_path) == before


def test_a_commit_follows_links_and_keeps_permissions(tmp_path):
    (tmp_path / "a").touch(0o600)
    (tmp_path / "link").symlink_to("a")
    with Drafts() as drafts:
        drafts.write(tmp_path / "link", b"1")
        drafts.write(tmp_path / "b", b"2")
        drafts.commit()
    assert contents(tmp_path) == {"a": b"1", "link": b"1", "b": b"2"}
    assert (tmp_path / "link").is_symlink() and (tmp_path / "a").stat().st_mode & 0o777 == 0o600


def test_an_abandoned_thread_leaves_no_draft_and_writes_nothing(tmp_path):
    drafted, stopped, threads = threading.Event(), threading.Event(), []

    def write():
        with Drafts() as drafts:
            drafts.write(tmp_path / "a", b"1")
            threads.append(threading.current_thread())
            drafted.set()
            stopped.wait(30)
            drafts.commit()

    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(write)
        drafted.wait(30)
        abandon(threads)
        left = os.listdir(tmp_path)
        stopped.set()
    assert left == os.listdir(tmp_path) == [] and isinstance(future.exception(), WriteError)


WRITER = """if True:
    import os, sys
    from pathlib import Path
    from scoring.atomic import Drafts

    renames, replace = int(sys.argv[1]), Path.replace

    def replace_or_wait(path, target):
        global renames
        renames -= 1
        if renames < 0:
            print("waiting", flush=True)
            sys.stdin.read()
        return replace(path, target)

    Path.replace = replace_or_wait
    with Drafts() as drafts:
        for name in "a.jpg", "b.jpg":
            drafts.write(Path(name), b"new")
        drafts.commit()
"""


@contextmanager
def writer_stuck_after(renames, folder):
    """Another process, which is killed at the end."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    with subprocess.Popen(
        [sys.executable, "-c", WRITER, str(renames)], cwd=folder, env=environment, **pipes
    ) as process:
        try:
            assert process.stdout.readline().strip() == b"waiting"
            yield
        finally:
            process.kill()


def write_next(folder):
    with Drafts() as drafts:
        drafts.write(folder / "next", b"next")
        drafts.commit()


def age(folder):
    for path in folder, *folder.iterdir():
        os.utime(path, (0, 0))


@pytest.mark.parametrize(
    ("renames", "first"),
    [(0, {"a.jpg": b"old a"}), (1, {"a.jpg": b"old a"}), (2, {"a.jpg": b"new", "a (recovered 1).jpg": b"old a"})],
)
def test_a_killed_writers_drafts_are_cleared_and_no_older_file_is_lost(tmp_path, renames, first):
    for name in "ab":
        (tmp_path / f"{name}.jpg").write_bytes(b"old " + name.encode())
    with writer_stuck_after(renames, tmp_path):
        [drafts] = tmp_path.glob(".collage-*")
        age(drafts)
        write_next(tmp_path)
        assert (drafts / "new-1").exists()  # its owner lives
    write_next(tmp_path)
    assert contents(tmp_path) == first | {"b.jpg": b"old b", "next": b"next"}


def test_another_machines_drafts_stay_for_a_day(tmp_path, monkeypatch):
    with writer_stuck_after(0, tmp_path):
        [drafts] = tmp_path.glob(".collage-*")
    monkeypatch.setattr("socket.gethostname", lambda: "another")
    write_next(tmp_path)
    assert (drafts / "new-1").exists()
    age(drafts)
    write_next(tmp_path)
    assert not drafts.exists()


def test_only_drafts_are_cleared(tmp_path):
    kept = [".collage-holidays/beach.jpg", ".collage-abcd1234/old-0", ".collage-mine/new-0", "other/new-0"]
    for name in *kept, ".collage-efgh5678/new-0":
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).touch()
        age((tmp_path / name).parent)
    (tmp_path / ".collage-ijkl9012").symlink_to("other")
    write_next(tmp_path)
    assert all((tmp_path / name).exists() for name in kept) and not (tmp_path / ".collage-efgh5678").exists()


def test_drafts_are_made_in_a_folder_with_the_usual_permissions(tmp_path, monkeypatch):
    """On Windows, mode 0o700 gives a list of permissions that files keep when they are moved out."""
    modes, mkdir = [], os.mkdir
    monkeypatch.setattr(os, "mkdir", lambda path, mode=0o777: modes.append(mode) or mkdir(path, mode))
    write_next(tmp_path)
    assert modes == [0o777]
