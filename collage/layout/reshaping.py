"""Make room for a photo, or close the room that one leaves, disturbing the other tiles as little as possible."""

from collections.abc import Sequence

import numpy as np

from collage.layout.problem import LayoutProblem
from collage.layout.tiles import areas, halves

SPLIT_POSITIONS = (0.35, 0.42, 0.5, 0.58, 0.65)
LARGEST_TRIED = 12


def with_one_more(problem: LayoutProblem, tiles: np.ndarray) -> np.ndarray:
    """Split the tile where that costs least, for the problem's last photo. Some tile must be unlocked."""
    choices, unlocked = [], np.flatnonzero(~problem.locked[:-1])
    for photo in unlocked[np.argsort(-areas(tiles)[unlocked], kind="stable")[:LARGEST_TRIED]]:
        splits = np.vstack([halves(tiles[photo], axis, share) for axis in (0, 1) for share in SPLIT_POSITIONS])
        costs, before = problem.costs(splits), problem.costs(tiles[[photo]])[photo, 0]
        for own in range(len(splits)):  # halves come in pairs, so `own ^ 1` is the other one
            choices.append((costs[photo, own] + costs[-1, own ^ 1] - before, photo, *splits[own], *splits[own ^ 1]))
    _, photo, *edges = min(choices)
    tiles = np.vstack([tiles, edges[4:]])
    tiles[photo] = edges[:4]
    return tiles


def without(tiles: np.ndarray, photo: int, locked: Sequence[bool]) -> np.ndarray | None:
    """Grow the neighbours along one side over a tile. Return None if no side's neighbours fit it exactly."""
    gone, rest, held = tiles[photo], np.delete(tiles, photo, 0), np.delete(locked, photo)
    for side in range(4):
        facing, low, high = (side + 2) % 4, 1 - side % 2, 3 - side % 2
        beside = (rest[:, facing] == gone[side]) & (rest[:, low] < gone[high]) & (rest[:, high] > gone[low])
        spanned = rest[beside, low].min(initial=1), rest[beside, high].max(initial=0)
        if spanned == (gone[low], gone[high]) and not held[beside].any():
            rest[beside, facing] = gone[facing]
            return rest
    return None
