"""Cropping that is aware of scale and of objects, after Sun and Ling 2013 (SOAT)."""

import math

from carriers.damage import FACE_COST, face_damage, remnant_harm
from carriers.device import Array
from carriers.guide import GRID, Guide
from carriers.maps import centres, interval_sums
from carriers.warps import AxisWarp, Size, Warp, Window

POSITIONS = 129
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


def best_window(guide: Guide, width: float, height: float) -> tuple[Window, float]:
    """Place a window of this size, on whole source pixels, where it costs least. Also return that cost."""
    xp = guide.xp
    lefts, tops = _starts(guide, width, 0), _starts(guide, height, 1)
    costs = window_costs(guide, lefts, lefts + width, tops, tops + height)
    x, y = ((guide.worth.sum(axis) * centres(GRID, xp)).sum() / guide.worth.sum() for axis in (0, 1))
    off_centre = (lefts + width / 2 - x) ** 2 + (tops[:, None] + height / 2 - y) ** 2
    best = int((costs + CENTRING * off_centre).argmin())  # waits for the device
    row, column = divmod(best, len(lefts))
    left, top = float(lefts[column]), float(tops[row])
    return (left, top, left + width, top + height), float(costs[row, column])


def window_costs(guide: Guide, lefts: Array, rights: Array, tops: Array, bottoms: Array) -> Array:
    """Return the damage, before it saturates, of each pairing of a vertical with a horizontal extent.

    This is `damage.measure` in closed form, for all crops at once. The shape is (len(tops), len(lefts)).
    """
    xp = guide.xp

    def shown(boxes: Array) -> Array:
        def overlap(starts: Array, ends: Array, low: Array, high: Array) -> Array:
            return xp.maximum(xp.minimum(ends[:, None], high) - xp.maximum(starts[:, None], low), 0) / (high - low)

        down = overlap(tops, bottoms, boxes[:, 1], boxes[:, 3])
        return down[:, None] * overlap(lefts, rights, boxes[:, 0], boxes[:, 2])

    def inside(values: Array) -> Array:
        return interval_sums(interval_sums(values, tops, bottoms, 0), lefts, rights, 1)

    room = (rights - lefts)[:, None], (bottoms - tops)[:, None, None]
    faces = face_damage(guide, shown(guide.faces), shown(guide.heads), room)
    costs = xp.maximum(guide.worth.sum() - inside(guide.worth), 0) + FACE_COST * faces
    return costs if guide.remove is None else costs + remnant_harm(inside(guide.unwanted))


def _starts(guide: Guide, extent: float, axis: int) -> Array:
    pixels = guide.size[axis]
    slack = max(0.0, 1 - extent) * pixels
    steps = guide.xp.linspace(0, slack, min(POSITIONS, math.ceil(slack) + 1))
    return guide.xp.minimum(guide.xp.rint(steps), slack) / pixels


def _subject_pixels(guide: Guide) -> float:
    """Return the side, in source pixels, of a square as large as the region that the importance is spread over."""
    weights = guide.importance + 1e-6
    return math.sqrt(float(weights.mean() ** 2 / (weights**2).mean()) * guide.size[0] * guide.size[1])
