"""One photo: its identity, and its pixels at the size that a job needs."""

import hashlib
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from carriers.fitted import check_image
from carriers.warps import Size
from collage.decode import decode, open_encoded, reduction_for
from collage.errors import PhotoError
from collage.sources import Source

WORKING_SIDE = 1100  # the working copy's long side is at least this, and less than twice this
MOST_BYTES = 1_000_000_000
_shared_objects = threading.Lock()  # the caller may list one open file or PIL image twice


class Photo:
    """A photo is decoded once, to a working copy that serves both the analysis and most cells.

    The working copy depends on the photo alone, never on the canvas, so an analysis is the same in every job.
    Methods raise `PhotoError` for a photo that cannot be read.
    """

    def __init__(self, source: Source, name: str) -> None:
        self.name = name
        self._source = source
        self._working: tuple[np.ndarray, Size] | None = None

    def digest(self) -> str:
        """Return a hash of the content: a file's bytes, or else the pixels that an analysis would see."""
        with self._reading():
            if not isinstance(self._source, Image.Image | np.ndarray):
                return hashlib.sha256(self._bytes()).hexdigest()
        pixels, size = self.working_copy()
        return hashlib.sha256(repr(size).encode() + pixels.tobytes()).hexdigest()

    def working_copy(self) -> tuple[np.ndarray, Size]:
        """Return the reduced pixels, and the full upright size."""
        if self._working is None:
            self._working = self._decode(None)
        return self._working

    def pixels(self, size: Size, scale: float) -> np.ndarray:
        """Return the photo, whose full size is `size`, with at least `scale` of its resolution."""
        if reduction_for(scale) >= _working_reduction(size):
            return self.working_copy()[0]
        return self._decode(reduction_for(scale))[0]

    def opacity(self) -> np.ndarray | None:
        """Return the upright alpha channel, or None if nothing is transparent."""
        with self._reading():
            if not (image := self._open()).has_transparency_data:
                return None
            alpha = np.asarray(ImageOps.exif_transpose(image).convert("RGBA").getchannel("A"))
        return alpha if alpha.min() < 255 else None

    @property
    def bytes_held(self) -> int:
        return self._working[0].nbytes if self._working else 0

    def release(self) -> None:
        """Free the working copy. It is decoded again if it is needed."""
        self._working = None

    def _decode(self, reduction: int | None) -> tuple[np.ndarray, Size]:
        with self._reading():
            image = self._open()
            return decode(image, reduction or _working_reduction(image.size), owned=image is not self._source)

    def _open(self) -> Image.Image:
        if isinstance(self._source, Image.Image):
            with _shared_objects:
                self._source.load()
            return self._source
        if isinstance(self._source, np.ndarray):
            return Image.fromarray(check_image(self._source))
        return open_encoded(self._bytes())

    def _bytes(self) -> bytes:
        source = self._source
        if isinstance(source, str | os.PathLike):
            path = Path(source)
            if path.stat().st_size > MOST_BYTES:
                raise ValueError(f"the file is larger than the limit of {MOST_BYTES // 10**6} MB")
            if not path.is_file():
                raise ValueError("not an ordinary file")
            return path.read_bytes()
        if hasattr(source, "read"):
            with _shared_objects:
                if source.seekable():  # type: ignore[union-attr]
                    source.seek(0)  # type: ignore[union-attr]
                self._source = source = source.read()
        if not isinstance(source, bytes):
            raise ValueError(f"expected a path, bytes, a PIL image or an array, not {type(source).__name__}")
        return source

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except UnidentifiedImageError as error:
            raise PhotoError(self.name, "not an image in a format that can be read") from error
        except MemoryError:
            raise
        except Exception as error:  # decoders report a damaged file with many kinds of error
            raise PhotoError(self.name, getattr(error, "strerror", None) or str(error).strip()) from error


def _working_reduction(size: Size) -> int:
    return reduction_for(WORKING_SIDE / max(size))
