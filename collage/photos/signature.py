"""Sign pictures and PDFs, and tell from a file whether this program wrote it.

The signature is a picture's Software tag or a PDF's Creator: "Made with retarget-collage: page 2 of 3, 5d41402a". It
ends in a checksum of the file, because other programs keep the tag when they edit.
"""

import io
import os
import re
import zlib
from pathlib import Path
from typing import BinaryIO, NamedTuple

from PIL import ExifTags, Image

from collage.photos.formats import exif_of

PROGRAM = "Made with retarget-collage"  # version 0.1 wrote this alone, and only on collages
COLLAGE, PICTURE = "collage", "picture"  # a picture is anything else: a retargeted photo, or a sheet
UNSEALED = "00000000"
SIGNED_WITHIN = 8192  # bytes from either end of the file
_SIGNATURE = re.compile(rf"{PROGRAM}(?:: (collage|picture|page (\d+) of (\d+)), ([0-9a-f]{{8}}))?")

# All the metadata that version 0.1 wrote, by Pillow's names. The tags include those that describe a TIFF's pixels.
_FIRST_TAGS = {256, 257, 258, 259, 262, 273, 277, 278, 279, 282, 283, 284, 296, 305, 338, 34675}
_FIRST_INFO = {"jfif", "jfif_version", "jfif_unit", "jfif_density", "loop", "background", "compression"}
_FIRST_INFO |= {"dpi", "exif", "icc_profile"}
_FIRST_QUALITY = 92


class Signature(NamedTuple):
    """`page` is a page's number and the number of pages. Version 0.1 wrote no `checksum`."""

    role: str
    page: tuple[int, int] | None
    checksum: str | None


def page_role(number: int, count: int) -> str:
    return f"page {number} of {count}"


def unsealed(role: str) -> str:
    """Return the text to give an encoder. `seal` completes it in the encoder's output."""
    return f"{PROGRAM}: {role}, {UNSEALED}"


def seal(encoded: bytes, role: str) -> bytes:
    """Put the file's checksum in its signature."""
    return _with_checksum(encoded, role, UNSEALED, f"{zlib.crc32(encoded):08x}")


def seal_file(file: BinaryIO, role: str) -> None:
    """Like `seal`, for a PDF that may be too large to hold."""
    file.seek(0)
    head = file.read(SIGNED_WITHIN)
    sealed = _with_checksum(head, role, UNSEALED, f"{_checksum(head, file):08x}")
    file.seek(0)
    file.write(sealed)


def read(path: Path) -> Signature | None:
    """Return the signature in a file's metadata, if it has one. The file may have been edited since."""
    try:
        match = _SIGNATURE.fullmatch(_software(path))
    except Exception:  # decoders report a damaged file with many kinds of error
        return None
    if not match:
        return None
    role, number, count, checksum = match.groups()
    return Signature(role or COLLAGE, (int(number), int(count)) if number else None, checksum)


def is_collage(path: Path) -> bool:
    signature = read(path)
    return signature is not None and signature.role != PICTURE


def is_untouched(path: Path) -> bool:
    """Tell whether this program wrote the picture or PDF, and nothing has changed it since."""
    signature = read(path)
    if signature is None:
        return False
    try:
        if signature.checksum is None:
            return _is_as_first_written(path)
        with path.open("rb") as file:
            head = file.read(SIGNED_WITHIN)
            head += b"" if head.startswith(b"%PDF") else file.read()
            unsealed_head = _with_checksum(head, signature.role, signature.checksum, UNSEALED)
            return _checksum(unsealed_head, file) == int(signature.checksum, 16)
    except (OSError, ValueError):
        return False


def _checksum(head: bytes, rest: BinaryIO) -> int:
    checksum = zlib.crc32(head)
    for chunk in iter(lambda: rest.read(2**20), b""):
        checksum = zlib.crc32(chunk, checksum)
    return checksum


def _with_checksum(encoded: bytes, role: str, old: str, new: str) -> bytes:
    data, start = bytearray(encoded), f"{PROGRAM}: {role}, ".encode()
    at = data.index(start + old.encode()) + len(start)
    data[at : at + len(old)] = new.encode()
    if data.startswith(b"\x89PNG"):  # each chunk ends in a checksum of its own
        chunk = data.rindex(b"eXIf", 0, at)
        end = chunk + 4 + int.from_bytes(data[chunk - 4 : chunk])
        data[end : end + 4] = zlib.crc32(data[chunk:end]).to_bytes(4)
    return bytes(data)


def _ends(path: Path) -> tuple[bytes, bytes]:
    with path.open("rb") as file:
        head = file.read(SIGNED_WITHIN)
        file.seek(max(0, file.seek(0, os.SEEK_END) - SIGNED_WITHIN))
        return head, file.read()


def _software(path: Path) -> str:
    if not path.is_file():
        return ""
    head, tail = _ends(path)
    may_be_behind_a_profile = b"iCCP" in head[:64] or head.startswith((b"II*", b"MM\0*")) or head[8:12] == b"avif"
    if PROGRAM.encode() not in head + tail and not may_be_behind_a_profile:  # most photos need no parsing
        return ""
    if head.startswith(b"%PDF"):
        creator = re.search(rb"/Creator \(([^)]*)\)", head)
        return creator[1].decode("latin-1") if creator else ""
    with Image.open(path, formats=("JPEG", "PNG", "WEBP", "AVIF", "TIFF")) as image:
        return str(exif_of(image).get(ExifTags.Base.Software, ""))


def _is_as_first_written(path: Path) -> bool:
    """Judge a collage that has no checksum by what editors leave: other metadata, or another JPEG quality."""
    head, tail = _ends(path)
    if head.startswith(b"%PDF"):
        return re.search(rb"trailer\s*<<\s*/Info 1 0 R\s*/Root 2 0 R\s*/Size \d+\s*>>[^<]*\Z", tail) is not None
    with Image.open(path) as image:
        if "icc_profile" not in image.info or set(image.info) - _FIRST_INFO or set(exif_of(image)) - _FIRST_TAGS:
            return False
        if image.format != "JPEG":
            return True
        sample = io.BytesIO()
        Image.new("RGB", (1, 1)).save(sample, "JPEG", quality=_FIRST_QUALITY)
        return bool(image.quantization == Image.open(sample).quantization)  # type: ignore[attr-defined]
