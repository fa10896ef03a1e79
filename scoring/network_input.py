"""Shrink a photo to the patch grid that the backbone sees."""

import math

import cv2
import numpy as np

PATCH = 14
_WIDE_GRIDS = ((18, 18), (21, 16), (22, 15), (25, 14), (30, 11), (40, 8))
# (columns, rows), all near 336 patches. Few shapes, so that photos can share a batch.
GRIDS = _WIDE_GRIDS + tuple((rows, columns) for columns, rows in _WIDE_GRIDS[1:])


def input_size(width: float, height: float) -> tuple[int, int]:
    """Return the network's input size, in pixels, for a photo of this shape."""
    columns, rows = min(GRIDS, key=lambda grid: abs(math.log(grid[0] / grid[1] * height / width)))
    return columns * PATCH, rows * PATCH


def network_input(image: np.ndarray) -> np.ndarray:
    """Resize an RGB image to its `input_size`."""
    return cv2.resize(image, input_size(image.shape[1], image.shape[0]), interpolation=cv2.INTER_AREA)
