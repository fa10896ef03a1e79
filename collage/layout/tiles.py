"""The geometry of any partition of the canvas into rectangles.

Tiles are rows of left, top, right, bottom, in fractions. Neighbours share an edge exactly.
"""

from collections.abc import Iterable
from itertools import combinations
from typing import NamedTuple

import numpy as np

WHOLE_CANVAS = np.array([[0.0, 0.0, 1.0, 1.0]])
NARROWEST = 0.25  # share of its extent that a tile keeps when a divider is pushed against it


class Divider(NamedTuple):
    """A straight run of edges at `position` along `axis` (0 for x), and the tiles on either side of it."""

    axis: int
    position: float
    start: float
    end: float
    before: list[int]
    after: list[int]


def areas(tiles: np.ndarray) -> np.ndarray:
    return (tiles[..., 2:] - tiles[..., :2]).prod(-1)


def reading_order(tiles: np.ndarray) -> np.ndarray:
    """Return the tiles' indices by their top left corners: downwards, then across."""
    return np.lexsort((tiles[:, 0], tiles[:, 1]))


def cell_numbers(tiles: np.ndarray) -> np.ndarray:
    """Return each tile's place in reading order, from 1."""
    return np.argsort(reading_order(tiles)) + 1


def is_partition(tiles: np.ndarray) -> bool:
    inside = ((tiles[:, :2] >= 0) & (tiles[:, :2] < tiles[:, 2:]) & (tiles[:, 2:] <= 1)).all()
    overlapping = (_shared_lengths(tiles, 0) > 0) & (_shared_lengths(tiles, 1) > 0)
    return bool(inside and overlapping.sum() == len(tiles) and abs(areas(tiles).sum() - 1) < 1e-9)


def shared_areas(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    low, high = np.maximum(first[..., :2], second[..., :2]), np.minimum(first[..., 2:], second[..., 2:])
    return (high - low).clip(0).prod(-1)


def overlaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the area that tiles share over the area that they cover together. The two arrays are broadcast."""
    common = shared_areas(first, second)
    return common / (areas(first) + areas(second) - common)


def likeness(first: np.ndarray, second: np.ndarray) -> float:
    """Return how alike two partitions are, whichever photo lies where: 1 if they are the same."""
    return float(overlaps(first[:, None], second).max(1).mean())


def transposed(tiles: np.ndarray) -> np.ndarray:
    return tiles[:, [1, 0, 3, 2]]


def dividers(tiles: np.ndarray, *, shortest: bool = False) -> list[Divider]:
    """Return every inner edge, each as long as it runs straight or, with `shortest`, ending at every crossing.

    An edge of a hole among the tiles is none, since it cannot move.
    """
    found: list[Divider] = []
    for axis in (0, 1):
        sides = [
            (tile[axis + 2 * ends_here], tile[1 - axis], tile[3 - axis], index, ends_here)
            for index, tile in enumerate(tiles.tolist())
            for ends_here in (True, False)
        ]
        for position, start, end, index, ends_here in sorted(side for side in sides if 0 < side[0] < 1):
            in_line = bool(found) and found[-1][:2] == (axis, position)
            if in_line and (start < found[-1].end or (start == found[-1].end and not shortest)):
                found[-1] = found[-1]._replace(end=max(end, found[-1].end))
            else:
                found.append(Divider(axis, position, start, end, [], []))
            (found[-1].before if ends_here else found[-1].after).append(index)
    if areas(tiles).sum() > 1 - 1e-9:
        return found
    lengths = tiles[:, 2:] - tiles[:, :2]
    spans = [(lengths[each.before, 1 - each.axis].sum(), lengths[each.after, 1 - each.axis].sum()) for each in found]
    return [divider for divider, (before, after) in zip(found, spans, strict=True) if abs(before - after) < 1e-9]


def travel(tiles: np.ndarray, divider: Divider) -> tuple[float, float]:
    """Return how far a divider may be moved either way."""
    low, high = tiles[divider.before, divider.axis].max(), tiles[divider.after, divider.axis + 2].min()
    return float(low + NARROWEST * (divider.position - low)), float(high - NARROWEST * (high - divider.position))


def moved(tiles: np.ndarray, divider: Divider, position: float) -> np.ndarray:
    position = float(np.clip(position, *travel(tiles, divider)))
    tiles = tiles.copy()
    tiles[divider.before, divider.axis + 2] = tiles[divider.after, divider.axis] = position
    return tiles


def near_misses(tiles: np.ndarray, tolerance: tuple[float, float]) -> list[tuple[Divider, Divider]]:
    """Return the pairs of dividers of which one goes on from the other's end, a little to one side."""
    found = dividers(tiles)
    starting: dict[tuple[int, float], list[Divider]] = {}
    for divider in found:
        starting.setdefault((divider.axis, divider.start), []).append(divider)
    return [
        (first, second)
        for first in found
        for second in starting.get((first.axis, first.end), [])
        if abs(first.position - second.position) < tolerance[first.axis]
    ]


def aligned(tiles: np.ndarray, tolerance: tuple[float, float], rigid: Iterable[int] = ()) -> np.ndarray:
    """Line up the edges that nearly do. The tiles in `rigid` stay as they are."""
    rigid = set(rigid)
    for _ in range(4):
        changed: set[int] = set()
        for pair in near_misses(tiles, tolerance):
            beside = [{*divider.before, *divider.after} for divider in pair]
            held = [bool(rigid & indices) for indices in beside]
            weights = held if any(held) else [divider.end - divider.start for divider in pair]
            position = float(np.average([divider.position for divider in pair], weights=weights))
            reachable = all(low <= position <= high for low, high in (travel(tiles, divider) for divider in pair))
            if reachable and not all(held) and not changed & (beside[0] | beside[1]):
                tiles = moved(moved(tiles, pair[0], position), pair[1], position)
                changed |= beside[0] | beside[1]
        if not changed:
            break
    return tiles


def merged(tiles: np.ndarray) -> np.ndarray:
    """Join tiles that share a whole side, until none do."""
    rectangles = set(map(tuple, tiles.tolist()))
    while True:
        count = len(rectangles)
        for first, second in combinations(sorted(rectangles), 2):
            beside = first[1::2] == second[1::2] and first[2] == second[0]
            stacked = first[::2] == second[::2] and first[3] == second[1]
            if (beside or stacked) and {first, second} <= rectangles:
                rectangles ^= {first, second, (*first[:2], *second[2:])}  # drops both, and adds their union
        if len(rectangles) == count:
            return np.array(sorted(rectangles)).reshape(-1, 4)


def halves(tile: np.ndarray, axis: int, share: float) -> np.ndarray:
    parts = np.array([tile, tile])
    parts[0, axis + 2] = parts[1, axis] = tile[axis] + share * (tile[axis + 2] - tile[axis])
    return parts


def _shared_lengths(tiles: np.ndarray, axis: int) -> np.ndarray:
    return np.minimum.outer(tiles[:, axis + 2], tiles[:, axis + 2]) - np.maximum.outer(tiles[:, axis], tiles[:, axis])
