"""Resample and filter small float maps, on either device."""

import math
from types import ModuleType

from carriers.backend.device import Array, namespace
from carriers.backend.launch import Kernel, lanes


def centres(count: int, xp: ModuleType) -> Array:
    """Return the middles of `count` equal cells of [0, 1]."""
    return (xp.arange(count) + 0.5) / count


def lerp(values: Array, positions: Array, axis: int = 0) -> Array:
    """Read `values` at fractional indices along an axis, continuing its slope past both ends."""
    xp = namespace(values)
    last = values.shape[axis] - 1
    low = xp.clip(xp.floor(positions), 0, max(last - 1, 0)).astype(xp.int64)
    share = (positions - low).astype(values.dtype).reshape(positions.shape + (1,) * (values.ndim - 1 - axis))
    below = xp.take(values, low, axis)
    return below + share * (xp.take(values, xp.minimum(low + 1, last), axis) - below)


def bilinear(values: Array, x: Array, y: Array) -> Array:
    """Read a (rows, columns, channels) map at scattered points, given as fractions of its width and height."""
    xp = namespace(values)
    rows, columns = values.shape[:2]
    x, y = xp.clip(x * columns - 0.5, 0, columns - 1), xp.clip(y * rows - 0.5, 0, rows - 1)
    top = xp.floor(y)
    flat = values.reshape(rows * columns, -1)
    upper, lower = lerp(flat, top * columns + x), lerp(flat, xp.minimum(top + 1, rows - 1) * columns + x)
    return upper + (y - top)[..., None] * (lower - upper)


def interval_sums(values: Array, starts: Array, ends: Array, axis: int = 0) -> Array:
    """Sum along an axis between fractions of its length; a cell that is partly inside counts partly."""
    xp, before, after = namespace(values), values.shape[:axis], values.shape[axis + 1 :]
    lines = xp.ascontiguousarray(values, xp.float64).reshape(math.prod(before), values.shape[axis], -1)
    running = xp.empty((len(lines), lines.shape[1] + 1, lines.shape[2]))
    sums = xp.empty((len(lines), len(starts), lines.shape[2]))
    _sum_intervals(1, lines, xp.stack([starts, ends]).astype(xp.float64), running, sums)
    return sums.reshape(*before, len(starts), *after)


@Kernel
def _sum_intervals(part: int, parts: int, lines: Array, limits: Array, running: Array, sums: Array) -> None:
    """The arrays are (before, along, after) the axis."""
    count, after = lines.shape[1], lines.shape[2]
    for lane in lanes(len(lines) * after):
        outer, inner = lane // after, lane % after
        running[outer, 0, inner] = total = 0.0
        for at in range(count):
            total += lines[outer, at, inner]
            running[outer, at + 1, inner] = total
        for interval in range(limits.shape[1]):
            total = 0.0
            for side in range(2):
                position = limits[side, interval] * count
                cell = min(max(int(position), 0), count - 1)
                total = running[outer, cell, inner] + (position - cell) * lines[outer, cell, inner] - total
            sums[outer, interval, inner] = total


def _box_filter(values: Array, count: int, width: float, axis: int) -> Array:
    """Return `count` means along an axis, each over `width` (a fraction), cut off at the ends."""
    xp = namespace(values)
    starts, ends = (xp.clip(centres(count, xp) + side * width / 2, 0, 1) for side in (-1, 1))
    cells = ((ends - starts) * values.shape[axis]).reshape((-1,) + (1,) * (values.ndim - 1 - axis))
    return (interval_sums(values, starts, ends, axis) / cells).astype(xp.float32)


def resize_map(values: Array, size: tuple[int, int]) -> Array:
    """Resize to (width, height) float32: by area when shrinking, linearly when enlarging."""
    for axis, count in ((1, size[0]), (0, size[1])):
        values = _box_filter(values, count, 1 / min(count, values.shape[axis]), axis)
    return values


def blur(values: Array, sigma: float) -> Array:
    """Approximate a Gaussian of `sigma` cells by two box filters along each axis."""
    for axis in (0, 1, 0, 1):
        values = _box_filter(values, values.shape[axis], sigma * 6**0.5 / values.shape[axis], axis)
    return values


def gradient_strength(grey: Array) -> Array:
    """Return the size of the central differences, with the border repeated."""
    xp = namespace(grey)
    padded = xp.pad(grey.astype(xp.float32), 1, mode="edge")
    return xp.hypot(padded[1:-1, 2:] - padded[1:-1, :-2], padded[2:, 1:-1] - padded[:-2, 1:-1]) / 2


def interp_rows(at: Array, positions: Array, values: Array) -> Array:
    """`numpy.interp` for every row at once. `at` is shared by the rows; it and each row of `positions` span [0, 1]."""
    xp = namespace(positions)
    apart = 2 * xp.arange(len(positions))[:, None]
    flat = xp.ascontiguousarray(xp.broadcast_to(values, positions.shape), xp.float64).ravel()
    return xp.interp((at + apart).ravel(), (positions + apart).ravel(), flat).reshape(len(positions), -1)


def cell_overlaps(starts: Array, ends: Array, count: int) -> Array:
    """Return the share of each of `count` cells of [0, 1] that each interval covers: (intervals, count)."""
    xp = namespace(starts)
    edges = xp.arange(count)
    return xp.clip(ends[:, None] * count - edges, 0, 1) - xp.clip(starts[:, None] * count - edges, 0, 1)
