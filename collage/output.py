"""Encode a picture and write it without risk to what is already there."""

import io
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from collage.decode import SRGB
from collage.errors import CollageError

_JPEG = {"format": "JPEG", "quality": 92}
_TIFF = {"format": "TIFF", "compression": "tiff_lzw"}
ENCODINGS: dict[str, dict[str, Any]] = {
    "jpg": _JPEG,
    "jpeg": _JPEG,
    "png": {"format": "PNG", "compress_level": 2},
    "webp": {"format": "WEBP", "quality": 92, "method": 2},
    "tif": _TIFF,
    "tiff": _TIFF,
}
LONGEST_WEBP = 16_383
SOFTWARE = "retarget-collage"
SOFTWARE_TAG = 0x0131


def encode(image: np.ndarray, extension: str) -> bytes:
    """Return the file's bytes, tagged as sRGB and as this program's work. No source metadata is carried over."""
    settings = _encoding(extension, (image.shape[1], image.shape[0]))
    exif, file = Image.Exif(), io.BytesIO()
    exif[SOFTWARE_TAG] = SOFTWARE
    Image.fromarray(image).save(file, icc_profile=SRGB.tobytes(), exif=exif, **settings)
    return file.getvalue()


def save(image: np.ndarray, path: str | os.PathLike[str], inputs: Iterable[object] = ()) -> None:
    """Write beside the target and then rename, so that a failure leaves an older file whole."""
    target = Path(path).expanduser()
    check_destination(target, (image.shape[1], image.shape[0]), inputs)
    data, target = encode(image, target.suffix), target.resolve()
    try:
        with tempfile.TemporaryDirectory(prefix=".collage-", dir=target.parent) as folder:
            draft = Path(folder, target.name)
            draft.write_bytes(data)
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
    except OSError as error:
        raise CollageError(f"Cannot write {path}: {error.strerror}.") from error


def check_destination(path: Path, size: tuple[int, int], inputs: Iterable[object]) -> None:
    """Refuse a path that cannot be written, or that is one of the input photos."""
    _encoding(path.suffix, size)
    if path.is_dir():
        raise CollageError(f"Cannot write {path}: it is a folder.")
    if not path.parent.is_dir():
        raise CollageError(f"Cannot write {path}: the folder {path.parent} does not exist.")
    if not os.access(path.parent, os.W_OK):
        raise CollageError(f"Cannot write {path}: the folder {path.parent} is read-only.")
    if any(is_same_file(source, path) for source in inputs):
        raise CollageError(f"Cannot write {path}: it is one of the input photos. Choose another name.")


def is_same_file(source: object, path: Path) -> bool:
    source = getattr(source, "filename", source)  # a PIL image remembers its file
    return isinstance(source, str | os.PathLike) and os.path.exists(source) and path.exists() and path.samefile(source)


def is_own_work(path: Path) -> bool:
    """Tell whether this program wrote the file."""
    try:
        with Image.open(path) as image:
            return bool(image.getexif().get(SOFTWARE_TAG) == SOFTWARE)
    except (OSError, ValueError, Image.DecompressionBombError):
        return False


def _encoding(extension: str, size: tuple[int, int]) -> dict[str, Any]:
    if (settings := ENCODINGS.get(extension.lower().lstrip("."))) is None:
        raise CollageError(f"Unknown output type {extension!r}. End the name in .jpg, .png, .webp or .tif.")
    if settings["format"] == "WEBP" and max(size) > LONGEST_WEBP:
        raise CollageError(f"WebP holds at most {LONGEST_WEBP} pixels a side. Choose .jpg, .png or .tif.")
    return settings
