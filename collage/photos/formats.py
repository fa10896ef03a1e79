"""Tell what a file is by its content, and open it as far as its header."""

import io
import re
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import filetype
import pillow_heif
from PIL import Image, ImageFile, PngImagePlugin

from carriers.sizes import MOST_PIXELS
from collage.photos import mending

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
if Image.MAX_IMAGE_PIXELS:  # Pillow's own limit would refuse a 200-megapixel phone photo
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MOST_PIXELS)
PngImagePlugin.MAX_TEXT_CHUNK = max(PngImagePlugin.MAX_TEXT_CHUNK, 16_000_000)  # profiles count as text
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.(Tiff|Jpeg|Png)ImagePlugin")  # of bad metadata

NAMES = {"JPEG": "a JPEG", "PNG": "a PNG", "HEIF": "a HEIC", "AVIF": "an AVIF", "WEBP": "a WebP", "TIFF": "a TIFF"}
NAMES |= {"BMP": "a BMP", "GIF": "a GIF", "PPM": "a PPM", "JPEG2000": "a JPEG 2000"}
FORMATS = tuple(NAMES)
HEAD = 8192  # bytes that are enough to tell a video
TIFF_MARKS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
RAW_MARKS = ((0, b"FUJIFILM"), (0, b"IIRO"), (0, b"IIRS"), (0, b"MMOR"), (0, b"IIU\0"), (0, b"FOVb"), (4, b"ftypcrx"))
UNREAD_MARKS = {
    rb"\0\0\0\x0cJXL |\xff\x0a": "a JPEG XL",
    rb"II\xbc": "a JPEG XR",
    rb"8BPS": "a Photoshop",
    rb"gimp xcf": "a GIMP",
    rb"%PDF": "a PDF",
    rb"%!PS|\xc5\xd0\xd3\xc6": "a PostScript",
    rb"(\xef\xbb\xbf)?\s*(<[?!][^>]*>\s*)*<svg": "an SVG",
    rb"v/1\x01": "an OpenEXR",
    rb"#\?(RADIANCE|RGBE)": "a Radiance HDR",
    rb"\0\0\x01\0[^\0]\0|icns": "an icon",
    rb"\0\0[\x02\x03\x0a\x0b]\0{5}": "a Targa",
    rb"\x0a[\0\x02\x03\x05]\x01": "a PCX",
    rb"qoif": "a QOI",
    rb"DDS ": "a DDS",
}
RAW = "a camera RAW file; export it as JPEG or TIFF first"
TOO_LARGE = f"past the limit of {MOST_PIXELS // 10**6} megapixels"


class Unreadable(ValueError):
    """The message says, in words for the user, what the file is."""


def refuse_other_media(head: bytes) -> None:
    if any(head.startswith(mark, at) for at, mark in RAW_MARKS):
        raise Unreadable(RAW)
    if not filetype.is_image(head) and filetype.is_video(head):
        raise Unreadable("a video, not a photo")
    for mark, name in UNREAD_MARKS.items():
        if re.match(mark, head):
            raise Unreadable(f"{name} file, which cannot be read; export it as JPEG, PNG or TIFF first")


@contextmanager
def naming_faults(data: bytes) -> Iterator[None]:
    """Put the file's format in the place of whatever a decoder says of it."""
    try:
        yield
    except (MemoryError, Unreadable):
        raise
    except Image.DecompressionBombError:
        raise Unreadable(TOO_LARGE) from None
    except Exception as error:  # decoders report a damaged file with many kinds of error
        refuse_other_media(data[:HEAD])
        raise Unreadable(_fault_of(data[:HEAD])) from error


def open_encoded(data: bytes) -> ImageFile.ImageFile:
    """Raise `Unreadable` for anything but a picture in one of `FORMATS`."""
    if not data:
        raise Unreadable("the file is empty")
    with naming_faults(data):
        image = _open_tiff(data) if data.startswith(TIFF_MARKS) else _open_mended(data)
    if image.width * image.height > MOST_PIXELS:
        raise Unreadable(f"{image.width}x{image.height} is {TOO_LARGE}")
    _note_colours(image, data)
    image.decodermaxblock = 2**22  # between blocks, a decoding thread has to wait for the interpreter
    return image


def exif_of(image: Image.Image, directory: int | None = None) -> dict[int, Any]:
    """Return the main tags, or those of a directory. Broken metadata counts as none, as it does in viewers."""
    try:
        exif = image.getexif()
        return dict(exif if directory is None else exif.get_ifd(directory))
    except (SyntaxError, struct.error, ValueError, TypeError, LookupError, OverflowError):
        return {}


def _open_mended(data: bytes) -> ImageFile.ImageFile:
    if not data.startswith(mending.PNG):  # whose metadata may follow the pixels, and so fail only later
        with suppress(OSError, ValueError, RuntimeError):
            return Image.open(io.BytesIO(data), formats=FORMATS)
    return Image.open(io.BytesIO(mending.without_bad_metadata(data)), formats=FORMATS)


def _open_tiff(data: bytes) -> ImageFile.ImageFile:
    """Pillow misreads or refuses many kinds that have more than 8 bits."""
    from collage.photos import tiffs  # its imports are slow

    deep = tiffs.DeepTiff(io.BytesIO(data))
    if deep.is_raw or data.startswith(b"CR\x02", 8):
        raise Unreadable(RAW)  # its thumbnail would pass for the photo
    if deep.is_plain:
        with suppress(OSError, ValueError, TypeError):
            image = Image.open(io.BytesIO(data), formats=["TIFF"])
            image.getexif()  # as loading will
            return image
    return deep


def _fault_of(head: bytes) -> str:
    Image.init()
    for name, kind in NAMES.items():
        accepts = Image.OPEN[name][1]
        if accepts and accepts(head[:16]) and (name not in ("BMP", "PPM") or _is_binary(head)):
            return f"{kind} file that is truncated or damaged"
    kind = filetype.guess(head)
    return f"not an image, but a .{kind.extension} file" if kind else "not an image in a format that can be read"


def _is_binary(head: bytes) -> bool:
    """Any note may begin with the two letters that mark a BMP or a PPM."""
    return bool(re.search(rb"[\0-\x08]", head))


def _note_colours(image: Image.Image, data: bytes) -> None:
    """Add the colour spaces that Pillow does not report, as pillow-heif gives those of a HEIC."""
    codes = None
    if image.format == "AVIF":
        codes = re.search(rb"colrnclx\0(.)\0(.)", data[:HEAD], re.DOTALL)
    elif image.format == "PNG":
        codes = re.search(rb"\x00\x04cICP(.)(.)", data[: data.find(b"IDAT")], re.DOTALL)
    elif image.format in ("BMP", "JPEG2000"):
        start = _profile_start(data)
        if start and data.startswith(b"acsp", start + 36):
            image.info["icc_profile"] = data[start : start + int.from_bytes(data[start : start + 4])]
    if codes:
        image.info["nclx_profile"] = {"color_primaries": codes[1][0], "transfer_characteristics": codes[2][0]}


def _profile_start(data: bytes) -> int | None:
    """Return where a BMP of version 5, or a JPEG 2000, says that its ICC profile is."""
    if data.startswith(b"BM"):
        return 14 + int.from_bytes(data[126:130], "little") if data.startswith(b"DEBM", 70) else None
    box = re.search(rb"colr[\x02\x03]..", data[:HEAD], re.DOTALL)
    return box.end() if box else None
