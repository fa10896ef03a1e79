"""Importance filtering (Ding, Xiao and Yu 2011): integrate a shift map column by column, with no optimisation."""

from carriers.backend.device import Array, namespace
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
    xp = content.xp
    edges = resize_map(content.thumbnail, (GRID, GRID)) / 255
    importance = xp.maximum(guided_filter(content.stiffness, edges), 0.7 * content.stiffness)
    gradients = shift_gradients(1 / (importance + 0.2) ** 2, kept)
    shifts = integrate(gradients, importance, round(REACH * GRID))
    # Filtering leaves each row short of its total shift. Scaling the gradients makes that up and spares the subject.
    gradients = shift_gradients(xp.maximum(xp.diff(resize_map(shifts, (GRID + 1, ROWS)), axis=1), 1e-5), kept)
    return invert(xp.pad(xp.cumsum(1 - gradients, 1), ((0, 0), (1, 0))))


def guided_filter(values: Array, image: Array, sigma: float = 3, flatness: float = 0.01) -> Array:
    """Smooth `values` within the regions of `image` but not across its edges (He, Sun and Tang 2010)."""
    mean, mean_value = blur(image, sigma), blur(values, sigma)
    slope = (blur(image * values, sigma) - mean * mean_value) / (blur(image * image, sigma) - mean * mean + flatness)
    return blur(slope, sigma) * image + blur(mean_value - slope * mean, sigma)


def shift_gradients(willing: Array, kept: float) -> Array:
    """Return the share of each cell to give up: in proportion to `willing`, and in every row the same in all."""
    xp = namespace(willing)
    low, high = xp.full((len(willing), 1), -20.0), xp.full((len(willing), 1), 30.0)
    for _ in range(24):  # bisect for each row's gain
        middle = (low + high) / 2
        gradients = xp.minimum(xp.exp(middle) * willing, 1 - THINNEST * kept)
        short = gradients.mean(1, keepdims=True) < 1 - kept
        low, high = xp.where(short, middle, low), xp.where(short, high, middle)
    return gradients


def integrate(gradients: Array, importance: Array, reach: int) -> Array:
    """Return each vertex's shift: the weighted mean, over nearby rows, of the last shift plus its gradient."""
    xp = namespace(gradients)
    rows = xp.arange(len(gradients))
    nearby = (xp.abs(rows[:, None] - rows) <= reach).astype(xp.float64)
    shifts = [xp.zeros(len(gradients))]
    for column in range(gradients.shape[1]):
        weights = importance[:, column].astype(xp.float64)
        shifts.append(nearby @ (weights * (shifts[-1] + gradients[:, column])) / (nearby @ weights))
    return xp.stack(shifts, 1)
