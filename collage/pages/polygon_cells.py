"""Cells that are polygons: those of a shape, and those of a slanted template."""

import functools
import math
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import shapely
from shapely import affinity
from shapely.geometry.base import BaseGeometry

from collage.errors import CollageError
from collage.layout.polygons import parsed, parts_of, rings_of
from collage.options import Design
from collage.pages.items import Placement
from collage.pages.margins import PageArea

NARROWEST = 0.4  # share of its width that a cell at the canvas's edge keeps when its side is slanted

region = functools.lru_cache(maxsize=4000)(parsed)


def as_text(cell: BaseGeometry) -> str:
    return str(shapely.to_wkt(cell, rounding_precision=8))


def extent_of(regions: Iterable[str]) -> tuple[float, float]:
    """Return the width and height of the shape that these regions make up."""
    right, bottom = shapely.total_bounds([region(text) for text in regions])[2:]
    return float(right), float(bottom)


def in_shape(regions: Mapping[int, str], design: Design) -> dict[int, Placement]:
    """Return the placement of each region, with their shape as large as the canvas allows."""
    extent = extent_of(regions.values())
    return {id: _cell(on_canvas(region(text), extent, design), design) for id, text in regions.items()}


def on_canvas(geometry: BaseGeometry, extent: Sequence[float], design: Design) -> BaseGeometry:
    """Take part of a shape, which has this width and height, to pixels of the canvas."""
    scale, x, y = PageArea.of(design).holding(extent)
    return affinity.affine_transform(geometry, (scale, 0, 0, scale, x, y))


def slanted(tiles: np.ndarray, degrees: float, design: Design) -> list[Placement]:
    """Lean the cuts that cross the canvas's long side."""
    boxes, axis = np.array(PageArea.of(design).boxes(tiles), float), int(design.size[1] > design.size[0])
    lows, highs = boxes[:, :2] - design.gap / 2, boxes[:, :2] + boxes[:, 2:] + design.gap / 2
    corners = np.stack([lows, np.stack([highs[:, 0], lows[:, 1]], 1), highs, np.stack([lows[:, 0], highs[:, 1]], 1)], 1)
    along, across = corners[..., axis], corners[..., 1 - axis]
    is_inner = (along > along.min()) & (along < along.max())
    room = np.minimum(along - along.min(), along.max() - along)[is_inner].min(initial=math.inf)
    steepest = (1 - NARROWEST) * room / (np.ptp(across) / 2)
    slope = np.clip(math.tan(math.radians(degrees)), -steepest, steepest)
    along -= is_inner * slope * (across - (across.min() + across.max()) / 2)
    return [_cell(polygon, design) for polygon in shapely.polygons(corners)]


def inset(placement: Placement, width: int, lower_edge: int) -> Placement:
    """Return what lies this far inside an upright, clipped placement, and further still from its lower side."""
    x, y, *size = placement.pixel_box
    rings = [shapely.Polygon(np.multiply(ring, size) + np.array([x, y])) for ring in placement.rings]
    inner = functools.reduce(shapely.symmetric_difference, shapely.make_valid(rings)).buffer(-width, join_style="mitre")
    inner = inner & affinity.translate(inner, 0, -lower_edge) if lower_edge else inner
    return _placement(inner) if inner.area > 1 else placement


def _cell(polygon: BaseGeometry, design: Design) -> Placement:
    """Take half a gap off every side, and round the corners."""
    inner = polygon.buffer(-design.gap / 2, join_style="mitre", mitre_limit=2) if design.gap else polygon
    if inner.area < 1:
        raise CollageError(f"The canvas is too small for these cells with a gap of {design.gap}.")
    radius = min(design.corners, 0.6 * inner.area / inner.length)
    return _placement(inner.buffer(-radius).buffer(radius) if radius else inner)


def _placement(polygon: BaseGeometry) -> Placement:
    largest = max(part.area for part in parts_of(polygon))
    rings = rings_of(shapely.MultiPolygon([part for part in parts_of(polygon) if part.area >= min(4, largest)]))
    points = np.vstack(rings).round(3)
    start, end = np.floor(points.min(0)), np.ceil(points.max(0))
    clip, *others = (tuple(map(tuple, ((ring - start) / (end - start)).clip(0, 1).round(6).tolist())) for ring in rings)
    return Placement.checked(box=(*start.tolist(), *(end - start).tolist()), clip=clip, more_clips=others)
