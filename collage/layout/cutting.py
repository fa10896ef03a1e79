"""Cut any polygon into compact cells of given sizes, by halving it again and again with straight cuts."""

import math
from collections.abc import Sequence

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from carriers.backend.stopping import check_stop
from collage.layout.polygons import parts_of

# These were chosen by eye. Costs are those of one cell, on the scale of a photo's loss.
ANGLES = np.radians([0, 90, 45, 135, 22.5, 67.5, 112.5, 157.5])  # of a cut's normal
SLANT_COST = 0.05  # a level or an upright cut looks calmer
LENGTH_COST = 0.04  # for each side of a typical cell, so that a shape is cut at its necks
ELONGATION_COST, DENT_COST, SIZE_COST = 0.25, 2.5, 1.0
THINNEST, THIN_COST = 0.6, 2.0  # of a typical cell's side; and for each typical cell's area that is thinner
SHORTLIST = 4  # cuts that are checked for that
CRUMB = 0.3  # of the typical cell: a separate part smaller than this joins the nearest cell
SNAP = 0.15  # of a typical cell's side: a cut this near to a concave corner goes through it
SAMPLES = 24  # each way, by which areas are estimated
NOISE = 0.04


def cut_up(shape: BaseGeometry, weights: np.ndarray, rng: np.random.Generator) -> list[BaseGeometry]:
    """Return a cell for each weight, in any order. Together they are the shape."""
    parts = sorted(parts_of(shape), key=lambda part: -part.area)
    wanted = rng.permutation(weights) * shape.area / weights.sum()
    count = max(1, min(len(wanted), sum(part.area >= CRUMB * wanted.mean() for part in parts)))
    cells: list[BaseGeometry] = []
    waiting = list(zip(parts[:count], _dealt(wanted, shapely.area(parts[:count])), strict=True))
    while waiting:
        check_stop()
        polygon, areas = waiting.pop()
        if len(areas) == 1:
            cells.append(polygon)
        else:
            waiting += _halved(polygon, areas * polygon.area / areas.sum(), rng)
    for crumb in parts[count:]:
        nearest = int(shapely.distance(cells, crumb).argmin())
        cells[nearest] = cells[nearest] | crumb
    return cells


def halves(polygon: BaseGeometry, angles: np.ndarray, shares: np.ndarray, side: float) -> np.ndarray:
    """Return, (n, 2), what lies before and beyond cuts that have these normals and leave about these shares before.

    `side` is that of a typical cell.
    """
    left, top, right, bottom = polygon.bounds
    steps = (np.arange(SAMPLES**2) + 0.5) / SAMPLES**2  # a lattice in which no two points line up
    points = np.stack([left + steps * (right - left), top + (steps * SAMPLES**2 * 0.618034) % 1 * (bottom - top)], 1)
    points = np.vstack([points[shapely.contains_xy(polygon, *points.T)], polygon.representative_point().coords])
    normals = np.stack([np.cos(angles), np.sin(angles)], 1).round(12)
    offsets = np.sort(points @ normals.T, 0)[(shares * (len(points) - 1)).round().astype(int), range(len(angles))]
    corners = _concave_corners(polygon) @ normals.T
    if len(corners):
        nearest = corners[np.abs(corners - offsets).argmin(0), range(len(angles))]
        offsets = np.where(np.abs(nearest - offsets) < SNAP * side, nearest, offsets)
    reach = 2 * (max(map(abs, polygon.bounds)) + 1)
    outward = np.array([[0, 0, -1, -1], [0, 0, 1, 1]])[None, :, :, None] * reach + offsets[:, None, None, None]
    along = np.array([-1, 1, 1, -1])[:, None] * reach * (normals[:, None, None, ::-1] * (-1, 1))
    return np.asarray(shapely.intersection(polygon, shapely.polygons(outward * normals[:, None, None] + along)))


def ugliness(polygons: Sequence[BaseGeometry] | np.ndarray, counts: np.ndarray | int = 1) -> np.ndarray:
    """Estimate how far from compact the cells would be, in all, if each polygon were cut into this many."""
    area, half = shapely.area(polygons), shapely.length(polygons) / 2
    thickness = np.minimum((half - np.sqrt(np.maximum(half**2 - 4 * area, 0))) / 2, np.sqrt(area))  # as a rectangle's
    side = np.sqrt(area / counts)
    elongation = 2 * np.log(thickness / np.maximum(1, np.rint(thickness / side)) / side)
    dents = 1 - area / shapely.area(shapely.convex_hull(polygons))
    return np.asarray(ELONGATION_COST * counts * elongation**2 + DENT_COST * dents / np.square(counts))


