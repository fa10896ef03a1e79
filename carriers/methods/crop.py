"""Cropping that is aware of scale and of objects, after Sun and Ling 2013 (SOAT)."""

import math

import numpy as np

from carriers.backend.maps import centres
from carriers.measure.content import GRID, Content
from carriers.measure.windows import window_costs
from carriers.sizes import Size
from carriers.warps import AxisWarp, Warp, Window

# These were chosen by judgement, not fitted.
POSITIONS = 129
MASKED_POSITIONS = 33  # each costs as much as the mask has strips
CENTRING = 0.03  # breaks near-ties in favour of a window with the subject in its middle
LEGIBLE = 40  # output pixels across a subject, below which it gets hard to recognise
ZOOMS = (1.2, 1.45, 1.75, 2.1, 2.5)


def plan(content: Content, size: Size) -> Warp:
    """Take the window of least damage. Close in only to leave out a masked object, or for a tiny thumbnail."""
    width, height = content.largest_window(size)
    scale = size[0] / (width * content.size[0])
    subject = scale * _subject_pixels(content)
    choices = []
    zooms = [zoom for zoom in ZOOMS if (subject < LEGIBLE and scale * zoom <= 1) or content.remove is not None]
    for zoom in (1.0, *zooms):
        window, cost = best_window(content, width / zoom, height / zoom)
        choices.append((cost + max(0, 1 - subject * zoom / LEGIBLE), window))
    return AxisWarp.of_window(min(choices)[1])


def best_window(content: Content, width: float, height: float, holding: Window | None = None) -> tuple[Window, float]:
    """Place a window of this size, on whole source pixels, where it costs least. Also return that cost.

    `holding` is a box that must be seen in it: ask `can_hold` first.
    """
    lefts, tops = _starts(content, width, 0, holding), _starts(content, height, 1, holding)
    costs = window_costs(content, lefts, lefts + width, tops, tops + height)
    x, y = ((content.worth.sum(axis) * centres(GRID)).sum() / content.worth.sum() for axis in (0, 1))
    off_centre = (lefts + width / 2 - x) ** 2 + (tops[:, None] + height / 2 - y) ** 2
    best = int((costs + CENTRING * off_centre).argmin())
    row, column = divmod(best, len(lefts))
    left, top = float(lefts[column]), float(tops[row])
    return (left, top, left + width, top + height), float(costs[row, column])


def can_hold(content: Content, width: float, height: float, box: Window | None) -> bool:
    """Tell whether all of `box` is seen in some window of this size."""
    ranges = _start_range(content, width, 0, box), _start_range(content, height, 1, box)
    return all(earliest <= latest + 1e-9 for earliest, latest in ranges)


def _start_range(content: Content, extent: float, axis: int, holding: Window | None) -> tuple[float, float]:
    earliest, latest = content.starts_showing(holding, extent, axis) if holding else (0.0, 1.0)
    return max(0.0, earliest), min(max(0.0, 1 - extent), latest)


def _starts(content: Content, extent: float, axis: int, holding: Window | None) -> np.ndarray:
    pixels = content.size[axis]
    earliest, latest = _start_range(content, extent, axis, holding)
    most = POSITIONS if content.visibility.mask.size == 1 else MASKED_POSITIONS
    steps = np.linspace(earliest, latest, min(most, math.ceil(max(0.0, latest - earliest) * pixels) + 1))
    return np.minimum(np.rint(steps * pixels) / pixels, max(0.0, 1 - extent))


def _subject_pixels(content: Content) -> float:
    """Return the side, in source pixels, of a square as large as the region that the importance is spread over."""
    weights = content.importance + 1e-6
    return math.sqrt(float(weights.mean() ** 2 / (weights**2).mean()) * content.size[0] * content.size[1])
