"""Shrink a photo to the size that the network sees."""

import math

import cv2
import numpy as np

_WIDE_SIZES = ((272, 272), (320, 240), (336, 224), (368, 208), (448, 176), (576, 128))
SIZES = _WIDE_SIZES + tuple((height, width) for width, height in _WIDE_SIZES[1:])  # few, so that photos share a batch
CLOSER = 1.5  # magnification of the second look at photos with small faces


def input_size(width: float, height: float, magnification: float = 1) -> tuple[int, int]:
    """Return the network's input size, in pixels, for a photo of this shape."""
    nearest = min(SIZES, key=lambda size: abs(math.log(size[0] / size[1] * height / width)))
    return round(nearest[0] * magnification), round(nearest[1] * magnification)


def network_input(image: np.ndarray, magnification: float = 1) -> np.ndarray:
    """Resize an RGB image to its `input_size`."""
    return cv2.resize(image, input_size(image.shape[1], image.shape[0], magnification), interpolation=cv2.INTER_AREA)


def spare_factor(width: int, height: int) -> int:
    """Return the largest whole factor by which a photo may shrink and keep all the detail that scoring uses."""
    needed = input_size(width, height, CLOSER)
    return max(1, min(width // needed[0], height // needed[1]))


def reduced(image: np.ndarray) -> np.ndarray:
    """Shrink a photo by that factor, which is quick."""
    factor = spare_factor(image.shape[1], image.shape[0])
    return image if factor == 1 else cv2.resize(image, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)
