"""Seam carving (Avidan and Shamir 2007): remove or repeat the paths of pixels that will be missed least."""

from carriers.carving import carve
from carriers.device import Array, namespace
from carriers.guide import Guide
from carriers.maps import blur, resize_map
from carriers.resample import fit_within
from carriers.scale import natural_scale
from carriers.warps import WHOLE, AxisWarp, MeshWarp, PatchWarp, Size, Warp

PLAN_SIDE = 512
LONGEST_EXACT = 30_000  # pixels; keeps the sum of a seam's costs inside 32 bits
IMPORTANCE_BIAS = 150  # in grey levels of forward energy
FACE_BIAS = 8_000
MASK_BIAS = 20_000
GROWTH = 0.4  # the most seams repeated in one round, as a share of the width: more would be plain scaling
SOFTENING = 1.6  # plan pixels


def plan(guide: Guide, size: Size, *, exact: bool = False) -> Warp:
    """Scale evenly until one side fits, then carve or widen the other.

    By default seams are found on a small copy and their steps are smoothed into a continuous warp. With `exact`
    they are found at full size and whole pixels are removed or repeated.
    """
    scale = natural_scale(guide.size, size)
    if abs(size[1] / guide.size[1] - scale) > abs(size[0] / guide.size[0] - scale):
        return _plan_width(guide.transposed, size[::-1], exact).transposed()
    return _plan_width(guide, size, exact)


def _plan_width(guide: Guide, size: Size, exact: bool) -> Warp:
    kept = guide.kept_width(size)
    if exact and max(guide.size) * max(1, kept) > LONGEST_EXACT:
        raise ValueError(f"Exact seam carving takes sides of up to {LONGEST_EXACT} pixels.")
    grid = guide.size if exact else fit_within(guide.size, max(16, round(PLAN_SIDE / max(1, kept / 3))))
    width = max(1, round(grid[0] * kept))
    if not exact and min(width, *grid) < 2:  # too few pixels to choose among
        return AxisWarp.of_window(WHOLE, guide.xp)
    columns = choose_columns(guide, grid, width)
    return patches(columns, grid) if exact else softened(columns, grid[0])


def choose_columns(guide: Guide, grid: Size, width: int) -> Array:
    """Return the source column of each pixel, (height, width), once the photo at size `grid` has this width."""
    xp = guide.xp
    grey, bias = guide.grey(grid), seam_bias(guide, grid)
    removed = min(grid[0] - 1, max(grid[0] - width, _seams_to_erase(grey, bias)))
    columns = surviving(carve(grey, bias, removed), removed)
    while (missing := width - columns.shape[1]) > 0:
        count = min(missing, max(1, int(GROWTH * columns.shape[1])))
        # Finding a round's seams by removing them spreads them; a charge on repeated pixels spreads the rounds.
        repeated = xp.diff(columns, axis=1, prepend=xp.full((grid[1], 1), -1)) == 0
        charged = xp.maximum(xp.take_along_axis(bias, columns, 1), 0) + repeated * (IMPORTANCE_BIAS // 4)
        chosen = carve(xp.take_along_axis(grey, columns, 1), charged, count) < count
        extra = columns[chosen].reshape(grid[1], count)
        columns = xp.sort(xp.concatenate([columns, extra], 1), 1)
    return columns


def seam_bias(guide: Guide, grid: Size) -> Array:
    """Return the cost of removing each pixel, apart from the edges that doing so makes."""
    xp = guide.xp
    bias = resize_map(IMPORTANCE_BIAS * xp.maximum(guide.importance, guide.bodies), grid)
    if len(guide.faces):
        bias += FACE_BIAS * (resize_map(guide.face_mask, grid) > 0.25)
    for mask, value in ((guide.protect, MASK_BIAS), (guide.remove, -MASK_BIAS)):
        if mask is not None:
            bias[resize_map(mask, grid) > 0.05] = value
    return xp.rint(bias).astype(xp.int16)


def surviving(order: Array, seams: int) -> Array:
    """Return the source columns left in each row after the first `seams` seams."""
    return namespace(order).nonzero(order >= seams)[1].reshape(len(order), -1)


def patches(columns: Array, grid: Size) -> PatchWarp:
    xp = namespace(columns)
    return PatchWarp(xp.stack(xp.broadcast_arrays(columns, xp.arange(grid[1])[:, None]), -1), grid)


def softened(columns: Array, source_width: int) -> MeshWarp:
    """Blur how far each pixel moved, so that an enlarged render shows no stair steps along the seams."""
    xp = namespace(columns)
    height, width = columns.shape
    shift = blur((columns - xp.arange(width)).astype(xp.float32), SOFTENING)
    x = xp.clip(shift + xp.arange(width), 0, source_width - 1) + 0.5
    y = xp.arange(height)[:, None] + 0.5
    return MeshWarp(xp.stack(xp.broadcast_arrays(x / source_width, y / height), -1).astype(xp.float32))


def _seams_to_erase(grey: Array, bias: Array) -> int:
    """Count the seams that it takes to carve away every pixel marked for removal."""
    unwanted = bias < 0
    widest = int(unwanted.sum(1).max())  # waits for the device
    if widest == 0:
        return 0
    return int(carve(grey, bias, min(grey.shape[1] - 1, 2 * widest))[unwanted].max()) + 1
