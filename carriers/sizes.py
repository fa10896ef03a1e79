"""Sizes in pixels, and their limits. This imports no numerical library, so that options can be checked quickly."""

from numbers import Integral
from typing import Any

Size = tuple[int, int]  # width, height
LONGEST_SIDE = 65_500  # the most that JPEG holds
MOST_PIXELS = 300_000_000


def check_size(size: Any) -> Size:
    try:
        width, height = size
    except (TypeError, ValueError):
        width = height = None
    if not (isinstance(width, Integral) and isinstance(height, Integral) and min(int(width), int(height)) >= 1):
        raise ValueError(f"A size must be a width and a height in whole pixels, each at least 1, not {size!r}.")
    checked = int(width), int(height)
    if max(checked) > LONGEST_SIDE or checked[0] * checked[1] > MOST_PIXELS:
        limits = f"{LONGEST_SIDE} pixels a side and {MOST_PIXELS // 10**6} megapixels"
        raise ValueError(f"The size {width}x{height} is past the limits of {limits}.")
    return checked


def fit_within(size: Size, long_side: int) -> Size:
    """Return the size after shrinking it, if need be, to this long side."""
    scale = min(1, long_side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def halved(size: Size) -> Size:
    """Return the size with its long side halved: the change that retargetability is defined by."""
    width, height = size
    return (max(1, width // 2), height) if width >= height else (width, max(1, height // 2))
