"""Seam carving (Avidan and Shamir 2007): remove or repeat the paths of pixels that will be missed least."""

import numpy as np

from carriers.backend.device import Array, for_step, namespace, to_host
from carriers.backend.maps import blur, resize_map
from carriers.measure.content import Content
from carriers.methods.scale import natural_scale
from carriers.sizes import Size, fit_within
from carriers.solvers.carving import carve
from carriers.warps import WHOLE, AxisWarp, FieldWarp, Warp

PLAN_SIDE = 512
LONGEST_EXACT = 30_000  # pixels; keeps the sum of a seam's costs inside 32 bits
MOST_EXACT_PIXELS = 64_000_000  # the largest full-frame sensors have 61 million
MOST_EXACT_WORK = 300_000_000_000  # pixels times seams: enough to double a 24-megapixel photo's width
IMPORTANCE_BIAS = 150  # in grey levels of forward energy, by judgement. The next two only need to outweigh it in turn
FACE_BIAS = 8_000
MASK_BIAS = 20_000
GROWTH = (0.04, 0.4)  # the fewest and most seams repeated in a round, over the width: more would be plain scaling
SUBJECT_BIAS = 2_000  # added when widening, so that a subject's every row counts far more than background
COPY_BIAS = 40  # for each copy that a pixel has already
FAINTEST_SUBJECT = 0.25
SOFTENING = 2  # plan pixels each way
CUT = 4.5  # this many seams side by side make a cut, and fewer a squeeze


def plan(content: Content, size: Size, *, exact: bool = False) -> Warp:
    """Scale evenly until one side fits, then carve or widen the other.

    By default seams are found on a small copy and their steps are smoothed into a continuous warp. With `exact`
    they are found at full size and whole pixels are removed or repeated.
    """
    scale = natural_scale(content.size, size)
    if abs(size[1] / content.size[1] - scale) > abs(size[0] / content.size[0] - scale):
        return _plan_width(content.transposed, size[::-1], exact).transposed()
    return _plan_width(content, size, exact)


def _plan_width(content: Content, size: Size, exact: bool) -> Warp:
    kept = content.kept_width(size)
    if exact:
        _check_exact(content, kept)
    grid = content.size if exact else fit_within(content.size, max(16, round(PLAN_SIDE / max(1, kept / 3))))
    width = max(1, round(grid[0] * kept))
    unchanged = width == grid[0] and content.remove is None
    if unchanged or (not exact and min(width, *grid) < 2):  # too few pixels to choose among
        return AxisWarp.of_window(WHOLE)
    columns = choose_columns(content, grid, width)
    return FieldWarp.of_columns(columns, grid[0], cut=0.5) if exact else softened(columns, grid[0])


def _check_exact(content: Content, kept: float) -> None:
    width, height = content.size
    if max(width, height) * max(1, kept) > LONGEST_EXACT:
        raise ValueError(f"Exact seam carving takes sides of up to {LONGEST_EXACT} pixels.")
    pixels, seams = width * height * max(1, kept), width * abs(1 - kept)
    if content.remove is not None:
        seams += 2 * width * float((content.unwanted > 0).mean(1).max())
    if pixels > MOST_EXACT_PIXELS or pixels * seams > MOST_EXACT_WORK:
        raise ValueError(
            f"Exact seam carving takes up to {MOST_EXACT_PIXELS // 10**6} megapixels, and up to "
            f"{MOST_EXACT_WORK // 10**6:,} megapixels times seams. This needs {seams:,.0f} seams in "
            f"{pixels / 10**6:.0f} megapixels. Shrink the photo first, or leave out exact."
        )


def choose_columns(content: Content, grid: Size, width: int) -> np.ndarray:
    """Return the source column of each pixel, (height, width), once the photo at size `grid` has this width."""
    grey, bias = (for_step(values, content.device) for values in (content.grey(grid), seam_bias(content, grid)))
    removed = min(grid[0] - 1, max(grid[0] - width, _seams_to_erase(grey, bias)))
    columns = surviving(carve(grey, bias, removed), removed)
    if columns.shape[1] < width:
        subjects = for_step(SUBJECT_BIAS * resize_map(held_cells(content), grid), content.device)
        columns = _widened(columns, width, grey, bias.clip(0, None), subjects)
    return to_host(columns)


