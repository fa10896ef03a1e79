"""Hide the step in brightness or colour where a warp joins two parts of a photo, such as two parts of a sky."""

import numpy as np

from carriers.backend.device import Array, namespace, to_host
from carriers.backend.maps import blur
from carriers.render.resample import resize
from carriers.warps import FieldWarp

# These were chosen by eye.
CELLS = 128
REACHES = (1.5, 7.0)  # cells, over which a correction holds exactly, and fades
FADING = 0.006
WIDEST_GAP = 40.0  # levels: a larger difference is an edge, which no tint would hide


def toned_for_cuts(image: Array, warp: FieldWarp) -> Array:
    """Tint the photo on both sides of each cut, so that their colours meet half way."""
    ends = _ends_of_cuts(warp)
    if not ends.shape[1]:
        return image
    colours = to_host(resize(image, (CELLS, CELLS))).reshape(-1, 3).astype(np.float32)  # waits for the device
    gaps = colours[ends[::-1]] - colours[ends]
    tints = gaps / 2 * np.exp(-((np.abs(gaps).max(-1, keepdims=True) / WIDEST_GAP) ** 4))
    weighted = np.concatenate([tints, np.ones_like(tints[..., :1])], -1).reshape(-1, 4)
    sums = np.stack([np.bincount(ends.ravel(), weighted[:, at], CELLS**2) for at in range(4)], -1)
    means = (sums / np.maximum(sums[:, 3:], 1)).reshape(CELLS, CELLS, 4)
    spread = blur(means, REACHES[0]) + blur(means, REACHES[1])
    tint = np.rint(128 + spread[..., :3] / (spread[..., 3:] + FADING)).astype(np.uint8)
    toned = resize(namespace(image).asarray(tint), (image.shape[1], image.shape[0])).astype(np.int16) - 128 + image
    return toned.clip(0, 255).astype(np.uint8)


def _ends_of_cuts(warp: FieldWarp) -> np.ndarray:
    """Return the flat indices, (2, n), of the photo's cells that meet at a cut."""
    rows, columns = np.nonzero(warp.cuts[:-1, :-1])
    points = np.stack([warp.points[rows, columns], warp.points[rows + 1, columns + 1]])
    cells = np.clip(points * CELLS, 0, CELLS - 1).astype(np.int64)
    return cells[..., 1] * CELLS + cells[..., 0]
