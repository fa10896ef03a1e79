"""Run the layout asked for, and choose among what it finds."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from collage.errors import CollageError
from collage.layout import templates
from collage.layout.brief import FREE, Brief
from collage.layout.grid import grid
from collage.layout.hero import hero
from collage.layout.mosaic import mosaic
from collage.layout.placement import place
from collage.layout.ranking import place_by_size
from collage.layout.rows import rows
from collage.layout.tiles import WHOLE_CANVAS, likeness

LAYOUTS: dict[str, Callable[[Brief], Iterator[np.ndarray]]] = {
    "rows": rows,
    "columns": functools.partial(rows, columns=True),
    "grid": grid,
    "hero": hero,
}
DISTINCT = 0.8  # the most likeness between two alternatives


def lay_out(
    brief: Brief, layout: str | np.ndarray = "auto", *, count: int = 1, regions: np.ndarray = WHOLE_CANVAS
) -> list[np.ndarray]:
    """Return up to `count` distinct layouts, the best first. Each has a tile for each photo.

    `layout` is a name, or a template's tiles. `regions` is the room that the locked tiles leave, for "auto".
    """
    columns, lines = (max(0, side) // (brief.gap + 1) for side in brief.size)
    found: list[np.ndarray] = []
    if columns * lines >= len(brief):
        found = list(filter(brief.fits, _candidates(brief, layout, count, regions)))
        if not found and isinstance(layout, str) and layout == "auto":
            found = list(filter(brief.fits, grid(brief)))  # it still fits where a mosaic has no room
    if not found:
        raise CollageError(
            f"The canvas is too small for {len(brief)} photos in this layout with a gap of {brief.gap}. "
            "Choose a larger size, or a smaller gap or margin."
        )
    chosen: list[np.ndarray] = []
    for tiles in found:
        if len(chosen) < count and all(likeness(tiles, other) < DISTINCT for other in chosen):
            chosen.append(tiles)
    return chosen


def _candidates(brief: Brief, layout: str | np.ndarray, count: int, regions: np.ndarray) -> list[np.ndarray]:
    if not isinstance(layout, str):
        if len(layout) != len(brief):
            raise CollageError(
                f"The template has {len(layout)} cells, but there are {len(brief)} photos. "
                "Choose another layout, or use pick or per-page."
            )
        return [layout[place_by_size(brief, layout)]]
    if layout == "hero" and brief.ordered:
        raise CollageError("The hero layout cannot keep an order. Choose auto, rows, columns, grid or a template.")
    placed = any(wish.cell or wish.anchor for wish in brief.wishes)  # the search does not see those, so try all
    wanted = None if placed or count > 1 else 1
    found = list(_auto(brief, regions, wanted) if layout == "auto" else LAYOUTS[layout](brief))
    if len(found) > 1:
        judge = brief if layout == "auto" and not brief.ordered else replace(brief, balance=FREE)
        found.sort(key=judge.cost)
    return found


def _auto(brief: Brief, regions: np.ndarray, wanted: int | None) -> Iterator[np.ndarray]:
    """Weigh the searched mosaics, or rows if the order is to be kept, against the templates."""
    searched = rows(brief) if brief.ordered else islice(mosaic(brief, regions), wanted)
    ready = [] if any(wish.locked for wish in brief.wishes) else templates.with_cells(len(brief))
    return chain(searched, (tiles[place(brief, tiles)] for tiles in ready))
