"""Pick the least damaging of several plans that would not look edited."""

import math
from collections.abc import Iterator

from carriers import aad, crop
from carriers.damage import Damage, face_squeeze, measure, with_lines, without_lines
from carriers.device import Array
from carriers.footprint import RUINOUS_SQUEEZE, Footprint, footprint
from carriers.guide import GRID, Guide
from carriers.registry import CARRIERS
from carriers.warps import AxisWarp, Size, Warp

WORTH_AN_EDIT = 0.004  # the least gain for which a plain crop is given up
BEST_EASING = 0.7  # `aad` seldom costs less than this share of an even squeeze
WORTH_A_WARP = 0.1  # damage below which only gentle warps are tried
WORTH_A_GUESS = 0.25  # damage below which the slow carriers are not tried
WORTH_A_GAP = 0.06
MOST_FACE_SQUEEZE = 0.06
MOST_SUBJECT_SQUEEZE = 0.08
MOST_SQUEEZED = 0.12
MOST_CUT_OUT = 0.03
MOST_LINE_DAMAGE = 0.03
GENTLE = (0.03, 0.07, 0.13)  # log of how much more than a crop the warp's window holds
FIRM = (0.2, 0.3, 0.45)
GUESSES = 2
WITHOUT_SUGGESTIONS = ("aad", "seam", "multiop")

Choice = tuple[str, Warp, Damage]


def choose(guide: Guide, size: Size) -> Choice:
    """Return the winning carrier's name, its warp and its damage. A plain crop is always in the running."""
    warp = AxisWarp.of_window(crop.best_window(guide, *guide.largest_window(size))[0], guide.xp)
    best: Choice = "crop", warp, measure(guide, warp, size)
    if best[2].total > WORTH_AN_EDIT:
        best = _best_of(guide, size, best, _warps(guide, size, best[2].total))
    if best[2].total >= WORTH_A_GUESS and (guide.remove is not None or _has_a_gap(guide, size, best[2])):
        guesses = guide.suggested[:GUESSES] if guide.suggested and guide.remove is None else WITHOUT_SUGGESTIONS
        plans = ((name, CARRIERS[name](guide, size)) for name in guesses if name != "crop")
        best = _best_of(guide, size, best, plans)
    return best


def _best_of(guide: Guide, size: Size, best: Choice, plans: Iterator[tuple[str, Warp]]) -> Choice:
    """Return the plan of least damage if it clearly beats `best`. Lines are judged only where they could decide."""
    bar, must_edit, judged = best[2].total - WORTH_AN_EDIT, guide.remove is not None, []
    for name, warp in plans:
        damage = without_lines(guide, size, prints := footprint(warp, guide.size, size))
        if damage.total < bar and (must_edit or not _looks_edited(guide, prints, damage)):
            judged.append((damage, name, warp, prints))
    for damage, name, warp, prints in sorted(judged, key=lambda entry: entry[0].total):
        if damage.total < bar:
            damage = with_lines(damage, guide, warp, size, prints)
            if damage.total < bar and (must_edit or damage.lines <= MOST_LINE_DAMAGE):
                best, bar = (name, warp, damage), damage.total
    return best


def _warps(guide: Guide, size: Size, crop_damage: float) -> Iterator[tuple[str, Warp]]:
    """Yield ever wider windows, squeezed evenly or by `aad`, but for those that promise no gain."""
    width, height = guide.largest_window(size)
    for extra in GENTLE + FIRM * (crop_damage >= WORTH_A_WARP):
        growth = min(1 + extra, 1 / min(width, height))
        window, cost = crop.best_window(guide, min(1, width * growth), min(1, height * growth))
        room = math.atanh(min(crop_damage, 0.999)) - cost - WORTH_AN_EDIT
        evenly = 1 - math.exp(-((math.log(growth) / RUINOUS_SQUEEZE) ** 2))  # the least that an even squeeze costs
        if extra in GENTLE and evenly < room:
            yield "aad", AxisWarp.of_window(window, guide.xp)
        if BEST_EASING * evenly < room or guide.remove is not None:
            yield "aad", aad.deform(guide, size, window)
        if growth < 1 + extra:
            break


def _has_a_gap(guide: Guide, size: Size, best: Damage) -> bool:
    """Tell whether giving up the emptiest strips, wherever they lie, would cost clearly less than the best plan."""
    strips = guide.xp.sort(guide.worth.sum(int(guide.kept_width(size) > 1)))
    emptiest = strips[: round(GRID * (1 - min(guide.largest_window(size))))]
    return float(emptiest.sum()) < best.total - WORTH_A_GAP  # waits for the device


def _looks_edited(guide: Guide, prints: Footprint, damage: Damage) -> bool:
    return damage.squeezed > MOST_SQUEEZED or _distorts_subjects(guide, prints) or _cuts_out_subjects(guide, prints)


def _cuts_out_subjects(guide: Guide, prints: Footprint) -> bool:
    """Tell whether a person, or what matters most, goes missing from between parts that are shown."""
    shown = prints.shown > 0.5
    between = ~shown & (_enclosed(shown, 0) | _enclosed(shown, 1))
    subjects = guide.face_mask > 0.5, guide.bodies > 0.5, guide.importance > 0.3
    return any(bool((subject & between).sum() > MOST_CUT_OUT * subject.sum()) for subject in subjects)


def _enclosed(shown: Array, axis: int) -> Array:
    passed = shown.cumsum(axis)
    return (passed > 0) & (passed < shown.sum(axis, keepdims=True))


def _distorts_subjects(guide: Guide, prints: Footprint) -> bool:
    """Tell whether any face, the people, or what matters most would be visibly out of shape."""
    for subject in guide.bodies > 0.5, guide.importance > 0.3:
        if (subject * prints.squeeze).sum() > MOST_SUBJECT_SQUEEZE * (subject * prints.shown).sum():
            return True
    return bool((face_squeeze(guide, prints) > MOST_FACE_SQUEEZE).any())
