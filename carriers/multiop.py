"""Fast multi-operator resizing (Dong, Bao, Zhang and Paul 2012): the best mix of cropping, seams and scaling."""

from collections.abc import Iterator

from carriers.carving import carve
from carriers.crop import best_window
from carriers.damage import judge
from carriers.device import Array
from carriers.footprint import footprint
from carriers.guide import GRID, Guide
from carriers.resample import fit_within, resize
from carriers.seam import seam_bias, softened, surviving
from carriers.warps import AxisWarp, Size, Warp

PLAN_SIDE = 320
STEPS = 4  # the change of width is shared among the three operators in this many equal parts
GENTLE_SCALING = 0.04  # is tried too, since a whole part is often too much
COLOUR_COST = 0.15


def plan(guide: Guide, size: Size) -> Warp:
    """Try each mix, and keep the one with the least damage and the least change in its dominant colours."""
    return guide.narrowing(_narrow, size)


def _narrow(guide: Guide, size: Size) -> Warp:
    colours = _colour_bins(guide)
    palette = _palette(guide, colours, guide.xp.ones((GRID, GRID)))

    def cost(warp: Warp) -> float:
        prints = footprint(warp, guide.size, size, guide.visibility)
        change = float(guide.xp.abs(_palette(guide, colours, prints.shown) - palette).sum()) / 2  # waits for the device
        return judge(guide, warp, size, prints).total + COLOUR_COST * change

    return min(mixes(guide, size), key=cost)


def mixes(guide: Guide, size: Size) -> Iterator[Warp]:
    """Yield warps that crop, then carve, then scale what remains. One carving serves every count of seams."""
    kept = guide.kept_width(size)
    part = (1 - kept) / STEPS
    grid = fit_within(guide.size, PLAN_SIDE)
    grey, bias = guide.grey(grid), seam_bias(guide, grid)
    for width in sorted({kept + part * step for step in range(STEPS + 1)} | {min(1, kept * (1 + GENTLE_SCALING))}):
        window, _ = best_window(guide, width, 1)
        yield AxisWarp.of_window(window, guide.xp)
        left, right = round(window[0] * grid[0]), round(window[2] * grid[0])
        most, seams_a_part = right - left - max(2, round(kept * grid[0])), max(1, round(part * grid[0]))
        if most >= seams_a_part / 2 and grid[1] > 1:
            order = carve(grey[:, left:right], bias[:, left:right], most)
            for seams in range(most, seams_a_part // 2, -seams_a_part):
                yield softened(surviving(order, seams) + left, grid[0])


def _colour_bins(guide: Guide) -> Array:
    """Return which of 27 broad colours each cell has."""
    levels = (resize(guide.image, (GRID, GRID)) // 86).astype(guide.xp.int64)
    return (9 * levels[..., 0] + 3 * levels[..., 1] + levels[..., 2]).ravel()


def _palette(guide: Guide, colours: Array, shown: Array) -> Array:
    return guide.xp.bincount(colours, shown.ravel(), 27) / (shown.sum() + 1e-9)
