"""What is known of one photo in a finished collage."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from carriers.measure.damage import Damage
from carriers.sizes import LONGEST_SIDE, Size
from carriers.warps import Warp
from collage.options import Design
from collage.pages import outlines
from collage.pages.borders import inner_radius
from collage.pages.items import PhotoItem, Placement
from collage.pages.margins import Box
from collage.pages.page import Page
from collage.pages.views import photo_placement
from collage.render.cell_warp import CellWarp, magnification


@dataclass(frozen=True)
class Cell:
    """One photo's place in a collage.

    `photo` is an index into `Collage.photos`, and `number` counts cells from 1 in reading order. `box` is x, y, width
    and height, around the photo's outline and within the canvas.
    """

    photo: int
    number: int
    box: Box
    carrier: str
    warp: Warp = field(repr=False)
    damage: Damage
    faces_cut: int
    source_size: Size
    placement: Placement = field(repr=False)
    above: list[Placement] = field(repr=False)  # of the photos that may hide some of it
    radius: int = field(repr=False)  # of its corners, and theirs

    @classmethod
    def of(
        cls, page: Page, item: PhotoItem, number: int, design: Design, found: CellWarp, strip: float, source: Size
    ) -> "Cell":
        placement = photo_placement(item, design, strip)
        box, above = outlines.bounds(placement, design.full_size), outlines.placements_above(page, item)
        radius = inner_radius(item.placement, design)
        return cls(
            item.photo_id,
            number,
            box,
            found.carrier,
            found.warp,
            found.damage,
            found.faces_cut,
            source,
            placement,
            above,
            radius,
        )

    @property
    def magnification(self) -> float:
        return magnification(self.warp, self.source_size, self.placement.size)

    def source_xy(self) -> np.ndarray:
        """Return the (x, y) source pixel at each pixel of `box`, (height, width, 2); NaN where it is not seen."""
        points = self.warp.source_xy(self.source_size, self.placement.size)
        if self.placement.is_plain and self.box == self.placement.pixel_box and not self.above:
            for corner in outlines.corners_of(points, self.radius):
                corner[outlines.quarter_disc(len(corner)) < 0.5] = np.nan
            return points
        x, y, width, height = self.box
        if not (width and height):
            return np.empty((height, width, 2), np.float32)
        pixels = np.stack(np.meshgrid(np.arange(x, x + width), np.arange(y, y + height)), -1).astype(np.float32)
        at = outlines.in_item(self.placement, pixels)
        turned = cv2.remap(points, at, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        turned[outlines.seen_at(pixels, self.placement, self.above, self.radius, LONGEST_SIDE) < 0.5] = np.nan
        return turned
