"""Write one file or several so that all of them appear, whole, or none does."""

import atexit
import itertools
import logging
import os
import shutil
import threading
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple, Self

from scoring.scratch import Scratch, clear_abandoned

PREFIX, OLD = ".collage-", "old"

logger = logging.getLogger(__name__)
_lock = threading.RLock()  # held while drafts are created, renamed or deleted, never while they are filled
_open: set["Drafts"] = set()
_abandoned: weakref.WeakSet[threading.Thread] = weakref.WeakSet()


class WriteError(Exception):
    """A file could not be written. The message names it."""


class _Draft(NamedTuple):
    name: Path  # as the caller gave it
    target: Path  # with links followed
    new: Path
    old: Path  # where the target's present file waits until all the drafts are in place


class Drafts:
    """Files that are written in a hidden folder beside their targets, and renamed by `commit`.

    Use it in a `with` block. Leaving that without a commit changes nothing. The first draft in a folder clears what
    killed processes left there.
    """

    def __init__(self) -> None:
        self._thread = threading.current_thread()
        self._folders: dict[Path, Scratch] = {}
        self._drafts: list[_Draft] = []

    def __enter__(self) -> Self:
        with _lock:
            _open.add(self)
        return self

    def __exit__(self, *error: object) -> None:
        self._discard()

    def write(self, path: Path, data: bytes) -> None:
        with self.open(path) as file:
            file.write(data)

    @contextmanager
    def open(self, path: Path) -> Iterator[BinaryIO]:
        with _naming(path):
            with _lock:
                self._check_wanted(path)
                draft = self._add(path)
                file = draft.new.open("wb")
            with file:
                if draft.target.is_file():
                    shutil.copymode(draft.target, draft.new)
                yield file

    def commit(self) -> None:
        """Put every draft in its target's place. If one fails, the older files are put back."""
        with _lock:
            begun: list[_Draft] = []
            try:
                for draft in self._drafts:
                    self._check_wanted(draft.name)
                    begun.append(draft)
                    _put_in_place(draft, keep_old=draft is not self._drafts[-1])
            except BaseException:
                if begun and self._drafts[-1].new.exists():  # otherwise all are in place, or none was begun
                    self._undo(begun)
                raise

    def _add(self, path: Path) -> _Draft:
        target, number = path.resolve(), len(self._drafts)
        if target.parent not in self._folders:
            clear_abandoned(target.parent, PREFIX, rf"new-\d+|{OLD}", _rescue_old)
            self._folders[target.parent] = Scratch(target.parent, PREFIX)
        folder = self._folders[target.parent].path
        self._drafts.append(_Draft(path, target, folder / f"new-{number}", folder / OLD / target.name))
        return self._drafts[-1]

    def _undo(self, begun: list[_Draft]) -> None:
        folders, self._folders = self._folders, {}  # if this fails too, the older files must not be discarded
        try:
            for draft in reversed(begun):
                _put_back(draft)
        except BaseException:
            for folder in folders.values():
                folder.release()
            raise
        self._folders = folders

    def _check_wanted(self, path: Path) -> None:
        if self._thread in _abandoned:
            raise WriteError(f"Did not write {path}: the work was stopped.")

    def _discard(self) -> None:
        with _lock:
            for folder in self._folders.values():
                folder.remove()
            _open.discard(self)


def abandon(threads: Iterable[threading.Thread]) -> None:
    """Delete these threads' drafts and refuse them any more, so that the process may end without waiting for them."""
    with _lock:
        _abandoned.update(threads)
        for drafts in list(_open):
            if drafts._thread in _abandoned:
                drafts._discard()


@atexit.register
def _abandon_all() -> None:
    """After Ctrl-C, the program exits while its threads are still writing."""
    abandon(threading.enumerate())


def _put_in_place(draft: _Draft, *, keep_old: bool) -> None:
    with _naming(draft.name):
        if keep_old and draft.target.is_file():
            draft.old.parent.mkdir(exist_ok=True)
            draft.target.replace(draft.old)
        draft.new.replace(draft.target)


def _put_back(draft: _Draft) -> None:
    with _naming(draft.name):
        if draft.old.exists():
            draft.old.replace(draft.target)
        elif not draft.new.exists():
            draft.target.unlink()


def _rescue_old(folder: Path) -> None:
    """Bring back the older files that a commit had set aside when it was killed. Nothing is replaced."""
    for old in list((folder / OLD).iterdir()) if (folder / OLD).exists() else ():
        own = folder.parent / old.name
        others = (own.with_stem(f"{own.stem} (recovered {number})") for number in itertools.count(1))
        place = next(path for path in itertools.chain([own], others) if not os.path.lexists(path))
        old.replace(place)
        logger.warning("Recovered %s, which an interrupted run was replacing.", place)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WriteError(f"Cannot write {path}: {error.strerror}.") from error
