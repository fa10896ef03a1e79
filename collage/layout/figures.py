"""The named shapes. Each function draws one, at any scale, with y downwards."""

from collections.abc import Callable

import numpy as np
import shapely
from shapely import Polygon, affinity
from shapely.geometry.base import BaseGeometry

TURN = np.linspace(0, 2 * np.pi, 240, endpoint=False)


def _oval(x: float, y: float, across: float, down: float | None = None) -> Polygon:
    return Polygon(np.stack([x + across * np.sin(TURN), y - (down or across) * np.cos(TURN)], 1))


def _around(radii: list[float], start: float = 0.0) -> Polygon:
    """Return the polygon through evenly spaced points at these distances from the middle, the first at the top."""
    angles = start + np.linspace(0, 2 * np.pi, len(radii), endpoint=False)
    return Polygon(np.stack([radii * np.sin(angles), -np.cos(angles) * radii], 1))


def _mirrored(half: BaseGeometry) -> BaseGeometry:
    return half | affinity.scale(half, -1, 1, origin=(0, 0))


def _petals(count: int, distance: float, radius: float, middle: float, start: float = 0.0) -> BaseGeometry:
    centres = _around([distance] * count, start).exterior.coords[:-1]
    return shapely.union_all([_oval(0, 0, middle), *(_oval(x, y, radius) for x, y in centres)])


def heart() -> BaseGeometry:
    side = np.linspace(0, 1, 40)[:, None]
    flank = (1 - side) ** 2 * (1, -0.36) + 2 * side * (1 - side) * (1, 0.22) + side**2 * (0, 0.9)
    return _mirrored(_oval(0.475, -0.36, 0.525) | Polygon([(0, -0.36), *flank]))


def cloud() -> BaseGeometry:
    puffs = _oval(-0.68, 0.2, 0.36), _oval(-0.2, -0.16, 0.5), _oval(0.36, -0.02, 0.38), _oval(0.72, 0.26, 0.3)
    return shapely.union_all([*puffs, shapely.box(-0.68, 0, 0.72, 0.56)])


def house() -> BaseGeometry:
    half = Polygon([(0, -1), (1.1, -0.05), (0.82, -0.05), (0.82, 0.9), (0, 0.9)])
    return _mirrored(half) | shapely.box(0.42, -0.88, 0.7, -0.3)


def tree() -> BaseGeometry:
    tiers = [(0, -1.1), (0.48, -0.48), (0.28, -0.48), (0.72, 0.1), (0.48, 0.1), (0.95, 0.72)]
    return _mirrored(Polygon([*tiers, (0.2, 0.72), (0.2, 1), (0, 1)]))


def balloon() -> BaseGeometry:
    body = (_oval(0, -0.25, 0.8, 0.85) | _oval(0, 0.62, 0.22)).convex_hull
    return body | Polygon([(0, 0.7), (0.16, 1), (-0.16, 1)])


def butterfly() -> BaseGeometry:
    upper, lower = (
        affinity.rotate(_oval(0.56, -0.34, 0.62, 0.42), -38),
        affinity.rotate(_oval(0.42, 0.42, 0.46, 0.34), 42),
    )
    return _mirrored(upper | lower) | _oval(0, 0.05, 0.11, 0.56)


FIGURES: dict[str, Callable[[], BaseGeometry]] = {
    "heart": heart,
    "circle": lambda: _oval(0, 0, 1),
    "star": lambda: _around([1, 0.52] * 5),
    "oval": lambda: _oval(0, 0, 1, 0.68),
    "ring": lambda: _oval(0, 0, 1) - _oval(0, 0, 0.5),
    "diamond": lambda: _around([1, 0.85] * 2),
    "hexagon": lambda: _around([1] * 6, np.pi / 6),
    "triangle": lambda: _around([1] * 3),
    "flower": lambda: _petals(6, 0.66, 0.35, 0.62),
    "clover": lambda: _petals(4, 0.58, 0.44, 0.45, np.pi / 4),
    "cloud": cloud,
    "moon": lambda: _oval(0, 0, 1) - _oval(0.58, -0.28, 0.76),
    "house": house,
    "tree": tree,
    "balloon": balloon,
    "butterfly": butterfly,
}
