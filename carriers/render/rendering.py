"""Turn a warp into pixels."""

import math
from dataclasses import replace

import numpy as np

from carriers.backend.device import Array, namespace, to_host
from carriers.backend.maps import blur, centres, lerp
from carriers.render.blending import toned_for_cuts
from carriers.render.remap import remap
from carriers.render.resample import resample, resize
from carriers.sizes import Size
from carriers.warps import AxisWarp, FieldWarp, PadWarp, Warp, Window

BAND = 256  # rows that are converted at a time, so that the copies along the way stay small
BACKDROP_CELLS, BACKDROP_BLUR, BACKDROP_BRIGHTNESS = 48, 5.0, 0.9  # chosen by eye


def render(image: Array, warp: Warp, size: Size) -> Array:
    """Draw `warp` at `size` from an RGB uint8 image of any resolution, on the device that holds the image."""
    match warp:
        case PadWarp():
            return _padded(image, warp, size)
        case AxisWarp():
            return resample(image, warp, size)
        case FieldWarp():
            image = _no_larger_than_needed(image, size)
            return remap(toned_for_cuts(image, warp) if warp.blended else image, warp, size)
    raise TypeError(f"Cannot render a {type(warp).__name__}.")


def render_premultiplied(colour: Array, alpha: Array, warp: Warp, size: Size) -> Array:
    """Draw `warp` from premultiplied RGB and its 2-D alpha, and return premultiplied RGBA. Fill is transparent."""
    xp = namespace(colour)
    output = xp.zeros((size[1], size[0], 4), xp.uint8)
    left, top, right, bottom = _frame_in_pixels(warp, size)
    layers, inner = [colour, xp.repeat(alpha[..., None], 3, 2)], (right - left, bottom - top)
    if isinstance(warp, AxisWarp):
        unpadded = _window_of(warp) if isinstance(warp, PadWarp) else warp
        drawn = [resample(layer, unpadded, inner, overshoot=True) for layer in layers]
    else:
        assert isinstance(warp, FieldWarp)
        drawn = [render(layer, replace(warp, blended=False), inner) for layer in layers]  # a tint would spoil the alpha
    for start in range(0, inner[1], BAND):
        band = xp.concatenate([drawn[0][start : start + BAND], drawn[1][start : start + BAND, :, :1]], 2)
        output[top + start : top + start + len(band), left:right] = within_alpha(band)
    return output


def within_alpha(pixels: Array) -> Array:
    """Bring filtered premultiplied RGBA back to uint8 with its colour unchanged.

    A sharp filter overshoots at an edge. Clipping the alpha alone would leave the colour too bright: an outline.
    """
    xp = namespace(pixels)
    scaled = pixels * (255 / xp.maximum(pixels[..., 3:], 255).astype(xp.float32))
    alpha = xp.maximum(scaled[..., 3:], 0)
    return (xp.minimum(xp.maximum(scaled, 0), alpha) + 0.5).astype(xp.uint8)


def _no_larger_than_needed(image: Array, size: Size) -> Array:
    """Free-form filters are slow when wide, so a far larger source first takes the separable path."""
    height, width = image.shape[:2]
    scale = 1.25 * max(size[0] / width, size[1] / height)
    return resize(image, (math.ceil(width * scale), math.ceil(height * scale))) if scale < 0.6 else image


def _frame_in_pixels(warp: Warp, size: Size) -> tuple[int, int, int, int]:
    left, top, right, bottom = np.rint(np.multiply(warp.frame, size * 2)).astype(int).tolist()
    left, top = min(left, size[0] - 1), min(top, size[1] - 1)
    return left, top, max(right, left + 1), max(bottom, top + 1)


def _window_of(warp: PadWarp) -> AxisWarp:
    columns, rows = warp.columns[1].tolist(), warp.rows[1].tolist()
    return AxisWarp.of_window((columns[0], rows[0], columns[-1], rows[-1]))


def _padded(image: Array, warp: PadWarp, size: Size) -> Array:
    xp = namespace(image)
    left, top, right, bottom = _frame_in_pixels(warp, size)
    photo = resample(image, _window_of(warp), (right - left, bottom - top))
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
    soft = blur(to_host(resize(photo, (BACKDROP_CELLS, BACKDROP_CELLS))), BACKDROP_BLUR)  # waits for the device
    for axis in 0, 1:
        in_photo = (centres(BACKDROP_CELLS) - frame[axis]) / (frame[axis + 2] - frame[axis])
        soft = lerp(soft, np.clip(in_photo, 0, 1) * (BACKDROP_CELLS - 1), 1 - axis)
    calm = 0.6 * blur(soft, BACKDROP_BLUR) + 0.4 * soft.mean((0, 1))
    return resize(namespace(photo).asarray((BACKDROP_BRIGHTNESS * calm).astype(np.uint8)), size)
