"""Encode pictures, and write files without risk to what is already there."""

import io
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from PIL import ExifTags, Image

from carriers.warps import Size
from collage.colour import SRGB_TAG
from collage.errors import CollageError
from collage.sources import SIGNATURE, EarlierCollage

_JPEG = {"format": "JPEG", "quality": 92}
_TIFF = {"format": "TIFF", "compression": "tiff_lzw"}
ENCODINGS: dict[str, dict[str, Any]] = {
    "jpg": _JPEG,
    "jpeg": _JPEG,
    "png": {"format": "PNG", "compress_level": 2},
    "webp": {"format": "WEBP", "quality": 92, "method": 2},
    "tif": _TIFF,
    "tiff": _TIFF,
    "pdf": {"format": "JPEG", "quality": 95, "subsampling": 0},  # each page holds one
}
MEDIA_TYPES = {name: f"image/{settings['format'].lower()}" for name, settings in ENCODINGS.items()}
MEDIA_TYPES["pdf"] = "application/pdf"
LONGEST_WEBP = 16_383
POINTS_PER_INCH = 72


def encode(image: np.ndarray, extension: str, dpi: int = 300, bleed: int = 0, *, collage: bool = False) -> bytes:
    """Return the file's bytes, tagged as sRGB. No source metadata is carried over."""
    if kind_of(extension, (image.shape[1], image.shape[0])) == "pdf":
        return encode_pdf([image], dpi, bleed)
    return _encode_picture(image, ENCODINGS[kind_of(extension)], dpi, collage)


def encode_pdf(pages: Iterable[np.ndarray], dpi: int, bleed: int) -> bytes:
    """Make a PDF whose trim box lies `bleed` pixels inside each page."""
    import img2pdf

    pictures = [_encode_picture(page, ENCODINGS["pdf"], dpi, True) for page in pages]
    trim = (bleed * POINTS_PER_INCH / dpi,) * 2 if bleed else None
    return bytes(
        img2pdf.convert(pictures, engine=img2pdf.Engine.internal, nodate=True, trimborder=trim, creator=SIGNATURE)
    )


def save(image: np.ndarray, path: str | os.PathLike[str], inputs: Iterable[object] = (), **settings: Any) -> None:
    """`settings` are those of `encode`."""
    target = Path(path).expanduser()
    check_destination(target, (image.shape[1], image.shape[0]), inputs)
    with replacing(target) as file:
        file.write(encode(image, target.suffix, **settings))


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write beside the target and then rename, so that a failure leaves an older file whole."""
    target = path.resolve()
    try:
        with tempfile.TemporaryDirectory(prefix=".collage-", dir=target.parent) as folder:
            with (draft := Path(folder, "draft")).open("wb") as file:
                yield file
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
    except OSError as error:
        raise CollageError(f"Cannot write {path}: {error.strerror}.") from error


def numbered(path: Path, count: int) -> list[Path]:
    """Return the path itself for one picture, or else a path for each: book-1.jpg, book-2.jpg."""
    digits = len(str(count))
    return [path] if count == 1 else [path.with_stem(f"{path.stem}-{n:0{digits}}") for n in range(1, count + 1)]


def check_destination(path: Path, size: Size, inputs: Iterable[object]) -> None:
    """Refuse a path that cannot take a picture of this size."""
    kind_of(path.suffix, size)
    check_writable(path, inputs)


def check_writable(path: Path, inputs: Iterable[object]) -> None:
    """Refuse a path that cannot be written, or that is one of the input photos."""
    if os.path.isdir(path):
        raise CollageError(f"Cannot write {path}: it is a folder.")
    if not os.path.isdir(path.parent):
        raise CollageError(f"Cannot write {path}: the folder {path.parent} does not exist.")
    if not os.access(path.parent, os.W_OK):
        raise CollageError(f"Cannot write {path}: the folder {path.parent} is read-only.")
    if os.path.exists(path) and any(is_same_file(source, path) for source in inputs):
        raise CollageError(f"Cannot write {path}: it is one of the input photos. Choose another name.")


def is_same_file(source: object, path: Path) -> bool:
    """Take anything that stands for a photo. A PIL image and an open file remember theirs."""
    source = getattr(source, "photo", source)
    for attribute in "source", "filename", *["name"] * hasattr(source, "read"):
        source = getattr(source, attribute, source)
    if isinstance(source, EarlierCollage) or not isinstance(source, str | os.PathLike):
        return False
    return os.path.exists(source := os.path.expanduser(source)) and os.path.exists(path) and path.samefile(source)


def kind_of(extension: str, size: Size = (1, 1)) -> str:
    """Return the key in `ENCODINGS`, if that format can hold a picture of this size."""
    if (kind := extension.strip().lower().lstrip(".")) not in ENCODINGS:
        raise CollageError(f"Unknown output type {extension!r}. Choose .jpg, .png, .webp, .tif or .pdf.")
    if kind == "webp" and max(size) > LONGEST_WEBP:
        raise CollageError(f"WebP holds at most {LONGEST_WEBP} pixels a side. Choose .jpg, .png or .tif.")
    return kind


def _encode_picture(image: np.ndarray, settings: dict[str, Any], dpi: int, collage: bool) -> bytes:
    picture, exif, file = Image.fromarray(image), Image.Exif(), io.BytesIO()
    if picture.mode == "RGBA" and settings["format"] == "JPEG":
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")
    exif.update({ExifTags.Base.XResolution: dpi, ExifTags.Base.YResolution: dpi, ExifTags.Base.ResolutionUnit: 2})
    if collage:
        exif[ExifTags.Base.Software] = SIGNATURE
    picture.save(file, icc_profile=SRGB_TAG, exif=exif, dpi=(dpi, dpi), **settings)
    return file.getvalue()
