"""Shrink a photo to the patch grid that the backbone sees."""

import math

import cv2
import numpy as np

from scoring.vocabulary import PATCH

_WIDE_GRIDS = ((14, 14), (16, 12), (17, 11), (18, 10), (22, 8), (30, 6))
# (columns, rows), all near 190 patches. Few shapes, so that photos can share a batch.
GRIDS = _WIDE_GRIDS + tuple((rows, columns) for columns, rows in _WIDE_GRIDS[1:])
CLOSER = 2  # magnification of the second look at photos with small faces


def input_size(width: float, height: float, magnification: float = 1) -> tuple[int, int]:
    """Return the network's input size, in pixels, for a photo of this shape."""
    columns, rows = min(GRIDS, key=lambda grid: abs(math.log(grid[0] / grid[1] * height / width)))
    return round(columns * magnification) * PATCH, round(rows * magnification) * PATCH


def network_input(image: np.ndarray, magnification: float = 1) -> np.ndarray:
    """Resize an RGB image to its `input_size`."""
    return cv2.resize(image, input_size(image.shape[1], image.shape[0], magnification), interpolation=cv2.INTER_AREA)


def reduced(image: np.ndarray) -> np.ndarray:
    """Shrink a photo by the largest whole factor, which is quick, that leaves all the detail that scoring uses."""
    height, width = image.shape[:2]
    needed = input_size(width, height, CLOSER)
    factor = min(width // needed[0], height // needed[1])
    if factor < 2:
        return image
    return cv2.resize(image, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)


def in_patches(images: np.ndarray) -> np.ndarray:
    """View (batch, height, width, 3) as (batch, rows, PATCH, columns, PATCH, 3)."""
    return images.reshape(len(images), -1, PATCH, images.shape[2] // PATCH, PATCH, 3)
