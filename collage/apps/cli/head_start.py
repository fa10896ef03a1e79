"""Decode the first photos while a command is still importing its libraries, which keeps only one core busy."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from collage.errors import PhotoError
from collage.photos.photo import Photo
from collage.photos.sources import Source, name_of

MOST_PHOTOS = 16
MOST_BYTES = 20_000_000  # a command that is refused waits for the photo in hand


@contextmanager
def head_start(sources: Sequence[Source]) -> Iterator[list[Photo]]:
    """Yield a photo for each source."""
    photos, is_over = [Photo(source, name_of(source, at)) for at, source in enumerate(sources)], threading.Event()

    def decode() -> None:
        for photo in photos[:MOST_PHOTOS]:
            with suppress(PhotoError, OSError, MemoryError):  # scoring meets the same fault, and reports it
                if not is_over.is_set() and photo.path and os.path.getsize(photo.path) <= MOST_BYTES:
                    photo.working_copy()

    thread = threading.Thread(target=decode, name="head-start")
    thread.start()
    try:
        yield photos
    finally:
        is_over.set()
        thread.join()
