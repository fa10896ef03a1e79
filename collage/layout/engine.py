"""Run the layout asked for, and choose among what it finds."""

from dataclasses import replace

import numpy as np

from collage.errors import CollageError
from collage.layout.assignment import assign_tiles
from collage.layout.locks import around_locks
from collage.layout.nudging import with_weights_shown
from collage.layout.problem import FREE, LayoutProblem
from collage.layout.registry import layouts_by
from collage.layout.tiles import WHOLE_CANVAS, areas, likeness
from collage.layout.weighted import assign_by_weight, outgrown

DISTINCT = 0.8  # the most likeness between two alternatives; by judgement, more looks like the same layout


def lay_out(
    problem: LayoutProblem, layout: str | np.ndarray = "auto", regions: np.ndarray = WHOLE_CANVAS
) -> list[np.ndarray]:
    """Return up to `problem.choices` distinct layouts, the best first. Each has a tile for each photo.

    `layout` is a name, or fixed tiles. `regions` is the room that the locked tiles leave.
    """
    found = list(filter(problem.fits, _candidates(problem, layout, regions))) if problem.has_room else []
    if not found and problem.has_room and isinstance(layout, str) and layout == "auto":
        found = list(filter(problem.fits, _candidates(problem, "grid", regions)))  # it fits where a mosaic does not
    if not found:
        raise CollageError(
            f"The canvas is too small for {len(problem)} photos in this layout with a gap of {problem.gap}. "
            "Choose a larger size, or a smaller gap or margin."
        )
    chosen: list[np.ndarray] = []
    for tiles in found:
        if len(chosen) < problem.choices and all(likeness(tiles, other) < DISTINCT for other in chosen):
            chosen.append(tiles)
    return chosen


def _candidates(problem: LayoutProblem, layout: str | np.ndarray, regions: np.ndarray) -> list[np.ndarray]:
    if not isinstance(layout, str):
        if len(layout) != len(problem):
            raise CollageError(
                f"The template has {len(layout)} cells, but there are {len(problem)} photos. "
                "Choose another layout, or use pick or per-page."
            )
        return [layout[assign_by_weight(problem.for_fixed_cells(), layout)]]
    if layout == "hero" and problem.ordered:
        raise CollageError("The hero layout cannot keep an order. Choose auto, rows, columns, grid or a template.")
    found = list(around_locks(problem, layout, regions) if problem.locked.any() else layouts_by(layout, problem))
    if not problem.ordered:
        found = [tiles if problem.honours_pins(tiles) else tiles[assign_tiles(problem, tiles)] for tiles in found]
    if layout == "grid":
        fixed = replace(problem, balance=FREE).for_fixed_cells()
        return [
            tiles[assign_tiles(fixed, tiles)] if fixed.exact and (problem.weights == 1).all() else tiles
            for tiles in found
        ]
    judge = problem if layout == "auto" and not problem.ordered else replace(problem, balance=FREE)
    found = [with_weights_shown(judge, tiles) for tiles in found]
    return sorted(found, key=lambda tiles: (outgrown(problem.weights, areas(tiles)).sum(), judge.cost(tiles)))
