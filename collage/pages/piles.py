"""Lay a page out as a pile of prints."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from carriers.backend.maps import centres, resize_map
from carriers.backend.threads import cached_property
from collage.errors import CollageError
from collage.layout import piling
from collage.layout.engine import lay_out
from collage.layout.framing import Interest
from collage.layout.polygons import shape_of
from collage.layout.problem import LayoutProblem
from collage.options import Design
from collage.pages.borders import Edges
from collage.pages.items import PhotoItem
from collage.pages.margins import PageArea
from collage.pages.page import Page
from collage.pages.polygon_cells import on_canvas
from collage.pages.prints import around, print_for
from collage.pages.shapes import shape_cells

# These were chosen by eye, and on validation albums.
PRINTS_AREA = 1.1  # all the prints together, over the area that they are to cover
TILTS = (3.0, 10.0)  # degrees
WORTH, HEAD_WORTH, CAPTION_WORTH = 2.0, 6.0, 5.0  # of all that matters in a photo, of each large head, of its caption
GRID, HEAD_GRID, MOST_HEADS = 9, 4, 24  # points each way on a print and on a head
RIM_SHARE = 0.012  # of a print, for each of the points on its outline
SQUARES = 10  # of the table, along a typical print


@dataclass(frozen=True)
class Piler:
    design: Design
    problem: LayoutProblem
    interests: Sequence[Interest]
    area: PageArea

    def layouts(self, page: Page) -> list[Page]:
        """Start from cells that divide the table, tilt a print on each, and let them settle. Locked prints stay."""
        pinned = [photo.name for photo in self.problem.photos if photo.cell]
        if pinned:
            raise CollageError(f"A pile has no cells to pin {pinned[0]} to. Move it in the editor, and lock it.")
        rng, pages, weights = np.random.default_rng(page.seed), [], self.problem.weights
        areas = PRINTS_AREA * self._outline.area * weights / weights.sum()
        for middles in self._starts(page):
            items, tilts = [], _tilts(middles, rng)
            for at, item in enumerate(page.photo_items):
                placement = print_for(self.design, self.problem.photos[at].aspect, middles[at], areas[at], tilts[at])
                items.append(item if item.direction.locked and item.is_placed else item.at(placement))
            pages.append(self.settled(page.with_photo_items(items), {item.id for item in items}, rng, resizing=True))
        return pages

    def settled(self, page: Page, free: set[int], rng: np.random.Generator, *, resizing: bool = False) -> Page:
        """Move the prints that have these ids, and are not locked, until what matters is in view."""
        items = page.photo_items
        boxes = np.array([item.placement.box for item in items])
        side = math.sqrt(boxes[:, 2:].prod(1).mean())
        points = [
            self._points(item, interest) / (side, side, 1, 1)
            for item, interest in zip(items, self.interests, strict=True)
        ]
        left, top, right, bottom = np.divide(self.area.trim, side).tolist()
        is_free = np.array([item.id in free and not item.direction.locked for item in items])
        firsts = np.cumsum([0, *map(len, points)])
        pile = piling.Pile(
            boxes[:, 2:] / side / 2,
            np.vstack(points),
            firsts,
            is_free,
            self._table(side),
            1 / SQUARES,
            (left, top, right, bottom),
        )
        angles, heights = np.radians([item.placement.angle for item in items]), centres(len(items))
        start = np.column_stack([(boxes[:, :2] + boxes[:, 2:] / 2) / side, angles, np.ones(len(items)), heights])
        poses = piling.settled(pile, start, min(1.5, max(0.5, 30 / len(items))), resizing, rng)
        placed = []
        for item, box, pose, moves in zip(items, boxes, poses, is_free, strict=True):
            placement = around(pose[:2] * side, box[2:] * pose[piling.SCALE], math.degrees(pose[piling.ANGLE]))
            placed.append(item.at(placement) if moves else item)
        in_order = [placed[at] for at in poses[:, piling.HEIGHT].argsort(kind="stable")]
        return page.with_photo_items(in_order).updated(tiles={}, regions={})

    def with_newcomers(self, page: Page) -> Page:
        """Put the prints that have no place yet where the table is barest, and leave the others."""
        rng, placed = np.random.default_rng(page.seed), [item.placement for item in page.photo_items if item.is_placed]
        area = float(np.median([math.prod(placement.size) for placement in placed]))
        squares = np.argwhere(self._table(math.sqrt(area)))[:, ::-1] + 0.5
        places = np.vstack([squares * math.sqrt(area) / SQUARES, self._outline.centroid.coords])
        taken, new = [placement.middle for placement in placed], set()
        for item, photo in zip(page.photo_items, self.problem.photos, strict=True):
            if not item.is_placed:
                taken.append(places[np.linalg.norm(places[:, None] - taken, axis=2).min(1).argmax()])
                tilt = rng.uniform(*TILTS) * rng.choice((-1, 1))
                page = page.with_item(item.at(print_for(self.design, photo.aspect, taken[-1], area, tilt)))
                new.add(item.id)
        return self.settled(page, new, rng)

    def _starts(self, page: Page) -> list[np.ndarray]:
        """Return some choices of a middle for each print."""
        photos = [replace(photo, locked=None, anchor=photo.locked or photo.anchor) for photo in self.problem.photos]
        problem = replace(self.problem, photos=photos, gap=0)
        if self.design.has_shape:
            found, extent = shape_cells(page, self.design, problem, self.interests), shape_of(self.design).bounds[2:]
            centroids = (
                on_canvas(shapely.multipoints(shapely.centroid(cells)), extent, self.design) for cells in found
            )
            return list(map(shapely.get_coordinates, centroids))
        area = self.area
        return [(tiles[:, :2] + tiles[:, 2:]) / 2 * area.region + area.origin for tiles in lay_out(problem)]

    @cached_property
    def _outline(self) -> BaseGeometry:
        """What the prints should cover, in pixels of the canvas."""
        if self.design.has_shape:
            shape = shape_of(self.design)
            return on_canvas(shape, shape.bounds[2:], self.design)
        area = self.area
        right, bottom = np.add(area.origin, area.region) - area.gap
        return shapely.box(*area.origin, right, bottom)

    def _table(self, side: float) -> np.ndarray:
        """Return which squares of the canvas lie in that outline."""
        step = side / SQUARES
        x, y = (np.arange(step / 2, length + step, step) for length in self.design.full_size)
        return np.asarray(shapely.contains_xy(self._outline, x, y[:, None]))

    def _points(self, item: PhotoItem, interest: Interest) -> np.ndarray:
        """Return the rows of `Pile.points` for one print, in pixels."""
        size, edges = np.array(item.placement.size), Edges.of(self.design, item.placement.size)
        inner, corner = np.array(edges.inner_size(item.placement.size)), edges.border - size / 2
        worth = resize_map(interest.worth, (GRID, GRID)).ravel()
        rows = [(_grid(centres(GRID)) * inner + corner, WORTH * worth / worth.sum(), 1 / GRID**2)]
        rim = _grid(np.linspace(-0.5, 0.5, 4))
        rows.append((rim[np.abs(rim).max(1) == 0.5] * size, 0, RIM_SHARE))
        extents = (interest.heads[:, 2:] - interest.heads[:, :2]).max(1, initial=0)
        for at in np.argsort(-extents)[:MOST_HEADS]:
            start, end = interest.heads[at].reshape(2, 2)
            places = (start + _grid(np.linspace(-0.05, 1.05, HEAD_GRID)) * (end - start)).clip(0.01, 0.99)
            rows.append((places * inner + corner, HEAD_WORTH * min(1, 0.3 + 5 * extents[at]) / HEAD_GRID**2, 0))
        if edges.lower and (item.direction.caption or self.design.captions != "none"):
            places = np.column_stack(
                [np.linspace(-0.42, 0.42, GRID) * size[0], (size[1] - edges.lower * np.resize([0.6, 1.6], GRID)) / 2]
            )
            rows.append((places, CAPTION_WORTH / GRID, 0))
        return np.vstack([np.column_stack(np.broadcast_arrays(*places.T, cost, share)) for places, cost, share in rows])


def _tilts(middles: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return an angle for each print. Most lean against their neighbours, or the pile would look like a grid."""
    signs = np.zeros(len(middles))
    for at in rng.permutation(len(middles)):
        nearest = np.linalg.norm(middles - middles[at], axis=1).argsort()[:4]
        signs[at] = 1 if signs[nearest].sum() + rng.normal(0, 0.6) < 0 else -1
    return signs * rng.uniform(*TILTS, len(middles))


def _grid(steps: np.ndarray) -> np.ndarray:
    return np.stack(np.meshgrid(steps, steps), -1).reshape(-1, 2)
