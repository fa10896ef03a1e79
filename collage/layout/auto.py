"""The default layout: searched mosaics, or rows if the order is to be kept, beside the built-in templates."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from collage.layout import rows, templates
from collage.layout.assignment import assign_tiles
from collage.layout.mosaic import mosaic
from collage.layout.problem import LayoutProblem


def layouts(problem: LayoutProblem) -> Iterator[np.ndarray]:
    # The search sees neither pins nor positions, so with those any of its results may turn out the best.
    placed = any(item.cell or item.minds_position for item in problem.photos)
    wanted = None if placed or problem.choices > 1 else 1
    yield from rows.layouts(problem) if problem.ordered else islice(mosaic(problem), wanted)
    for tiles in templates.with_cells(len(problem)):
        yield tiles[assign_tiles(problem, tiles)]
