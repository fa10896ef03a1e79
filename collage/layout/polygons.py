"""Shapes as shapely's polygons: find the one that is asked for, and tell how many photos it needs."""

import functools

import numpy as np
import shapely
from shapely import Polygon, affinity
from shapely.geometry.base import BaseGeometry

from collage.errors import CollageError
from collage.layout.figures import FIGURES
from collage.options import Design

SMALLEST_PART = 0.02  # share of a shape below which a part needs no photo of its own
ROUNDNESS = 12.0  # perimeter squared over area that one photo can fill; a circle has 12.6
MOST_POINTS = 3000
HAIR = 1e-6  # of a shape's long side: cracks narrower than this are rounding


def shape_of(design: Design) -> BaseGeometry:
    """Return a design's shape, with its top left at the origin and a long side of 1."""
    return _shape(design.shape, design.shape_text, round(design.size[0] / design.size[1], 2) or 0.01)


def photos_needed(shape: BaseGeometry) -> int:
    """Return the fewest photos that fill a shape without a cell that winds or is long and thin."""
    parts = [part for part in parts_of(shape) if part.area >= SMALLEST_PART * shape.area] or parts_of(shape)
    hulls = [part.simplify(0.1 * np.sqrt(part.area)) for part in parts]  # a ragged edge needs no more photos
    return sum(max(1, round(hull.length**2 / part.area / ROUNDNESS)) for hull, part in zip(hulls, parts, strict=True))


def parts_of(geometry: BaseGeometry) -> list[Polygon]:
    return [part for part in shapely.get_parts(geometry) if isinstance(part, Polygon) and part.area > 0]


def rings_of(geometry: BaseGeometry) -> list[np.ndarray]:
    """Return every outline and hole as (n, 2) points, the largest part's outline first."""
    parts = sorted(parts_of(geometry), key=lambda part: -part.area)
    return [shapely.get_coordinates(ring)[:-1] for ring in shapely.get_rings(parts)] if parts else []


def joined(cells: list[BaseGeometry]) -> BaseGeometry:
    grown = shapely.union_all(shapely.buffer(cells, HAIR, join_style="mitre"))
    return grown.buffer(-HAIR, join_style="mitre").simplify(HAIR)


def parsed(text: str) -> BaseGeometry:
    """Read polygons from well-known text."""
    try:
        geometry = shapely.from_wkt(text)
    except shapely.errors.ShapelyError as error:
        raise CollageError(f"This outline cannot be read: {error}.") from error
    if not np.abs(shapely.get_coordinates(geometry)).max(initial=0) < 1e9:
        raise CollageError("This outline has a point that is out of range.")
    parts = parts_of(shapely.make_valid(shapely.force_2d(geometry), method="structure"))
    if not parts:
        raise CollageError("This outline encloses nothing.")
    return parts[0] if len(parts) == 1 else shapely.MultiPolygon(parts)


@functools.lru_cache(maxsize=8)
def _shape(name: str, text: str, aspect: float) -> BaseGeometry:
    if text:
        from collage.photos.silhouettes import lettered  # its imports are slow

        shape = lettered(text, aspect)
    else:
        shape = FIGURES[name]() if name in FIGURES else parsed(name)
    if name and shapely.get_num_coordinates(shape) > MOST_POINTS:
        raise CollageError(f"A shape may have at most {MOST_POINTS} points.")
    left, top, right, bottom = shape.bounds
    scale = 1 / max(right - left, bottom - top)
    return affinity.affine_transform(shape, (scale, 0, 0, scale, -left * scale, -top * scale))
