"""The renderer's separable path: Lanczos resampling whose filter widens wherever the warp shrinks.

One kernel mixes whole rows, which suits vector units and a GPU alike. To mix columns, the picture is transposed.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from carriers.backend.device import Array, namespace, on_gpu
from carriers.backend.launch import Kernel, block, lanes, parts_for
from carriers.backend.threads import CORES, spread
from carriers.sizes import Size
from carriers.warps import WHOLE, AxisWarp

LOBES = 3
AT_ONCE = 4  # taps that the kernel adds in one pass over a row
BAND = 1_500_000  # values that a CPU takes through both passes at a time, so that they stay in its cache
THINNEST_BAND = 32  # rows


class Taps(NamedTuple):
    """For each output pixel along an axis: the `first` source pixel that it reads, how many, and their weights."""

    first: np.ndarray
    counts: np.ndarray
    weights: np.ndarray


def resample(image: Array, warp: AxisWarp, size: Size, *, overshoot: bool = False) -> Array:
    """Render an axis-aligned warp of an RGB uint8 image. With `overshoot` the result is int16, and may pass 255."""
    xp, (height, width) = namespace(image), image.shape[:2]
    image, output = xp.ascontiguousarray(image), xp.empty((size[1], size[0], 3), xp.int16 if overshoot else xp.uint8)
    rows, columns = _taps(warp.rows, height, size[1]), _taps(warp.columns, width, size[0])
    left, right = int(columns.first.min()), int((columns.first + columns.counts).max())
    columns = columns._replace(first=columns.first - left)
    step = size[1] if on_gpu(image) else max(THINNEST_BAND, BAND // (3 * max(right - left, size[0])))

    def draw_band(top: int) -> None:
        band = Taps(*(values[top : top + step] for values in rows))
        shorter = _mixed(image, band, left, right - left, output.dtype)
        _transposed(_mixed(_transposed(shorter), columns, 0, len(shorter), output.dtype), output[top : top + step])

    list(spread(CORES, draw_band, range(0, size[1], step)))
    return output


def resize(image: Array, size: Size) -> Array:
    """Stretch the whole image to `size`, or return it as it is if it has that size."""
    if image.shape[:2] == size[::-1]:
        return image
    return resample(image, AxisWarp.of_window(WHOLE), size)


def _taps(knots: np.ndarray, source_length: int, length: int) -> Taps:
    edges = np.interp(np.arange(length + 1) / length, *knots) * source_length
    middles, widths = (edges[1:] + edges[:-1]) / 2, np.maximum(np.diff(edges), 1)
    aligned = (widths < 1 + 1e-6) & (np.abs(middles % 1 - 0.5) < 1e-6)  # on a pixel's middle, all other taps are zero
    reaches = np.where(aligned, 0.5, LOBES * widths)
    first = (middles - reaches + 0.501).astype(int).clip(0, source_length - 1)
    counts = (middles + reaches + 0.501).astype(int).clip(first + 1, source_length) - first
    taps = np.arange(AT_ONCE * math.ceil(counts.max() / AT_ONCE))
    offsets = ((first + 0.5 - middles)[:, None] + taps) / widths[:, None]
    angles = np.maximum(np.abs(np.pi * offsets, dtype=np.float32), 1e-9)
    weights = np.sin(angles) * np.sin(angles / LOBES) / angles**2 * (taps < counts[:, None])
    return Taps(first, counts, weights / weights.sum(1, keepdims=True))


def _mixed(image: Array, taps: Taps, left: int, width: int, dtype: np.dtype) -> Array:
    """Return a row for each of the taps, from this many of the image's columns."""
    xp = namespace(image)
    output = xp.empty((len(taps.first), 3 * width), dtype)
    parts = parts_for(output) if on_gpu(output) else 1
    lines, highest = xp.empty((parts, 3 * width), xp.float32), np.int32(255 if dtype == np.uint8 else 1000)
    _mix_rows(parts, image.reshape(len(image), -1), *map(xp.asarray, taps), 3 * left, lines, highest, output)
    return output.reshape(len(output), width, 3)


def _transposed(image: Array, output: Array = None) -> Array:
    if output is None:
        output = namespace(image).empty((image.shape[1], len(image), 3), image.dtype)
    if on_gpu(image):
        output[:] = image.swapaxes(0, 1)
    else:
        cv2.transpose(image, output)  # many times quicker than NumPy
    return output


@Kernel
def _mix_rows(
    part: int,
    parts: int,
    image: Array,
    first: Array,
    counts: Array,
    weights: Array,
    start: int,
    lines: Array,
    highest: np.int32,
    output: Array,
) -> None:
    """Slices keep indices non-negative, so that the loops vectorise."""
    line, stop = lines[block(part)], start + output.shape[1]
    for y in range(block(part), len(output), parts):
        for x in lanes(len(line)):
            line[x] = np.float32(0.5)
        last = first[y] + counts[y] - 1  # the taps past it have no weight
        for tap in range(0, counts[y], AT_ONCE):
            top = first[y] + tap
            a, b = image[top, start:stop], image[min(top + 1, last), start:stop]
            c, d = image[min(top + 2, last), start:stop], image[min(top + 3, last), start:stop]
            of_a, of_b, of_c, of_d = weights[y, tap], weights[y, tap + 1], weights[y, tap + 2], weights[y, tap + 3]
            for x in lanes(len(line)):
                upper = of_a * np.float32(a[x]) + of_b * np.float32(b[x])
                line[x] += upper + of_c * np.float32(c[x]) + of_d * np.float32(d[x])
        row = output[y]
        for x in lanes(len(line)):
            row[x] = min(max(np.int32(line[x]), np.int32(0)), highest)
