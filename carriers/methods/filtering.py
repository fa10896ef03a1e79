"""Importance filtering (Ding, Xiao and Yu 2011): integrate a shift map column by column, with no optimisation."""

import numpy as np

from carriers.backend.maps import blur, resize_map
from carriers.measure.content import GRID, Content
from carriers.sizes import Size
from carriers.solvers.mesh import invert
from carriers.warps import Warp

# These were chosen by judgement, not fitted.
REACH = 0.25  # of the height, above and below, that each shift is averaged over
ROWS = 8  # bands that the filtered shifts are averaged into, which keeps upright edges smooth
THINNEST = 0.2  # of the mean width


def plan(content: Content, size: Size) -> Warp:
    return content.narrowing(_narrow, size)


def _narrow(content: Content, size: Size) -> Warp:
    kept = content.kept_width(size)
    edges = resize_map(content.thumbnail, (GRID, GRID)) / 255
    importance = np.maximum(guided_filter(content.stiffness, edges), 0.7 * content.stiffness)
    gradients = shift_gradients(1 / (importance + 0.2) ** 2, kept)
    shifts = integrate(gradients, importance, round(REACH * GRID))
    # Filtering leaves each row short of its total shift. Scaling the gradients makes that up and spares the subject.
    gradients = shift_gradients(np.maximum(np.diff(resize_map(shifts, (GRID + 1, ROWS)), axis=1), 1e-5), kept)
    return invert(np.pad(np.cumsum(1 - gradients, 1), ((0, 0), (1, 0))))


def guided_filter(values: np.ndarray, image: np.ndarray, sigma: float = 3, flatness: float = 0.01) -> np.ndarray:
    """Smooth `values` within the regions of `image` but not across its edges (He, Sun and Tang 2010)."""
    mean, mean_value = blur(image, sigma), blur(values, sigma)
    slope = (blur(image * values, sigma) - mean * mean_value) / (blur(image * image, sigma) - mean * mean + flatness)
    return blur(slope, sigma) * image + blur(mean_value - slope * mean, sigma)


def shift_gradients(willing: np.ndarray, kept: float) -> np.ndarray:
    """Return the share of each cell to give up: in proportion to `willing`, and in every row the same in all."""
    low, high = np.full((len(willing), 1), -20.0), np.full((len(willing), 1), 30.0)
    for _ in range(24):  # bisect for each row's gain
        middle = (low + high) / 2
        gradients = np.minimum(np.exp(middle) * willing, 1 - THINNEST * kept)
        short = gradients.mean(1, keepdims=True) < 1 - kept
        low, high = np.where(short, middle, low), np.where(short, high, middle)
    return gradients


def integrate(gradients: np.ndarray, importance: np.ndarray, reach: int) -> np.ndarray:
    """Return each vertex's shift: the weighted mean, over nearby rows, of the last shift plus its gradient."""
    rows = np.arange(len(gradients))
    nearby = (np.abs(rows[:, None] - rows) <= reach).astype(np.float64)
    shifts = [np.zeros(len(gradients))]
    for column in range(gradients.shape[1]):
        weights = importance[:, column].astype(np.float64)
        shifts.append(nearby @ (weights * (shifts[-1] + gradients[:, column])) / (nearby @ weights))
    return np.stack(shifts, 1)
