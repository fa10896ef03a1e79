"""Change a few tiles' sizes by moving the dividers beside them. The rest of the layout stays as it is."""

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from collage.layout.problem import LayoutProblem
from collage.layout.tiles import Divider, areas, dividers, moved, travel
from collage.layout.weighted import outgrown, shortfalls

Held = Collection[tuple[int, float]]  # the axis and position of each divider that must stay

# These bound the time of an edit, and are enough for the editor's property test.
ROUNDS, POSITIONS = 4, 12
RIVALS = 3  # of the largest tiles, which may shrink
SHORTFALL_COST = 6.0  # per unit of log area: more than ruining a photo or two


def with_weights_shown(problem: LayoutProblem, tiles: np.ndarray, held: Held = ()) -> np.ndarray:
    """Move dividers until each photo that is to be bigger clearly is, if they can."""
    for _ in range(ROUNDS):
        lacking = np.flatnonzero(outgrown(problem.weights, areas(tiles)))
        if not len(lacking):
            break
        lighter = np.flatnonzero(problem.weights < problem.weights[lacking].max())
        rivals = lighter[np.argsort(-areas(tiles)[lighter])[:RIVALS]]
        tiles = settled(problem, tiles, [*lacking[:RIVALS], *rivals], held)
    return tiles


def settled(problem: LayoutProblem, tiles: np.ndarray, photos: Sequence[int], held: Held = ()) -> np.ndarray:
    """Move each divider beside these photos, in turn, to where the layout costs least."""

    def cost(tiles: np.ndarray) -> float:
        return problem.cost(tiles) + SHORTFALL_COST * shortfalls(problem.weights, areas(tiles)).sum()

    for photo in photos:
        for side in range(4):
            divider = _movable(problem, tiles, photo, side, held)
            if divider:
                tried = [moved(tiles, divider, to) for to in np.linspace(*travel(tiles, divider), POSITIONS)]
                tiles = min([tiles, *filter(problem.honours_pins, tried)], key=cost)
    return tiles


def with_extent(
    problem: LayoutProblem, tiles: np.ndarray, photo: int, axis: int, pixels: float, held: Held = ()
) -> Iterator[np.ndarray]:
    """Yield each way to make a photo's cell this wide (axis 0) or high by moving one divider."""
    extent = (pixels + problem.gap) / problem.size[axis]
    for side, position in (axis, tiles[photo, axis + 2] - extent), (axis + 2, tiles[photo, axis] + extent):
        divider = _movable(problem, tiles, photo, side, held)
        if divider:
            low, high = travel(tiles, divider)
            if low <= position <= high:
                yield moved(tiles, divider, position)


def _movable(problem: LayoutProblem, tiles: np.ndarray, photo: int, side: int, held: Held) -> Divider | None:
    """Return the divider along the left, top, right or bottom side of a tile, unless it is held or has a lock."""
    for divider in dividers(tiles, shortest=True):
        if divider.axis == side % 2 and photo in (divider.after if side < 2 else divider.before):
            is_locked = problem.locked[divider.before + divider.after].any()
            return None if is_locked or (divider.axis, divider.position) in held else divider
    return None
