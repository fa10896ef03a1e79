"""Lay out a few photos in reading order, on a page that they need not fill.

Each slicing tree has a natural shape, at which no photo is cropped. It is tried at that shape, and stretched
towards the page's by two amounts. Many runs of photos are priced at once, as a book weighs them all.
"""

import functools
import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from carriers.backend.stopping import check_stop
from collage.layout.annealing import REACH, STEP
from collage.layout.problem import LayoutProblem
from collage.layout.tiles import aligned, cell_numbers, reading_order

MOST_PHOTOS, MOST_NESTED = 9, 6  # on a page, and in a tree that is more than rows or columns
# The most that a tree is stretched, as a log, and its size beside the largest that fits.
FITS = np.array([(0, 1), (0.1, 1), (0.25, 1), (0, 0.8), (0, 0.62)])
# These were chosen by eye, on books of validation photos. A loss of 1 is a ruined photo.
CROPPING, BLANKNESS, MISSIZED, SOFTNESS, SMALL_FACES, CUT_SUBJECT = 1.6, 1.8, 0.13, 0.7, 0.1, 0.8
SHRINKING = 0.8  # for making a block smaller than it could be
LONE_BLANKNESS = 0.5  # times that: white around a single photo looks meant
NEARLY_LEVEL, RAGGED = 0.05, 0.15  # tops this close, as a share of the height, look like a mistake; and its cost

Tree: TypeAlias = "int | tuple[bool, tuple[Tree, ...]]"  # a photo's place in the run, or children side by side or not


class Runs(NamedTuple):
    """Runs of `length` photos of a problem. Each has its own room, which is one gap larger than what shows."""

    starts: np.ndarray
    length: int
    rooms: np.ndarray  # (runs, 2)


class Wishes(NamedTuple):
    """For each photo: the share of a page that it deserves, its most pixels, and the height of its caption.

    `leeway` has the least and the most that its shape can change, as a log, while a crop still holds its subjects.
    """

    shares: np.ndarray
    most_pixels: np.ndarray
    strips: np.ndarray
    leeway: np.ndarray


class Flow(NamedTuple):
    """`tiles` divide a block, whose width and height are these shares of the room."""

    tiles: np.ndarray
    block: tuple[float, float]

    @property
    def on_page(self) -> np.ndarray:
        return (self.tiles - 0.5) * np.tile(self.block, 2) + 0.5


def prices(problem: LayoutProblem, wishes: Wishes, runs: Runs) -> np.ndarray:
    """Return the cost of each run (row) in each of the layouts that `flow` numbers."""
    photos = runs.starts[:, None] + np.arange(runs.length)
    found = [_price(problem, wishes, runs, photos, *_laid(problem, wishes, runs, tree)) for tree in trees(runs.length)]
    return np.concatenate(found).T.astype(np.float32)


def flow(problem: LayoutProblem, wishes: Wishes, run: Runs, number: int) -> Flow:
    """Return one layout of a single run."""
    tree, fit = divmod(number, len(FITS))
    tiles, blocks = _laid(problem, wishes, run, trees(run.length)[tree])
    tiles = tiles[fit, 0]
    neater = aligned(tiles, (0.02, 0.02))
    keeps_order = (cell_numbers(neater) == cell_numbers(tiles)).all()
    width, height = (blocks[fit, 0] / run.rooms[0]).clip(0.01, 1).tolist()
    return Flow(neater if keeps_order else tiles, (width, height))


@functools.cache
def trees(count: int) -> list[Tree]:
    """Return the trees of this many photos, with the photos numbered in reading order."""
    if count == 1:
        return [0]
    depth = 3 if count <= MOST_NESTED else 2
    shapes = [shape for beside in (False, True) for shape in _shapes(count, beside, depth)]
    return [_in_reading_order(shape, count) for shape in shapes]


def _shapes(count: int, beside: bool, depth: int) -> Iterator[Tree]:
    """Yield trees whose leaves are all 0. No node has more than four children."""
    if count == 1:
        yield 0
        return
    for parts in range(2, 5) if depth else ():
        for cuts in itertools.combinations(range(1, count), parts - 1):
            choices = [list(_shapes(int(size), not beside, depth - 1)) for size in np.diff([0, *cuts, count])]
            for children in itertools.product(*choices):
                yield beside, children


def _in_reading_order(shape: Tree, count: int) -> Tree:
    def numbered(tree: Tree, numbers: Iterator[int]) -> Tree:
        if isinstance(tree, int):
            return next(numbers)
        return tree[0], tuple(numbered(child, numbers) for child in tree[1])

    tree, ones = numbered(shape, iter(range(count))), np.ones((1, count))
    slope, _ = _width_by_height(tree, ones, 0 * ones)
    tiles = _tiles(tree, ones, 0 * ones, np.stack([slope, ones[:, 0]], -1))[0]
    return numbered(shape, iter(np.argsort(reading_order(tiles)).tolist()))


