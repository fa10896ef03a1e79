"""Arrange overlapping prints so that what matters in each stays in view (after Wang et al. 2006, Picture Collage).

A print's row of `poses` is its middle's x and y, its angle in radians, its scale and its height in the pile.
"""

import math
from typing import NamedTuple

import numpy as np

from carriers.backend.compiling import compiled, helper
from carriers.backend.stopping import check_stop

X, Y, ANGLE, SCALE, HEIGHT = range(5)
# These were chosen by eye, and on validation albums. Lengths are in sides of a typical print.
LEAST_TILT, MOST_TILT = math.radians(2.5), math.radians(12.0)
SCALES = (0.88, 1.1)
BARE = 1.2  # cost of each unit of the table that shows
OVERHANG = 3.5  # of a whole print that lies off the table, or outside the shape
FAIR_SHARE, UNFAIR = 0.25, 12.0  # share of a print that may be hidden, and the cost of more, squared
RESIZING, STRAYING = 1.0, 0.12  # both squared
MOVES, HOTTEST = 500, 0.04  # for each print
AT_ONCE = 20_000  # moves; a fraction of a second, after which the work can be stopped


class Pile(NamedTuple):
    halves: np.ndarray  # (prints, 2): half of each one's width and height
    points: np.ndarray  # (n, 4): x and y from its print's middle, the cost of hiding it, and its share of the area
    firsts: np.ndarray  # the index of each print's first point, and then the number of points
    is_free: np.ndarray  # whether each print may move
    table: np.ndarray  # (rows, columns) bool: what prints should cover
    step: float  # the side of a square of the table
    seen: tuple[float, float, float, float]  # left, top, right and bottom of what will be in view


Rectangle = tuple[float, float, float, float, float, float]  # x, y, the cosine and sine of its angle, and its halves


@helper
def _rectangle(halves: np.ndarray, poses: np.ndarray, turns: np.ndarray, at: int) -> Rectangle:
    scale = poses[at, SCALE]
    return poses[at, X], poses[at, Y], turns[at, 0], turns[at, 1], halves[at, 0] * scale, halves[at, 1] * scale


@helper
def _covers(rectangle: Rectangle, x: float, y: float) -> bool:
    middle_x, middle_y, cos, sin, half_width, half_height = rectangle
    dx, dy = x - middle_x, y - middle_y
    return (abs(dx * cos + dy * sin) < half_width) & (abs(dy * cos - dx * sin) < half_height)


@compiled
def _neighbours(reaches: np.ndarray, poses: np.ndarray, at: int, among: np.ndarray, further: float) -> np.ndarray:
    """Return those of some prints that might touch this one, were it to reach `further`. It is its own neighbour."""
    found, count = np.empty(len(among), np.int64), 0
    for other in among:
        apart = (poses[other, X] - poses[at, X]) ** 2 + (poses[other, Y] - poses[at, Y]) ** 2
        if apart < (reaches[at] + reaches[other] + further) ** 2:
            found[count] = other
            count += 1
    return found[:count]


@compiled
def _hiding(pile: Pile, poses: np.ndarray, turns: np.ndarray, at: int, near: np.ndarray, moved: int) -> float:
    """Return the cost of what the prints `near` it hide of one print and, if it is the one `moved`, of its overhang."""
    halves, points, firsts, _, table, step, (left, top, right, bottom) = pile
    above = [_rectangle(halves, poses, turns, other) for other in near if poses[other, HEIGHT] > poses[at, HEIGHT]]
    cost = hidden = 0.0
    cos, sin = turns[at, 0] * poses[at, SCALE], turns[at, 1] * poses[at, SCALE]
    for point in range(firsts[at], firsts[at + 1]):
        x = poses[at, X] + points[point, 0] * cos - points[point, 1] * sin
        y = poses[at, Y] + points[point, 0] * sin + points[point, 1] * cos
        is_hidden = not (left < x < right and top < y < bottom)
        for index in range(len(above)):
            is_hidden |= _covers(above[index], x, y)
        if is_hidden:
            cost, hidden = cost + points[point, 2], hidden + points[point, 3]
        if at == moved:
            row, column = math.floor(y / step), math.floor(x / step)
            if not (0 <= row < table.shape[0] and 0 <= column < table.shape[1] and table[row, column]):
                cost += OVERHANG * points[point, 3]
    return cost + UNFAIR * max(hidden - FAIR_SHARE, 0.0) ** 2


