"""One photo: its identity, and its pixels at the size that a job needs."""

import hashlib
import io
import math
import os
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import datetime
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from carriers.backend.threads import cached_property
from carriers.retargeting import check_image
from carriers.sizes import Size
from collage.errors import PhotoError
from collage.photos import dates
from collage.photos.decode import JPEGS, Pixels, decode, decode_file, divided, reduction_for
from collage.photos.descriptions import description_of
from collage.photos.formats import HEAD, open_encoded, refuse_other_media
from collage.photos.pixel_cache import PixelCache
from collage.photos.sources import EarlierCollage, Source, file_of
from collage.photos.stamps import Stamp, stamp_of
from scoring.runtime.preprocessing import spare_factor

WORKING_SIDE = 1400  # the working copy's long side is at least this, and less than twice this
HALF_JPEG = 1 / 3  # the most resolution for which a JPEG that was decoded at half its size serves without aliasing
SHARP_ENOUGH = 1.4  # the small copy serves where it has this many times the resolution needed
MOST_BYTES = 1_000_000_000
HUGE = 60_000_000  # pixels; such photos are decoded one at a time
SAMPLE = 64, 64  # the pixels by which a change to an array or a PIL image is noticed
CHANGED = "it has changed since it was first read"

_shared_objects = threading.Lock()  # the caller may list one open file or PIL image twice
_huge_photos = threading.Lock()
_identities = threading.Lock()


