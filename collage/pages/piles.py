"""Lay a page out as a pile of prints, and change single prints."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from carriers.backend.maps import centres, resize_map
from collage.errors import CollageError
from collage.layout import piling
from collage.layout.engine import lay_out
from collage.layout.framing import Interest
from collage.layout.problem import LayoutProblem
from collage.options import Design
from collage.pages.borders import Edges
from collage.pages.items import PhotoItem, Placement
from collage.pages.margins import PageArea
from collage.pages.page import Page
from collage.photos.album import ScoredPhoto

# These were chosen by eye, and on validation albums.
PRINTS_AREA = 1.06  # all the prints together, over the area that they are to cover
MOST_ASPECT = 1.8  # a photo that is longer than this is cropped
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

    def layouts(self, page: Page) -> list[Page]:
        """Start from cells that divide the table, tilt a print on each, and let them settle. Locked prints stay."""
        pinned = [photo.name for photo in self.problem.photos if photo.cell]
        if pinned:
            raise CollageError(f"A pile has no cells to pin {pinned[0]} to. Move it in the editor, and lock it.")
        rng, pages = np.random.default_rng(page.seed), []
        starts, area = self._starts(page)
        for middles in starts:
            items = []
            for item, interest, middle, tilt in zip(
                page.photo_items, self.interests, middles, _tilts(middles, rng), strict=True
            ):
                share = PRINTS_AREA * area * item.direction.weight / self.problem.weights.sum()
                placement = _print(self.design, interest.size[0] / interest.size[1], middle, share, tilt)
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
        left, top, right, bottom = np.divide(PageArea.of(self.design).trim, side).tolist()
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
        angles, heights = np.radians([item.placement.angle for item in items]), centres(len(items), np)
        start = np.column_stack([(boxes[:, :2] + boxes[:, 2:] / 2) / side, angles, np.ones(len(items)), heights])
        poses = piling.settled(pile, start, min(1.5, max(0.5, 30 / len(items))), resizing, rng)
        placed = []
        for item, box, pose, moves in zip(items, boxes, poses, is_free, strict=True):
            placement = _around(pose[:2] * side, box[2:] * pose[piling.SCALE], math.degrees(pose[piling.ANGLE]))
            placed.append(item.at(placement) if moves else item)
        in_order = [placed[at] for at in poses[:, piling.HEIGHT].argsort(kind="stable")]
        return page.with_photo_items(in_order).updated(tiles={}, regions={})

    def with_newcomers(self, page: Page) -> Page:
        """Put the prints that have no place yet where the table is barest, and leave the others."""
        rng, placed = np.random.default_rng(page.seed), [item.placement for item in page.photo_items if item.is_placed]
        area = float(np.median([math.prod(placement.size) for placement in placed]))
        squares = (np.argwhere(self._table(math.sqrt(area)))[:, ::-1] + 0.5) * math.sqrt(area) / SQUARES
        taken, new = [placement.middle for placement in placed], set()
        for item, interest in zip(page.photo_items, self.interests, strict=True):
            if not item.is_placed:
                taken.append(squares[np.linalg.norm(squares[:, None] - taken, axis=2).min(1).argmax()])
                tilt = _tilts(np.array(taken), rng)[-1]
                page = page.with_item(
                    item.at(_print(self.design, interest.size[0] / interest.size[1], taken[-1], area, tilt))
                )
                new.add(item.id)
        return self.settled(page, new, rng)

    def _starts(self, page: Page) -> tuple[list[np.ndarray], float]:
        """Return some choices of a middle for each print, and the area that they are to cover."""
        area = PageArea.of(self.design)
        photos = [replace(photo, locked=None, anchor=photo.locked or photo.anchor) for photo in self.problem.photos]
        problem = replace(self.problem, photos=photos, gap=0)
        if not self.design.has_shape:
            tiles = lay_out(problem)
            return [(each[:, :2] + each[:, 2:]) / 2 * area.region + area.origin for each in tiles], math.prod(
                area.region
            )
        from collage.layout.polygons import shape_of  # only a shape needs shapely
        from collage.pages.shapes import shape_cells

        shape = shape_of(self.design)
        scale, x, y = area.holding(shape.bounds[2:])
        found = shape_cells(page, self.design, problem, self.interests)
        middles = [np.array([cell.centroid.coords[0] for cell in cells]) * scale + (x, y) for cells in found]
        return middles, shape.area * scale**2

    def _table(self, side: float) -> np.ndarray:
        """Return which squares of the canvas the prints should cover."""
        area, step = PageArea.of(self.design), side / SQUARES
        table = np.zeros([math.ceil(length / step) for length in self.design.full_size[::-1]], np.uint8)
        rings = [np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * np.subtract(area.region, area.gap) + area.origin]
        if self.design.has_shape:
            from collage.layout.polygons import rings_of, shape_of

            shape = shape_of(self.design)
            scale, x, y = area.holding(shape.bounds[2:])
            rings = [ring * scale + (x, y) for ring in rings_of(shape)]
        cv2.fillPoly(table, [np.rint((ring / step - 0.5) * 16).astype(np.int32) for ring in rings], (1,), shift=4)
        return table > 0

    def _points(self, item: PhotoItem, interest: Interest) -> np.ndarray:
        """Return the rows of `Pile.points` for one print, in pixels."""
        size, edges = np.array(item.placement.size), Edges.of(self.design, item.placement.size)
        inner, corner = np.array(edges.inner_size(item.placement.size)), edges.border - size / 2
        worth = resize_map(interest.worth, (GRID, GRID)).ravel()
        rows = [(_grid(centres(GRID, np)) * inner + corner, WORTH * worth / worth.sum(), 1 / GRID**2)]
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


def refitted(page: Page, design: Design, photos: Mapping[int, ScoredPhoto]) -> Page:
    """Give each print that is not locked its photo's shape, about the same middle and with the same area."""
    items = []
    for item in page.photo_items:
        old = item.placement
        new = _print(design, photos[item.photo_id].analysis.aspect, old.middle, math.prod(old.box[2:]), old.angle)
        is_same = abs(math.log(new.box[2] * old.box[3] / (new.box[3] * old.box[2]))) < 0.02
        items.append(item if is_same or item.direction.locked else item.at(new))
    return page.with_photo_items(items)


