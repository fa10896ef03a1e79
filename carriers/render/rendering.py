"""Turn a warp into pixels."""

import math

import numpy as np

from carriers.backend.device import Array, namespace
from carriers.backend.maps import blur, centres, lerp
from carriers.render.remap import remap
from carriers.render.resample import resample, resize
from carriers.sizes import Size
from carriers.warps import AxisWarp, FieldWarp, PadWarp, Warp, Window

BACKDROP_CELLS, BACKDROP_BLUR, BACKDROP_BRIGHTNESS = 48, 5.0, 0.9  # chosen by eye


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
    (first_x, last_x), (first_y, last_y) = warp.columns[1].tolist(), warp.rows[1].tolist()  # waits for the device
    shown = AxisWarp.of_window((first_x, first_y, last_x, last_y), xp)
    photo = resample(image, shown, (max(1, right - left), max(1, bottom - top)))
    if warp.fill is None:
        output = _backdrop(photo, warp.frame, size)
    else:
        output = xp.empty((size[1], size[0], 3), xp.uint8)
        output[:] = xp.asarray(warp.fill, xp.uint8)
    output[top:bottom, left:right] = photo
    return output


def _backdrop(photo: Array, frame: Window, size: Size) -> Array:
    """Continue the colours along the photo's edges over the output, blurred and a little darker.

    An enlarged copy of the photo would put a giant blurred face beside a portrait.
    """
    xp = namespace(photo)
    soft = blur(resize(photo, (BACKDROP_CELLS, BACKDROP_CELLS)), BACKDROP_BLUR)
    for axis in 0, 1:
        in_photo = (centres(BACKDROP_CELLS, xp) - frame[axis]) / (frame[axis + 2] - frame[axis])
        soft = lerp(soft, xp.clip(in_photo, 0, 1) * (BACKDROP_CELLS - 1), 1 - axis)
    calm = 0.6 * blur(soft, BACKDROP_BLUR) + 0.4 * soft.mean((0, 1))
    return resize((BACKDROP_BRIGHTNESS * calm).astype(xp.uint8), size)
