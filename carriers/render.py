"""Turn a warp into pixels."""

import math

import numpy as np

from carriers.device import Array, namespace
from carriers.maps import blur
from carriers.remap import remap
from carriers.resample import resample, resize
from carriers.warps import WHOLE, AxisWarp, FieldWarp, PadWarp, Size, Warp

BACKDROP_CELLS = 96


def render(image: Array, warp: Warp, size: Size) -> Array:
    """Draw `warp` at `size` from an RGB uint8 image of any resolution, on the device that holds them."""
    match warp:
        case PadWarp():
            return _padded(image, warp, size)
        case AxisWarp():
            return resample(image, warp, size)
        case FieldWarp():
            return remap(_no_larger_than_needed(image, size), warp, size)
    raise TypeError(f"Cannot render a {type(warp).__name__}.")


def _no_larger_than_needed(image: Array, size: Size) -> Array:
    """Free-form filters are slow when wide, so a far larger source first takes the separable path."""
    height, width = image.shape[:2]
    scale = 1.25 * max(size[0] / width, size[1] / height)
    return resize(image, (math.ceil(width * scale), math.ceil(height * scale))) if scale < 0.6 else image


def _padded(image: Array, warp: PadWarp, size: Size) -> Array:
    xp = namespace(image)
    left, top, right, bottom = np.rint(np.multiply(warp.frame, size * 2)).astype(int).tolist()
    photo = resample(image, AxisWarp.of_window(WHOLE, xp), (max(1, right - left), max(1, bottom - top)))
    if warp.fill is None:
        output = _backdrop(photo, size)
    else:
        output = xp.empty((size[1], size[0], 3), xp.uint8)
        output[:] = xp.asarray(warp.fill, xp.uint8)
    output[top:bottom, left:right] = photo
    return output


def _backdrop(photo: Array, size: Size) -> Array:
    """Cover the output with the photo's middle, blurred and a little darker."""
    xp = namespace(photo)
    middle = AxisWarp.of_middle(photo.shape[1::-1], size, xp)
    width, height = (math.ceil(side * BACKDROP_CELLS / max(size)) for side in size)
    soft = (0.85 * blur(resample(photo, middle, (width, height)), 3.5)).astype(xp.uint8)
    return resize(soft, size)