def _width_by_height(tree: Tree, slopes: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A tile's width is its slope times its height, plus its offset. So is that of a whole tree."""
    if isinstance(tree, int):
        return slopes[..., tree], offsets[..., tree]
    beside, children = tree
    parts = [_width_by_height(child, slopes, offsets) for child in children]
    if beside:
        return sum(slope for slope, _ in parts), sum(offset for _, offset in parts)  # type: ignore[return-value]
    whole = 1 / sum(1 / slope for slope, _ in parts)
    return whole, whole * sum(offset / slope for slope, offset in parts)  # type: ignore[return-value]


def _tiles(tree: Tree, slopes: np.ndarray, offsets: np.ndarray, blocks: np.ndarray) -> np.ndarray:
    """Return each photo's tile in fractions of the block. A node's children share it as their own shapes ask."""
    check_stop()
    tiles, zeros = np.empty((*slopes.shape, 4)), np.zeros(blocks.shape[:-1])
    waiting = [(tree, [zeros, zeros, blocks[..., 0], blocks[..., 1]])]
    while waiting:
        node, edges = waiting.pop()
        if isinstance(node, int):
            tiles[..., node, :] = np.stack(edges, -1)
            continue
        beside, children = node
        axis, width, height = int(not beside), edges[2] - edges[0], edges[3] - edges[1]
        parts = (_width_by_height(child, slopes, offsets) for child in children)
        lengths = [slope * height + offset if beside else (width - offset) / slope for slope, offset in parts]
        running = np.maximum(lengths, 1e-3).cumsum(0)
        cuts = [edges[axis], *(edges[axis] + (edges[axis + 2] - edges[axis]) * running[:-1] / running[-1])]
        for child, start, end in zip(children, cuts, [*cuts[1:], edges[axis + 2]], strict=True):
            inner = edges.copy()
            inner[axis], inner[axis + 2] = start, end
            waiting.append((child, inner))
    return (tiles / np.tile(blocks, 2)[..., None, :]).round(9)


def _laid(problem: LayoutProblem, wishes: Wishes, runs: Runs, tree: Tree) -> tuple[np.ndarray, np.ndarray]:
    """Return the tiles, (fits, runs, count, 4), and the blocks' sizes in pixels, (fits, runs, 2)."""
    photos = runs.starts[:, None] + np.arange(runs.length)
    aspects, (widths, heights) = np.exp(problem.shapes[photos]), runs.rooms.T
    strips = wishes.strips[photos].max(1, keepdims=True)

    def offsets(aspects: np.ndarray) -> np.ndarray:
        return problem.gap - aspects * (problem.gap + strips)

    slope, offset = _width_by_height(tree, aspects, offsets(aspects))
    needed = np.log(widths / np.maximum(slope * heights + offset, 1))
    most, scale = FITS[:, :1], FITS[:, 1:]
    stretched = aspects * np.exp(needed.clip(-most, most))[..., None]
    slope, offset = _width_by_height(tree, stretched, offsets(stretched))
    height = scale * np.minimum(heights, (widths - offset) / slope)
    blocks = np.stack([slope * height + offset, height], -1).clip(1, runs.rooms)
    blocks = np.where(((np.abs(needed) <= most) & (scale == 1))[..., None], runs.rooms, blocks)
    return _tiles(tree, stretched, offsets(stretched), blocks), blocks


def _price(
    problem: LayoutProblem, wishes: Wishes, runs: Runs, photos: np.ndarray, tiles: np.ndarray, blocks: np.ndarray
) -> np.ndarray:
    """Return the cost of a tree for each fit and run."""
    cells = (tiles[..., 2:] - tiles[..., :2]) * blocks[..., None, :] - problem.gap
    cells[..., 1] -= wishes.strips[photos].max(1, keepdims=True)
    widths, heights = np.moveaxis(np.log(cells.clip(1e-3)), -1, 0)
    tables, area = problem.prices.tables, widths + heights
    changes = widths - heights - problem.shapes[photos]
    steps = ((changes + REACH) / STEP).clip(0, tables.shape[1] - 1.001)
    low = steps.astype(int)
    losses = tables[photos, low] + (steps - low) * (tables[photos, low + 1] - tables[photos, low])
    costs = CROPPING * losses + size_cost(wishes, photos, area, math.prod(problem.size))
    costs += CUT_SUBJECT * ((changes < wishes.leeway[photos, 0]) | (changes > wishes.leeway[photos, 1]))
    costs += SMALL_FACES * (problem.prices.areas[photos, 3] - area).clip(0)
    blank = 1 - (blocks / runs.rooms).prod(-1)
    total = costs.sum(-1) + BLANKNESS * (LONE_BLANKNESS if runs.length == 1 else 1) * blank**2
    total += SHRINKING * (1 - FITS[:, 1:])
    down, across = np.diff(tiles[..., 1]), np.diff(tiles[..., 0])
    total += RAGGED * ((down > 0) & (down < NEARLY_LEVEL)).sum(-1)
    is_in_order = ((down > 0) | ((down == 0) & (across > 0))).all(-1)
    return np.where(is_in_order & (cells.min((-1, -2)) >= 2), total, np.inf)


def size_cost(wishes: Wishes, photos: np.ndarray, log_areas: np.ndarray, page: float) -> np.ndarray:
    """Return what it costs to show photos at these sizes. The more a photo deserves, the more it minds getting less."""
    shares = wishes.shares[photos]
    missized = MISSIZED * (1 + 2.5 * np.minimum(shares, 1) ** 2) * (log_areas - np.log(shares * page)) ** 2
    return missized + SOFTNESS * (log_areas - np.log(wishes.most_pixels[photos])).clip(0)
