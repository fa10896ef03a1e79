"""Simulated annealing of one slicing tree.

Nodes 0 to n-1 are the leaves and node n is the root. Row k of `nodes` describes node n+k: its two children, and 1 if
they stand side by side or 0 if stacked. Each leaf asks for an aspect ratio, its *wish*. The wishes fix every cut: the
tree is built to meet them all and then stretched evenly over its region.
"""

import math

import numba
import numpy as np

compiled = numba.njit(cache=True, nogil=True, error_model="numpy")

SMALLEST, LARGEST = 0.62, 1.5  # tile areas, as multiples of the mean, that cost nothing
IMBALANCE = 0.6
UNEVENNESS = 0.004  # a slight pull towards equal areas within those bounds
SQUASHED = 10.0  # cost of a tile that the gap swallows


@compiled
def place(
    nodes: np.ndarray, wishes: np.ndarray, region: np.ndarray, order: np.ndarray, aspects: np.ndarray, tiles: np.ndarray
) -> bool:
    """Fill `tiles` with each node's left, top, right, bottom. Return False if `nodes` is no longer one tree."""
    count = len(wishes)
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
        aspects[leaf] = wishes[leaf]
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
def _cost(
    tiles: np.ndarray, shapes: np.ndarray, tables: np.ndarray, step: float, gap: float, mean_area: float
) -> float:
    total, last = 0.0, tables.shape[1] - 1
    for leaf in range(len(shapes)):
        width, height = tiles[leaf, 2] - tiles[leaf, 0], tiles[leaf, 3] - tiles[leaf, 1]
        if min(width, height) < gap + 1:
            total += SQUASHED * (2 - min(width, height) / (gap + 1))
            continue
        position = (math.log((width - gap) / (height - gap)) - shapes[leaf]) / step + last / 2
        position = min(max(position, 0.0), last - 1e-6)
        low = int(position)
        total += tables[leaf, low] + (position - low) * (tables[leaf, low + 1] - tables[leaf, low])
        area = width * height / mean_area
        total += IMBALANCE * (max(SMALLEST / area - 1, 0.0) + max(area / LARGEST - 1, 0.0))
        total += UNEVENNESS * (area - 1) ** 2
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
    wishes: np.ndarray,
    region: np.ndarray,
    shapes: np.ndarray,
    tables: np.ndarray,
    step: float,
    gap: float,
    rolls: np.ndarray,
    heat: tuple[float, float],
    rearranging: float,
) -> tuple[float, np.ndarray]:
    """Improve `nodes` and `wishes` in place. Return their cost and the leaves' tiles.

    Each row of `rolls` is five uniform numbers for one move. A share `rearranging` of the moves changes the tree; the
    others move cuts by changing a wish. The temperature falls through `heat`.
    """
    count = len(wishes)
    order, aspects, tiles = np.empty(count + 1, np.int64), np.empty(2 * count), np.empty((2 * count, 4))
    mean_area = (region[2] - region[0]) * (region[3] - region[1]) / count
    place(nodes, wishes, region, order, aspects, tiles)
    least = cost = _cost(tiles, shapes, tables, step, gap, mean_area)
    best_nodes, best_wishes = nodes.copy(), wishes.copy()
    temperature, cooling = heat[0], (heat[1] / heat[0]) ** (1 / max(1, len(rolls)))
    for move in range(len(rolls) if count > 1 else 0):
        dice = rolls[move]
        temperature *= cooling
        leaf = int(dice[1] * count)
        wish = wishes[leaf]
        if dice[0] < rearranging:
            _rearrange(nodes, dice)
        elif dice[3] < 0.15:
            wishes[leaf] = math.exp(shapes[leaf])
        else:
            wishes[leaf] *= math.exp(0.4 * (2 * dice[2] - 1) ** 3)
        if place(nodes, wishes, region, order, aspects, tiles):
            tried = _cost(tiles, shapes, tables, step, gap, mean_area)
            if tried - cost < -temperature * math.log(1 - dice[4]):
                cost = tried
                if cost < least:
                    least, best_nodes, best_wishes = cost, nodes.copy(), wishes.copy()
                continue
        if dice[0] < rearranging:
            _rearrange(nodes, dice)
        wishes[leaf] = wish
    for row in range(count - 1):
        for field in range(3):
            nodes[row, field] = best_nodes[row, field]
    for leaf in range(count):
        wishes[leaf] = best_wishes[leaf]
    place(nodes, wishes, region, order, aspects, tiles)
    return least, tiles[:count]
