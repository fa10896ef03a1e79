"""Slicing trees over one region of the canvas: search for one, and refine its cuts."""

from typing import NamedTuple

import numpy as np

from collage.layout.annealing import Prices, anneal
from collage.layout.problem import LayoutProblem

# These trade the cost reached against time, which is to be about 50 ms for 12 photos.
SEARCH_MOVES, REFINING_MOVES = 600, 400  # for each photo
SEARCH_HEAT, REFINING_HEAT = (0.3, 0.01), (0.003, 0.00005)


class Tree(NamedTuple):
    """Leaf k holds photo `photos[k]` in tile `tiles[k]`."""

    photos: np.ndarray
    nodes: np.ndarray
    region: np.ndarray
    tiles: np.ndarray
    cost: float = np.inf


def search(problem: LayoutProblem, photos: np.ndarray, region: np.ndarray, rng: np.random.Generator) -> Tree:
    width, height = (region[2:] - region[:2]) * problem.size
    nodes, aims = _balanced_nodes(rng.permutation(len(photos)), width / height), np.exp(problem.shapes[photos])
    rolls = rng.random((SEARCH_MOVES * len(photos), 5))
    cost, tiles = anneal(nodes, aims, region, _prices(problem, photos), (0.0, 0.0), rolls, SEARCH_HEAT, 0.85)
    return refine(problem, Tree(photos, nodes, region, tiles, cost), rng)


def refine(problem: LayoutProblem, tree: Tree, rng: np.random.Generator) -> Tree:
    """Move the cuts, so that what reshaping there must be falls on the photos that mind it least."""
    widths, heights = ((tree.tiles[:, 2:] - tree.tiles[:, :2]) * problem.size).T
    rolls, prices = rng.random((REFINING_MOVES * len(tree.photos), 5)), _prices(problem, tree.photos)
    cost, tiles = anneal(
        tree.nodes, widths / heights, tree.region, prices, problem.tolerance, rolls, REFINING_HEAT, 0.0
    )
    return tree._replace(tiles=tiles, cost=cost)


def _prices(problem: LayoutProblem, photos: np.ndarray) -> Prices:
    leaves = np.full(len(problem), -1)
    leaves[photos] = np.arange(len(photos))
    pairs, every = leaves[problem.alike], problem.prices
    return every._replace(
        shapes=every.shapes[photos],
        tables=every.tables[photos],
        areas=every.areas[photos],
        alike=pairs[(pairs >= 0).all(1)],
    )


def _balanced_nodes(leaves: np.ndarray, aspect: float) -> np.ndarray:
    """Return a tree to start from, which halves the leaves and the longer side at each level."""
    nodes: list[list[int]] = []

    def build(part: np.ndarray, aspect: float) -> int:
        if len(part) == 1:
            return int(part[0])
        row, half, inner = len(nodes), len(part) // 2, aspect / 2 if aspect > 1 else aspect * 2
        nodes.append([])
        nodes[row] = [build(part[:half], inner), build(part[half:], inner), int(aspect > 1)]
        return len(leaves) + row

    build(leaves, aspect)
    return np.array(nodes, np.int64).reshape(-1, 3)
