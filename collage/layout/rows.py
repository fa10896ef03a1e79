"""Justified rows, in the order given. They fill the canvas exactly."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from collage.layout import trees
from collage.layout.assignment import sequence
from collage.layout.problem import FREE, LayoutProblem
from collage.layout.tiles import WHOLE_CANVAS, aligned, transposed

HEIGHTS = np.exp(np.linspace(-0.7, 0.7, 15))  # to aim at, over the height at which the photos would just fill the room
MOST_TO_REFINE = 40  # refining is quadratic, and among many rows little is left to gain
CHOICES = 4


def layouts(problem: LayoutProblem, *, columns: bool = False) -> Iterator[np.ndarray]:
    """Yield layouts, the best first. Photos in a row share its height, so their areas follow their shapes."""
    problem, photos = replace(problem, balance=FREE), sequence(problem)
    aspects = np.exp(problem.shapes[photos] * (-1 if columns else 1))
    room = (problem.size[0] / problem.size[1]) ** (-1 if columns else 1)
    found = [_tree(photos, aspects, breaks, columns) for breaks in _breaks(aspects, problem.weights[photos], room)]
    found.sort(key=lambda tree: problem.cost(tree.tiles[np.argsort(photos)]))
    for tree in found[:CHOICES]:
        if len(problem) <= MOST_TO_REFINE:
            tree = trees.refine(problem, tree, np.random.default_rng(problem.seed))
        yield aligned(tree.tiles[np.argsort(photos)], problem.tolerance, problem.rigid)


def _breaks(aspects: np.ndarray, weights: np.ndarray, room: float) -> list[tuple[int, ...]]:
    """For each height to aim at, find by dynamic programming the breaks whose rows come closest to it."""
    count, widths = len(aspects), np.append(0, aspects.cumsum())
    aims = np.log(HEIGHTS * math.sqrt(room / (aspects * weights).sum()))[:, None]
    least, previous = np.zeros((len(aims), count + 1)), np.zeros((len(aims), count + 1), int)
    for end in range(1, count + 1):
        heights = np.log(room / (widths[end] - widths[:end]))
        heaviest = np.maximum.accumulate(weights[:end][::-1])[::-1]
        totals = least[:, :end] + (end - np.arange(end)) * (heights - aims - np.log(heaviest) / 2) ** 2
        least[:, end], previous[:, end] = totals.min(1), totals.argmin(1)
    found = []
    for starts in previous.tolist():
        breaks = [count]
        while breaks[-1]:
            breaks.append(starts[breaks[-1]])
        found.append(tuple(breaks[::-1]))
    return list(dict.fromkeys(found))


def _tree(photos: np.ndarray, aspects: np.ndarray, breaks: tuple[int, ...], columns: bool) -> trees.Tree:
    """Stack the rows, each at its natural height, and stretch them all alike to fit."""
    count = len(photos)
    lines = np.split(np.arange(count), breaks[1:-1])
    tops = _edges(np.array([1 / aspects[line].sum() for line in lines]))
    tiles = np.empty((count, 4))
    for line, top, bottom in zip(lines, tops, tops[1:], strict=False):
        lefts = _edges(aspects[line])
        tiles[line] = np.column_stack(np.broadcast_arrays(lefts[:-1], top, lefts[1:], bottom))
    nodes = np.empty((count - 1, 3), np.int64)
    unused = list(range(count - 1))  # the last one taken is row 0, the root

    def chain(children: list[int], beside: bool) -> int:
        joined = children[0]
        for child in children[1:]:
            row = unused.pop()
            nodes[row] = joined, child, beside
            joined = count + row
        return joined

    chain([chain(line.tolist(), not columns) for line in lines], columns)
    return trees.Tree(photos, nodes, WHOLE_CANVAS[0], transposed(tiles) if columns else tiles)


def _edges(lengths: np.ndarray) -> np.ndarray:
    running = np.append(0, lengths.cumsum())
    return running / running[-1]
