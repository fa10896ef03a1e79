"""Axis-aligned deformation (Panozzo, Weber and Sorkine 2012): choose each row's height and each column's width."""

from typing import Literal

import numpy as np

from carriers.backend.maps import interval_sums
from carriers.measure.content import Content
from carriers.methods.scale import natural_scale
from carriers.sizes import Size
from carriers.warps import WHOLE, AxisWarp, Warp, Window

Energy = Literal["asap", "arap"]
# These were chosen by judgement, not fitted.
CELLS = 32
THINNEST = 0.2  # of the mean row or column: keeps every one above zero, so nothing folds over
CROPPED_BELOW = 0.55  # a border strip squeezed to less than this share of its shape is cropped
SMOOTHING = 0.1


def plan(
    content: Content, size: Size, *, energy: Energy = "asap", smoothing: float = SMOOTHING, crop: bool = True
) -> Warp:
    """Deform the photo, cropping border strips that the deformation would crush.

    `energy` is "asap" (as similar as possible: important cells may shrink evenly) or "arap" (as rigid as possible:
    they keep their size too). `smoothing` weighs differences between neighbouring rows and columns.
    """
    if energy not in ("asap", "arap"):
        raise ValueError(f"Unknown energy {energy!r}. Choose asap or arap.")

    def narrow(content: Content, size: Size) -> Warp:
        window = WHOLE
        for _ in range(8):
            warp = deform(content, size, window, energy=energy, smoothing=smoothing)
            trimmed = _trim(content, size, warp, window) if crop else window
            if trimmed == window:
                break
            window = trimmed
        return warp

    return content.narrowing(narrow, size)


def deform(
    content: Content, size: Size, window: Window, *, energy: Energy = "asap", smoothing: float = SMOOTHING
) -> AxisWarp:
    """Fit one window of the photo to `size`."""
    left, top, right, bottom = window
    xs, ys = np.linspace(left, right, CELLS + 1), np.linspace(top, bottom, CELLS + 1)
    weights = interval_sums(interval_sums(content.stiffness, ys[:-1], ys[1:], 0), xs[:-1], xs[1:], 1)
    source = (right - left) * content.size[0], (bottom - top) * content.size[1]
    scale = natural_scale(source, size)
    means = size[0] / source[0] / scale, size[1] / source[1] / scale
    widths, heights = solve(*quadratic(weights / weights.mean(), energy, smoothing), means).reshape(2, CELLS)
    return AxisWarp(np.stack([_edges(widths), xs]), np.stack([_edges(heights), ys]))


def quadratic(weights: np.ndarray, energy: Energy, smoothing: float) -> tuple[np.ndarray, np.ndarray]:
    """Return H and g of the energy s'Hs - 2g's, where s is the scale of each column, then of each row."""
    cells = len(weights)
    totals = np.concatenate([weights.sum(0), weights.sum(1)])
    hessian = np.diag(totals)
    if energy == "asap":
        hessian[:cells, cells:], hessian[cells:, :cells] = -weights.T, -weights
    steps = np.diff(np.eye(cells), axis=0)
    hessian += smoothing * cells * np.kron(np.eye(2), steps.T @ steps)
    return hessian, totals * (energy == "arap")


def solve(hessian: np.ndarray, linear: np.ndarray, means: tuple[float, float]) -> np.ndarray:
    """Minimise the energy with given mean scales and no scale below `THINNEST` of its mean, by active sets."""
    count = len(linear)
    sums = np.kron(np.eye(2), np.ones((1, count // 2)))
    floor = THINNEST * (np.asarray(means) @ sums)
    system = np.vstack([np.hstack([hessian, sums.T]), np.hstack([sums, np.zeros((2, 2))])])
    target = np.concatenate([linear, np.asarray(means) * (count // 2)])
    bounds = np.concatenate([floor, np.full(2, -np.inf)])
    held = np.zeros(count + 2, bool)
    for _ in range(count):
        scales = np.linalg.solve(np.where(held[:, None], np.eye(count + 2), system), np.where(held, bounds, target))
        pressing = np.where(held, system @ scales - target > 0, scales < bounds)
        if bool((pressing == held).all()):
            break
        held = pressing
    return np.maximum(scales[:count], floor)


def _edges(lengths: np.ndarray) -> np.ndarray:
    return np.concatenate([np.zeros(1), np.cumsum(lengths) / lengths.sum()])


def _trim(content: Content, size: Size, warp: AxisWarp, window: Window) -> Window:
    """Drop the crushed columns at both borders, but never so many that the rest must be stretched."""
    left, top, right, bottom = window
    kept = content.kept_width(size)
    shapes = np.diff(warp.columns[0]) * CELLS * kept / (right - left)
    sound = np.flatnonzero(shapes >= CROPPED_BELOW * min(1.0, float(shapes.max())))
    from_left, from_right = int(sound[0]) / CELLS, 1 - int(sound[-1] + 1) / CELLS
    share = min(right - left, (right - left - kept) / max(from_left + from_right, 1e-9))
    # Whole pixels, so that a result that ends as a plain crop is not resampled.
    from_left, from_right = (int(side * share * content.size[0]) / content.size[0] for side in (from_left, from_right))
    return left + from_left, top, right - from_right, bottom
