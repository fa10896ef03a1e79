"""Hide the step in brightness or colour where a warp joins two parts of a photo, such as two parts of a sky."""

from carriers.backend.device import Array, namespace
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
    xp = namespace(image)
    ends = _ends_of_cuts(warp)
    if not ends.shape[1]:
        return image
    colours = resize(image, (CELLS, CELLS)).reshape(-1, 3).astype(xp.float32)
    gaps = colours[ends[::-1]] - colours[ends]
    tints = gaps / 2 * xp.exp(-((xp.abs(gaps).max(-1, keepdims=True) / WIDEST_GAP) ** 4))
    weighted = xp.concatenate([tints, xp.ones_like(tints[..., :1])], -1).reshape(-1, 4)
    sums = xp.stack([xp.bincount(ends.ravel(), weighted[:, at], CELLS**2) for at in range(4)], -1)
    means = (sums / xp.maximum(sums[:, 3:], 1)).reshape(CELLS, CELLS, 4)
    spread = blur(means, REACHES[0]) + blur(means, REACHES[1])
    tint = xp.rint(128 + spread[..., :3] / (spread[..., 3:] + FADING)).astype(xp.uint8)
    toned = resize(tint, (image.shape[1], image.shape[0])).astype(xp.int16) - 128 + image
    return xp.clip(toned, 0, 255).astype(xp.uint8)


def _ends_of_cuts(warp: FieldWarp) -> Array:
    """Return the flat indices, (2, n), of the photo's cells that meet at a cut."""
    xp = warp.xp
    rows, columns = xp.nonzero(warp.cuts[:-1, :-1])  # waits for the device
    points = xp.stack([warp.points[rows, columns], warp.points[rows + 1, columns + 1]])
    cells = xp.clip(points * CELLS, 0, CELLS - 1).astype(xp.int64)
    return cells[..., 1] * CELLS + cells[..., 0]