def _widened(columns: Array, width: int, grey: Array, bias: Array, subjects: Array) -> Array:
    """Repeat seams in rounds. Finding a round's seams by removing them spreads them.

    A round ends with the seams that cost no more than repeating the cheapest once again, so that the background is
    stretched several times over before a seam crosses an arm.
    """
    xp = namespace(columns)
    while columns.shape[1] < width:
        fewest, most = (min(width - columns.shape[1], max(1, int(share * columns.shape[1]))) for share in GROWTH)
        pixels = columns + grey.shape[1] * xp.arange(len(columns))[:, None]
        copies = xp.bincount(pixels.ravel())[pixels] - 1
        stretching = xp.take_along_axis(subjects, columns, 1) + COPY_BIAS * copies
        charged = xp.minimum(xp.take_along_axis(bias, columns, 1) + stretching, MASK_BIAS)
        order = carve(xp.take_along_axis(grey, columns, 1), charged, most)
        costs = xp.bincount(order.ravel(), stretching.ravel())[:most] / len(columns)
        count = max(fewest, int((costs <= costs.min() + COPY_BIAS).sum()))  # waits for the device
        extra = columns[order < count].reshape(len(columns), count)
        columns = xp.sort(xp.concatenate([columns, extra], 1), 1)
    return columns


def held_cells(content: Content) -> np.ndarray:
    """Return 1 in the cells of subjects and just around them, where their thin parts may be, and 0 elsewhere."""
    return (blur(content.indivisible > FAINTEST_SUBJECT, 1.5) > 0.1).astype(np.float32)


def seam_bias(content: Content, grid: Size) -> np.ndarray:
    """Return the cost of removing each pixel, apart from the edges that doing so makes."""
    bias = resize_map(IMPORTANCE_BIAS * np.maximum(content.importance, content.indivisible), grid)
    if len(content.faces):
        bias += FACE_BIAS * resize_map(content.face_mask, grid)
    if content.protect is not None:
        bias[resize_map(content.protect, grid) > 0.02] = MASK_BIAS
    if content.remove is not None:  # with a margin, so that no fringe of the object survives at a larger size
        bias[blur(resize_map(content.unwanted > 0, grid), 1) > 0.05] = -MASK_BIAS
    return np.rint(bias).astype(np.int16)


def surviving(order: Array, seams: int) -> Array:
    """Return the source columns left in each row after the first `seams` seams."""
    return namespace(order).nonzero(order >= seams)[1].reshape(len(order), -1)


def softened(columns: np.ndarray, source_width: int) -> FieldWarp:
    """Smooth how far each pixel moved, so that an enlarged render shows no stair steps along the seams.

    Where many seams ran side by side the cut stays: smoothing it would bring back what they removed, as a streak.
    """
    places = np.arange(columns.shape[1], dtype=np.float32)
    shift = columns.astype(np.float32) - places
    for _ in range(4):
        padded = np.pad(shift, ((SOFTENING, SOFTENING), (0, 0)), mode="edge")
        others = np.stack([padded[start : start + len(shift)] for start in range(2 * SOFTENING + 1)])
        joined = np.abs(others - shift) <= CUT
        shift = ((others * joined).sum(0) / joined.sum(0, dtype=np.float32)).T
    return FieldWarp.of_columns(np.sort(np.clip(shift + places, 0, source_width - 1), 1), source_width, CUT)


def _seams_to_erase(grey: Array, bias: Array) -> int:
    """Count the seams that it takes to carve away every pixel marked for removal."""
    unwanted = bias < 0
    widest = int(unwanted.sum(1).max())  # waits for the device
    if widest == 0:
        return 0
    return int(carve(grey, bias, min(grey.shape[1] - 1, 2 * widest))[unwanted].max()) + 1
