"""Encode a JPEG on all cores: in strips, which restart markers join into one ordinary baseline file."""

import io
import math
import struct
from typing import Any

import numpy as np
import simplejpeg
from PIL import Image

from carriers.backend.threads import CORES, spread

UNIT = 16  # pixels a side of what is coded together, when colour has half the resolution
STRIP_UNITS = 2048  # about half a megapixel. It is fixed, so that the file is the same on any number of cores
FRAME, SCAN, RESTART_INTERVAL, FIRST_RESTART, END = 0xC0, 0xDA, 0xDD, 0xD0, 0xD9  # markers
METADATA = range(0xE0, 0xF0)


def encode_in_strips(image: np.ndarray, settings: dict[str, Any]) -> bytes:
    """Take RGB, and Pillow's settings. simplejpeg takes half of Pillow's time, and uses the same tables every time."""
    height, width = image.shape[:2]
    across = math.ceil(width / UNIT)
    down = math.ceil(STRIP_UNITS / across)

    def encoded(top: int) -> tuple[dict[int, bytes], bytes]:
        strip = np.ascontiguousarray(image[top : top + down * UNIT])
        return _parts(simplejpeg.encode_jpeg(strip, settings["quality"], colorsubsampling="420"))

    strips = list(spread(CORES, encoded, range(0, height, down * UNIT)))
    segments = {marker: segment for marker, segment in strips[0][0].items() if marker not in METADATA}
    segments[FRAME] = segments[FRAME][:5] + struct.pack(">H", height) + segments[FRAME][7:]
    interval = struct.pack(">BBHH", 0xFF, RESTART_INTERVAL, 4, across * down)
    file = [b"\xff\xd8", _metadata(settings), interval, *segments.values()]
    for number, (_, data) in enumerate(strips):
        file += data, bytes([0xFF, FIRST_RESTART + number % 8 if number < len(strips) - 1 else END])
    return b"".join(file)


def _metadata(settings: dict[str, Any]) -> bytes:
    """simplejpeg writes none, so it comes from a pixel that Pillow saves."""
    Image.new("RGB", (1, 1)).save(sample := io.BytesIO(), **settings)
    return b"".join(segment for marker, segment in _parts(sample.getvalue())[0].items() if marker in METADATA)


def _parts(jpeg: bytes) -> tuple[dict[int, bytes], bytes]:
    """Return the header's segments, joined by marker, and the coded data between them and the end marker."""
    segments, at = dict[int, bytes](), 2
    while SCAN not in segments:
        marker, end = jpeg[at + 1], at + 2 + int.from_bytes(jpeg[at + 2 : at + 4])
        segments[marker], at = segments.get(marker, b"") + jpeg[at:end], end
    return segments, jpeg[at:-2]
