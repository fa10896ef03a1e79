"""The renderer's free-form path: cubic sampling whose filter widens wherever the warp shrinks."""

import math
from typing import Any

import numpy as np

from carriers.backend.compiling import helper
from carriers.backend.device import Array, namespace
from carriers.backend.launch import Kernel, block, lanes, parts_for
from carriers.sizes import Size
from carriers.warps import FieldWarp

single: Any = np.float32  # numba would widen one that meets an integer or a plain number
WIDEST = single(24)  # source pixels: bounds the work for one output pixel
ZERO, FAINT, HALF, NEARLY_ONE, ONE, TWO, THREE = np.array([0, 1e-3, 0.5, 0.99, 1, 2, 3], np.float32)


def remap(image: Array, warp: FieldWarp, size: Size) -> Array:
    """Render a free-form warp of an RGB uint8 image."""
    xp, sides = namespace(image), (image.shape[1], image.shape[0])
    output = xp.empty((size[1], size[0], 3), xp.uint8)
    xs, ys = (xp.asarray(np.ascontiguousarray(warp.points[..., at] * sides[at], np.float32)) for at in (0, 1))
    step, cuts = np.multiply(warp.step, sides).astype(np.float32), xp.asarray(warp.cuts)
    _remap(parts_for(output), xp.ascontiguousarray(image), xs, ys, cuts, *step, output)
    return output


@helper
def _catmull_rom(offset: float) -> float:
    """Keys' cubic with a = -1/2."""
    distance = min(abs(offset), TWO)
    inner = (ONE - distance) * (TWO + TWO * distance - THREE * distance * distance)
    outer = (ONE - distance) * (TWO - distance) * (TWO - distance)
    return HALF * (inner if distance < ONE else outer)


@helper
def _read(image: Array, x: float, y: float, width: float, height: float) -> tuple[float, float, float]:
    """Filter a footprint of width by height source pixels around (x, y)."""
    rows, columns = image.shape[0], image.shape[1]
    x, y = min(max(x - HALF, ZERO), single(columns - 1)), min(max(y - HALF, ZERO), single(rows - 1))
    width, height = min(max(width, ONE), WIDEST), min(max(height, ONE), WIDEST)
    left, right = max(0, int(x - TWO * width + ONE)), min(columns, int(x + TWO * width + NEARLY_ONE))
    top, bottom = max(0, int(y - TWO * height + ONE)), min(rows, int(y + TWO * height + NEARLY_ONE))
    red = green = blue = total = ZERO
    per_column, per_row = ONE / width, ONE / height
    for row in range(top, bottom):
        row_weight = _catmull_rom((single(row) - y) * per_row)
        if abs(row_weight) > FAINT:
            for column in range(left, right):
                weight = row_weight * _catmull_rom((single(column) - x) * per_column)
                red += weight * single(image[np.uint64(row), np.uint64(column), 0])
                green += weight * single(image[np.uint64(row), np.uint64(column), 1])
                blue += weight * single(image[np.uint64(row), np.uint64(column), 2])
                total += weight
    return red / total, green / total, blue / total


@helper
def _write(output: Array, y: int, x: int, red: float, green: float, blue: float) -> None:
    output[y, x, 0] = min(max(int(red + HALF), 0), 255)
    output[y, x, 1] = min(max(int(green + HALF), 0), 255)
    output[y, x, 2] = min(max(int(blue + HALF), 0), 255)


@helper
def _neighbours(pixel: int, cells_per_pixel: float, cells: int) -> tuple[int, int, float]:
    """Return the two grid cells around an output pixel, and how far it is from the first to the second."""
    position = (single(pixel) + HALF) * cells_per_pixel - HALF
    first = min(max(int(position), 0), max(cells - 2, 0))
    return first, min(first + 1, cells - 1), position - single(first)


@helper
def _interpolate(
    values: Array, top: int, bottom: int, down: float, left: int, right: int, across: float
) -> tuple[float, float, float]:
    """Return the bilinear value, and its slopes across and down."""
    upper_slope, lower_slope = values[top, right] - values[top, left], values[bottom, right] - values[bottom, left]
    upper, lower = values[top, left] + across * upper_slope, values[bottom, left] + across * lower_slope
    return upper + down * (lower - upper), upper_slope + down * (lower_slope - upper_slope), lower - upper


@helper
def _length(x: float, y: float) -> float:
    return math.sqrt(x * x + y * y)


@Kernel
def _remap(
    part: int, parts: int, image: Array, xs: Array, ys: Array, cuts: Array, step_x: float, step_y: float, output: Array
) -> None:
    """At a cut, each of the four cells around a pixel continues its own piece of the source, and they cross-fade."""
    per_x, per_y = single(xs.shape[1]) / single(output.shape[1]), single(xs.shape[0]) / single(output.shape[0])
    for y in range(block(part), output.shape[0], parts):
        top, bottom, down = _neighbours(y, per_y, xs.shape[0])
        for x in lanes(output.shape[1]):
            left, right, across = _neighbours(x, per_x, xs.shape[1])
            source_x, x_across, x_down = _interpolate(xs, top, bottom, down, left, right, across)
            source_y, y_across, y_down = _interpolate(ys, top, bottom, down, left, right, across)
            width = _length(x_across * per_x, x_down * per_y)
            height = _length(y_across * per_x, y_down * per_y)
            red = green = blue = ZERO
            weight = ONE
            for corner in range(4 if cuts[top, left] else 1):
                if cuts[top, left]:
                    row, column = bottom if corner // 2 else top, right if corner % 2 else left
                    weight = abs(single(1 - corner // 2) - min(max(down, ZERO), ONE))
                    weight *= abs(single(1 - corner % 2) - min(max(across, ZERO), ONE))
                    source_x = xs[row, column] + (single(left - column) + across) * step_x
                    source_y = ys[row, column] + (single(top - row) + down) * step_y
                    width, height = step_x * per_x, step_y * per_y
                if weight > ZERO:
                    colour = _read(image, source_x, source_y, width, height)
                    red, green, blue = red + weight * colour[0], green + weight * colour[1], blue + weight * colour[2]
            _write(output, y, x, red, green, blue)
