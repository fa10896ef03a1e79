"""Where things lie on a canvas, in pixels: the title, and the region that the tiles divide."""

import math
from dataclasses import dataclass

import numpy as np

from carriers.sizes import Size
from carriers.warps import WHOLE, Window
from collage.errors import CollageError
from collage.layout.problem import pixel_boxes
from collage.options import Design

Box = tuple[int, int, int, int]  # x, y, width, height
TITLE_HEIGHT = 0.1  # of the side of a square as large as the canvas


@dataclass(frozen=True)
class PageArea:
    """A tile is its cell and a gap to the right and below, so the `region` is one gap larger than what shows."""

    origin: tuple[int, int]
    region: Size
    gap: int
    title: Box | None
    trim: Window  # left, top, right and bottom of the finished print

    @classmethod
    def of(cls, design: Design) -> "PageArea":
        (width, height), margin = design.full_size, design.gap if design.margin is None else design.margin
        top = inset = margin and margin + design.bleed  # with no margin, the photos run on into the bleed
        title = None
        if design.title:
            band = round(min(TITLE_HEIGHT * math.sqrt(math.prod(design.size)), design.size[1] / 4))
            side = design.bleed + max(margin, band // 3)
            title = side, design.bleed + margin // 2, width - 2 * side, band + margin - margin // 2
            top = design.bleed + margin + band
        if width <= 2 * inset or height <= top + inset:
            raise CollageError(
                f"The canvas, {design.size[0]}x{design.size[1]}, is too small for a margin or gap of {margin}."
            )
        region = width - 2 * inset + design.gap, height - top - inset + design.gap
        trim = design.bleed, design.bleed, width - design.bleed, height - design.bleed
        return cls((inset, top), region, design.gap, title, trim)

    def boxes(self, tiles: np.ndarray) -> list[Box]:
        boxes = pixel_boxes(tiles, self.region, self.gap) + np.array([*self.origin, 0, 0])
        if boxes[:, 2:].min() < 1:
            raise CollageError(f"The canvas is too small for these {len(tiles)} cells with a gap of {self.gap}.")
        return [(x, y, width, height) for x, y, width, height in boxes.tolist()]

    def untrimmed(self, box: Box) -> Window:
        """Return the part of a box, in fractions of it, that is left once the bleed is cut off."""
        inside = np.clip((np.reshape(self.trim, (2, 2)) - box[:2]) / box[2:], 0, 1)
        left, top, right, bottom = inside.ravel().tolist()
        return (left, top, right, bottom) if left < right and top < bottom else WHOLE

    def to_canvas(self, axis: int, fraction: float) -> float:
        """Return the pixel position of the middle of the gap at this fraction of the region."""
        return self.origin[axis] + fraction * self.region[axis] - self.gap / 2

    def to_region(self, axis: int, pixels: float) -> float:
        return (pixels + self.gap / 2 - self.origin[axis]) / self.region[axis]
