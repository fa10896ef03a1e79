"""The cost of a layout, and the searches that lower it. They share a file so that numba's cache sees both.

Nodes 0 to n-1 are the leaves and node n is the root. Row k of `nodes` describes node n+k: its two children, and 1 if
they stand side by side or 0 if stacked. Each leaf asks for an aspect ratio, its *aim*. The aims fix every cut: the
tree is built to meet them all and then stretched evenly over its region.
"""

import math
from typing import NamedTuple

import numpy as np

from carriers.backend.compiling import compiled, helper

REACH, STEP = 6.0, 0.01  # of the loss tables, in log aspect ratio either way
# These weights were chosen by judgement, not fitted. A loss of 1 is a ruined photo.
IMBALANCE = 0.6  # this and the next three are per unit of log area
UNEVENNESS = 0.004
SMALL_FACES = 0.02
BLOWN_UP = 0.03
SQUASHED = 10.0  # cost of a tile that the gap swallows
ALIKE = 0.08  # of two similar photos side by side
NEAR_MISS = 0.02  # of two cuts that are half the tolerance out of line


class Prices(NamedTuple):
    shapes: np.ndarray  # each photo's log aspect ratio
    tables: np.ndarray  # its loss at changes from -REACH to REACH
    areas: np.ndarray  # logs of its fair area, the bounds around that, and the least and the most that suit it
    alike: np.ndarray  # pairs of photos
    width: float  # of the tiled region, in pixels
    height: float
    gap: float


@helper
def _price(
    shapes: np.ndarray, tables: np.ndarray, areas: np.ndarray, photo: int, width: float, height: float, gap: float
) -> float:
    if min(width, height) < gap + 1:
        return SQUASHED * (2 - min(width, height) / (gap + 1))
    across, down = math.log(width - gap), math.log(height - gap)
    position = min(max((across - down - shapes[photo] + REACH) / STEP, 0.0), tables.shape[1] - 1.000001)
    low, area = int(position), across + down
    return (
        tables[photo, low]
        + (position - low) * (tables[photo, low + 1] - tables[photo, low])
        + UNEVENNESS * (area - areas[photo, 0]) ** 2
        + IMBALANCE * (max(areas[photo, 1] - area, 0.0) + max(area - areas[photo, 2], 0.0))
        + SMALL_FACES * max(areas[photo, 3] - area, 0.0)
        + BLOWN_UP * max(area - areas[photo, 4], 0.0)
    )


@helper
def _alike_cost(tiles: np.ndarray, first: int, second: int) -> float:
    """Price two similar photos that lie in these tiles. They must share a stretch of edge: a corner is not enough."""
    across = min(tiles[first, 2], tiles[second, 2]) - max(tiles[first, 0], tiles[second, 0])
    down = min(tiles[first, 3], tiles[second, 3]) - max(tiles[first, 1], tiles[second, 1])
    return ALIKE if min(across, down) >= 0 and max(across, down) > 0 else 0.0


@compiled
def price_matrix(prices: Prices, tiles: np.ndarray) -> np.ndarray:
    shapes, tables, areas, _, width, height, gap = prices
    matrix = np.empty((len(shapes), len(tiles)))
    for photo in range(len(shapes)):
        for tile in range(len(tiles)):
            across, down = tiles[tile, 2] - tiles[tile, 0], tiles[tile, 3] - tiles[tile, 1]
            matrix[photo, tile] = _price(shapes, tables, areas, photo, across * width, down * height, gap)
    return matrix


@compiled
def cut_tiles(
    nodes: np.ndarray, aims: np.ndarray, region: np.ndarray, order: np.ndarray, aspects: np.ndarray, tiles: np.ndarray
) -> bool:
    """Fill `tiles` with each node's left, top, right, bottom. Return False if `nodes` is no longer one tree."""
    count = len(aims)
    order[0] = count
    found = 1
    for visited in range(count - 1):
        if visited == found:
            return False
        for side in range(2):
            child = nodes[order[visited] - count, side]
            if child >= count:
                order[found] = child
                found += 1
    for leaf in range(count):
        aspects[leaf] = aims[leaf]
    for index in range(count - 2, -1, -1):
        row = order[index] - count
        a, b = aspects[nodes[row, 0]], aspects[nodes[row, 1]]
        aspects[order[index]] = a + b if nodes[row, 2] else a * b / (a + b)
    for edge in range(4):
        tiles[count if count > 1 else 0, edge] = region[edge]
    for index in range(count - 1):
        node = order[index]
        first, second, beside = nodes[node - count, 0], nodes[node - count, 1], nodes[node - count, 2]
        for edge in range(4):
            tiles[first, edge] = tiles[second, edge] = tiles[node, edge]
        axis = 1 - beside
        share = aspects[first if beside else second] / (aspects[first] + aspects[second])
        cut = tiles[node, axis] + share * (tiles[node, axis + 2] - tiles[node, axis])
        tiles[first, axis + 2] = tiles[second, axis] = cut
    return True


@compiled
def layout_cost(prices: Prices, tiles: np.ndarray, limit: float) -> float:
    """Return the cost of giving each photo the tile of its own index, or as much of it as reaches `limit`."""
    shapes, tables, areas, alike, width, height, gap = prices
    total = 0.0
    for leaf in range(len(shapes)):
        across, down = tiles[leaf, 2] - tiles[leaf, 0], tiles[leaf, 3] - tiles[leaf, 1]
        total += _price(shapes, tables, areas, leaf, across * width, down * height, gap)
        if total >= limit:
            return total
    for pair in range(len(alike)):
        total += _alike_cost(tiles, alike[pair, 0], alike[pair, 1])
    return total


