"""Encode pictures as signed files."""

import io
from collections.abc import Iterable
from typing import Any

import numpy as np
from PIL import ExifTags, Image

from carriers.sizes import Size
from collage.errors import CollageError
from collage.photos import signature
from collage.photos.colour import SRGB_TAG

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


def encode(image: np.ndarray, extension: str, dpi: int = 300, bleed: int = 0, role: str = signature.PICTURE) -> bytes:
    """Return the file's bytes, tagged as sRGB and signed with its role. No source metadata is carried over."""
    kind = kind_of(extension, (image.shape[1], image.shape[0]))
    if kind == "pdf":
        return encode_pdf([image], dpi, bleed, role)
    return signature.seal(_encode_picture(image, ENCODINGS[kind], dpi, signature.unsealed(role)), role)


def encode_pdf(pages: Iterable[np.ndarray], dpi: int, bleed: int, role: str) -> bytes:
    """Make a PDF whose trim box lies `bleed` pixels inside each page."""
    import img2pdf

    pictures = [_encode_picture(page, ENCODINGS["pdf"], dpi) for page in pages]
    trim = (bleed * POINTS_PER_INCH / dpi,) * 2 if bleed else None
    creator = signature.unsealed(role)
    pdf = img2pdf.convert(pictures, engine=img2pdf.Engine.internal, nodate=True, trimborder=trim, creator=creator)
    return signature.seal(pdf, role)


def kind_of(extension: str, size: Size = (1, 1)) -> str:
    """Return the key in `ENCODINGS`, if that format can hold a picture of this size."""
    kind = extension.strip().lower().lstrip(".")
    if kind not in ENCODINGS:
        raise CollageError(f"Unknown output type {extension!r}. Choose .jpg, .png, .webp, .tif or .pdf.")
    if kind == "webp" and max(size) > LONGEST_WEBP:
        raise CollageError(f"WebP holds at most {LONGEST_WEBP} pixels a side. Choose .jpg, .png or .tif.")
    return kind


def _encode_picture(image: np.ndarray, settings: dict[str, Any], dpi: int, software: str = "") -> bytes:
    picture, exif, file = Image.fromarray(image), Image.Exif(), io.BytesIO()
    if picture.mode == "RGBA" and settings["format"] == "JPEG":
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")
    exif.update({ExifTags.Base.XResolution: dpi, ExifTags.Base.YResolution: dpi, ExifTags.Base.ResolutionUnit: 2})
    if software:
        exif[ExifTags.Base.Software] = software
    picture.save(file, icc_profile=SRGB_TAG, exif=exif, dpi=(dpi, dpi), **settings)
    return file.getvalue()