def thinness(polygons: Sequence[BaseGeometry] | np.ndarray, side: float) -> float:
    """Return the cost of the strips and tabs that are too thin to show anything. It is slower than `ugliness`."""
    cores = shapely.buffer(polygons, -THINNEST * side / 2, quad_segs=2)
    opened = shapely.buffer(cores, THINNEST * side / 2, join_style="mitre", mitre_limit=1.5)
    return THIN_COST * float(np.maximum(shapely.area(polygons) - shapely.area(opened), 0).sum()) / side**2


def slant_costs(angles: np.ndarray) -> np.ndarray:
    return SLANT_COST * (np.abs(np.sin(2 * angles)) > 1e-6)


def _halved(
    polygon: BaseGeometry, wanted: np.ndarray, rng: np.random.Generator
) -> list[tuple[BaseGeometry, np.ndarray]]:
    """Return the pieces of the best of some cuts, each with the areas of the cells that it is to hold."""
    count, side = len(wanted), math.sqrt(wanted.mean())
    firsts = np.unique([count // 2, (count + 1) // 2, *rng.integers(max(1, count // 6), count - count // 6, 3)])
    angles = np.concatenate([ANGLES[:2].repeat(len(firsts)), ANGLES[2:]])
    shares = wanted.cumsum()[np.concatenate([firsts, firsts, rng.choice(firsts, len(ANGLES) - 2)]) - 1] / wanted.sum()
    choices = []
    for pair, slant in zip(halves(polygon, angles, shares, side), slant_costs(angles), strict=True):
        pieces = [piece for half in pair for piece in parts_of(half) if piece.area > 1e-6 * polygon.area]
        if 2 <= len(pieces) <= count:
            areas = shapely.area(pieces)
            hands = _dealt(wanted, areas)
            counts = np.array([len(hand) for hand in hands])
            misfit = counts @ np.log(areas / [hand.sum() for hand in hands]) ** 2
            length = (shapely.length(pieces).sum() - polygon.length) / 2 / side
            cost = (
                2 * slant * length
                + ugliness(pieces, counts).sum()
                + SIZE_COST * misfit
                + LENGTH_COST * length / math.sqrt(counts.min())
            )
            choices.append((cost + NOISE * rng.random() * math.sqrt(count), list(zip(pieces, hands, strict=True))))
    if not choices:  # every cut leaves more pieces than there are cells, so some cells must have several
        [pair] = halves(polygon, ANGLES[:1], np.array([0.5]), 0)
        return [
            (shapely.MultiPolygon(parts_of(half)), hand)
            for half, hand in zip(pair, np.array_split(wanted, 2), strict=True)
        ]
    shortlist = sorted(choices, key=lambda choice: choice[0])[:SHORTLIST]
    return min(shortlist, key=lambda choice: choice[0] + thinness([piece for piece, _ in choice[1]], side))[1]


def _dealt(wanted: np.ndarray, areas: np.ndarray) -> list[np.ndarray]:
    """Deal cells to pieces of these areas, the largest first and each where most room is left. None stays empty."""
    hands: list[list[float]] = [[] for _ in areas]
    room = (areas * wanted.sum() / areas.sum()).tolist()
    for dealt, area in enumerate(sorted(wanted.tolist(), reverse=True)):
        empty = [at for at, hand in enumerate(hands) if not hand]
        at = max(empty if len(empty) == len(wanted) - dealt else range(len(hands)), key=room.__getitem__)
        hands[at].append(area)
        room[at] -= area
    return [np.array(hand) for hand in hands]


def _concave_corners(polygon: BaseGeometry) -> np.ndarray:
    found = [np.zeros((0, 2))]
    for ring in shapely.get_rings(shapely.get_parts(shapely.orient_polygons(polygon))):
        points = shapely.get_coordinates(ring)[:-1] @ (1, 1j)
        turns = np.angle((np.roll(points, -1) - points) * (points - np.roll(points, 1)).conj())
        found.append(points[turns < -0.5, None].view(float))
    return np.vstack(found)
