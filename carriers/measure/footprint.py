"""Project a warp back onto the source: which cells it shows, how squeezed, and where they land."""

import math
from typing import NamedTuple

import numpy as np

from carriers.backend.compiling import compiled, helper
from carriers.measure.content import GRID
from carriers.measure.visibility import ALL_SEEN, Visibility
from carriers.sizes import Size
from carriers.warps import Warp

QUADS = 96  # the output is judged in this many quadrilaterals each way
RUINOUS_SQUEEZE = 0.35  # log of the change in aspect ratio at which 63% of a shape's worth is gone
TORN = math.log(4)  # a quadrilateral squeezed more than this spans a cut, and shows nothing of what is between
TEAR_WIDTH = 3.0  # a cut spoils this many quadrilaterals' worth of what it runs through


class Footprint(NamedTuple):
    """The first five are maps on the content's grid."""

    shown: np.ndarray  # share of the cell that is seen in the output
    squeeze: np.ndarray  # log of the change in aspect ratio, times `shown`
    spoilt: np.ndarray  # share of the cell's shape that squeezing and cuts ruin
    shrinking: np.ndarray  # share of its size that the cell has lost, beside what a crop would give it, times `shown`
    landing: np.ndarray  # (GRID, GRID, 2): where the cell's middle appears, in fractions of the output
    blank: float  # share of the visible output that shows no part of the source
    corners: np.ndarray  # (QUADS + 1, QUADS + 1, 2): the source position of each point of an even grid on the output
    seen: np.ndarray  # (QUADS, QUADS): the share of each quadrilateral that is not hidden


def footprint(warp: Warp, source_size: Size, size: Size, visibility: Visibility = ALL_SEEN) -> Footprint:
    left, top, right, bottom = warp.frame
    across, down = np.linspace(left, right, QUADS + 1), np.linspace(top, bottom, QUADS + 1)
    corners, seen = warp.sample(across, down), visibility.shares(across, down)
    sums = np.zeros((6, GRID, GRID))
    source_aspect, aspect = source_size[0] / source_size[1], size[0] * (right - left) / (size[1] * (bottom - top))
    natural = min(1, source_aspect * size[1] / size[0]) * (bottom - top) * GRID / QUADS
    _splat(np.ascontiguousarray(corners * GRID, np.float64), seen, source_aspect, aspect, natural, sums)
    shown = np.minimum(sums[0], 1)
    repeats = np.maximum(sums[0], 1)
    landing = (sums[3:5] / np.maximum(sums[0], 1e-9)).transpose(1, 2, 0) / QUADS
    filled = float((seen * np.isfinite(corners[1:, 1:, 0])).mean())
    blank = max(0.0, 1 - (right - left) * (bottom - top) * filled / max(visibility.area, 1e-9))
    return Footprint(shown, sums[1] / repeats, sums[2] / repeats, sums[5] / repeats, landing, blank, corners, seen)


@helper
def _log_anisotropy(a: float, b: float, c: float, d: float) -> float:
    """Return the log of the ratio of the singular values of [[a, b], [c, d]]; infinite if it folds over."""
    similar, shearing = math.hypot(a + d, c - b), math.hypot(a - d, c + b)
    return math.log((similar + shearing) / (similar - shearing)) if similar > shearing else math.inf


@helper
def _cell(position: float) -> int:
    return min(max(int(position), 0), GRID - 1)


@compiled
def _splat(
    corners: np.ndarray, seen: np.ndarray, source_aspect: float, aspect: float, natural: float, sums: np.ndarray
) -> None:
    """Add each quadrilateral, as an upright box of its area, to the source cells under it.

    `natural` is how many cells tall one would be in a plain crop.
    """
    for index in range(QUADS * QUADS):
        row, column = index // QUADS, index % QUADS
        quad = corners[row : row + 2, column : column + 2]
        x = (quad[0, 0, 0] + quad[0, 1, 0] + quad[1, 0, 0] + quad[1, 1, 0]) / 4
        y = (quad[0, 0, 1] + quad[0, 1, 1] + quad[1, 0, 1] + quad[1, 1, 1]) / 4
        x_across, x_down = quad[0, 1, 0] + quad[1, 1, 0] - 2 * x, quad[1, 0, 0] + quad[1, 1, 0] - 2 * x
        y_across, y_down = quad[0, 1, 1] + quad[1, 1, 1] - 2 * y, quad[1, 0, 1] + quad[1, 1, 1] - 2 * y
        squeeze = _log_anisotropy(x_across * source_aspect / aspect, x_down * source_aspect, y_across / aspect, y_down)
        area = x_across * y_down - x_down * y_across
        if math.isnan(area):
            continue
        if squeeze > TORN or x_across <= 0 or y_down <= 0:
            whole = min(abs(x_across) * source_aspect / aspect, abs(y_down)) ** 2 * aspect / source_aspect
            for corner in range(4):
                point = quad[corner // 2, corner % 2]
                sums[2, _cell(point[1]), _cell(point[0])] += seen[row, column] * TEAR_WIDTH * whole / 4
            continue
        spoilt = 1 - math.exp(-((squeeze / RUINOUS_SQUEEZE) ** 2))
        wide, tall = math.hypot(x_across * source_aspect, y_across) / aspect, math.hypot(x_down * source_aspect, y_down)
        shrinking = max(0.0, 1 - natural / min(wide, tall))
        half_width, half_height = area / y_down / 2, y_down / 2
        for cell_y in range(_cell(y - half_height), _cell(y + half_height) + 1):
            height = max(0.0, min(y + half_height, cell_y + 1.0) - max(y - half_height, cell_y + 0.0))
            for cell_x in range(_cell(x - half_width), _cell(x + half_width) + 1):
                share = height * max(0.0, min(x + half_width, cell_x + 1.0) - max(x - half_width, cell_x + 0.0))
                share *= seen[row, column]
                dx, dy = cell_x + 0.5 - x, cell_y + 0.5 - y
                sums[0, cell_y, cell_x] += share
                sums[1, cell_y, cell_x] += share * squeeze
                sums[2, cell_y, cell_x] += share * spoilt
                sums[3, cell_y, cell_x] += share * (column + 0.5 + (y_down * dx - x_down * dy) / area)
                sums[4, cell_y, cell_x] += share * (row + 0.5 + (x_across * dy - y_across * dx) / area)
                sums[5, cell_y, cell_x] += share * shrinking
