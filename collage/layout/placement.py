"""Give each photo one of a fixed set of tiles."""

from typing import NamedTuple

import numpy as np
from ortools.graph.python.linear_sum_assignment import SimpleLinearSumAssignment

from collage.errors import CollageError, conflict
from collage.layout.annealing import ALIKE
from collage.layout.brief import Brief
from collage.layout.tiles import reading_order, touching

FORBIDDEN = 1e4


class Rule(NamedTuple):
    """A photo must have this tile, for the reason in `text`."""

    photo: int
    tile: int
    text: str


def place(brief: Brief, tiles: np.ndarray) -> np.ndarray:
    """Return each photo's tile, by the brief's placement. Pins, locks and the order hold."""
    required = {rule.photo: rule.tile for rule in rules(brief, tiles)}
    if brief.placement != "optimal":
        return _in_turn(brief, tiles, required)
    costs = brief.costs(tiles)
    if brief.jitter:
        costs += brief.jitter * np.random.default_rng(brief.seed).random(costs.shape)
    for photo, tile in required.items():
        costs[photo] = costs[:, tile] = FORBIDDEN
        costs[photo, tile] = 0
    order = assign(costs)
    return _parted(order, costs, brief.alike, touching(tiles)) if len(brief.alike) else order


def assign(costs: np.ndarray) -> np.ndarray:
    """Return each photo's tile at the least total cost. Among equals, photos keep their order."""
    photos, tiles = np.indices(costs.shape).reshape(2, -1)
    solver = SimpleLinearSumAssignment()
    solver.add_arcs_with_cost(photos, tiles, np.rint(costs.ravel() * 1e6).astype(np.int64) + (photos != tiles))
    if (status := solver.solve()) != solver.OPTIMAL:
        raise RuntimeError(f"The assignment solver ended with {status}.")
    return np.array([solver.right_mate(photo) for photo in range(len(costs))])


def rules(brief: Brief, tiles: np.ndarray) -> list[Rule]:
    """Return what the user's directions require, or raise an error that names two which conflict."""
    numbered, found = reading_order(tiles).tolist(), []
    for photo, wish in enumerate(brief.wishes):
        if wish.cell:
            if wish.cell > len(tiles):
                raise CollageError(f"{wish.name} is pinned to cell {wish.cell}, but the last cell is {len(tiles)}.")
            found.append(Rule(photo, numbered[wish.cell - 1], f"{wish.name} is pinned to cell {wish.cell}"))
        if brief.ordered:
            found.append(Rule(photo, numbered[photo], f"the order puts {wish.name} in cell {photo + 1}"))
        if wish.locked and (same := (tiles == wish.locked).all(1)).any():
            found.append(Rule(photo, int(same.argmax()), f"{wish.name} is locked in its cell"))
    claims: dict[tuple[str, int], Rule] = {}
    for rule in found:
        for claim in ("photo", rule.photo), ("tile", rule.tile):
            if (earlier := claims.setdefault(claim, rule))[:2] != rule[:2]:
                raise conflict([earlier.text, rule.text])
    return found


def sequence(brief: Brief) -> np.ndarray:
    """Return the photos in reading order: the pinned ones in their places, and the others as given."""
    places = np.arange(len(brief), dtype=float).repeat(4).reshape(-1, 4)
    required = {rule.tile: rule.photo for rule in rules(brief, places)}
    others = iter(sorted(set(range(len(brief))) - set(required.values())))
    return np.array([required[at] if at in required else next(others) for at in range(len(brief))])


def _in_turn(brief: Brief, tiles: np.ndarray, required: dict[int, int]) -> np.ndarray:
    """Each photo takes the free tile nearest its own shape: as given if blind, else the least retargetable first."""
    shapes = np.log(np.divide(*((tiles[:, 2:] - tiles[:, :2]) * brief.size - brief.gap).clip(1).T))
    turns = [photo for photo in range(len(brief)) if photo not in required]
    if brief.placement == "greedy":
        turns.sort(key=lambda photo: brief.wishes[photo].retargetability)
    shapes[list(required.values())] = np.inf
    for photo in turns:
        required[photo] = int(np.abs(shapes - brief.shapes[photo]).argmin())
        shapes[required[photo]] = np.inf
    return np.array([required[photo] for photo in range(len(brief))])


def _parted(order: np.ndarray, costs: np.ndarray, pairs: np.ndarray, touch: np.ndarray) -> np.ndarray:
    """Exchange photos to part look-alikes, wherever that is worth what it costs."""
    everyone, alike = np.arange(len(order)), np.zeros_like(touch)
    alike[*pairs.T] = alike[*pairs.T[::-1]] = True
    for photo in np.tile(pairs[touch[*order[pairs].T]].ravel(), 2):
        crowded = np.bincount(pairs[touch[*order[pairs].T]].ravel(), minlength=len(order))
        if not crowded[photo]:
            continue
        beside = touch[order[photo], order]
        after = touch[order[alike[photo]]].sum(0)[order] + alike[beside].sum(0) + 2 * (alike[photo] & beside)
        change = costs[photo, order] + costs[:, order[photo]] - costs[photo, order[photo]] - costs[everyone, order]
        change += ALIKE * (after - crowded[photo] - crowded)
        if change[other := change.argmin()] < -1e-9:
            order[[photo, other]] = order[[other, photo]]
    return order
