"""Turn a picture and the cover that outlines it, without changing their size."""

import numpy as np

from carriers.backend.compiling import helper
from carriers.backend.device import Array, namespace
from carriers.backend.launch import Kernel, block, lanes, parts_for
from carriers.render.remap import HALF, ONE, ZERO, single
from carriers.sizes import Size

SHARPNESS = single(0.75)  # minus Keys' a: a little sharper than Catmull and Rom's cubic
FULL = single(255)


def turn(pixels: Array, cover: Array, to_source: np.ndarray, size: Size) -> tuple[Array, Array]:
    """Return both at `size`. `to_source`, 2×3, takes an output pixel's column and row to those of the source.

    `pixels` is RGB or premultiplied RGBA, and `cover` is 2-D. Pixels that are not covered come out as zero.
    """
    xp = namespace(pixels)
    turned, covered = xp.zeros((size[1], size[0], pixels.shape[2]), xp.uint8), xp.zeros(size[::-1], xp.uint8)
    flat = xp.ascontiguousarray(pixels).ravel()
    _turn(parts_for(turned), flat, xp.pad(cover, 1), xp.asarray(to_source, np.float32), turned, covered)
    return turned, covered


@helper
def _weights(share: float, is_linear: bool) -> tuple[float, float, float, float]:
    """Return those of the four pixels around a point that lies `share` of the way from the second to the third."""
    rest = ONE - share
    if is_linear:
        return ZERO, rest, share, ZERO
    first, last = -SHARPNESS * share * rest * rest, -SHARPNESS * share * share * rest
    third = share * share * (ONE + rest + rest) - first
    return first, ONE - first - third - last, third, last


@helper
def _along(flat: Array, start: int, columns: tuple[int, ...], weights: tuple[float, ...]) -> float:
    a, b = single(flat[np.uint64(start + columns[0])]), single(flat[np.uint64(start + columns[1])])
    c, d = single(flat[np.uint64(start + columns[2])]), single(flat[np.uint64(start + columns[3])])
    return weights[0] * a + weights[1] * b + weights[2] * c + weights[3] * d


@helper
def _around(first: int, count: int, step: int) -> tuple[int, int, int, int]:
    last = count - 1
    return max(first - 1, 0) * step, max(first, 0) * step, min(first + 1, last) * step, min(first + 2, last) * step


@Kernel
def _turn(part: int, parts: int, flat: Array, cover: Array, matrix: Array, turned: Array, covered: Array) -> None:
    """`cover` is padded by one. With alpha the filter is linear, since an overshoot would outline it."""
    channels, height, width = turned.shape[2], cover.shape[0] - 2, cover.shape[1] - 2
    for y in range(block(part), len(turned), parts):
        for x in lanes(turned.shape[1]):
            padded_x = matrix[0, 0] * single(x) + matrix[0, 1] * single(y) + matrix[0, 2] + ONE
            padded_y = matrix[1, 0] * single(x) + matrix[1, 1] * single(y) + matrix[1, 2] + ONE
            if not (ZERO <= padded_x < single(width + 1) and ZERO <= padded_y < single(height + 1)):
                continue
            left, top = int(padded_x), int(padded_y)
            across, down = padded_x - single(left), padded_y - single(top)
            upper = (ONE - across) * single(cover[top, left]) + across * single(cover[top, left + 1])
            lower = (ONE - across) * single(cover[top + 1, left]) + across * single(cover[top + 1, left + 1])
            covered[y, x] = int(upper + down * (lower - upper) + HALF)
            if not covered[y, x]:
                continue
            columns, rows = _around(left - 1, width, channels), _around(top - 1, height, width * channels)
            of_column, of_row = _weights(across, channels == 4), _weights(down, channels == 4)
            for channel in range(channels):
                value = HALF + of_row[0] * _along(flat, rows[0] + channel, columns, of_column)
                value += of_row[1] * _along(flat, rows[1] + channel, columns, of_column)
                value += of_row[2] * _along(flat, rows[2] + channel, columns, of_column)
                value += of_row[3] * _along(flat, rows[3] + channel, columns, of_column)
                turned[y, x, channel] = int(min(max(value, ZERO), FULL))
