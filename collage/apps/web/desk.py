"""The work that is open in memory. All of it is on disk too, so any can be closed at any time."""

import ctypes
import gc
import logging
import re
import secrets
import threading
import time
import weakref
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, TypeVar

from collage.apps.web.cookie import cookie_among
from collage.apps.web.saved_collage import SavedCollage
from collage.apps.web.store import RECORD, Gone, Locker, Store
from collage.apps.web.work import Work
from collage.errors import CollageError
from collage.options import MachineOptions

MOST_OPEN, MOST_COLLAGES = 12, 200  # in memory, and for one browser
IDLE = 600  # seconds until unused work is closed
ROUND, TIDYING = 30, 3600  # seconds between checks for such work, and between sweeps of the disk
COLLAGE_ID = re.compile(r"[0-9a-f]{16}")
Kind = TypeVar("Kind", bound=Work[Any])


class Desk:
    def __init__(self, machine: MachineOptions) -> None:
        self.machine, self.store, self._lock = machine, Store(), threading.Lock()
        self._open: dict[tuple[str, str], Work[Any]] = {}
        # Work that was closed while a request still holds it must not be opened a second time.
        self._alive = weakref.WeakValueDictionary[tuple[str, str], Work[Any]]()

    def locker(self, cookies: Mapping[str, str]) -> Locker:
        cookie = cookie_among(cookies)
        if cookie is None:
            raise CollageError("This page needs its cookie to keep your work. Allow cookies for it, and reload.")
        return self.store.locker_of(cookie)

    def work(self, kind: type[Kind], locker: Locker, id: str) -> Kind:
        key = locker.folder.name, id
        with self._lock:
            work = self._alive.get(key)
            if work is None:
                work = self._alive[key] = kind(locker, id, self.machine)
            work.used, self._open[key] = time.monotonic(), work
            for oldest in sorted(self._open, key=lambda key: -self._open[key].used)[MOST_OPEN:]:
                del self._open[oldest]
        return work  # type: ignore[return-value]

    def collage(self, locker: Locker, id: str) -> SavedCollage:
        with locker.lock:
            if not (COLLAGE_ID.fullmatch(id) and (locker.folder / "work" / id / RECORD).exists()):
                raise Gone
            return self.work(SavedCollage, locker, id)

    def collage_ids(self, locker: Locker) -> list[str]:
        """The latest first."""
        return [folder.name for folder in locker.works() if COLLAGE_ID.fullmatch(folder.name)]

    def latest_collage(self, locker: Locker) -> SavedCollage | None:
        found = (self.collage(locker, id) for id in self.collage_ids(locker))
        return next((saved for saved in found if saved.record.steps), None)

    def new_collage(self, locker: Locker) -> SavedCollage:
        if len(self.collage_ids(locker)) >= MOST_COLLAGES:
            raise CollageError(f"You have {MOST_COLLAGES} collages, which is the most. Discard one first.")
        self.store.check_room(0)
        saved = self.work(SavedCollage, locker, secrets.token_hex(8))
        saved.commit()
        return saved

    def discard(self, locker: Locker, id: str) -> None:
        with locker.lock:
            with self._lock:
                self._open.pop((locker.folder.name, id), None)
                work = self._alive.pop((locker.folder.name, id), None)
            if work:
                work.is_discarded = True  # for the requests that still hold it
            locker.delete(id)
        del work  # or this last reference would keep its memory
        give_memory_back()

    def keep_tidy(self) -> None:
        """Run for as long as the server does."""
        swept = -float("inf")
        while True:
            with self._lock:
                idle = [key for key, work in self._open.items() if time.monotonic() - work.used > IDLE]
                self._open = {key: work for key, work in self._open.items() if key not in idle}
            if idle:
                give_memory_back()
            if time.monotonic() - swept > TIDYING:
                swept = time.monotonic()
                try:
                    self.store.tidy()
                except (OSError, ValueError):
                    logging.getLogger(__name__).exception("Could not tidy %s", self.store.folder)
            time.sleep(ROUND)


def give_memory_back() -> None:
    """glibc keeps what was freed, in an arena for each thread, until it is told otherwise."""
    gc.collect()
    with suppress(OSError, AttributeError):
        ctypes.CDLL("libc.so.6").malloc_trim(0)
