"""Where things lie on a canvas, in pixels: the title, and the region that the tiles divide."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from carriers.sizes import Size
from carriers.warps import WHOLE, Window
from collage.errors import CollageError
from collage.layout.problem import pixel_boxes
from collage.options import Design
from collage.options.sites import OVERLAYS

Box = tuple[int, int, int, int]  # x, y, width, height
TITLE_HEIGHT = 0.1  # of the side of a square as large as the canvas
SHAPE_MARGIN = 0.04  # of the canvas's short side
OVERLAP = 0.13  # of a typical cell's side, by which a blend's photos reach past their cells
LEAST_CLEAR = 0.15  # share of a cell in which it is still worth keeping faces


@dataclass(frozen=True)
class PageArea:
    """A tile is its cell and a gap to the right and below, so the `region` is one gap larger than what shows."""

    origin: tuple[int, int]
    region: Size
    gap: int
    title: Box | None
    trim: Window  # left, top, right and bottom of the finished print, less the bands that a site draws over
    avatar: Window | None  # where a site puts the profile picture

    @classmethod
    def of(cls, design: Design) -> "PageArea":
        (width, height), gap = design.full_size, 0 if design.layout == "blend" else design.gap
        margin = design.margin
        if margin is None:
            margin = max(gap, round(SHAPE_MARGIN * min(design.size)) if design.has_shape else 0)
        overlays = OVERLAYS[design.keep_clear or "none"]
        above, below = (design.bleed + round(share * design.size[1]) for share in (overlays.top, overlays.bottom))
        inset = margin and margin + design.bleed  # with no margin, the photos run on into the bleed
        top, bottom = max(inset, above * bool(overlays.top)), height - max(inset, below * bool(overlays.bottom))
        title = None
        if design.title:
            band = round(min(TITLE_HEIGHT * math.sqrt(math.prod(design.size)), design.size[1] / 4))
            side = design.bleed + max(margin, band // 3)
            title = side, above + margin // 2, width - 2 * side, band + margin - margin // 2
            top = above + margin + band
        if width <= 2 * inset or bottom <= top:
            raise CollageError(
                f"The canvas, {design.size[0]}x{design.size[1]}, is too small for a margin or gap of {margin}."
            )
        region = width - 2 * inset + gap, bottom - top + gap
        trim, avatar = (design.bleed, above, width - design.bleed, height - below), None
        if overlays.avatar:
            avatar = tuple((np.multiply(overlays.avatar, design.size * 2) + design.bleed).tolist())
        return cls((inset, top), region, gap, title, trim, avatar)

    def boxes(self, tiles: np.ndarray) -> list[Box]:
        boxes = pixel_boxes(tiles, self.region, self.gap) + np.array([*self.origin, 0, 0])
        if boxes[:, 2:].min() < 1:
            raise CollageError(f"The canvas is too small for these {len(tiles)} cells with a gap of {self.gap}.")
        return [(x, y, width, height) for x, y, width, height in boxes.tolist()]

    def overlapping_boxes(self, tiles: np.ndarray) -> list[Box]:
        """Return the boxes of a blend, each of which reaches into its neighbours."""
        boxes = np.array(self.boxes(tiles))
        overlap = math.ceil(OVERLAP * math.sqrt(math.prod(self.region) / len(tiles)))
        lows, highs = boxes[:, :2], boxes[:, :2] + boxes[:, 2:]
        lows, highs = np.maximum(lows - overlap, lows.min(0)), np.minimum(highs + overlap, highs.max(0))
        return [(x, y, width, height) for x, y, width, height in np.hstack([lows, highs - lows]).tolist()]

    def holding(self, extent: Sequence[float]) -> tuple[float, float, float]:
        """Return the scale, x and y at which a shape of this width and height is centred, as large as fits."""
        scale = float(np.divide(self.region, extent).min())
        x, y = (np.add(self.origin, (self.region - np.multiply(extent, scale) - self.gap) / 2)).tolist()
        return scale, x, y

    def untrimmed(self, box: Box, within: Box | None = None) -> Window:
        """Return the part of a box, in fractions of it, that no trim or site hides, and that is `within` another."""
        x, y, width, height = within or box
        parts = [self.trim]
        if self.avatar:  # it lies in the bottom left corner
            parts = [(self.avatar[2], *self.trim[1:]), (*self.trim[:3], self.avatar[1])]
        corners = np.clip(np.reshape(parts, (-1, 2, 2)), (x, y), (x + width, y + height))
        areas = np.diff(corners, axis=1).prod((1, 2)) / (width * height)
        left, top, right, bottom = ((corners[areas.argmax()] - box[:2]) / box[2:]).ravel().tolist()
        return (left, top, right, bottom) if areas.max() > (LEAST_CLEAR if self.avatar else 0) else WHOLE

    def to_canvas(self, axis: int, fraction: float) -> float:
        """Return the pixel position of the middle of the gap at this fraction of the region."""
        return self.origin[axis] + fraction * self.region[axis] - self.gap / 2

    def to_region(self, axis: int, pixels: float) -> float:
        return (pixels + self.gap / 2 - self.origin[axis]) / self.region[axis]
