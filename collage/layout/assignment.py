"""Give each photo one of a fixed set of tiles."""

from typing import NamedTuple

import numpy as np
from ortools.graph.python.linear_sum_assignment import SimpleLinearSumAssignment

from collage.errors import CollageError, conflict
from collage.layout.annealing import part_look_alikes
from collage.layout.problem import LayoutProblem
from collage.layout.tiles import reading_order

FORBIDDEN = 1e4


class Rule(NamedTuple):
    """A photo must have this tile, for the reason in `text`."""

    photo: int
    tile: int
    text: str


def assign_tiles(problem: LayoutProblem, tiles: np.ndarray, costs: np.ndarray | None = None) -> np.ndarray:
    """Return each photo's tile, by the problem's placement. Pins, locks and the order hold.

    `costs`, of each photo in each tile, stand in for the problem's own.
    """
    required = {rule.photo: rule.tile for rule in rules(problem, tiles)}
    if problem.in_turn:
        return _in_turn(problem, tiles, required)
    costs = problem.costs(tiles) if costs is None else costs.copy()
    if problem.jitter:
        costs += problem.jitter * np.random.default_rng(problem.seed).random(costs.shape)
    for photo, tile in required.items():
        costs[photo] = costs[:, tile] = FORBIDDEN
        costs[photo, tile] = 0
    order = cheapest_assignment(costs)
    if len(problem.alike):
        part_look_alikes(order, costs, np.ascontiguousarray(tiles), problem.similar)
    return order


def cheapest_assignment(costs: np.ndarray) -> np.ndarray:
    """Return each photo's tile at the least total cost. Among equals, photos keep their order."""
    photos, tiles = np.indices(costs.shape).reshape(2, -1)
    solver = SimpleLinearSumAssignment()
    solver.add_arcs_with_cost(photos, tiles, np.rint(costs.ravel() * 1e6).astype(np.int64) + (photos != tiles))
    status = solver.solve()
    if status != solver.OPTIMAL:
        raise RuntimeError(f"The assignment solver ended with {status}.")
    return np.array([solver.right_mate(photo) for photo in range(len(costs))])


def rules(problem: LayoutProblem, tiles: np.ndarray) -> list[Rule]:
    """Return what the user's directions require, or raise an error that names two which conflict."""
    numbered, found = reading_order(tiles).tolist(), []
    for photo, item in enumerate(problem.photos):
        if item.cell and item.cell > len(tiles):
            raise CollageError(f"{item.name} is pinned to cell {item.cell}, but the last cell is {len(tiles)}.")
        if item.cell:
            found.append(Rule(photo, numbered[item.cell - 1], f"{item.name} is pinned to cell {item.cell}"))
    locks = _locks(problem, tiles)
    found += [Rule(photo, tile, f"{problem.photos[photo].name} is locked in its cell") for photo, tile in locks.items()]
    if problem.ordered:  # locked photos stand outside the order
        photos = [photo for photo in range(len(problem)) if photo not in locks]
        cells = [(number, tile) for number, tile in enumerate(numbered, 1) if tile not in locks.values()]
        for photo, (number, tile) in zip(photos, cells, strict=True):
            found.append(Rule(photo, tile, f"the order puts {problem.photos[photo].name} in cell {number}"))
    claims: dict[tuple[str, int], Rule] = {}
    for rule in found:
        for claim in ("photo", rule.photo), ("tile", rule.tile):
            earlier = claims.setdefault(claim, rule)
            if (earlier.photo, earlier.tile) != (rule.photo, rule.tile):
                raise conflict([earlier.text, rule.text])
    return found


def sequence(problem: LayoutProblem) -> np.ndarray:
    """Return the photos in reading order: the pinned ones in their places, and the others as given."""
    places = np.arange(len(problem), dtype=float).repeat(4).reshape(-1, 4)  # stand-ins for tiles in reading order
    required = {rule.tile: rule.photo for rule in rules(problem, places)}
    others = iter(sorted(set(range(len(problem))) - set(required.values())))
    return np.array([required[at] if at in required else next(others) for at in range(len(problem))])


def _locks(problem: LayoutProblem, tiles: np.ndarray) -> dict[int, int]:
    """Return the tile of each locked photo."""
    found = {}
    for photo, item in enumerate(problem.photos):
        if item.locked:
            same = np.flatnonzero((tiles == item.locked).all(1))
            if not len(same):
                raise CollageError(f"{item.name} is locked in a cell that this layout does not have. Unlock it first.")
            found[photo] = int(same[0])
    return found


def _in_turn(problem: LayoutProblem, tiles: np.ndarray, required: dict[int, int]) -> np.ndarray:
    """Each photo takes the free tile nearest its own shape: as given if blind, else the least retargetable first."""
    shapes = np.log(np.divide(*((tiles[:, 2:] - tiles[:, :2]) * problem.size - problem.gap).clip(1).T))
    turns = [photo for photo in range(len(problem)) if photo not in required]
    if problem.placement == "greedy":
        turns.sort(key=lambda photo: problem.photos[photo].retargetability)
    shapes[list(required.values())] = np.inf
    for photo in turns:
        required[photo] = int(np.abs(shapes - problem.shapes[photo]).argmin())
        shapes[required[photo]] = np.inf
    return np.array([required[photo] for photo in range(len(problem))])
