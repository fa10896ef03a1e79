"""Pick the least damaging of several plans that would not look edited."""

from collections.abc import Iterator

from carriers import aad, crop
from carriers.damage import Damage, face_squeeze, judge
from carriers.footprint import Footprint, footprint
from carriers.guide import Guide
from carriers.registry import CARRIERS
from carriers.warps import AxisWarp, Size, Warp

GOOD_ENOUGH = 0.004  # damage below which nothing else is tried
WORTH_A_WARP = 0.1  # damage below which only gentle warps are tried
MOST_FACE_SQUEEZE = 0.06
MOST_SUBJECT_SQUEEZE = 0.08
MOST_SQUEEZED = 0.12
MOST_LINE_DAMAGE = 0.03
GENTLE = (0.03, 0.07, 0.13)  # log of how much more than a crop the warp's window holds
FIRM = (0.2, 0.3, 0.45)
GUESSES = 2
WITHOUT_SUGGESTIONS = ("aad", "seam", "multiop")


def choose(guide: Guide, size: Size) -> tuple[str, Warp, Damage]:
    """Return the winning carrier's name, its warp and its damage. A plain crop is always in the running."""
    width, height = guide.largest_window(size)
    warp: Warp = AxisWarp.of_window(crop.best_window(guide, width, height)[0], guide.xp)
    best = "crop", warp, judge(guide, warp, size, footprint(warp, guide.size, size))
    for name, warp in _challengers(guide, size, best[2].total):
        prints = footprint(warp, guide.size, size)
        must_edit = guide.remove is not None
        if _distorts_subjects(guide, prints) and not must_edit:
            continue
        damage = judge(guide, warp, size, prints)
        unnoticed = damage.lines <= MOST_LINE_DAMAGE and damage.squeezed <= MOST_SQUEEZED
        if damage.total < best[2].total and (unnoticed or must_edit):
            best = name, warp, damage
    return best


def _challengers(guide: Guide, size: Size, crop_damage: float) -> Iterator[tuple[str, Warp]]:
    if crop_damage < GOOD_ENOUGH:
        return
    width, height = guide.largest_window(size)
    for extra in GENTLE + FIRM * (crop_damage >= WORTH_A_WARP):
        growth = min(1 + extra, 1 / min(width, height))
        window, _ = crop.best_window(guide, min(1, width * growth), min(1, height * growth))
        if extra in GENTLE:
            yield "aad", AxisWarp.of_window(window, guide.xp)
        yield "aad", aad.deform(guide, size, window)
        if growth < 1 + extra:
            break
    if crop_damage >= WORTH_A_WARP:
        guesses = guide.suggested[:GUESSES] if guide.suggested and guide.remove is None else WITHOUT_SUGGESTIONS
        for name in guesses:
            if name != "crop":
                yield name, CARRIERS[name](guide, size)


def _distorts_subjects(guide: Guide, prints: Footprint) -> bool:
    """Tell whether any face, the people, or what matters most would be visibly out of shape."""
    for subject in guide.bodies > 0.5, guide.importance > 0.3:
        if (subject * prints.squeeze).sum() > MOST_SUBJECT_SQUEEZE * (subject * prints.shown).sum():
            return True
    return bool((face_squeeze(guide, prints) > MOST_FACE_SQUEEZE).any())
