"""Make a file whose picture is whole fit for a strict decoder."""

import io
import re
from collections.abc import Iterator

from PIL import Image

JPEG, PNG = b"\xff\xd8", b"\x89PNG\r\n\x1a\n"
PNG_END = b"\0\0\0\0IEND\xaeB`\x82"
# The chunks that tell a PNG's colours, rotation, date or description.
PNG_METADATA = (b"tRNS", b"iCCP", b"sRGB", b"gAMA", b"cHRM", b"cICP", b"eXIf", b"iTXt", b"tEXt", b"zTXt")
MOST_TRIED, MOST_TEXT_BYTES = 60, 1_000_000  # pieces of metadata, and the text in one; Pillow takes 64 MB in all
# Coded data, and what parts one scan from the next.
_SCANS = re.compile(rb"(?:[^\xff]++|\xff[\x00\xc4\xd0-\xd7\xda\xdd])*+")
_MARKER = re.compile(rb"\xff[\xc0-\xcf\xda-\xfe]")


def without_bad_metadata(data: bytes) -> bytes:
    """Leave out each piece of metadata that Pillow would refuse the file for, and keep the others."""
    if data.startswith(PNG):
        return _sound_png(data)
    if data.startswith(JPEG):
        return _sound_jpeg(data)
    return re.sub(rb"(?s)(infe\x02.{7})Exif", rb"\1skip", data, count=1)  # HEIC and AVIF hold their rotation elsewhere


def with_end_marker(data: bytes) -> bytes | None:
    """Return a JPEG that lacks only its end marker, mended. If picture data is missing, what follows would show."""
    if not data.startswith(JPEG) or data.endswith(b"\xff\xd9"):
        return None
    data = _sound_jpeg(data)
    scans = _SCANS.match(data, len(JPEG) + sum(map(len, jpeg_header(data)[0])))
    data = data[: scans.end()] if scans else data  # a maker's trailer starts at a marker that no scan has
    versions = [data.removesuffix(b"\xff") + 64 * filler + b"\xff\xd9" for filler in (b"\x00", b"\xa5")]
    pictures = []
    for version in versions:
        image = Image.open(io.BytesIO(version), formats=["JPEG"])
        image.draft(None, (max(1, image.width // 4), max(1, image.height // 4)))
        pictures.append(image.tobytes())
    return versions[0] if pictures[0] == pictures[1] else None


def _sound_jpeg(data: bytes) -> bytes:
    segments, scan = jpeg_header(data)
    tables = b"".join(segment for segment in segments if segment[1] < 0xE0)
    metadata = [segment for segment in segments if segment[1] >= 0xE0][:MOST_TRIED]
    sound = [segment for segment in metadata if _opens(JPEG + segment + tables + data[scan : scan + 32])]
    return b"".join([JPEG, *sound, tables, data[scan:]])


def jpeg_header(data: bytes) -> tuple[list[bytes], int]:
    """Return the segments before the first scan, and where that starts. They may hold a thumbnail's scans."""
    segments, at = [], len(JPEG)
    while (marker := _MARKER.search(data, at)) and marker[0] != b"\xff\xda":
        at = marker.end() + int.from_bytes(data[marker.end() : marker.end() + 2])
        segments.append(data[marker.start() : at])
    return segments, marker.start() if marker else len(data)


def _sound_png(data: bytes) -> bytes:
    header, metadata, pixels = [PNG], [], []
    for kind, chunk in _png_chunks(data):
        if kind in (b"IHDR", b"PLTE"):
            header.append(bytes(chunk))
        elif kind == b"IDAT":
            pixels.append(chunk)
        elif kind in PNG_METADATA:
            metadata.append(chunk)
    start = b"".join(header)
    sound = [chunk for chunk in metadata[:MOST_TRIED] if _opens(start + chunk + b"\0\0\0\0IDAT")]
    return b"".join([start, *sound, *pixels, PNG_END])


def _png_chunks(data: bytes) -> Iterator[tuple[bytes, memoryview]]:
    at, view = len(PNG), memoryview(data)
    while (kind := data[at + 4 : at + 8]).isalpha() and kind != b"IEND":
        end = at + 12 + int.from_bytes(data[at : at + 4])
        yield kind, view[at:end]
        at = end


def _opens(data: bytes) -> bool:
    try:
        info = Image.open(io.BytesIO(data), formats=["JPEG", "PNG"]).info
    except (OSError, ValueError):
        return False
    return sum(len(value) for value in info.values() if isinstance(value, str)) <= MOST_TEXT_BYTES
