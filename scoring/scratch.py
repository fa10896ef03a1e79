"""Hidden working folders, which a later process clears if their own was killed.

The owner locks a file in its folder, and writes its machine's name there. The lock ends with the process. Not every
shared disk passes locks on, so another machine's folder must also have lain untouched for a day.
"""

import os
import re
import secrets
import shutil
import socket
import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import BinaryIO

OWNER = "owner"
ENDING = re.compile(r"[0-9a-f]{12}|[0-9a-z_]{8}")  # of a folder's name; earlier releases had the second
FORGOTTEN = 86_400  # seconds
CROWDED = 2_000  # entries; such a folder is searched once by a process, or a large batch would mostly be listing it

_crowded: set[Path] = set()


class Scratch:
    """A new folder at `path`.

    It takes its parent's permissions unless it is `private`. On Windows, files that are moved out of a private folder
    stay private.
    """

    def __init__(self, parent: Path, prefix: str, *, private: bool = False) -> None:
        self.path = parent / f"{prefix}{secrets.token_hex(6)}"
        self.path.mkdir(0o700 if private else 0o777)
        try:
            self._owner = _claim(self.path)
        except BaseException:
            shutil.rmtree(self.path, ignore_errors=True)
            raise

    def release(self) -> None:
        """Leave the folder for `clear_abandoned`."""
        self._owner.close()

    def remove(self) -> None:
        _remove(self.path, self._owner)


def clear_abandoned(parent: Path, prefix: str, contents: str, rescue: Callable[[Path], None] | None = None) -> None:
    """Delete the folders whose owners have died, if every name in them matches the pattern `contents`.

    `rescue` first moves out of each what must be kept. A folder stays if anything about it fails.
    """
    if parent in _crowded:
        return
    names: list[str] = []
    with suppress(OSError):  # a folder may take files without showing them
        names = os.listdir(parent)
    if len(names) > CROWDED:
        _crowded.add(parent)
    for name in names:
        if name.startswith(prefix) and ENDING.fullmatch(name.removeprefix(prefix)):
            with suppress(OSError):
                _clear(parent / name, contents, rescue)


def _claim(folder: Path) -> BinaryIO:
    owner = (folder / OWNER).open("xb", buffering=0)
    try:
        if _lock(owner):  # without a lock, the name would get it cleared at once
            owner.write(_machine())
    except BaseException:
        owner.close()
        raise
    return owner


def _clear(folder: Path, contents: str, rescue: Callable[[Path], None] | None) -> None:
    entries = list(folder.iterdir())
    if not entries or folder.is_symlink() or any(entry.is_symlink() for entry in entries):
        return
    if not all(re.fullmatch(f"{OWNER}|{contents}", entry.name) for entry in entries):
        return
    is_forgotten = all(time.time() - path.stat().st_mtime > FORGOTTEN for path in (folder, *entries))
    if not (is_forgotten or (folder / OWNER).read_bytes() == _machine()):
        return
    with (folder / OWNER).open("ab") as owner:
        if _lock(owner):
            if rescue:
                rescue(folder)
            _remove(folder, owner)


def _remove(folder: Path, owner: BinaryIO) -> None:
    """Empty it while it is still locked. The lock's own file cannot be deleted while open on Windows or NFS."""
    with closing(owner), suppress(OSError):
        for entry in list(folder.iterdir()):
            if entry.is_dir():
                shutil.rmtree(entry)
            elif entry.name != OWNER:
                entry.unlink()
    shutil.rmtree(folder, ignore_errors=True)


def _lock(file: BinaryIO) -> bool:
    """Lock a file until it is closed. Return False if another holds it, or if the disk has no locks."""
    try:
        if sys.platform == "win32":
            import msvcrt

            file.seek(0)
            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return False
    return True


def _machine() -> bytes:
    return f"{socket.gethostname()}\n".encode()
