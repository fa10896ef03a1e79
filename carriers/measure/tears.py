"""The harm of joining parts of a photo that were apart."""

import math
from typing import NamedTuple

import numpy as np

from carriers.backend.maps import bilinear, centres, resize_map
from carriers.measure.content import GRID, Content
from carriers.measure.footprint import QUADS, Footprint
from carriers.sizes import Size

# These were chosen by eye on validation photos. Lengths are shares of the side of a square as large as the output.
JUMPS = (0.002, 0.012)  # of the photo's long side, beyond the usual step: less is no cut, and more a full cut
SURE_SUBJECT = (0.35, 0.7)
RUIN, RUINOUS_LENGTH = 1.5, 0.1  # the most that cuts through subjects cost, and the length that does 63% of that
MISMATCH_COST = 0.7  # the most, for long cuts whose two sides plainly do not belong together
PLAIN_MISMATCH = 0.12  # difference in `Content.looks` at which that is 63% so
MASKING = 0.7  # of the texture on both sides, added to that: a cut hides in grass or waves
DRIFTS, DRIFT_COST = (0.05, 0.2), 0.8  # how far a subject's parts stray from moving as one, over its radius


class Cuts(NamedTuple):
    """Short stretches of cuts. Points are (n, 2), in fractions of the photo."""

    before: np.ndarray  # what is shown on one side
    after: np.ndarray  # and on the other
    step: np.ndarray  # what would lead from either to its neighbour, if there were no cut
    lengths: np.ndarray  # less for a short skip, or where the output is hidden


def tear_damage(content: Content, prints: Footprint, size: Size) -> np.ndarray:
    """Return about 1.5 for a cut through a subject, less for one across an edge, and nearly 0 in plain sky."""
    cuts = find_cuts(prints, content.size, size)
    if not len(cuts.lengths):
        return np.zeros(())
    points = np.stack([cuts.before, cuts.before + cuts.step, cuts.after - cuts.step, cuts.after])
    subject = _ramp(bilinear(content.indivisible[..., None], points[..., 0], points[..., 1])[..., 0], SURE_SUBJECT)
    through = np.maximum(subject[:2].min(0), subject[2:].min(0)) @ cuts.lengths
    looks = bilinear(content.looks, points[..., 0], points[..., 1])
    mismatch = np.abs(looks[:2] - looks[2:]).max(-1).mean(0)
    masking = MASKING * looks[..., 3].min(0)
    plain = (1 - np.exp(-((mismatch / (PLAIN_MISMATCH + masking)) ** 2))) @ cuts.lengths
    harm = np.maximum(RUIN * (1 - np.exp(-through / RUINOUS_LENGTH)), DRIFT_COST * _drift(content, prints, cuts, size))
    return harm + MISMATCH_COST * np.tanh(plain)


def find_cuts(prints: Footprint, source_size: Size, size: Size) -> Cuts:
    """Find the steps between neighbouring points of the output that are unlike those on both sides of them."""
    to_long_sides = np.divide(source_size, max(source_size))
    found = []
    for axis, corners, seen in (0, prints.corners, prints.seen), (1, prints.corners.swapaxes(0, 1), prints.seen.T):
        points = corners[:-1]
        steps = np.diff(points, axis=1)
        padded = np.pad(steps, ((0, 0), (2, 2), (0, 0)), mode="reflect")
        others = np.stack([padded[:, :-4], padded[:, 4:]])
        jumps = _lengths((others - steps) * to_long_sides) - _lengths(others * to_long_sides)
        nearest = jumps.min(0)
        at = np.nonzero(nearest > JUMPS[0])
        usual = np.where((jumps[0][at] <= jumps[1][at])[:, None], others[0][at], others[1][at])
        length = size[1 - axis] / math.sqrt(size[0] * size[1]) / QUADS
        found.append((points[:, :-1][at], points[:, 1:][at], usual, length * seen[at] * _ramp(nearest[at], JUMPS)))
    return Cuts(*(np.concatenate(parts) for parts in zip(*found, strict=True)))


def _drift(content: Content, prints: Footprint, cuts: Cuts, size: Size) -> np.ndarray:
    """Return, from 0 to 1, how far a cut between the parts of one subject has moved them against each other."""
    worst = np.zeros(())
    x, y = np.meshgrid(centres(GRID), centres(GRID))
    places, landed = np.stack([np.ones_like(x), x, y], -1), prints.landing * size
    middles = (cuts.before + cuts.after) / 2
    for mask in content.subjects.bodies:
        cells = (resize_map(mask, (GRID, GRID)) > 0.5) & (prints.shown > 0.9)
        source, output = places[cells], landed[cells]
        if len(source) < QUADS:
            continue
        between = ((middles > source[:, 1:].min(0)) & (middles < source[:, 1:].max(0))).all(1) @ cuts.lengths
        as_one = source @ np.linalg.solve(source.T @ source + 1e-6 * np.eye(3), source.T @ output)
        stray = np.sqrt(((output - as_one) ** 2).sum(1).mean() / (output.var(0).sum() + 1e-9))
        worst = np.maximum(worst, _ramp(stray, DRIFTS) * np.minimum(between / RUINOUS_LENGTH, 1))
    return worst


def _lengths(vectors: np.ndarray) -> np.ndarray:
    return np.hypot(vectors[..., 0], vectors[..., 1])


def _ramp(values: np.ndarray, limits: tuple[float, float]) -> np.ndarray:
    return np.clip((values - limits[0]) / (limits[1] - limits[0]), 0, 1)
