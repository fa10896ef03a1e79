"""The default carrier. Its result is a true photograph: a crop, a gentle warp, or a window over a soft fill."""

import math
from collections.abc import Iterator

from carriers import crop, gentle, pad, people
from carriers.damage import Damage, measure, with_lines, without_lines
from carriers.footprint import RUINOUS_SQUEEZE, footprint
from carriers.guide import Guide
from carriers.registry import CARRIERS
from carriers.warps import AxisWarp, Size, Warp, Window

WORTH_AN_EDIT = 0.004  # the least gain for which a plain crop is given up
EVEN_GROWTH = 1 / (1 - gentle.SUBJECT_SQUEEZE)  # the most that a window may hold, over a crop's, when squeezed evenly
GROWTHS = (1.06, 1.09)  # tried where there is background to squeeze; the limits in `gentle` allow 1.14 with no subject
MOST_LINE_DAMAGE = 0.03
ERASERS = ("crop", "aad", "seam", "multiop")

Choice = tuple[str, Warp, Damage]


def choose(guide: Guide, size: Size) -> Choice:
    """Return the winning carrier's name, its warp and its damage. A crop with a gentle warp counts as "aad"."""
    if guide.remove is not None:
        return _erasing(guide, size)
    faces = people.span_of_faces(guide, guide.room(size))
    return _filling_the_frame(guide, size, faces) or _measured(guide, size, "pad", _around_heads(guide, size))


def _filling_the_frame(guide: Guide, size: Size, faces: Window | None) -> Choice | None:
    """Return the best crop or gentle warp that holds the faces, or None if there is none."""
    best, bar = None, 1.0
    width, height = guide.largest_window(size)
    if crop.can_hold(guide, width, height, faces):
        window, _ = crop.best_window(guide, width, height, faces)
        best = _measured(guide, size, "crop", AxisWarp.of_window(window, guide.xp))
        bar = best[2].total - WORTH_AN_EDIT
    for warp in _gentle_warps(guide, size, faces, bar):
        prints = footprint(warp, guide.size, size, guide.visibility)
        damage = without_lines(guide, size, prints)
        if damage.total >= bar:  # lines are slow to judge, and could only add to it
            continue
        damage = with_lines(damage, guide, warp, size, prints)
        if damage.total < bar and damage.lines <= MOST_LINE_DAMAGE:
            best, bar = ("aad", warp, damage), damage.total
    return best


def _gentle_warps(guide: Guide, size: Size, faces: Window | None, bar: float) -> Iterator[Warp]:
    """Yield ever wider windows that hold the faces, but for those that cannot do less damage than `bar`."""
    if bar <= 0:
        return
    cropped = guide.largest_window(size)
    for growth in sorted({min(growth, 1 / min(cropped)) for growth in (EVEN_GROWTH, *GROWTHS)}):
        width, height = min(1, cropped[0] * growth), min(1, cropped[1] * growth)
        if not crop.can_hold(guide, width, height, faces):
            continue
        window, cost = crop.best_window(guide, width, height, faces)
        least_squeezing = (math.log(min(growth, EVEN_GROWTH)) / RUINOUS_SQUEEZE) ** 2
        if math.tanh(cost + least_squeezing) >= bar:
            continue
        if growth <= EVEN_GROWTH:
            yield AxisWarp.of_window(window, guide.xp)
        elif warp := gentle.squeeze(guide, size, window):
            yield warp


def _around_heads(guide: Guide, size: Size) -> Warp:
    heads = people.span_of_heads(guide)
    assert heads, "any crop will do for a photo with no main face"
    return pad.around(guide, size, heads)


def _erasing(guide: Guide, size: Size) -> Choice:
    """Take the masked object out, with whatever distortion that needs."""
    choices = [_measured(guide, size, name, CARRIERS[name](guide, size)) for name in ERASERS]
    return min(choices, key=lambda choice: choice[2].total + WORTH_AN_EDIT * (choice[0] != "crop"))


def _measured(guide: Guide, size: Size, name: str, warp: Warp) -> Choice:
    return name, warp, measure(guide, warp, size)
