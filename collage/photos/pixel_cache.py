"""A bounded place for decoded pixels, which can always be decoded again."""

import threading
import weakref
from collections.abc import Callable

from collage.photos.decode import Pixels


class PixelCache:
    """Holds pictures for as long as their owners live. Those of the owner that was least recently served give way."""

    def __init__(self, most_bytes: int) -> None:
        self.most_bytes = most_bytes
        self._held: weakref.WeakKeyDictionary[object, dict[int, Pixels]] = weakref.WeakKeyDictionary()
        self._lock = threading.Lock()

    def get(self, owner: object, key: int, make: Callable[[], Pixels]) -> Pixels:
        with self._lock:
            self._held[owner] = own = self._held.pop(owner, {})
        if key in own:
            return own[key]
        if (pixels := make()).nbytes <= self.most_bytes / 8:
            with self._lock:
                own[key] = pixels
                self._make_room()
        return pixels

    def _make_room(self) -> None:
        sizes = {owner: sum(held.nbytes for held in copies.values()) for owner, copies in self._held.items()}
        excess = sum(sizes.values()) - self.most_bytes
        for eldest, size in sizes.items():
            if excess > 0:
                del self._held[eldest]
                excess -= size
