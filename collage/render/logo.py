"""A logo in a corner of the page."""

import math
from collections.abc import Sequence

import numpy as np

from carriers.warps import WHOLE, AxisWarp
from collage.options import Design
from collage.pages import outlines
from collage.pages.margins import Box, PageArea
from collage.photos.photo import Photo
from collage.render.canvas import Canvas, Layer
from collage.render.cell import Cell
from scoring import Analysis

SIDE, LONGEST, INSET = 0.085, 0.3, 0.025  # of a square as large as the canvas: a square logo's side, and so on
CORNERS = ("bottom-right", "bottom-left", "top-right", "top-left")
SAMPLES, COARSE = 16, 100  # points tried each way in a corner, and at which a cell's warp is read


def lay_logo(canvas: Canvas, logo: Photo, design: Design, cells: Sequence[tuple[Cell, Analysis]]) -> None:
    """Lay it in the corner that the design names, or else in the first of `CORNERS` where it covers no head."""
    area, side, source = PageArea.of(design), math.sqrt(math.prod(design.size)), np.array(logo.small_copy().size)
    start, end = np.reshape(area.trim, (2, 2)) + np.multiply([[1], [-1]], round(INSET * min(design.size)))
    scale = min(side * SIDE / math.sqrt(source.prod()), side * LONGEST / source.max(), *((end - start) / source))
    width, height = np.floor(source * scale).astype(int).tolist()
    if min(width, height) < 1:
        return

    def box(corner: str) -> Box:
        x = start[0] if corner.endswith("left") else end[0] - width
        if area.avatar and corner == "bottom-left":
            x = min(area.avatar[2], end[0] - width)
        return int(x), int(start[1] if corner.startswith("top") else end[1] - height), width, height

    boxes = map(box, CORNERS if design.logo_corner == "auto" else [design.logo_corner])
    x, y, *_ = min(boxes, key=lambda box: sum(_share_on_heads(box, *cell) for cell in cells))
    canvas.lay(Layer(canvas.photo_pixels(logo, AxisWarp.of_window(WHOLE, canvas.xp), scale, (width, height)), x, y))


def _share_on_heads(box: Box, cell: Cell, analysis: Analysis) -> float:
    x, y, width, height = box
    points = np.dstack(np.meshgrid(np.linspace(x, x + width, SAMPLES), np.linspace(y, y + height, SAMPLES)))
    places = outlines.in_item(cell.placement, points).reshape(-1, 2) / cell.placement.size
    columns, rows = (places[((places >= 0) & (places < 1)).all(1)] * COARSE).astype(int).T
    if not len(rows):
        return 0.0
    shown, heads = cell.warp.source_xy(analysis.size, (COARSE, COARSE))[rows, columns, None], analysis.heads
    return np.any(((shown > heads[:, :2]) & (shown < heads[:, :2] + heads[:, 2:])).all(2), axis=1).sum() / SAMPLES**2
