"""An axis-aligned warp too slight to notice: it fits a window that is a little larger than a crop's."""

import numpy as np

from carriers.backend.maps import blur, centres
from carriers.measure.content import GRID, Content
from carriers.measure.damage import SUBJECT_SQUEEZE
from carriers.sizes import Size
from carriers.warps import AxisWarp, Window

BACKGROUND_SQUEEZE = 0.12  # chosen by judgement, not fitted
FAINTEST_SUBJECT = 0.1  # low, so that tails and wings count; with it no subject of DUTS's validation photos is squeezed
MARGIN = 4  # cells around a subject, over which the squeeze eases in
STRIPS = 32


def squeeze(content: Content, size: Size, window: Window) -> AxisWarp | None:
    """Fit the window to `size` by narrowing its strips, most where no subject is. Return None if that would show."""
    excess = (window[2] - window[0]) / (window[3] - window[1]) / content.kept_width(size)
    axis, needed = (0, 1 - 1 / excess) if excess > 1 else (1, 1 - excess)
    edges = np.linspace(window[axis], window[axis + 2], STRIPS + 1)
    give = np.interp((edges[1:] + edges[:-1]) / 2, centres(GRID), _give(content, axis))
    effort = needed / float(give.mean())
    if effort > 1:
        return None
    widths = 1 - effort * give
    knots = np.stack([np.concatenate([np.zeros(1), np.cumsum(widths) / widths.sum()]), edges])
    plain = AxisWarp.of_window(window)
    return AxisWarp(knots, plain.rows) if axis == 0 else AxisWarp(plain.columns, knots)


def _give(content: Content, axis: int) -> np.ndarray:
    """Return the share of its width that each column (axis 0), or of its height that each row, may lose."""
    occupied = content.rigid_things.max(axis)[None] > FAINTEST_SUBJECT
    nearness = np.minimum(3 * blur(occupied, MARGIN)[0] + occupied[0], 1)
    return BACKGROUND_SQUEEZE - (BACKGROUND_SQUEEZE - SUBJECT_SQUEEZE) * nearness