@compiled
def _lay(pile: Pile, poses: np.ndarray, turns: np.ndarray, at: int, depths: np.ndarray, change: int) -> float:
    """Add a print to the number that lie on each square, or take it off. Return the area that it alone covers."""
    halves, table, step = pile.halves, pile.table, pile.step
    rectangle = _rectangle(halves, poses, turns, at)
    reach, alone = math.hypot(halves[at, 0], halves[at, 1]) * poses[at, SCALE], 0
    for row in range(
        max(0, int((poses[at, Y] - reach) / step)), min(len(table), int((poses[at, Y] + reach) / step) + 1)
    ):
        last = min(table.shape[1], int((poses[at, X] + reach) / step) + 1)
        for column in range(max(0, int((poses[at, X] - reach) / step)), last):
            if table[row, column] and _covers(rectangle, (column + 0.5) * step, (row + 0.5) * step):
                alone += depths[row, column] == (0 if change > 0 else 1)
                depths[row, column] += change
    return alone * step * step


@compiled
def _local_cost(
    pile: Pile,
    poses: np.ndarray,
    start: np.ndarray,
    turns: np.ndarray,
    at: int,
    below: np.ndarray,
    near: list[np.ndarray],
) -> float:
    """Return all the costs that one print's pose bears on. `near` has the neighbours of each print `below` it."""
    cost = RESIZING * (poses[at, SCALE] - 1) ** 2
    cost += STRAYING * ((poses[at, X] - start[at, X]) ** 2 + (poses[at, Y] - start[at, Y]) ** 2)
    for index in range(len(below)):
        cost += _hiding(pile, poses, turns, below[index], near[index], at)
    return cost


@compiled
def _proposed(
    pose: np.ndarray, first_angle: float, heat: float, resizing: bool, rng: np.random.Generator
) -> np.ndarray:
    new, kind = pose.copy(), rng.random()
    if kind < 0.6:
        new[X] += rng.normal() * (0.02 + 0.08 * heat)
        new[Y] += rng.normal() * (0.02 + 0.08 * heat)
    elif kind < 0.7:  # it stays near the lean that it was given, or all would end nearly straight
        new[ANGLE] = math.copysign(min(max(abs(first_angle) + 0.02 * rng.normal(), LEAST_TILT), MOST_TILT), first_angle)
    elif kind < 0.82 and resizing:
        new[SCALE] = min(max(pose[SCALE] + 0.04 * rng.normal(), SCALES[0]), SCALES[1])
    else:
        new[HEIGHT] = rng.random()
    return new


def settled(pile: Pile, start: np.ndarray, effort: float, resizing: bool, rng: np.random.Generator) -> np.ndarray:
    """Anneal the poses of the free prints, one small move at a time."""
    poses, moves = start.copy(), int(effort * MOVES * int(pile.is_free.sum()))
    for first in range(0, moves, AT_ONCE):
        check_stop()
        _move(pile, start, poses, first, moves, resizing, rng)
    return poses


@compiled
def _move(
    pile: Pile, start: np.ndarray, poses: np.ndarray, first: int, moves: int, resizing: bool, rng: np.random.Generator
) -> None:
    """Make some of the moves, from the `first` on."""
    free, every = np.flatnonzero(pile.is_free), np.arange(len(start))
    turns = np.stack((np.cos(poses[:, ANGLE]), np.sin(poses[:, ANGLE])), 1)
    reaches, depths = SCALES[1] * np.sqrt((pile.halves**2).sum(1)), np.zeros(pile.table.shape, np.int32)
    for at in every:
        _lay(pile, poses, turns, at, depths, 1)
    widest = 2 * reaches.max()
    for move in range(first, min(first + AT_ONCE, moves)):
        heat, at = 1 - move / moves, free[rng.integers(0, len(free))]
        old, new = poses[at].copy(), _proposed(poses[at], start[at, ANGLE], heat, resizing, rng)
        step = math.hypot(new[X] - old[X], new[Y] - old[Y])
        around = _neighbours(reaches, poses, at, every, widest + 2 * step)
        touching = _neighbours(reaches, poses, at, around, step)
        below = np.array([other for other in touching if poses[other, HEIGHT] <= max(old[HEIGHT], new[HEIGHT])])
        near = [_neighbours(reaches, poses, other, around, step) for other in below]
        before = _local_cost(pile, poses, start, turns, at, below, near) - BARE * _lay(
            pile, poses, turns, at, depths, -1
        )
        poses[at], turns[at, 0], turns[at, 1] = new, math.cos(new[ANGLE]), math.sin(new[ANGLE])
        after = _local_cost(pile, poses, start, turns, at, below, near) - BARE * _lay(pile, poses, turns, at, depths, 1)
        if after - before > -HOTTEST * heat**2 * math.log(1 - rng.random()):
            _lay(pile, poses, turns, at, depths, -1)
            poses[at], turns[at, 0], turns[at, 1] = old, math.cos(old[ANGLE]), math.sin(old[ANGLE])
            _lay(pile, poses, turns, at, depths, 1)
