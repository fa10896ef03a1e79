"""Equal rows of equal cells. The last row, if it has fewer, still fills the width."""

import math

import numpy as np

from carriers.warps import Size
from collage.layout.losses import Losses, assign

UNEVEN_LAST_ROW = 0.08  # cost per unit of log of how much wider its cells are


def grid(losses: Losses, size: Size, gap: int, seed: int) -> np.ndarray:
    """Try the column counts nearest to the photos' typical shape, and return the best one's tile for each photo."""
    count = len(losses)
    ideal = math.sqrt(count * size[0] / size[1] / math.exp(np.median(losses.shapes)))
    most = min(count, size[0] // (gap + 1))
    fewest = math.ceil(count / (size[1] // (gap + 1)))
    choices = []
    for columns in sorted({min(max(round(ideal) + step, fewest), most) for step in range(-2, 3)}):
        tiles = _tiles(count, columns, size)
        costs = losses.matrix(tiles, gap)
        order = assign(costs)
        uneven = math.log(columns / (count % columns or columns))
        choices.append((costs[np.arange(count), order].mean() + UNEVEN_LAST_ROW * uneven, tiles[order]))
    return min(choices, key=lambda choice: choice[0])[1]


def _tiles(count: int, columns: int, size: Size) -> np.ndarray:
    row, column = np.divmod(np.arange(count), columns)
    in_row, rows = np.minimum(columns, count - row * columns), row[-1] + 1
    return np.stack([column / in_row, row / rows, (column + 1) / in_row, (row + 1) / rows], 1) * (size * 2)
