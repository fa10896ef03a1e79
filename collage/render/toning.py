"""Black and white, and sepia."""

import numpy as np

from carriers.backend.device import Array
from carriers.render.compositing import mix_channels

LUMA = (0.299, 0.587, 0.114)
MIXES = {"colour": np.eye(3), "mono": np.outer((1, 1, 1), LUMA), "sepia": np.outer((1.08, 0.94, 0.74), LUMA)}


def toned(pixels: Array, tone: str, brightness: float = 1.0) -> Array:
    """Take RGB or premultiplied RGBA, uint8."""
    if tone == "colour" and brightness == 1:
        return pixels
    return mix_channels(pixels, brightness * MIXES[tone])
