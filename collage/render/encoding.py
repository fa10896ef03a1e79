"""Encode pictures as signed files."""

import io
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
from PIL import ExifTags, Image

from carriers.backend.stopping import StoppableBuffer
from carriers.sizes import Size
from collage.errors import CollageError
from collage.options import Design
from collage.photos import signature
from collage.render.jpeg_strips import encode_in_strips
from collage.render.printing import on_white, output_profile
from collage.text.setting import PlacedBlock

if TYPE_CHECKING:
    from collage.render.pdf import PdfPage

_JPEG = {"format": "JPEG", "quality": 92}
_TIFF = {"format": "TIFF", "compression": "tiff_lzw"}
ENCODINGS: dict[str, dict[str, Any]] = {
    "jpg": _JPEG,
    "jpeg": _JPEG,
    "png": {"format": "PNG", "compress_level": 2},
    "webp": {"format": "WEBP", "quality": 92, "method": 2},
    "avif": {"format": "AVIF", "quality": 70, "speed": 8},
    "tif": _TIFF,
    "tiff": _TIFF,
    "pdf": {"format": "JPEG", "quality": 95, "subsampling": 0},  # each page holds one
}
MEDIA_TYPES = {name: f"image/{settings['format'].lower()}" for name, settings in ENCODINGS.items()}
MEDIA_TYPES["pdf"] = "application/pdf"
QUICK_QUALITY = 92  # simplejpeg's rougher transform costs under 0.1 dB up to here, and more above
SMALL_KINDS, LONGEST_SMALL = {"webp": "WebP", "avif": "AVIF"}, 16_383  # many readers take no larger AVIF


def encode(
    image: np.ndarray,
    extension: str,
    dpi: int = 300,
    role: str = signature.PICTURE,
    profile: str = "",
    quality: int | None = None,
) -> bytes:
    """Return the file's bytes, tagged with its colours and signed with its role. No source metadata is carried over."""
    kind = kind_of(extension, (image.shape[1], image.shape[0]), profile)
    if kind == "pdf":
        return encode_pdf(image, (image.shape[1] / dpi, image.shape[0] / dpi), role)
    settings = ENCODINGS[kind] | ({"quality": quality} if quality and "quality" in ENCODINGS[kind] else {})
    return signature.seal(_encode_picture(image, settings, dpi, profile, signature.unsealed(role)), role)


def encode_pdf(image: np.ndarray, inches: tuple[float, ...], role: str = signature.PICTURE) -> bytes:
    """Return a PDF of one picture, whose page has this width and height."""
    from collage.render.pdf import Paper, write_pdf  # its imports are slow

    file = io.BytesIO()
    write_pdf(file, [pdf_page(image)], Paper(inches), output_profile(""), role)
    return file.getvalue()


def write_pages(file: BinaryIO, pages: Iterable["PdfPage"], design: Design) -> None:
    """Write the PDF of a collage or a book, in an empty file that can be read too."""
    from collage.render.pdf import Paper, write_pdf

    paper = Paper(design.inches, design.bleed_inches, design.crop_marks)
    write_pdf(file, pages, paper, output_profile(design.profile), signature.COLLAGE, is_book=design.book)


def pdf_page(image: np.ndarray, texts: Sequence[PlacedBlock] = (), profile: str = "") -> "PdfPage":
    from collage.render.pdf import PdfPage

    picture, file = output_profile(profile).converted(on_white(Image.fromarray(image))), io.BytesIO()
    picture.save(file, **ENCODINGS["pdf"])
    return PdfPage(file.getvalue(), picture.size, texts)


def kind_of(extension: str, size: Size = (1, 1), profile: str = "") -> str:
    """Return the key in `ENCODINGS`, if that format can hold a picture of this size and profile."""
    kind = extension.strip().lower().lstrip(".")
    if kind not in ENCODINGS:
        raise CollageError(f"Unknown output type {extension!r}. Choose .jpg, .png, .webp, .avif, .tif or .pdf.")
    if kind in SMALL_KINDS and max(size) > LONGEST_SMALL:
        limit = f"{SMALL_KINDS[kind]} holds at most {LONGEST_SMALL} pixels a side"
        raise CollageError(f"{limit}. Choose .jpg, .png or .tif.")
    mode = output_profile(profile).mode
    if mode != "RGB" and (kind in SMALL_KINDS or (kind == "png" and mode == "CMYK")):
        raise CollageError(f"A .{kind} file cannot hold this profile's colours. Choose .pdf, .tif or .jpg.")
    return kind


def _encode_picture(image: np.ndarray, settings: dict[str, Any], dpi: int, profile: str, software: str) -> bytes:
    colours, exif, is_jpeg = output_profile(profile), Image.Exif(), settings["format"] == "JPEG"
    exif.update({ExifTags.Base.XResolution: dpi, ExifTags.Base.YResolution: dpi, ExifTags.Base.ResolutionUnit: 2})
    exif[ExifTags.Base.Software] = software
    settings = settings | {"icc_profile": colours.data, "exif": exif, "dpi": (dpi, dpi)}
    is_plain = is_jpeg and colours.is_srgb and image.shape[2] == 3
    if is_plain and settings["quality"] <= QUICK_QUALITY:
        return encode_in_strips(image, settings)
    picture, file = Image.fromarray(image), StoppableBuffer()
    colours.converted(on_white(picture) if is_jpeg else picture).save(file, **settings)
    return file.getvalue()
