"""Fast multi-operator resizing (Dong, Bao, Zhang and Paul 2012): the best mix of cropping, seams and scaling."""

from collections.abc import Iterator

import numpy as np

from carriers.measure.content import GRID, Content
from carriers.measure.damage import judge
from carriers.measure.footprint import footprint
from carriers.methods.crop import best_window
from carriers.methods.seam import seam_bias, softened, surviving
from carriers.render.resample import resize
from carriers.sizes import Size, fit_within
from carriers.solvers.carving import carve
from carriers.warps import AxisWarp, Warp

# These were chosen by judgement, not fitted.
PLAN_SIDE = 320
STEPS = 5  # the change of width is shared among the three operators in this many equal parts
GENTLE_SCALING = 0.04  # is tried too, since a whole part is often too much
COLOUR_COST = 0.15
STRICTNESS = 0.15  # by the total damage alone a crop nearly always wins, though people like some scaling as well


def plan(content: Content, size: Size) -> Warp:
    """Try each mix, and keep the one that people would like best and whose dominant colours change least."""
    return content.narrowing(_narrow, size)


def _narrow(content: Content, size: Size) -> Warp:
    colours, is_masked = _colour_bins(content), content.protect is not None or content.remove is not None
    palette = _palette(content, colours, np.ones((GRID, GRID)))

    def cost(warp: Warp) -> float:
        prints = footprint(warp, content.size, size, content.visibility)
        change = np.abs(_palette(content, colours, prints.shown) - palette).sum() / 2
        damage = judge(content, warp, size, prints)
        harm = damage.total if is_masked else STRICTNESS * damage.total - damage.quality
        return harm + COLOUR_COST * float(change)

    return min(mixes(content, size), key=cost)


def mixes(content: Content, size: Size) -> Iterator[Warp]:
    """Yield warps that crop, then carve, then scale what remains. One carving serves every count of seams."""
    kept = content.kept_width(size)
    part = (1 - kept) / STEPS
    grid = fit_within(content.size, PLAN_SIDE)
    grey, bias = content.grey(grid), seam_bias(content, grid)
    for width in sorted({kept + part * step for step in range(STEPS + 1)} | {min(1, kept * (1 + GENTLE_SCALING))}):
        window, _ = best_window(content, width, 1)
        yield AxisWarp.of_window(window)
        left, right = round(window[0] * grid[0]), round(window[2] * grid[0])
        most, seams_a_part = right - left - max(2, round(kept * grid[0])), max(1, round(part * grid[0]))
        if most >= seams_a_part / 2 and grid[1] > 1:
            order = carve(grey[:, left:right], bias[:, left:right], most)
            for seams in range(most, seams_a_part // 2, -seams_a_part):
                yield softened(surviving(order, seams) + left, grid[0])


def _colour_bins(content: Content) -> np.ndarray:
    """Return which of 27 broad colours each cell has."""
    levels = (resize(content.image, (GRID, GRID)) // 86).astype(np.int64)
    return (9 * levels[..., 0] + 3 * levels[..., 1] + levels[..., 2]).ravel()


def _palette(content: Content, colours: np.ndarray, shown: np.ndarray) -> np.ndarray:
    return np.bincount(colours, shown.ravel(), 27) / (shown.sum() + 1e-9)
