import errno
import os
import threading
from concurrent.futures import ThreadPoolExecutor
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
