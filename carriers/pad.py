"""Show the whole photo, and fill the rest."""

from PIL import ImageColor

from carriers.guide import Guide
from carriers.warps import PadWarp, Size, Warp


def plan(guide: Guide, size: Size, *, fill: str | tuple[int, int, int] | None = None) -> Warp:
    """Centre the photo over a blurred copy of itself, or over the colour `fill`: RGB, or a CSS name or code."""
    if isinstance(fill, str):
        fill = ImageColor.getrgb(fill.strip())[:3]
    if fill is not None and (len(fill) != 3 or not all(channel in range(256) for channel in fill)):
        raise ValueError(f"`fill` must be red, green and blue from 0 to 255, not {fill!r}.")
    down, across = guide.largest_window(size)
    (left, right), (top, bottom) = _centred(across, size[0]), _centred(down, size[1])
    columns, rows = guide.xp.asarray([[left, right], [0, 1]]), guide.xp.asarray([[top, bottom], [0, 1]])
    return PadWarp(columns, rows, (left, top, right, bottom), fill)


def _centred(share: float, pixels: int) -> tuple[float, float]:
    length = max(1, round(share * pixels))
    start = (pixels - length) // 2
    return start / pixels, (start + length) / pixels
