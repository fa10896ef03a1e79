"""Show the whole photo, or the part of it that must be seen, and fill the rest."""

import numpy as np
from PIL import ImageColor

from carriers.measure.content import Content
from carriers.methods.crop import best_window
from carriers.sizes import Size
from carriers.warps import WHOLE, PadWarp, Warp, Window

Colour = tuple[int, int, int]


def plan(content: Content, size: Size, *, fill: str | Colour | None = None) -> Warp:
    """Centre the photo over a soft fill in its own colours, or over the colour `fill`: RGB, or a CSS name or code."""
    if isinstance(fill, str):
        fill = ImageColor.getrgb(fill.strip())[:3]
    if fill is not None and (len(fill) != 3 or not all(channel in range(256) for channel in fill)):
        raise ValueError(f"`fill` must be red, green and blue from 0 to 255, not {fill!r}.")
    return around(content, size, WHOLE, fill)


def around(content: Content, size: Size, box: Window, fill: Colour | None = None) -> PadWarp:
    """Show the least of the photo, undistorted, in which `box` is seen. Where the photo ends, fill begins."""
    growth = max(1.0, float((np.subtract(box[2:], box[:2]) / content.room(size)).max()))
    width, height = (extent * growth for extent in content.largest_window(size))
    cheapest = WHOLE if box == WHOLE else best_window(content, min(width, 1), min(height, 1))[0]
    knots = []
    for axis, extent in enumerate((width, height)):
        earliest, latest = content.starts_showing(box, extent, axis)
        wished = cheapest[axis] if extent < 1 else (1 - extent) / 2
        start = min(max(wished, earliest), latest)
        knots.append(_knots(start, extent, size[axis]))
    (left, right), (top, bottom) = knots[0][0], knots[1][0]
    return PadWarp(np.asarray(knots[0]), np.asarray(knots[1]), (left, top, right, bottom), fill)


def _knots(start: float, extent: float, pixels: int) -> list[list[float]]:
    """Return where the photo's part of a window lies in the output, on whole pixels, and where in the photo."""
    first, last = max(start, 0.0), min(start + extent, 1.0)
    length = max(1, round((last - first) / extent * pixels))
    offset = min(int((first - start) / extent * pixels + 0.499), pixels - length)
    return [[offset / pixels, (offset + length) / pixels], [first, last]]
