"""Run the layout asked for, and choose among what it finds."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from collage.errors import CollageError
from collage.layout import templates
from collage.layout.assignment import assign_tiles
from collage.layout.grid import grid
from collage.layout.hero import hero
from collage.layout.mosaic import mosaic
from collage.layout.problem import FREE, LayoutProblem
from collage.layout.rows import rows
from collage.layout.tiles import WHOLE_CANVAS, likeness
from collage.layout.weighted import assign_by_weight

LAYOUTS: dict[str, Callable[[LayoutProblem], Iterator[np.ndarray]]] = {
    "rows": rows,
    "columns": functools.partial(rows, columns=True),
    "grid": grid,
    "hero": hero,
}
DISTINCT = 0.8  # the most likeness between two alternatives


def lay_out(
    problem: LayoutProblem, layout: str | np.ndarray = "auto", *, count: int = 1, regions: np.ndarray = WHOLE_CANVAS
) -> list[np.ndarray]:
    """Return up to `count` distinct layouts, the best first. Each has a tile for each photo.

    `layout` is a name, or a template's tiles. `regions` is the room that the locked tiles leave, for "auto".
    """
    columns, lines = (max(0, side) // (problem.gap + 1) for side in problem.size)
    found: list[np.ndarray] = []
    if columns * lines >= len(problem):
        found = list(filter(problem.fits, _candidates(problem, layout, count, regions)))
        if not found and isinstance(layout, str) and layout == "auto":
            found = list(filter(problem.fits, grid(problem)))  # it still fits where a mosaic has no room
    if not found:
        raise CollageError(
            f"The canvas is too small for {len(problem)} photos in this layout with a gap of {problem.gap}. "
            "Choose a larger size, or a smaller gap or margin."
        )
    chosen: list[np.ndarray] = []
    for tiles in found:
        if len(chosen) < count and all(likeness(tiles, other) < DISTINCT for other in chosen):
            chosen.append(tiles)
    return chosen


def _candidates(problem: LayoutProblem, layout: str | np.ndarray, count: int, regions: np.ndarray) -> list[np.ndarray]:
    if not isinstance(layout, str):
        if len(layout) != len(problem):
            raise CollageError(
                f"The template has {len(layout)} cells, but there are {len(problem)} photos. "
                "Choose another layout, or use pick or per-page."
            )
        return [layout[assign_by_weight(problem, layout)]]
    if layout == "hero" and problem.ordered:
        raise CollageError("The hero layout cannot keep an order. Choose auto, rows, columns, grid or a template.")
    placed = any(item.cell or item.anchor for item in problem.photos)  # the search does not see those, so try all
    wanted = None if placed or count > 1 else 1
    found = list(_auto(problem, regions, wanted) if layout == "auto" else LAYOUTS[layout](problem))
    if len(found) > 1:
        judge = problem if layout == "auto" and not problem.ordered else replace(problem, balance=FREE)
        found.sort(key=judge.cost)
    return found


def _auto(problem: LayoutProblem, regions: np.ndarray, wanted: int | None) -> Iterator[np.ndarray]:
    """Weigh the searched mosaics, or rows if the order is to be kept, against the templates."""
    searched = rows(problem) if problem.ordered else islice(mosaic(problem, regions), wanted)
    ready = [] if any(item.locked for item in problem.photos) else templates.with_cells(len(problem))
    return chain(searched, (tiles[assign_tiles(problem, tiles)] for tiles in ready))
