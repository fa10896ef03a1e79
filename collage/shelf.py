"""A bounded place for decoded pixels, which can always be decoded again."""

import threading
import weakref
from collections.abc import Callable

from collage.decode import Pixels


class Shelf:
    """Holds one picture for each owner, for as long as the owner lives. The least recently used give way."""

    def __init__(self, most_bytes: int) -> None:
        self.most_bytes = most_bytes
        self._held: weakref.WeakKeyDictionary[object, Pixels] = weakref.WeakKeyDictionary()
        self._lock = threading.Lock()

    def get(self, owner: object, make: Callable[[], Pixels]) -> Pixels:
        with self._lock:
            if (pixels := self._held.pop(owner, None)) is not None:
                self._held[owner] = pixels
                return pixels
        pixels = make()
        with self._lock:
            self._held[owner] = pixels
            excess = sum(held.nbytes for held in self._held.values()) - self.most_bytes
            for eldest in list(self._held) if excess > 0 else ():
                if excess > 0:
                    excess -= self._held.pop(eldest).nbytes
        return pixels