class Photo:
    """A photo is decoded to a working copy, from which comes a small copy for analysis and planning.

    Both depend on the photo alone, never on the canvas, so an analysis and a warp are the same in every job.
    Methods raise `PhotoError` for a photo that cannot be read, or that is no longer what it was when first read.
    """

    decoded_copies, small_copies = PixelCache(500_000_000), PixelCache(300_000_000)  # shared by all photos

    def __init__(self, source: Source, name: str, turn: int = 0) -> None:
        self.name, self.source = name, source
        self.turn = turn  # degrees clockwise, beyond the file's own rotation: 0, 90, 180 or 270
        self.file = file_of(source)  # which saving must spare
        self._digest: str | None = None
        self._stamp: Stamp | None = None  # the file's, when it last had that digest
        self._sample: tuple[object, ...] | None = None

    @property
    def path(self) -> Path | None:
        """The file from which it is read, if it was given as a path."""
        return self.file if isinstance(self.source, str | os.PathLike) else None

    def turned(self, degrees: int) -> "Photo":
        """Return the same photo, turned further clockwise."""
        self.check_unchanged()
        other = type(self)(self.source, self.name, (self.turn + degrees) % 360)
        other.file, other.taken_by_sidecar = self.file, self.taken_by_sidecar
        return other

    def digest(self) -> str:
        """Return a hash of the content: a file's bytes, or else the pixels that an analysis would see."""
        if self._digest is None:
            if isinstance(self.source, Image.Image | np.ndarray):
                pixels = self.working_copy()
                alpha = b"" if pixels.alpha is None else pixels.alpha.tobytes()
                self._digest = hashlib.sha256(repr(pixels.size).encode() + pixels.rgb.tobytes() + alpha).hexdigest()
            else:
                data = self.file_bytes()  # reading a path notes its digest
                self._digest = self._digest or hashlib.sha256(data).hexdigest()
        return self._digest

    def expect(self, digest: str) -> None:
        """Hold the photo to this digest: that of its first reading, in this process or another."""
        with _identities:
            self._digest = self._digest or digest
        if self._digest != digest:
            raise PhotoError(self.name, CHANGED)

    def check_unchanged(self) -> None:
        if self.path and stamp_of(self.path) != self._stamp:
            self.file_bytes()

    def file_bytes(self) -> bytes:
        """Return the photo's file. One that was given as pixels becomes a TIFF, which holds every mode."""
        with self._reading():
            if not isinstance(self.source, Image.Image | np.ndarray):
                return self._bytes()
            image, file = self._open(), io.BytesIO()
            upright = ImageOps.exif_transpose(image.convert("RGBA") if image.has_transparency_data else image)
            upright.save(file, "TIFF", compression="tiff_adobe_deflate")
            return file.getvalue()

    def working_copy(self) -> Pixels:
        return self.decoded(0)

    def decoded(self, scale: float) -> Pixels:
        """Return the working copy or, if that has less than `scale` of the photo's resolution, a finer one."""
        reduction = self.reduction_for(scale)
        return self.decoded_copies.get(self, reduction, lambda: self._decode(reduction).turned(self.turn))

    def release(self) -> None:
        """Free all of its pixels but the small copy."""
        self.decoded_copies.forget(self)

    def small_copy(self) -> Pixels:
        return self.small_copies.get(self, 0, lambda: self.working_copy().reduced(self._shrinking))

    def pixels(self, scale: float) -> Pixels:
        """Return the photo with at least `scale` of its resolution, or in full."""
        is_small_enough = self._shrinking * self.reduction_for(0) * min(1, SHARP_ENOUGH * scale) <= 1
        return self.small_copy() if is_small_enough else self.decoded(scale)

    @cached_property
    def taken(self) -> datetime | None:
        """The time of capture by the clock of its place, with a zone if that is known."""
        with self._reading():
            return dates.from_exif(self._open()) or self.taken_by_sidecar or dates.from_name(self.name)

    @cached_property
    def taken_by_sidecar(self) -> datetime | None:
        """A plan stores this, since the sidecar does not travel with it."""
        return dates.from_sidecar(self.path) if self.path else None

    @cached_property
    def description(self) -> str:
        """What its metadata says it shows, if anything."""
        with self._reading():
            return description_of(self._open())

    @cached_property
    def liveliness(self) -> tuple[float, float]:
        """Its mean colourfulness, and the span from its shadows to its highlights, each from 0 to 1."""
        sample = self.small_copy().rgb[::8, ::8] / np.float32(255)
        return float(np.ptp(sample, axis=2).mean()), float(np.ptp(np.percentile(sample, (2, 98))))

    @cached_property
    def _header(self) -> tuple[Size, bool]:
        """Its size as it is stored, and whether it is a JPEG file."""
        with self._reading():
            image = self._open()
        return image.size, image.format in JPEGS and image is not self.source

    @property
    def _shrinking(self) -> int:
        """How many times smaller than the working copy the small one is."""
        return spare_factor(*divided(self._header[0], self.reduction_for(0)))

    def reduction_for(self, scale: float) -> int:
        """Return how many times smaller than the photo `decoded(scale)` is."""
        size, is_jpeg = self._header
        if is_jpeg and scale > HALF_JPEG:
            return 1
        return reduction_for(max(scale, WORKING_SIDE / max(size)))

    def _decode(self, reduction: int) -> Pixels:
        with self._reading(), _huge_photos if math.prod(self._header[0]) > HUGE else nullcontext():
            if isinstance(self.source, Image.Image | np.ndarray):
                return decode(self._open(), reduction)
            return decode_file(self._bytes(), reduction)

    def _open(self) -> Image.Image:
        if isinstance(self.source, Image.Image):
            with _shared_objects:
                self.source.load()
            return self._unchanged(self.source)
        if isinstance(self.source, np.ndarray):
            return self._unchanged(Image.fromarray(check_image(self.source)))
        return open_encoded(self._bytes())

    def _unchanged(self, image: Image.Image) -> Image.Image:
        sample = image.size, image.mode, zlib.crc32(image.resize(SAMPLE, Image.Resampling.NEAREST).tobytes())
        if self._sample not in (None, sample):
            raise ValueError(CHANGED)
        self._sample = sample
        return image

    def _read(self, path: Path) -> bytes:
        """Hash the file when it is first read, and again only if its size or times are new."""
        before = stamp_of(path)
        data = path.read_bytes()
        if stamp_of(path) != self._stamp:
            self.expect(hashlib.sha256(data).hexdigest())
            self._stamp = before
        return data

    def _bytes(self) -> bytes:
        if isinstance(self.source, EarlierCollage):
            raise ValueError("an earlier collage; name the file itself to use it as a photo")
        path = self.path
        if path:
            size = path.stat().st_size
            if not path.is_file():
                raise ValueError("not an ordinary file")
            with path.open("rb") as file:
                refuse_other_media(file.read(HEAD))
            if size > MOST_BYTES:
                raise ValueError(f"the file is larger than the limit of {MOST_BYTES // 10**6} MB")
            return self._read(path)
        with _shared_objects:
            source = self.source
            if hasattr(source, "read"):
                if source.seekable():  # type: ignore[union-attr]
                    source.seek(0)  # type: ignore[union-attr]
                self.source = source.read()
        if not isinstance(self.source, bytes):
            raise ValueError(f"expected a path, bytes, a PIL image or an array, not {type(self.source).__name__}")
        return self.source

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (MemoryError, PhotoError):
            raise
        except Exception as error:  # decoders report a damaged file with many kinds of error
            raise PhotoError(self.name, getattr(error, "strerror", None) or str(error).strip()) from error
