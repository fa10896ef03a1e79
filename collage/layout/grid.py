"""Equal rows of equal cells. The last row, if it has fewer, still fills the width."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from collage.layout.brief import FREE, Brief
from collage.layout.placement import place

UNEVEN_LAST_ROW = 0.08  # cost per unit of log of how much wider its cells are


def grid(brief: Brief) -> Iterator[np.ndarray]:
    """Try the column counts nearest to the photos' typical shape, and yield the best."""
    count, (width, height), brief = len(brief), brief.size, replace(brief, balance=FREE)
    ideal = math.sqrt(count * width / height / math.exp(np.median(brief.shapes)))
    most, fewest = min(count, width // (brief.gap + 1)), math.ceil(count / (height // (brief.gap + 1)))
    choices = []
    for columns in sorted({min(max(round(ideal) + step, fewest), most) for step in range(-2, 3)}):
        tiles = _tiles(count, columns)
        tiles = tiles[place(brief, tiles)]
        uneven = math.log(columns / (count % columns or columns))
        choices.append((brief.cost(tiles) / count + UNEVEN_LAST_ROW * uneven, tiles))
    yield min(choices, key=lambda choice: choice[0])[1]


def _tiles(count: int, columns: int) -> np.ndarray:
    row, column = np.divmod(np.arange(count), columns)
    in_row, rows = np.minimum(columns, count - row * columns), row[-1] + 1
    return np.stack([column / in_row, row / rows, (column + 1) / in_row, (row + 1) / rows], 1)
