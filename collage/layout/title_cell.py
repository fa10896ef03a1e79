"""Lay photos out around a cell for the title."""

from dataclasses import replace

import numpy as np

from carriers.measure.curve import LOG_CHANGES
from carriers.warps import Window
from collage.errors import CollageError
from collage.layout.assignment import assign_tiles
from collage.layout.engine import lay_out
from collage.layout.problem import LayoutPhoto, LayoutProblem

# To the search a title is a photo that would like to be wide, and that must be large enough to read.
TITLE = LayoutPhoto("the title", 1.5, 0.4 * np.abs(LOG_CHANGES))
LEAST_SHARE = 0.05  # of the canvas


def lay_out_with_title(
    problem: LayoutProblem, layout: str | np.ndarray, regions: np.ndarray
) -> list[tuple[np.ndarray, Window]]:
    """Like `lay_out`, with the title's tile beside each layout. If the order is kept, the title comes first."""
    if not isinstance(layout, str) and len(layout) != len(problem) + 1:
        raise CollageError(
            f"The template has {len(layout)} cells, but there are {len(problem)} photos and the title. "
            "Choose another layout, or another title_position."
        )
    photos, at = [replace(photo, cell=None) for photo in problem.photos], 0 if problem.ordered else len(problem)
    weight = max(1.0, LEAST_SHARE * problem.weights.sum()) if isinstance(layout, str) and layout == "auto" else 1.0
    photos.insert(at, replace(TITLE, weight=weight))
    alike = problem.alike + 1 if at == 0 else problem.alike  # a title in front renumbers the photos
    larger = replace(problem, photos=photos, alike=alike, damages=None)
    found = []
    for tiles in lay_out(larger, layout, regions):
        rest = np.delete(tiles, at, 0)
        left, top, right, bottom = tiles[at].tolist()
        found.append(
            (rest if problem.honours_pins(rest) else rest[assign_tiles(problem, rest)], (left, top, right, bottom))
        )
    return found
