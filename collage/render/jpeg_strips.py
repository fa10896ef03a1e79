"""Encode a JPEG on all cores: in strips, which restart markers join into one ordinary baseline file."""

import io
import math
import struct
from typing import Any

import numpy as np
import simplejpeg
from PIL import Image

from carriers.backend.threads import CORES, spread
from collage.photos.mending import JPEG, jpeg_header

UNIT = 16  # pixels a side of what is coded together, when colour has half the resolution
STRIP_UNITS = 2048  # about half a megapixel. It is fixed, so that the file is the same on any number of cores
FRAME, RESTART_INTERVAL, FIRST_RESTART, END = 0xC0, 0xDD, 0xD0, 0xD9  # markers
METADATA = range(0xE0, 0xF0)


def encode_in_strips(image: np.ndarray, settings: dict[str, Any]) -> bytes:
    """Take RGB, and Pillow's settings. simplejpeg takes half of Pillow's time, and uses the same tables every time."""
    height, width = image.shape[:2]
    across = math.ceil(width / UNIT)
    down = math.ceil(STRIP_UNITS / across)

    def encoded(top: int) -> bytes:
        strip = np.ascontiguousarray(image[top : top + down * UNIT])
        return simplejpeg.encode_jpeg(strip, settings["quality"], colorsubsampling="420")

    strips = list(spread(CORES, encoded, range(0, height, down * UNIT)))
    segments, scan = jpeg_header(strips[0])
    data_start = scan + 2 + int.from_bytes(strips[0][scan + 2 : scan + 4])  # every strip's header is this long
    file = [JPEG, _metadata(settings), struct.pack(">BBHH", 0xFF, RESTART_INTERVAL, 4, across * down)]
    for segment in segments:
        if segment[1] == FRAME:
            file.append(segment[:5] + struct.pack(">H", height) + segment[7:])
        elif segment[1] not in METADATA:
            file.append(segment)
    file.append(strips[0][scan:data_start])
    for number, strip in enumerate(strips):
        marker = FIRST_RESTART + number % 8 if number < len(strips) - 1 else END
        file += strip[data_start:-2], bytes([0xFF, marker])
    return b"".join(file)


def _metadata(settings: dict[str, Any]) -> bytes:
    """simplejpeg writes none, so it comes from a pixel that Pillow saves."""
    Image.new("RGB", (1, 1)).save(sample := io.BytesIO(), **settings)
    return b"".join(segment for segment in jpeg_header(sample.getvalue())[0] if segment[1] in METADATA)