@helper
def _cost_in_place(order: np.ndarray, costs: np.ndarray, tiles: np.ndarray, similar: np.ndarray, photo: int) -> float:
    total = costs[photo, order[photo]]
    for other in similar[photo]:
        if other < 0:
            break
        total += _alike_cost(tiles, order[photo], order[other])
    return total


@compiled
def part_look_alikes(order: np.ndarray, costs: np.ndarray, tiles: np.ndarray, similar: np.ndarray) -> None:
    """Exchange tiles in `order` wherever that lowers the cost. Each row of `similar` lists a photo's likes, then -1."""
    for turn in range(2 * len(order)):
        photo = turn % len(order)
        before = _cost_in_place(order, costs, tiles, similar, photo)
        if before == costs[photo, order[photo]]:
            continue
        best, most_gain = photo, 1e-9
        for other in range(len(order)):
            gain = before + _cost_in_place(order, costs, tiles, similar, other)
            order[photo], order[other] = order[other], order[photo]
            gain -= _cost_in_place(order, costs, tiles, similar, photo)
            gain -= _cost_in_place(order, costs, tiles, similar, other)
            order[photo], order[other] = order[other], order[photo]
            if gain > most_gain:
                best, most_gain = other, gain
        order[photo], order[best] = order[best], order[photo]


@compiled
def _near_misses(nodes: np.ndarray, tiles: np.ndarray, tolerance: tuple[float, float]) -> float:
    """Price the cuts that go on from another's end a little to one side. In line, or well apart, is free."""
    total, count = 0.0, len(nodes) + 1
    for first in range(len(nodes) if tolerance[0] else 0):
        axis = 1 - nodes[first, 2]
        position, end = tiles[nodes[first, 0], axis + 2], tiles[count + first, 3 - axis]
        for second in range(len(nodes)):
            if tiles[count + second, 1 - axis] == end and nodes[second, 2] == nodes[first, 2]:
                miss = abs(tiles[nodes[second, 0], axis + 2] - position) / tolerance[axis]
                total += NEAR_MISS * max(0.0, 1 - abs(2 * miss - 1))
    return total


@compiled
def _rearrange(nodes: np.ndarray, dice: np.ndarray) -> None:
    """Turn a cut, or exchange two subtrees. Doing it again undoes it."""
    first, second = int(dice[1] * 2 * len(nodes)), int(dice[2] * 2 * len(nodes))
    if dice[3] < 0.3:
        nodes[first // 2, 2] ^= 1
    if dice[3] > 0.15:
        held = nodes[first // 2, first % 2]
        nodes[first // 2, first % 2] = nodes[second // 2, second % 2]
        nodes[second // 2, second % 2] = held


@compiled
def anneal(
    nodes: np.ndarray,
    aims: np.ndarray,
    region: np.ndarray,
    prices: Prices,
    tolerance: tuple[float, float],
    rolls: np.ndarray,
    heat: tuple[float, float],
    rearranging: float,
) -> tuple[float, np.ndarray]:
    """Improve `nodes` and `aims` in place. Return their cost and the leaves' tiles.

    Each row of `rolls` is five uniform numbers for one move. A share `rearranging` of the moves changes the tree; the
    others move cuts by changing an aim. The temperature falls through `heat`.
    """
    count = len(aims)
    order, aspects, tiles = np.empty(count + 1, np.int64), np.empty(2 * count), np.empty((2 * count, 4))
    cut_tiles(nodes, aims, region, order, aspects, tiles)
    least = cost = layout_cost(prices, tiles, math.inf) + _near_misses(nodes, tiles, tolerance)
    best_nodes, best_aims = nodes.copy(), aims.copy()
    temperature, cooling = heat[0], (heat[1] / heat[0]) ** (1 / max(1, len(rolls)))
    for move in range(len(rolls) if count > 1 else 0):
        dice = rolls[move]
        temperature *= cooling
        leaf = int(dice[1] * count)
        aim = aims[leaf]
        if dice[0] < rearranging:
            _rearrange(nodes, dice)
        elif dice[3] < 0.15:
            aims[leaf] = math.exp(prices.shapes[leaf])
        else:
            aims[leaf] *= math.exp(0.4 * (2 * dice[2] - 1) ** 3)
        if cut_tiles(nodes, aims, region, order, aspects, tiles):
            limit = cost - temperature * math.log(1 - dice[4])
            tried = layout_cost(prices, tiles, limit)
            if tried < limit:
                tried += _near_misses(nodes, tiles, tolerance)
            if tried < limit:
                cost = tried
                if cost < least:
                    least, best_nodes, best_aims = cost, nodes.copy(), aims.copy()
                continue
        if dice[0] < rearranging:
            _rearrange(nodes, dice)
        aims[leaf] = aim
    for row in range(count - 1):
        for field in range(3):
            nodes[row, field] = best_nodes[row, field]
    for leaf in range(count):
        aims[leaf] = best_aims[leaf]
    cut_tiles(nodes, aims, region, order, aspects, tiles)
    return least, tiles[:count]