def adjusted(placement: Placement, design: Design, shift: tuple[float, float], angle: float, scale: float) -> Placement:
    """Move a print by fractions of the canvas, which its middle never leaves, tilt it further, and resize it."""
    if not (np.isfinite([*shift, angle, scale]).all() and scale > 0):
        raise CollageError(f"A print cannot be moved by {shift}, tilted by {angle} and scaled by {scale}.")
    middle = np.clip(placement.middle + np.multiply(shift, design.full_size), 0, design.full_size)
    size = np.array(placement.box[2:])
    scale = min(max(scale, min(1, 0.02 * min(design.size) / size.min())), 1.5 * max(design.size) / size.max())
    return _around(middle, size * scale, (placement.angle + angle + 180) % 360 - 180)


def _print(design: Design, aspect: float, middle: Sequence[float] | np.ndarray, area: float, angle: float) -> Placement:
    """Return a print of this area in which, inside its border, a photo of this width over height fits."""
    aspect = min(max(aspect, 1 / MOST_ASPECT), MOST_ASPECT)
    size = np.sqrt([area * aspect, area / aspect])
    for _ in range(6):  # the border depends on the size
        edges = Edges.of(design, (size[0], size[1]))
        height = size[1] - 2 * edges.border - edges.lower
        size[0] = height * aspect + 2 * edges.border
        size *= math.sqrt(area / size.prod())
    return _around(np.asarray(middle), size, angle)


def _tilts(middles: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return an angle for each print. Most lean against their neighbours, or the pile would look like a grid."""
    signs = np.zeros(len(middles))
    for at in rng.permutation(len(middles)):
        nearest = np.linalg.norm(middles - middles[at], axis=1).argsort()[:4]
        signs[at] = 1 if signs[nearest].sum() + rng.normal(0, 0.6) < 0 else -1
    return signs * rng.uniform(*TILTS, len(middles))


def _around(middle: np.ndarray, size: np.ndarray, angle: float) -> Placement:
    return Placement.checked(
        box=(*(middle - size / 2).round(2).tolist(), *size.round(2).clip(1).tolist()), angle=round(angle, 2)
    )


def _grid(steps: np.ndarray) -> np.ndarray:
    return np.stack(np.meshgrid(steps, steps), -1).reshape(-1, 2)
