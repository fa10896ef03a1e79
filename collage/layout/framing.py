"""How well each photo's subjects show in a cell of any outline: a quick estimate of what `closing` will find."""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from carriers.backend.maps import resize_map
from carriers.backend.stopping import check_stop
from carriers.measure.content import Content
from carriers.methods import closing
from carriers.sizes import Size
from collage.layout.polygons import rings_of

SIDE, MASK = 32, 10  # cells each way of a photo's map, and of a cell's outline
ZOOMS, POSITIONS = np.array([1.0, 1.2, 1.45, 1.8]), 5
ASPECT_STEP = 0.12  # cells whose log aspect ratios round alike share their windows
HEAD_WORTH = 1.5  # of all the heads together, added to the rest: by judgement, about what slicing one costs
BLOWN_UP = 0.3  # per unit of log past the most enlargement
CHUNK = 100  # photos whose windows are held at once


class Interest(NamedTuple):
    """What a layout must know of a photo's content."""

    worth: np.ndarray  # (SIDE, SIDE): the cost of losing each cell
    area: float  # the subjects' share of the photo
    heads: np.ndarray  # left, top, right and bottom, in fractions
    size: Size

    @classmethod
    def of(cls, content: Content) -> "Interest":
        worth, area = closing.subject_worth(content)
        heads = content.face_mask * HEAD_WORTH * content.face_weights.sum() / (content.face_mask.sum() + 1e-9)
        coarse = resize_map(worth + heads, (SIDE, SIDE)) * (len(worth) / SIDE) ** 2
        return cls(coarse, area, content.heads, content.size)


class Framer:
    """Prices photos in cells, whose coordinates times `scale` are pixels."""

    def __init__(self, photos: Sequence[Interest], scale: float) -> None:
        self.photos, self.scale = photos, scale
        self._windows = functools.lru_cache(maxsize=1000)(self._windows_of)

    def costs(self, cells: Sequence[BaseGeometry] | np.ndarray, photos: Sequence[int] | None = None) -> np.ndarray:
        """Return the cost of each of some photos, by default all, (row) in each cell (column)."""
        photos = range(len(self.photos)) if photos is None else photos
        bounds, masks = shapely.bounds(cells), np.array([_mask(cell) for cell in cells])
        widths, heights = (bounds[:, 2:] - bounds[:, :2]).T * self.scale
        bins, costs = np.rint(np.log(widths / heights) / ASPECT_STEP).astype(int), np.empty((len(photos), len(cells)))
        for aspect in np.unique(bins).tolist():
            chosen = bins == aspect
            for start in range(0, len(photos), CHUNK):
                check_stop()
                some = photos[start : start + CHUNK]
                costs[start : start + CHUNK, chosen] = self._least(some, aspect, masks[chosen], widths[chosen])
        return costs

    def _least(self, photos: Sequence[int], aspect: int, masks: np.ndarray, widths: np.ndarray) -> np.ndarray:
        """The axes below are photo, zoom and cell."""
        worths, extents = map(np.array, zip(*(self._windows(photo, aspect) for photo in photos), strict=True))
        totals, areas, pixels = np.array(
            [(p.worth.sum(), p.area, p.size[0]) for p in (self.photos[at] for at in photos)]
        ).T
        shown = (worths.reshape(-1, MASK**2) @ masks.T).reshape(len(photos), len(ZOOMS), -1, len(masks)).max(2)
        seen = extents.prod(2)[..., None] * np.maximum(masks.mean(1), 1e-3)
        costs = totals[:, None, None] - shown - closing.filling_gain(areas[:, None, None] / seen)
        excess = np.log(widths / (extents[..., :1] * pixels[:, None, None]) / closing.MOST_ENLARGEMENT).clip(0)
        costs[:, 1:][excess[:, 1:] > 0] = np.inf
        return np.asarray(costs.min(1) + BLOWN_UP * excess[:, 0])

    def _windows_of(self, photo: int, aspect: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the worth in each square of each window, (zooms, windows, squares), and each zoom's extent."""
        width, height = self.photos[photo].size
        kept = math.exp(aspect * ASPECT_STEP) * height / width
        extents = np.array([min(1, kept), min(1, 1 / kept)]) / ZOOMS[:, None]
        starts = (1 - extents[..., None]) * np.linspace(0, 1, POSITIONS)
        edges = starts[..., None] + extents[..., None, None] * np.linspace(0, 1, MASK + 1)
        passed = np.clip(edges[..., None].astype(np.float32) * SIDE - np.arange(SIDE, dtype=np.float32), 0, 1)
        across, down = np.diff(passed, axis=3).reshape(len(ZOOMS), 2, -1, SIDE).swapaxes(0, 1)
        squares = (down @ self.photos[photo].worth @ across.swapaxes(1, 2)).reshape(
            -1, POSITIONS, MASK, POSITIONS, MASK
        )
        return squares.swapaxes(2, 3).reshape(len(ZOOMS), -1, MASK**2), extents


def _mask(cell: BaseGeometry) -> np.ndarray:
    """Return how much of each square of the box around a cell lies inside it."""
    start, end = np.reshape(cell.bounds, (2, 2))
    fine = np.zeros((8 * MASK, 8 * MASK), np.float32)
    cv2.fillPoly(
        fine,
        [np.rint((ring - start) / (end - start) * (len(fine) - 1)).astype(np.int32) for ring in rings_of(cell)],
        (1,),
    )
    return cv2.resize(fine, (MASK, MASK), interpolation=cv2.INTER_AREA).ravel()
