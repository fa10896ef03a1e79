"""Shift-map editing (Pritch, Kav-Venaki and Peleg 2009): label each output pixel with a shift, by graph cuts.

Shifts never fall from left to right, so things keep their order, and no cut enters a subject. The paper also pins both
border columns; here they may be cropped, because a pinned border shows as a strip that does not belong. Max-flow is
serial, so the labelling runs on the CPU whatever the device.
"""

import functools
import itertools
from dataclasses import replace

import cv2
import numpy as np

from carriers.backend.maps import blur, gradient_strength, resize_map
from carriers.measure.content import GRID, Content
from carriers.measure.damage import measure
from carriers.methods.crop import best_window
from carriers.methods.seam import held_cells, seam_bias
from carriers.render.resample import resize
from carriers.sizes import Size, fit_within
from carriers.warps import WHOLE, AxisWarp, FieldWarp, Warp

# These were chosen by judgement, not fitted.
SIDES = (64, 128, 256, 512, 1024)  # of the pyramid's levels
FINEST_NUDGE = 128  # the last level at which whole pieces may still move by a pixel; finer ones only move the cuts
FORBIDDEN = 10_000_000
CUT_COST = 40  # for any cut, so that flat areas are not shredded
CONTENT = 5000  # all the photo is worth this much a row, where a well hidden cut costs about 100 a row
BIAS = 8.0  # weight of faces and masks, on the same scale
SLICED_SUBJECT, SLICED_FACE = 250, 3000  # for each row in which the result's border runs through one
# The result is given up for a crop that does this much less damage, with tears counted at this share: they are blended.
LENIENCE, TEARS_COUNTED = 0.05, 0.4
BORDER_SCAR = 100_000  # for a cut that leaves by a side: it would paste a corner from elsewhere
DOUBT_SCAR, SUBJECT_SCAR = 600, 100_000  # for a cut beside what may be a subject, and within one


def plan(content: Content, size: Size) -> Warp:
    """Where no cut is worth making, or the cuts show so plainly that they do more harm, this is the best crop."""
    return content.narrowing(functools.partial(_narrow, on_its_side=content.kept_width(size) > 1), size)


def _narrow(content: Content, size: Size, on_its_side: bool) -> Warp:
    kept = content.kept_width(size)
    grids = [grid for grid in dict.fromkeys(fit_within(content.size, side) for side in SIDES) if grid[0] * kept >= 2]
    if not grids or round(grids[-1][0] * kept) == grids[-1][0]:
        return AxisWarp.of_window(WHOLE)
    cropped = AxisWarp.of_window(best_window(content, kept, 1)[0])
    joined = _joined(content, grids, kept, on_its_side)
    if joined is None:
        return cropped
    damage = measure(content, joined, size)
    harm = replace(damage, torn=TEARS_COUNTED * damage.torn).total
    return joined if harm < measure(content, cropped, size).total + LENIENCE else cropped


def _joined(content: Content, grids: list[Size], kept: float, on_its_side: bool) -> FieldWarp | None:
    """Label from the coarsest grid to the finest. Return None if that makes no cut."""
    finest = resize(content.image, grids[-1])
    scars = SUBJECT_SCAR * _rigid_pieces(content, on_its_side) + DOUBT_SCAR * content.indivisible
    slicing = SLICED_SUBJECT * content.indivisible + SLICED_FACE * content.face_mask
    shifts, coarser = np.empty(0), None
    for grid in grids:
        reward = (CONTENT * GRID**2 * resize_map(content.worth, grid) + BIAS * seam_bias(content, grid)) / grid[0]
        image = resize(finest, grid)
        level = Level(image, reward, resize_map(scars, grid), resize_map(slicing, grid), round(grid[0] * kept))
        shifts = level.solve() if coarser is None else level.refine(shifts / max(coarser.most, 1))
        coarser = level
        if shifts.min() == shifts.max():
            return None
    warp = FieldWarp.of_columns(shifts + level.columns, grids[-1][0], cut=0.5)
    return replace(warp, blended=True)


def _rigid_pieces(content: Content, on_its_side: bool) -> np.ndarray:
    """Return 1 in the cells that must move as one with a subject: all within its hull, so that limbs stay in place.

    On its side, shifts move things up and down. Then all that stands beside a subject is held level with it.
    """
    pieces = held_cells(content).astype(np.uint8)
    outlines = list(cv2.findContours(pieces, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0])
    outlines += [cv2.findNonZero(resize_map(mask, (GRID, GRID))) for mask in content.subjects.bodies]
    for outline in outlines:
        cv2.fillConvexPoly(pieces, cv2.convexHull(outline), 1)
    if on_its_side:
        pieces[:] = pieces.max(0)
    if content.remove is not None:
        pieces[blur(content.unwanted > 0, 2) > 0.01] = 0
    return pieces.astype(np.float32)


