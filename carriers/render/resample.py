"""The renderer's separable path: Lanczos resampling whose filter widens wherever the warp shrinks."""

import math

import numpy as np

from carriers.backend.device import Array, namespace
from carriers.backend.launch import Kernel, barrier, block, lanes, parts_for
from carriers.sizes import Size
from carriers.warps import WHOLE, AxisWarp

LOBES = 3


def resample(image: Array, warp: AxisWarp, size: Size, *, overshoot: bool = False) -> Array:
    """Render an axis-aligned warp of an RGB uint8 image. With `overshoot` the result is int16, and may pass 255."""
    xp = namespace(image)
    height, width = image.shape[:2]
    output = xp.empty((size[1], size[0] * 3), xp.int16 if overshoot else xp.uint8)
    parts = parts_for(output)
    rows, columns = _taps(warp.rows, height, size[1]), _taps(warp.columns, width, size[0])
    line = xp.empty((parts, width * 3), xp.float32)
    _filter_rows(
        parts,
        xp.ascontiguousarray(image).reshape(height, -1),
        *rows,
        *columns,
        line,
        1000 if overshoot else 255,
        output,
    )
    return output.reshape(size[1], size[0], 3)


def resize(image: Array, size: Size) -> Array:
    """Stretch the whole image to `size`, or return it as it is if it has that size."""
    if image.shape[:2] == size[::-1]:
        return image
    return resample(image, AxisWarp.of_window(WHOLE, namespace(image)), size)


def _taps(knots: Array, source_length: int, length: int) -> tuple[Array, Array]:
    """Return, for each output pixel, the source pixels that it reads (first, count) and their weights."""
    xp = namespace(knots)
    edges = xp.interp(xp.arange(length + 1) / length, *knots) * source_length
    widest = max(1.0, float(xp.diff(edges).max()))  # waits for the device
    spans = xp.empty((length, 2), xp.int64)
    weights = xp.empty((length, min(source_length, math.ceil(2 * LOBES * widest) + 2)), xp.float32)
    _lanczos_weights(1, edges, source_length, spans, weights)
    return spans, weights


@Kernel
def _lanczos_weights(part: int, parts: int, edges: Array, source_length: int, spans: Array, weights: Array) -> None:
    for pixel in lanes(len(spans)):
        middle, width = (edges[pixel] + edges[pixel + 1]) / 2, max(1.0, edges[pixel + 1] - edges[pixel])
        aligned = width < 1 + 1e-6 and abs(middle % 1 - 0.5) < 1e-6  # on a pixel's middle, all other taps are zero
        reach = 0.5 if aligned else LOBES * width
        first = max(0, int(middle - reach + 0.501))
        count = min(source_length, int(middle + reach + 0.501)) - first
        total = 0.0
        for tap in range(count):
            angle = math.pi * max(1e-9, abs(first + tap + 0.5 - middle) / width)
            weights[pixel, tap] = LOBES * math.sin(angle) * math.sin(angle / LOBES) / (angle * angle)
            total += weights[pixel, tap]
        for tap in range(count):
            weights[pixel, tap] /= total
        spans[pixel, 0], spans[pixel, 1] = first, count


@Kernel
def _filter_rows(
    part: int,
    parts: int,
    image: Array,
    row_spans: Array,
    row_weights: Array,
    column_spans: Array,
    column_weights: Array,
    lines: Array,
    highest: int,
    output: Array,
) -> None:
    """Filter down into one float line, then across it. Slices keep indices non-negative, so loops vectorise."""
    start, stop = 3 * column_spans[0, 0], 3 * (column_spans[0, 0] + column_spans[0, 1])
    for x in range(len(column_spans)):
        start, stop = min(start, 3 * column_spans[x, 0]), max(stop, 3 * (column_spans[x, 0] + column_spans[x, 1]))
    line = lines[block(part)]
    used = line[start:stop]
    for y in range(block(part), len(output), parts):
        for index in lanes(len(used)):
            used[index] = 0
        for tap in range(row_spans[y, 1]):
            weight, source = row_weights[y, tap], image[row_spans[y, 0] + tap, start:stop]
            for index in lanes(len(used)):
                used[index] += weight * np.float32(source[index])
        barrier()
        for x in lanes(len(column_spans)):
            red = green = blue = np.float32(0.5)
            first = 3 * column_spans[x, 0]
            for tap in range(column_spans[x, 1]):
                weight, at = column_weights[x, tap], first + 3 * tap
                red += weight * line[np.uint64(at)]
                green += weight * line[np.uint64(at + 1)]
                blue += weight * line[np.uint64(at + 2)]
            output[y, 3 * x] = min(max(np.int32(red), 0), highest)
            output[y, 3 * x + 1] = min(max(np.int32(green), 0), highest)
            output[y, 3 * x + 2] = min(max(np.int32(blue), 0), highest)
        barrier()
