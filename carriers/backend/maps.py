"""Resample and filter small float maps, on the host."""

import math

import numpy as np

from carriers.backend.compiling import compiled, helper


def centres(count: int) -> np.ndarray:
    """Return the middles of `count` equal cells of [0, 1]."""
    return (np.arange(count) + 0.5) / count


def lerp(values: np.ndarray, positions: np.ndarray, axis: int = 0) -> np.ndarray:
    """Read `values` at fractional indices along an axis, continuing its slope past both ends."""
    last = values.shape[axis] - 1
    low = np.clip(np.floor(positions), 0, max(last - 1, 0)).astype(np.int64)
    share = (positions - low).astype(values.dtype).reshape(positions.shape + (1,) * (values.ndim - 1 - axis))
    below = np.take(values, low, axis)
    return below + share * (np.take(values, np.minimum(low + 1, last), axis) - below)


def bilinear(values: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Read a (rows, columns, channels) map at scattered points, given as fractions of its width and height."""
    rows, columns = values.shape[:2]
    x, y = np.clip(x * columns - 0.5, 0, columns - 1), np.clip(y * rows - 0.5, 0, rows - 1)
    top = np.floor(y)
    flat = values.reshape(rows * columns, -1)
    upper, lower = lerp(flat, top * columns + x), lerp(flat, np.minimum(top + 1, rows - 1) * columns + x)
    return upper + (y - top)[..., None] * (lower - upper)


def interval_sums(values: np.ndarray, starts: np.ndarray, ends: np.ndarray, axis: int = 0) -> np.ndarray:
    """Sum along an axis between fractions of its length; a cell that is partly inside counts partly."""
    before, after = values.shape[:axis], values.shape[axis + 1 :]
    lines = np.ascontiguousarray(values, np.float64).reshape(math.prod(before), values.shape[axis], -1)
    sums = _sum_intervals(lines, np.asarray(starts, np.float64), np.asarray(ends, np.float64))
    return sums.reshape(*before, len(starts), *after)


@helper
def _sum_up_to(line: np.ndarray, running: np.ndarray, fraction: float) -> float:
    position = fraction * len(line)
    cell = min(max(int(position), 0), len(line) - 1)
    return running[cell] + (position - cell) * line[cell]


@compiled
def _sum_intervals(lines: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """`lines` is (before, along, after) the axis."""
    sums, running = np.empty((len(lines), len(starts), lines.shape[2])), np.zeros(lines.shape[1] + 1)
    for outer in range(len(lines)):
        for inner in range(lines.shape[2]):
            line = lines[outer, :, inner]
            for at in range(len(line)):
                running[at + 1] = running[at] + line[at]
            for at in range(len(starts)):
                sums[outer, at, inner] = _sum_up_to(line, running, ends[at]) - _sum_up_to(line, running, starts[at])
    return sums


def _box_filter(values: np.ndarray, count: int, width: float, axis: int) -> np.ndarray:
    """Return `count` means along an axis, each over `width` (a fraction), cut off at the ends."""
    starts, ends = (np.clip(centres(count) + side * width / 2, 0, 1) for side in (-1, 1))
    cells = ((ends - starts) * values.shape[axis]).reshape((-1,) + (1,) * (values.ndim - 1 - axis))
    return (interval_sums(values, starts, ends, axis) / cells).astype(np.float32)


def resize_map(values: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Resize to (width, height) float32: by area when shrinking, linearly when enlarging."""
    for axis, count in ((1, size[0]), (0, size[1])):
        values = _box_filter(values, count, 1 / min(count, values.shape[axis]), axis)
    return values


def blur(values: np.ndarray, sigma: float) -> np.ndarray:
    """Approximate a Gaussian of `sigma` cells by two box filters along each axis."""
    for axis in (0, 1, 0, 1):
        values = _box_filter(values, values.shape[axis], sigma * 6**0.5 / values.shape[axis], axis)
    return values


def gradient_strength(grey: np.ndarray) -> np.ndarray:
    """Return the size of the central differences, with the border repeated."""
    padded = np.pad(grey.astype(np.float32), 1, mode="edge")
    return np.hypot(padded[1:-1, 2:] - padded[1:-1, :-2], padded[2:, 1:-1] - padded[:-2, 1:-1]) / 2


def interp_rows(at: np.ndarray, positions: np.ndarray, values: np.ndarray) -> np.ndarray:
    """`numpy.interp` for every row at once. `at` is shared by the rows; it and each row of `positions` span [0, 1]."""
    apart = 2 * np.arange(len(positions))[:, None]
    flat = np.ascontiguousarray(np.broadcast_to(values, positions.shape), np.float64).ravel()
    return np.interp((at + apart).ravel(), (positions + apart).ravel(), flat).reshape(len(positions), -1)


def cell_overlaps(starts: np.ndarray, ends: np.ndarray, count: int) -> np.ndarray:
    """Return the share of each of `count` cells of [0, 1] that each interval covers: (intervals, count)."""
    edges = np.arange(count)
    return np.clip(ends[:, None] * count - edges, 0, 1) - np.clip(starts[:, None] * count - edges, 0, 1)
