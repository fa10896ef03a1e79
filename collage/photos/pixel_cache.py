"""A bounded place for decoded pixels, which can always be decoded again."""

import threading
import weakref
from collections.abc import Callable

import cachetools

from collage.photos.decode import Pixels


class PixelCache:
    """Holds pictures for as long as their owners live. Those that were least recently used give way."""

    def __init__(self, most_bytes: int) -> None:
        self._held = cachetools.LRUCache[tuple[int, int], Pixels](most_bytes, lambda pixels: pixels.nbytes)
        self._orphans: list[tuple[int, int]] = []
        self._making = weakref.WeakValueDictionary[tuple[int, int], threading.Lock]()
        self._lock = threading.Lock()

    def get(self, owner: object, key: int, make: Callable[[], Pixels]) -> Pixels:
        """A thread that asks for what another is making waits for that."""
        entry = id(owner), key
        with self._lock:
            self._drop_orphans()
            making = self._making.setdefault(entry, threading.Lock())
        with making:
            with self._lock:
                pixels = self._held.get(entry)
            if pixels is None:
                pixels = make()
                self._keep(owner, entry, pixels)
        return pixels

    def forget(self, owner: object) -> None:
        with self._lock:
            for entry in [entry for entry in self._held if entry[0] == id(owner)]:
                del self._held[entry]

    def _keep(self, owner: object, entry: tuple[int, int], pixels: Pixels) -> None:
        if pixels.nbytes <= self._held.maxsize / 8:
            with self._lock:
                self._held[entry] = pixels
            weakref.finalize(owner, self._owner_died, entry)

    def _owner_died(self, entry: tuple[int, int]) -> None:
        """The garbage collector may call this on a thread that holds the lock."""
        self._orphans.append(entry)
        if self._lock.acquire(blocking=False):
            self._drop_orphans()
            self._lock.release()

    def _drop_orphans(self) -> None:
        while self._orphans:
            self._held.pop(self._orphans.pop(), None)
