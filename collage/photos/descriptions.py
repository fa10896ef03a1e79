"""Find what a photo's owner wrote about it: in XMP, IPTC, EXIF or a PNG's text."""

import re
import textwrap
from contextlib import suppress
from xml.etree import ElementTree

from PIL import ExifTags, Image, IptcImagePlugin

from collage.photos.formats import exif_of

LONGEST = 1000
IPTC_CAPTION = (2, 120)
_FILLER = re.compile(  # what cameras and phones write unasked
    r".*digital (still )?camera\W*|(sony|minolta) dsc|exif_jpeg_\w+|default|dcim\W.*|samsung( \w+)?|"
    r"(hdr|dav|sdr|cof|rhdr|mde|nor|fbt|rpt|edf|ptr|oz\w+|smart|burst|vivi|soft)|<[^>]*>|[\W\d_]*",
    re.IGNORECASE,
)


def description_of(image: Image.Image) -> str:
    """Editors keep XMP the most current, so it comes first. Broken metadata counts as none."""
    for read in _from_xmp, _from_iptc, _from_exif, _from_windows, _from_png:
        with suppress(SyntaxError, ValueError, OSError, LookupError, TypeError):
            text = read(image).strip("\0 \t\r\n")
            if not _FILLER.fullmatch(text[:LONGEST]):
                return text if len(text) <= LONGEST else textwrap.shorten(text[: 2 * LONGEST], LONGEST, placeholder="…")
    return ""


def _from_xmp(image: Image.Image) -> str:
    root = ElementTree.fromstring(image.info["xmp"].rstrip(b"\0 \n"))
    paths = (f".//{{http://purl.org/dc/elements/1.1/}}{name}//{{*}}li" for name in ("description", "title"))
    return next(filter(None, map(root.findtext, paths)), "")


def _from_iptc(image: Image.Image) -> str:
    return _decoded(bytes((IptcImagePlugin.getiptcinfo(image) or {})[IPTC_CAPTION]))  # type: ignore[arg-type]


def _from_exif(image: Image.Image) -> str:
    value = exif_of(image)[ExifTags.Base.ImageDescription]
    return _decoded(value if isinstance(value, bytes) else str(value).encode("latin-1"))  # as Pillow read it


def _from_windows(image: Image.Image) -> str:
    exif = exif_of(image)
    return bytes(exif.get(ExifTags.Base.XPTitle) or exif[ExifTags.Base.XPComment]).decode("utf-16-le")


def _from_png(image: Image.Image) -> str:
    return str(image.info["Description"])


def _decoded(data: bytes) -> str:
    """These fields are UTF-8 today, and were Latin-1."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("latin-1")
