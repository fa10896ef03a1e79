"""Find and remove seams of least forward energy (Rubinstein, Shamir and Avidan 2008), one at a time."""

import numpy as np

from carriers.backend.compiling import helper
from carriers.backend.device import Array, namespace
from carriers.backend.launch import Kernel, barrier, lanes

WALL = 2**30  # the cost of stepping off the image
LAUNCH = 500_000_000  # pixels times seams; about a quarter of a second on a CPU, after which the work can be stopped


def carve(grey: Array, bias: Array, count: int) -> Array:
    """Remove `count` vertical seams, and return for each pixel which seam took it; `count` if none did.

    `grey` is (height, width) uint8. `bias` is an int16 cost of removing each pixel, added to the forward energy.
    Costs are integers, so every device finds the same seams: among equals, the leftmost end, then straight up.
    """
    xp = namespace(grey)
    height, width = grey.shape
    order = xp.full((height, width), count, xp.int32)
    padded = xp.ascontiguousarray(xp.pad(grey, ((0, 0), (1, 1)), mode="edge"))
    bias = xp.array(bias, xp.int16, order="C")
    columns = xp.tile(xp.arange(width, dtype=xp.uint16), (height, 1))
    costs, steps = xp.empty((2, width + 2), xp.int32), xp.empty((height, width), xp.int8)
    seams = xp.empty((height, count), xp.uint16)
    at_once = max(1, LAUNCH // (height * width))
    for first in range(0, count, at_once):
        _carve(1, padded, bias, columns, costs, steps, seams, first, min(first + at_once, count), order)
    return order


@helper
def _difference(a: int, b: int) -> np.int32:
    return np.int32(np.uint8(max(a, b) - min(a, b)))


@helper
def _extend(above: Array, row: Array, bias: Array, before: Array, after: Array, steps: Array, width: int) -> None:
    """Extend the cheapest seams by one row. All but `bias` and `steps` are padded by one at each end."""
    for x in lanes(width):
        left, right, up = row[x], row[x + 2], above[x + 1]
        from_left = np.int32(before[x] + _difference(up, left))
        from_right = np.int32(before[x + 2] + _difference(up, right))
        straight = before[x + 1]
        sideways = min(from_left, from_right)
        steps[x] = np.int8(0) if straight <= sideways else np.int8(-1) if from_left <= from_right else np.int8(1)
        after[x + 1] = min(straight, sideways) + _difference(left, right) + bias[x]


@helper
def _close_up(values: Array) -> None:
    for x in range(len(values) - 1):
        values[x] = values[x + 1]


@Kernel
def _carve(
    part: int,
    parts: int,
    grey: Array,
    bias: Array,
    columns: Array,
    costs: Array,
    steps: Array,
    seams: Array,
    first: int,
    last: int,
    order: Array,
) -> None:
    height = len(grey)
    for index in range(first, last):
        width = order.shape[1] - index
        for x in lanes(width + 2):
            costs[0, x] = costs[1, x] = WALL if x == 0 or x == width + 1 else 0
        barrier()
        for y in range(height):
            _extend(grey[max(y - 1, 0)], grey[y], bias[y], costs[y % 2], costs[1 - y % 2], steps[y], width)
            barrier()
        for _ in lanes(1):
            totals, end = costs[height % 2], 0
            for x in range(width):
                if totals[x + 1] < totals[end + 1]:
                    end = x
            for y in range(height - 1, -1, -1):
                seams[y, index] = end
                end += steps[y, end]
        barrier()
        for y in lanes(height):
            x = seams[y, index]
            _close_up(bias[y, x:width])
            _close_up(grey[y, x + 1 : width + 1])
            grey[y, 0], grey[y, width] = grey[y, 1], grey[y, width - 1]
        barrier()
    for y in lanes(height):  # replaying a row's removals in one go keeps it in the cache
        for index in range(first, last):
            order[y, columns[y, seams[y, index]]] = index
            _close_up(columns[y, seams[y, index] : order.shape[1] - index])
