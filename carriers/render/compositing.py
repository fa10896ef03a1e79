"""Lay one picture over another, and mix a picture's channels."""

import numpy as np

from carriers.backend.device import Array, namespace
from carriers.backend.launch import Kernel, block, lanes, parts_for


def composite(canvas: Array, x: int, y: int, pixels: Array, cover: Array | None = None) -> None:
    """Lay `pixels` on the canvas with their top left corner at (x, y). Both are RGB or premultiplied RGBA, uint8.

    `cover`, 2-D uint8, says how much of each pixel shows. With one, `pixels` may be a single pixel: a plain colour.
    """
    xp = namespace(canvas)
    size = pixels.shape[:2] if cover is None else cover.shape
    cover = xp.full((1, 1), 255, xp.uint8) if cover is None else xp.ascontiguousarray(cover)
    if min(size):
        parts = parts_for(canvas[: size[0], : size[1]])
        _composite(parts, canvas, x, y, xp.ascontiguousarray(pixels), cover, *size)


@Kernel
def _composite(
    part: int, parts: int, canvas: Array, left: int, top: int, pixels: Array, cover: Array, rows: int, columns: int
) -> None:
    for y in range(block(part), rows, parts):
        colours, covered, target = pixels[min(y, len(pixels) - 1)], cover[min(y, len(cover) - 1)], canvas[top + y]
        for x in lanes(columns):
            share, at = int(covered[min(x, len(covered) - 1)]), min(x, len(colours) - 1)
            alpha = int(colours[at, 3]) if pixels.shape[2] == 4 else 255
            if share == 255 and alpha == 255 and canvas.shape[2] == 3:  # as most of a print is
                red, green, blue = colours[at, 0], colours[at, 1], colours[at, 2]
                target[left + x, 0], target[left + x, 1], target[left + x, 2] = red, green, blue
            elif share:
                clear = 255 * 255 - share * alpha
                for channel in range(canvas.shape[2]):
                    colour = min(int(colours[at, channel]), alpha) if channel < 3 else alpha
                    mixed = 255 * share * colour + clear * int(target[left + x, channel])
                    target[left + x, channel] = (mixed + 255 * 255 // 2) // (255 * 255)


def mix_channels(pixels: Array, mix: np.ndarray) -> Array:
    """Multiply each pixel's red, green and blue by a 3×3 matrix that has no negative entry. Any alpha stays."""
    mixed = pixels.copy()
    _mix_channels(parts_for(mixed), mixed, namespace(pixels).asarray(mix, np.float32))
    return mixed


@Kernel
def _mix_channels(part: int, parts: int, pixels: Array, mix: Array) -> None:
    for y in range(block(part), len(pixels), parts):
        row = pixels[y]
        for x in lanes(len(row)):
            red, green, blue = np.float32(row[x, 0]), np.float32(row[x, 1]), np.float32(row[x, 2])
            for channel in range(3):
                mixed = mix[channel, 0] * red + mix[channel, 1] * green + mix[channel, 2] * blue
                row[x, channel] = min(int(mixed + np.float32(0.5)), 255)