class Level:
    """The energy at one resolution.

    Showing a pixel earns its `reward`. A cut beside it costs its `scar`, and a border beside it its `slicing`.
    """

    def __init__(
        self, image: np.ndarray, reward: np.ndarray, scar: np.ndarray, slicing: np.ndarray, width: int
    ) -> None:
        self.shape, self.columns, self.most = (len(image), width), np.arange(width), image.shape[1] - width
        self.source_width = image.shape[1]
        edges = 2 * gradient_strength(image.mean(2, dtype=np.float32))
        self.looks = np.dstack([image, edges]).astype(np.int16).reshape(-1, 4)
        self.showing = np.rint(-reward).astype(np.int64).ravel()
        self.scar = scar.astype(np.int64).ravel()
        self.slicing = np.pad(slicing[:, 1:-1], ((0, 0), (1, 1))).astype(np.int64).ravel()
        self.is_border = np.tile(np.isin(self.columns, (0, width - 1)), len(image))
        self.origins = (np.arange(len(image))[:, None] * self.source_width + self.columns).ravel()

    def solve(self) -> np.ndarray:
        """Start from the best crop or single straight cut, and expand every label in turn until none gains."""
        labels = np.unique(np.rint(np.linspace(0, self.most, 33)).astype(int))
        places = np.linspace(0, self.shape[1], 8)[1:-1]
        rows = [np.full(self.shape[1], label) for label in labels]
        for low, high in itertools.combinations(labels[::4], 2):
            rows += [np.where(self.columns < place, low, high) for place in places]
        shifts = min((np.tile(row, (self.shape[0], 1)) for row in rows), key=self.energy)
        for _ in range(2):
            before = shifts
            for label in labels:
                shifts = self.fuse(shifts, np.full(self.shape, label))
            if shifts is before:
                break
        return shifts

    def refine(self, coarse: np.ndarray) -> np.ndarray:
        """Improve a coarser level's shifts, which are given as shares of the largest possible."""
        rows, columns = ((np.arange(new) + 0.5) * old / new for new, old in zip(self.shape, coarse.shape, strict=True))
        shifts = np.rint(coarse[np.ix_(rows.astype(int), columns.astype(int))] * self.most).astype(int)
        for nudge in (1, -1) if max(self.shape[0], self.source_width) <= FINEST_NUDGE else ():
            shifts = self.fuse(shifts, np.clip(shifts + nudge, 0, self.most))
        for spread in cv2.dilate, cv2.erode, cv2.dilate:
            shifts = self.fuse(shifts, spread(shifts.astype(np.int16), np.ones((9, 9), np.uint8)).astype(int))
        return shifts

    def fuse(self, shifts: np.ndarray, proposal: np.ndarray) -> np.ndarray:
        """Let each pixel keep its shift or take the proposed one. Return `shifts` itself if nothing gains."""
        from carriers.solvers.mincut import choose  # SciPy takes long to import, and only this carrier needs it

        options, free = np.stack([shifts.ravel(), proposal.ravel()], 1), proposal != shifts
        if not free.any():
            return shifts
        pairs = self._pairs(free[:, 1:] | free[:, :-1], free[1:] | free[:-1])
        first, second = pairs.T[:, :, None, None]
        costs = self._stitching(first, second, options[pairs[:, 0], :, None], options[pairs[:, 1], None, :])
        pixels, pairs = np.unique(pairs, return_inverse=True)
        extra = np.diff(self._placing(pixels[:, None], options[pixels]))[:, 0]
        taken = choose(extra, pairs, costs)
        after = costs[np.arange(len(costs)), *taken[pairs].T.astype(int)].sum() + extra[taken].sum()
        if after >= costs[:, 0, 0].sum():
            return shifts
        options[pixels[taken], 0] = options[pixels[taken], 1]
        return options[:, 0].reshape(self.shape)

    def energy(self, shifts: np.ndarray) -> int:
        first, second = self._pairs(shifts[:, 1:] != shifts[:, :-1], shifts[1:] != shifts[:-1]).T
        flat = shifts.ravel()
        stitching = self._stitching(first, second, flat[first], flat[second])
        return int(self._placing(slice(None), flat).sum() + stitching.sum())

    def _placing(self, pixels: np.ndarray | slice, shifts: np.ndarray) -> np.ndarray:
        """The cost of giving pixels these shifts, whatever their neighbours have."""
        shown = self.origins[pixels] + shifts
        return self.showing[shown] + self.is_border[pixels] * self.slicing[shown]

    def _pairs(self, beside: np.ndarray, above: np.ndarray) -> np.ndarray:
        """List the marked neighbours, (n, 2), as flat indices."""
        lefts, uppers = np.flatnonzero(np.pad(beside, ((0, 0), (0, 1)))), np.flatnonzero(above)
        return np.concatenate([np.stack([lefts, lefts + 1], 1), np.stack([uppers, uppers + self.shape[1]], 1)])

    def _stitching(self, first: np.ndarray, second: np.ndarray, shift: np.ndarray, other: np.ndarray) -> np.ndarray:
        """The cost of giving neighbours these shifts: how each would look different under the other's."""
        beside = second == first + 1
        cost = CUT_COST + FORBIDDEN * (beside & (other < shift)) + BORDER_SCAR * (~beside & self.is_border[first])
        for pixel in first, second:
            own, borrowed = self.origins[pixel] + shift, self.origins[pixel] + other
            cost = cost + np.abs(self.looks[own] - self.looks[borrowed]).sum(-1) + self.scar[own] + self.scar[borrowed]
        return cost * (shift != other)
