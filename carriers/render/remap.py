"""The renderer's free-form path: cubic sampling whose filter widens wherever the warp shrinks."""

import math
from typing import Any

import numpy as np

from carriers.backend.device import Array, namespace
from carriers.backend.launch import Kernel, block, helper, lanes, parts_for
from carriers.sizes import Size
from carriers.warps import FieldWarp

WIDEST = 24  # source pixels: bounds the work for one output pixel


def remap(image: Array, warp: FieldWarp, size: Size) -> Array:
    """Render a free-form warp of an RGB uint8 image."""
    xp = namespace(image)
    height, width = image.shape[:2]
    output = xp.empty((size[1], size[0], 3), xp.uint8)
    xs, ys = (
        xp.ascontiguousarray(warp.points[..., axis] * side, xp.float64) for axis, side in enumerate((width, height))
    )
    step = warp.step[0] * width, warp.step[1] * height
    _remap(parts_for(output), xp.ascontiguousarray(image), xs, ys, xp.ascontiguousarray(warp.cuts), *step, output)
    return output


@helper
def _catmull_rom(offset: float) -> np.float32:
    """Keys' cubic with a = -1/2, factored so that it needs no float64 constant."""
    one, two, three, half = np.float32(1), np.float32(2), np.float32(3), np.float32(0.5)
    distance = min(abs(np.float32(offset)), two)
    inner = (one - distance) * (two + two * distance - three * distance * distance)
    outer = (one - distance) * (two - distance) * (two - distance)
    return half * (inner if distance < one else outer)


@helper
def _read(image: Array, x: float, y: float, width: float, height: float) -> tuple[Any, Any, Any]:
    """Filter a footprint of width by height source pixels around (x, y)."""
    rows, columns = image.shape[0], image.shape[1]
    x, y = min(max(x - 0.5, 0.0), columns - 1.0), min(max(y - 0.5, 0.0), rows - 1.0)
    width, height = min(max(width, 1.0), WIDEST), min(max(height, 1.0), WIDEST)
    left, right = max(0, math.floor(x - 2 * width) + 1), min(columns, math.ceil(x + 2 * width))
    top, bottom = max(0, math.floor(y - 2 * height) + 1), min(rows, math.ceil(y + 2 * height))
    red = green = blue = total = np.float32(0)
    per_column, per_row = 1 / width, 1 / height
    for row in range(int(top), int(bottom)):
        row_weight = _catmull_rom((row - y) * per_row)
        if abs(row_weight) > 1e-3:
            for column in range(int(left), int(right)):
                weight = row_weight * _catmull_rom((column - x) * per_column)
                red += weight * np.float32(image[np.uint64(row), np.uint64(column), 0])
                green += weight * np.float32(image[np.uint64(row), np.uint64(column), 1])
                blue += weight * np.float32(image[np.uint64(row), np.uint64(column), 2])
                total += weight
    return red / total, green / total, blue / total


@helper
def _write(output: Array, y: int, x: int, red: float, green: float, blue: float) -> None:
    output[y, x, 0] = min(max(int(red + 0.5), 0), 255)
    output[y, x, 1] = min(max(int(green + 0.5), 0), 255)
    output[y, x, 2] = min(max(int(blue + 0.5), 0), 255)


@helper
def _neighbours(pixel: int, cells_per_pixel: float, cells: int) -> tuple[int, int, float]:
    """Return the two grid cells around an output pixel, and how far it is from the first to the second."""
    position = (pixel + 0.5) * cells_per_pixel - 0.5
    first = min(max(int(position), 0), max(cells - 2, 0))
    return first, min(first + 1, cells - 1), position - first


@helper
def _interpolate(
    values: Array, top: int, bottom: int, down: float, left: int, right: int, across: float
) -> tuple[float, float, float]:
    """Return the bilinear value, and its slopes across and down."""
    upper_slope, lower_slope = values[top, right] - values[top, left], values[bottom, right] - values[bottom, left]
    upper, lower = values[top, left] + across * upper_slope, values[bottom, left] + across * lower_slope
    return upper + down * (lower - upper), upper_slope + down * (lower_slope - upper_slope), lower - upper


@Kernel
def _remap(
    part: int, parts: int, image: Array, xs: Array, ys: Array, cuts: Array, step_x: float, step_y: float, output: Array
) -> None:
    """At a cut, each of the four cells around a pixel continues its own piece of the source, and they cross-fade."""
    per_x, per_y = xs.shape[1] / output.shape[1], xs.shape[0] / output.shape[0]
    for y in range(block(part), output.shape[0], parts):
        top, bottom, down = _neighbours(y, per_y, xs.shape[0])
        for x in lanes(output.shape[1]):
            left, right, across = _neighbours(x, per_x, xs.shape[1])
            source_x, x_across, x_down = _interpolate(xs, top, bottom, down, left, right, across)
            source_y, y_across, y_down = _interpolate(ys, top, bottom, down, left, right, across)
            width = math.sqrt((x_across * per_x) ** 2 + (x_down * per_y) ** 2)
            height = math.sqrt((y_across * per_x) ** 2 + (y_down * per_y) ** 2)
            red = green = blue = 0.0
            weight = 1.0
            for corner in range(4 if cuts[top, left] else 1):
                if cuts[top, left]:
                    row, column = bottom if corner // 2 else top, right if corner % 2 else left
                    weight = abs(1 - corner // 2 - min(max(down, 0.0), 1.0))
                    weight *= abs(1 - corner % 2 - min(max(across, 0.0), 1.0))
                    source_x = xs[row, column] + (left + across - column) * step_x
                    source_y = ys[row, column] + (top + down - row) * step_y
                    width, height = step_x * per_x, step_y * per_y
                if weight > 0:
                    colour = _read(image, source_x, source_y, width, height)
                    red, green, blue = red + weight * colour[0], green + weight * colour[1], blue + weight * colour[2]
            _write(output, y, x, red, green, blue)
