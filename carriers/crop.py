"""Cropping that is aware of scale and of objects, after Sun and Ling 2013 (SOAT)."""

import math

from carriers.damage import FACE_COST, face_damage, remnant_harm
from carriers.device import Array, namespace
from carriers.guide import GRID, Guide
from carriers.maps import centres, interval_sums
from carriers.warps import AxisWarp, Size, Warp, Window

POSITIONS = 129
MASKED_POSITIONS = 33  # each costs as much as the mask has strips
CENTRING = 0.03  # breaks near-ties in favour of a window with the subject in its middle
LEGIBLE = 40  # output pixels across a subject, below which it gets hard to recognise
ZOOMS = (1.2, 1.45, 1.75, 2.1, 2.5)


def plan(guide: Guide, size: Size) -> Warp:
    """Take the window of least damage. Close in only to leave out a masked object, or for a tiny thumbnail."""
    width, height = guide.largest_window(size)
    scale = size[0] / (width * guide.size[0])
    subject = scale * _subject_pixels(guide)
    choices = []
    zooms = [zoom for zoom in ZOOMS if (subject < LEGIBLE and scale * zoom <= 1) or guide.remove is not None]
    for zoom in (1.0, *zooms):
        window, cost = best_window(guide, width / zoom, height / zoom)
        choices.append((cost + max(0, 1 - subject * zoom / LEGIBLE), window))
    return AxisWarp.of_window(min(choices)[1], guide.xp)


def best_window(guide: Guide, width: float, height: float, holding: Window | None = None) -> tuple[Window, float]:
    """Place a window of this size, on whole source pixels, where it costs least. Also return that cost.

    `holding` is a box that must be seen in it: ask `can_hold` first.
    """
    xp = guide.xp
    lefts, tops = _starts(guide, width, 0, holding), _starts(guide, height, 1, holding)
    costs = window_costs(guide, lefts, lefts + width, tops, tops + height)
    x, y = ((guide.worth.sum(axis) * centres(GRID, xp)).sum() / guide.worth.sum() for axis in (0, 1))
    off_centre = (lefts + width / 2 - x) ** 2 + (tops[:, None] + height / 2 - y) ** 2
    best = int((costs + CENTRING * off_centre).argmin())  # waits for the device
    row, column = divmod(best, len(lefts))
    left, top = float(lefts[column]), float(tops[row])
    return (left, top, left + width, top + height), float(costs[row, column])


def can_hold(guide: Guide, width: float, height: float, box: Window | None) -> bool:
    """Tell whether all of `box` is seen in some window of this size."""
    ranges = _start_range(guide, width, 0, box), _start_range(guide, height, 1, box)
    return all(earliest <= latest + 1e-9 for earliest, latest in ranges)


def window_costs(guide: Guide, lefts: Array, rights: Array, tops: Array, bottoms: Array) -> Array:
    """Return the damage, before it saturates, of each pairing of a vertical with a horizontal extent.

    This is `damage.measure` in closed form, for all crops at once. The shape is (len(tops), len(lefts)).
    """
    xp, visibility = guide.xp, guide.visibility
    mask = xp.asarray(visibility.mask)
    # Where the columns and the rows of the visibility mask fall in the photo, for each extent.
    across = lefts[:, None] + (rights - lefts)[:, None] * xp.asarray(visibility.edges(0))
    down = tops[:, None] + (bottoms - tops)[:, None] * xp.asarray(visibility.edges(1))

    def shown(boxes: Array) -> Array:
        rows, columns = _overlaps(down, boxes[:, 1], boxes[:, 3]), _overlaps(across, boxes[:, 0], boxes[:, 2])
        return (rows @ mask @ columns.swapaxes(1, 2)).transpose(1, 2, 0)

    def inside(values: Array) -> Array:
        rows = interval_sums(values, down[:, :-1].ravel(), down[:, 1:].ravel(), 0)
        cells = interval_sums(rows, across[:, :-1].ravel(), across[:, 1:].ravel(), 1)
        return (cells.reshape(len(tops), len(mask), len(lefts), -1) * mask[:, None]).sum((1, 3))

    room = (across[:, -1] - across[:, 0])[:, None], (down[:, -1] - down[:, 0])[:, None, None]
    faces = face_damage(guide, shown(guide.faces), shown(guide.heads), room)
    costs = xp.maximum(guide.worth.sum() - inside(guide.worth), 0) + FACE_COST * faces
    return costs if guide.remove is None else costs + remnant_harm(inside(guide.unwanted))


def _overlaps(edges: Array, lows: Array, highs: Array) -> Array:
    """Return the share of each interval that lies between neighbouring edges: (intervals, len(edges), strips)."""
    xp = namespace(edges)
    passed = (edges - lows[:, None, None]) / (highs - lows)[:, None, None]
    return xp.diff(xp.clip(passed, 0, 1), axis=2)


def _start_range(guide: Guide, extent: float, axis: int, holding: Window | None) -> tuple[float, float]:
    earliest, latest = guide.starts_showing(holding, extent, axis) if holding else (0.0, 1.0)
    return max(0.0, earliest), min(max(0.0, 1 - extent), latest)


def _starts(guide: Guide, extent: float, axis: int, holding: Window | None) -> Array:
    xp, pixels = guide.xp, guide.size[axis]
    earliest, latest = _start_range(guide, extent, axis, holding)
    most = POSITIONS if guide.visibility.mask.size == 1 else MASKED_POSITIONS
    steps = xp.linspace(earliest, latest, min(most, math.ceil(max(0.0, latest - earliest) * pixels) + 1))
    return xp.minimum(xp.rint(steps * pixels) / pixels, max(0.0, 1 - extent))


def _subject_pixels(guide: Guide) -> float:
    """Return the side, in source pixels, of a square as large as the region that the importance is spread over."""
    weights = guide.importance + 1e-6
    return math.sqrt(float(weights.mean() ** 2 / (weights**2).mean()) * guide.size[0] * guide.size[1])
