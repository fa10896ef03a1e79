"""Axis-aligned deformation (Panozzo, Weber and Sorkine 2012): choose each row's height and each column's width."""

from typing import Literal

from carriers.backend.device import Array, namespace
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
    xp = content.xp
    left, top, right, bottom = window
    xs, ys = xp.linspace(left, right, CELLS + 1), xp.linspace(top, bottom, CELLS + 1)
    weights = interval_sums(interval_sums(content.stiffness, ys[:-1], ys[1:], 0), xs[:-1], xs[1:], 1)
    source = (right - left) * content.size[0], (bottom - top) * content.size[1]
    scale = natural_scale(source, size)
    means = size[0] / source[0] / scale, size[1] / source[1] / scale
    widths, heights = solve(*quadratic(weights / weights.mean(), energy, smoothing), means).reshape(2, CELLS)
    return AxisWarp(xp.stack([_edges(widths), xs]), xp.stack([_edges(heights), ys]))


def quadratic(weights: Array, energy: Energy, smoothing: float) -> tuple[Array, Array]:
    """Return H and g of the energy s'Hs - 2g's, where s is the scale of each column, then of each row."""
    xp = namespace(weights)
    cells = len(weights)
    totals = xp.concatenate([weights.sum(0), weights.sum(1)])
    hessian = xp.diag(totals)
    if energy == "asap":
        hessian[:cells, cells:], hessian[cells:, :cells] = -weights.T, -weights
    steps = xp.diff(xp.eye(cells), axis=0)
    hessian += smoothing * cells * xp.kron(xp.eye(2), steps.T @ steps)
    return hessian, totals * (energy == "arap")


def solve(hessian: Array, linear: Array, means: tuple[float, float]) -> Array:
    """Minimise the energy with given mean scales and no scale below `THINNEST` of its mean, by active sets."""
    xp = namespace(hessian)
    count = len(linear)
    sums = xp.kron(xp.eye(2), xp.ones((1, count // 2)))
    floor = THINNEST * (xp.asarray(means) @ sums)
    system = xp.vstack([xp.hstack([hessian, sums.T]), xp.hstack([sums, xp.zeros((2, 2))])])
    target = xp.concatenate([linear, xp.asarray(means) * (count // 2)])
    bounds = xp.concatenate([floor, xp.full(2, -xp.inf)])
    held = xp.zeros(count + 2, bool)
    for _ in range(count):
        scales = xp.linalg.solve(xp.where(held[:, None], xp.eye(count + 2), system), xp.where(held, bounds, target))
        pressing = xp.where(held, system @ scales - target > 0, scales < bounds)
        if bool((pressing == held).all()):  # waits for the device
            break
        held = pressing
    return xp.maximum(scales[:count], floor)


def _edges(lengths: Array) -> Array:
    xp = namespace(lengths)
    return xp.concatenate([xp.zeros(1), xp.cumsum(lengths) / lengths.sum()])


def _trim(content: Content, size: Size, warp: AxisWarp, window: Window) -> Window:
    """Drop the crushed columns at both borders, but never so many that the rest must be stretched."""
    xp = content.xp
    left, top, right, bottom = window
    kept = content.kept_width(size)
    shapes = xp.diff(warp.columns[0]) * CELLS * kept / (right - left)
    sound = xp.flatnonzero(shapes >= CROPPED_BELOW * min(1.0, float(shapes.max())))
    from_left, from_right = int(sound[0]) / CELLS, 1 - int(sound[-1] + 1) / CELLS
    share = min(right - left, (right - left - kept) / max(from_left + from_right, 1e-9))
    # Whole pixels, so that a result that ends as a plain crop is not resampled.
    from_left, from_right = (int(side * share * content.size[0]) / content.size[0] for side in (from_left, from_right))
    return left + from_left, top, right - from_right, bottom
