"""The searched mosaic: anneal slicing trees, assign photos to their tiles, refine the cuts."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from carriers.launch import CORES
from carriers.warps import Size
from collage.layout.annealing import anneal
from collage.layout.losses import STEP, Losses, assign

GROUP = 20  # more photos than this are split among regions, which keeps the search linear in their number
SEARCHES = 48  # shared among the regions
SEARCH_MOVES, REFINING_MOVES = 600, 400  # for each photo
SEARCH_HEAT, REFINING_HEAT = (0.3, 0.01), (0.003, 0.00005)


class Tree(NamedTuple):
    cost: float
    tiles: np.ndarray
    nodes: np.ndarray
    region: np.ndarray


def mosaic(losses: Losses, size: Size, gap: int, seed: int) -> np.ndarray:
    """Return each photo's tile: left, top, right, bottom."""
    rng = np.random.default_rng(seed)
    groups = _split(np.argsort(losses.shapes, kind="stable"), np.array([0.0, 0.0, *size]))
    tries = max(2, SEARCHES * 4 // max(16, len(losses)))

    def search(job: tuple[tuple[np.ndarray, np.ndarray], np.random.Generator]) -> Tree:
        (photos, region), rng = job
        leaves = rng.permutation(len(photos))
        start = Tree(np.inf, np.empty(0), _balanced_nodes(leaves, region), region)
        found = _anneal(start, np.exp(losses.shapes[photos]), losses, photos, gap, rng, searching=True)
        return _refine(found, losses, photos, gap, rng)

    with ThreadPoolExecutor(CORES) as pool:
        jobs = [group for group in groups for _ in range(tries)]
        found = list(pool.map(search, zip(jobs, rng.spawn(len(jobs)), strict=True)))
    trees = [min(found[start : start + tries], key=lambda tree: tree.cost) for start in range(0, len(found), tries)]

    tenants = np.argsort(assign(losses.matrix(np.vstack([tree.tiles for tree in trees]), gap)))
    tiles = np.empty((len(losses), 4))
    for tree, photos in zip(trees, np.split(tenants, np.cumsum([len(tree.tiles) for tree in trees])), strict=False):
        tiles[photos] = _refine(tree, losses, photos, gap, rng).tiles
    return tiles


def _split(photos: np.ndarray, region: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Halve the region until each part has few photos. Dealing them alternately gives each part every shape."""
    if len(photos) <= GROUP:
        return [(photos, region)]
    axis = int(region[3] - region[1] > region[2] - region[0])
    first, second = region.copy(), region.copy()
    first[axis + 2] = second[axis] = region[axis] + (region[axis + 2] - region[axis]) * len(photos[::2]) / len(photos)
    return _split(photos[::2], first) + _split(photos[1::2], second)


def _balanced_nodes(leaves: np.ndarray, region: np.ndarray) -> np.ndarray:
    """Return a tree to start from, which halves the leaves and the longer side at each level."""
    nodes: list[list[int]] = []

    def build(part: np.ndarray, aspect: float) -> int:
        if len(part) == 1:
            return int(part[0])
        row, half, inner = len(nodes), len(part) // 2, aspect / 2 if aspect > 1 else aspect * 2
        nodes.append([])
        nodes[row] = [build(part[:half], inner), build(part[half:], inner), int(aspect > 1)]
        return len(leaves) + row

    build(leaves, (region[2] - region[0]) / (region[3] - region[1]))
    return np.array(nodes, np.int64).reshape(-1, 3)


def _refine(tree: Tree, losses: Losses, photos: np.ndarray, gap: int, rng: np.random.Generator) -> Tree:
    widths, heights = (tree.tiles[:, 2:] - tree.tiles[:, :2]).T
    return _anneal(tree, widths / heights, losses, photos, gap, rng, searching=False)


def _anneal(
    tree: Tree,
    wishes: np.ndarray,
    losses: Losses,
    photos: np.ndarray,
    gap: int,
    rng: np.random.Generator,
    *,
    searching: bool,
) -> Tree:
    moves, heat, rearranging = (SEARCH_MOVES, SEARCH_HEAT, 0.85) if searching else (REFINING_MOVES, REFINING_HEAT, 0.0)
    nodes, rolls = tree.nodes.copy(), rng.random((moves * len(photos), 5))
    curves = losses.shapes[photos], losses.tables[photos], STEP
    cost, tiles = anneal(nodes, wishes, tree.region, *curves, float(gap), rolls, heat, rearranging)
    return Tree(cost, tiles, nodes, tree.region)
