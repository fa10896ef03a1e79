"""Find where the overlapping photos of a blend fade into each other (after Rother et al. 2006, AutoCollage).

Graph cuts give each point of a coarse copy of the page to one photo, along paths that avoid subjects. Each photo's
*veil* then fades across its paths with the photos behind it, more steeply where a head is near.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from carriers.backend.maps import bilinear, centres
from carriers.sizes import Size
from carriers.solvers.mincut import choose
from carriers.warps import Warp
from collage.pages.margins import Box
from collage.photos.album import ScoredPhoto

# These were chosen by eye. Costs are for one coarse pixel, or one step of a path.
TYPICAL_SIDE = 72  # coarse pixels along a typical photo
FADE = 9.5  # coarse pixels on either side of a path
SHOWING_HEAD, SHOWING_SUBJECT, SHOWING_FILL, NEAR_EDGE = -4000, -60, 200, 120
PATH, ACROSS_COLOURS, ACROSS_SUBJECT = 12, 0.15, 200
HEAD_OVAL = 1.1  # times the oval that fits in a head's box
OUTSIDE = 1_000_000


class _Copy(NamedTuple):
    """One photo on the coarse page. Its maps cover `window`, which lies wholly within its box."""

    window: tuple[slice, slice]
    places: tuple[np.ndarray, np.ndarray]  # of its columns and its rows, in fractions of the box
    colours: np.ndarray
    subject: np.ndarray
    heads: np.ndarray
    rim: np.ndarray  # where the photo has ended: any fill, and the window's sides that are not the page's
    costs: np.ndarray  # of showing each pixel


def find_veils(photos: Sequence[ScoredPhoto], warps: Sequence[Warp], boxes: Sequence[Box]) -> list[np.ndarray]:
    """Return a uint8 map over each box, from back to front, of how opaque its photo is."""
    corners = np.array([(x, y, x + width, y + height) for x, y, width, height in boxes], float)
    corners -= np.tile(corners[:, :2].min(0), 2)
    whole = corners[:, 2:].max(0)
    shape = np.ceil(whole * TYPICAL_SIDE / math.sqrt(np.mean([box[2] * box[3] for box in boxes]))).astype(int)
    corners *= np.tile(shape / whole, 2)
    size = int(shape[0]), int(shape[1])
    copies = [_copy(photo, warp, box, size) for photo, warp, box in zip(photos, warps, corners, strict=True)]
    owners, is_covered = _owners(copies, size), np.zeros(size[::-1], bool)
    heads = np.zeros(size[::-1], bool)
    for copy in copies:
        heads[copy.window] |= copy.heads
    veils = []
    for index, copy in enumerate(copies):
        # A pixel less, so that no hole opens when the veils are enlarged.
        is_backed = cv2.erode(is_covered[copy.window].astype(np.uint8), np.ones((3, 3), np.uint8)) > 0
        opacity = _opacity(owners[copy.window] < index, heads[copy.window], is_backed, copy.rim)
        is_covered[copy.window] |= opacity > 0.999
        veils.append(_over_box(opacity, copy))
    return veils


def _copy(photo: ScoredPhoto, warp: Warp, box: np.ndarray, size: Size) -> _Copy:
    start = np.minimum(np.ceil(box[:2] - 1e-6).astype(int), np.subtract(size, 1))
    end = np.maximum(np.floor(box[2:] + 1e-6).astype(int), start + 1)
    across, down = ((np.arange(start[at], end[at]) + 0.5 - box[at]) / (box[at + 2] - box[at]) for at in (0, 1))
    x, y = warp.sample(across, down).transpose(2, 0, 1)
    small = cv2.resize(photo.original.small_copy().rgb, (64, 64), interpolation=cv2.INTER_AREA).astype(np.float32)
    content = photo.analysis.content(lambda: small)
    subject = bilinear(np.maximum(content.rigid_things, content.importance)[..., None], x, y)[..., 0]
    middles = (content.heads[:, 2:] + content.heads[:, :2]) / 2
    radii = content.heads[:, 2:] - middles
    heads = (np.linalg.norm((np.dstack([x, y])[:, :, None] - middles) / radii, axis=3) < HEAD_OVAL).any(2)
    left, top, right, bottom = warp.frame
    is_photo = np.outer((down > top) & (down < bottom), (across > left) & (across < right))
    window = slice(start[1], end[1]), slice(start[0], end[0])
    rim = _rim(window, size) | (_distance(~is_photo) < 1.5)
    nearness = np.clip(1 - _distance(rim) / (1.1 * FADE), 0, 1)
    costs = np.where(is_photo, SHOWING_HEAD * heads + SHOWING_SUBJECT * subject, SHOWING_FILL) + NEAR_EDGE * nearness
    return _Copy(window, (across, down), bilinear(small, x, y), subject * is_photo, heads & is_photo, rim, costs)


def _owners(copies: Sequence[_Copy], size: Size) -> np.ndarray:
    """Let each photo in turn take what it can gain by (an expansion move). Return the index shown at each pixel."""
    owners, costs = np.zeros(size[::-1], int), np.full(size[::-1], float(OUTSIDE))
    colours, subject = np.zeros((*size[::-1], 3), np.float32), np.zeros(size[::-1], np.float32)
    for index, copy in [*enumerate(copies)] * 2:  # two rounds
        at = copy.window
        is_open = (owners[at] != index) & (costs[at] < OUTSIDE)
        steps = PATH + ACROSS_COLOURS * np.abs(colours[at] - copy.colours).sum(2)
        steps = np.where(is_open, steps + ACROSS_SUBJECT * np.maximum(subject[at], copy.subject), PATH)
        taken = ~is_open | _taken(is_open, copy.costs - costs[at], steps)
        owners[at][taken], costs[at][taken] = index, copy.costs[taken]
        colours[at][taken], subject[at][taken] = copy.colours[taken], copy.subject[taken]
    return owners


def _taken(is_open: np.ndarray, extra: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Choose among the open pixels by a minimum cut. The others are taken already."""
    taken, flat = np.zeros(is_open.size, bool), np.arange(is_open.size).reshape(is_open.shape)
    pairs = np.vstack(
        [np.stack([flat[:, :-1].ravel(), flat[:, 1:].ravel()], 1), np.stack([flat[:-1].ravel(), flat[1:].ravel()], 1)]
    )
    pairs = pairs[is_open.ravel()[pairs].any(1)]
    if len(pairs):
        costs = np.rint(steps.ravel()[pairs].mean(1)).astype(np.int64)[:, None, None] * np.array([[0, 1], [1, 0]])
        pixels, pairs = np.unique(pairs, return_inverse=True)
        own_costs = np.where(is_open, extra, -OUTSIDE).ravel()[pixels]
        taken[pixels] = choose(np.rint(own_costs).astype(np.int64), pairs, costs)
    return taken.reshape(is_open.shape)


