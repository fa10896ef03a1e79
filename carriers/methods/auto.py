"""The default carrier. Its result is a true photograph: a crop, a gentle warp, or a window over a soft fill."""

import math
from collections.abc import Iterator

from carriers.measure import people
from carriers.measure.content import Content
from carriers.measure.damage import SUBJECT_SQUEEZE, Damage, measure, with_lines, without_lines
from carriers.measure.footprint import RUINOUS_SQUEEZE, footprint
from carriers.methods import crop, gentle, pad
from carriers.methods.registry import planner
from carriers.sizes import Size
from carriers.warps import AxisWarp, Warp, Window

WORTH_AN_EDIT = 0.004  # the least gain for which a plain crop is given up, by judgement
EVEN_GROWTH = 1 / (1 - SUBJECT_SQUEEZE)  # the most that a window may hold, over a crop's, when squeezed evenly
GROWTHS = (1.06, 1.09)  # tried where there is background to squeeze; the limits in `gentle` allow 1.14 with no subject
MOST_LINE_DAMAGE = 0.03  # chosen by judgement, not fitted
LETTERING_TRIED, WORTH_MORE_FILL = 4, 0.25  # the largest blocks; by judgement, about half a sign mended
ERASERS = ("crop", "aad", "seam", "multiop")

Choice = tuple[str, Warp, Damage]


def choose(content: Content, size: Size) -> Choice:
    """Return the winning carrier's name, its warp and its damage. A crop with a gentle warp counts as "aad"."""
    if content.remove is not None:
        return _erasing(content, size)
    faces = people.span_of_faces(content, content.room(size))
    return _filling_the_frame(content, size, faces) or _around_heads(content, size)


def _filling_the_frame(content: Content, size: Size, faces: Window | None) -> Choice | None:
    """Return the best crop or gentle warp that holds the faces, or None if there is none."""
    best, bar = None, 1.0
    width, height = content.largest_window(size)
    if crop.can_hold(content, width, height, faces):
        window, _ = crop.best_window(content, width, height, faces)
        best = _measured(content, size, "crop", AxisWarp.of_window(window))
        bar = best[2].total - WORTH_AN_EDIT
    for warp in _gentle_warps(content, size, faces, bar):
        prints = footprint(warp, content.size, size, content.visibility)
        damage = without_lines(content, size, prints)
        if damage.total >= bar:  # lines are slow to judge, and could only add to it
            continue
        damage = with_lines(damage, content, warp, size, prints)
        if damage.total < bar and damage.lines <= MOST_LINE_DAMAGE:
            best, bar = ("aad", warp, damage), damage.total
    return best


def _gentle_warps(content: Content, size: Size, faces: Window | None, bar: float) -> Iterator[Warp]:
    """Yield ever wider windows that hold the faces, but for those that cannot do less damage than `bar`."""
    if bar <= 0:
        return
    cropped = content.largest_window(size)
    for growth in sorted({min(growth, 1 / min(cropped)) for growth in (EVEN_GROWTH, *GROWTHS)}):
        width, height = min(1, cropped[0] * growth), min(1, cropped[1] * growth)
        if not crop.can_hold(content, width, height, faces):
            continue
        window, cost = crop.best_window(content, width, height, faces)
        least_squeezing = (math.log(min(growth, EVEN_GROWTH)) / RUINOUS_SQUEEZE) ** 2
        if math.tanh(cost + least_squeezing) >= bar:
            continue
        warp = AxisWarp.of_window(window) if growth <= EVEN_GROWTH else gentle.squeeze(content, size, window)
        if warp:
            yield warp


def _around_heads(content: Content, size: Size) -> Choice:
    """Show the main heads over a fill, and with them any lettering that the window would otherwise cut through."""
    heads = people.span_of_heads(content)
    assert heads, "any crop will do for a photo with no main face"
    best = _measured(content, size, "pad", pad.around(content, size, heads))
    for block in content.subjects.lettering[:LETTERING_TRIED].tolist():
        wider = min(heads[0], block[0]), min(heads[1], block[1]), max(heads[2], block[2]), max(heads[3], block[3])
        other = _measured(content, size, "pad", pad.around(content, size, wider))
        if other[2].framing < best[2].framing - WORTH_MORE_FILL and other[2].total < best[2].total:
            best, heads = other, wider
    return best


def _erasing(content: Content, size: Size) -> Choice:
    """Take the masked object out, with whatever distortion that needs."""
    choices = [_measured(content, size, name, planner(name)(content, size)) for name in ERASERS]
    return min(choices, key=lambda choice: choice[2].total + WORTH_AN_EDIT * (choice[0] != "crop"))


def _measured(content: Content, size: Size, name: str, warp: Warp) -> Choice:
    return name, warp, measure(content, warp, size)
