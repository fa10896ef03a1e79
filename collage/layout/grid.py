"""Rows of cells that all have one shape. A row with a photo fewer is taller, so the grid still fills the canvas."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from collage.layout.assignment import assign_tiles
from collage.layout.problem import FREE, LayoutProblem

UNEVEN_ROWS = 0.15  # cost per unit of log of how much wider a short row's cells are; more harms validation albums
STRIP, STRIP_COST = math.log(1.7), 0.8  # per unit of log past this shape, or the photos' own: 7 on 3:2 then make 4 + 3


def layouts(problem: LayoutProblem) -> Iterator[np.ndarray]:
    """Try the numbers of rows nearest to what the photos' typical shape asks for, and yield the best."""
    count, (width, height), problem = len(problem), problem.size, replace(problem, balance=FREE)
    typical = float(np.median(problem.shapes))
    ideal = math.sqrt(count * height / width * math.exp(typical))
    fewest, most = math.ceil(count / (width // (problem.gap + 1))), min(count, height // (problem.gap + 1))
    choices = []
    tried = sorted({min(max(round(ideal) + step, fewest), most) for step in range(-2, 3)})
    for rows in [math.ceil(count / problem.columns)] if problem.columns else tried:
        lengths = np.array([len(row) for row in np.array_split(range(count), rows)])
        tiles = _tiles(lengths, 1 / lengths)
        if not problem.fits(tiles):  # on a tiny canvas only equal heights leave every row a pixel
            tiles = _tiles(lengths, np.ones(rows))
        tiles = tiles[assign_tiles(problem, tiles)]
        shape = math.log(width / height * (tiles[0, 2] - tiles[0, 0]) / (tiles[0, 3] - tiles[0, 1]))
        slender = max(0, abs(shape) - max(STRIP, abs(typical)))
        uneven = math.log(lengths[0] / lengths[-1])
        choices.append((problem.cost(tiles) / count + UNEVEN_ROWS * uneven + STRIP_COST * slender, tiles))
    yield min(choices, key=lambda choice: choice[0])[1]


def _tiles(lengths: np.ndarray, heights: np.ndarray) -> np.ndarray:
    """Stack rows that have these numbers of cells, and heights in these proportions."""
    tops = np.append(0, heights.cumsum())
    tops /= tops[-1]
    return np.array(
        [
            (column / length, tops[row], (column + 1) / length, tops[row + 1])
            for row, length in enumerate(lengths)
            for column in range(length)
        ]
    )