def _opacity(is_behind: np.ndarray, heads: np.ndarray, is_covered: np.ndarray, rim: np.ndarray) -> np.ndarray:
    """Fade from where the photo must be opaque to where those behind it must show. No head is half seen."""
    is_behind = is_behind | (rim & is_covered & ~heads)
    around_heads = cv2.dilate(heads.astype(np.uint8), np.ones((3, 3), np.uint8)) > 0
    solid = ~is_covered | (~is_behind & (around_heads | (_distance(is_behind) > FADE)))
    clear = is_behind & (around_heads | (_distance(~is_behind) > FADE) | rim) & ~solid
    to_solid, to_clear = _distance(solid), _distance(clear)
    share = to_clear / np.maximum(to_clear + to_solid, 1e-6)
    smooth = np.where(solid | clear, share, cv2.GaussianBlur(share, (0, 0), 1.2))
    return np.asarray(smooth * smooth * (3 - 2 * smooth))


def _rim(window: tuple[slice, slice], size: Size) -> np.ndarray:
    """Mark the sides of a window that are not the page's."""
    rows, columns = window
    rim = np.zeros((rows.stop - rows.start, columns.stop - columns.start), bool)
    rim[0] |= rows.start > 0
    rim[-1] |= rows.stop < size[1]
    rim[:, 0] |= columns.start > 0
    rim[:, -1] |= columns.stop < size[0]
    return rim


def _distance(marked: np.ndarray) -> np.ndarray:
    return np.minimum(cv2.distanceTransform((~marked).astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE), 1e6)


def _over_box(opacity: np.ndarray, copy: _Copy) -> np.ndarray:
    """Spread a window's map over the whole box, which is a little larger."""
    grid = [np.interp(centres(2 * len(places)), places, np.arange(len(places))) for places in copy.places]
    x, y = np.meshgrid(*(positions.astype(np.float32) for positions in grid))
    spread = cv2.remap(opacity.astype(np.float32), x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return np.rint(255 * spread).astype(np.uint8)
