"""A logo in a corner of the page."""

import math

import numpy as np

from carriers.warps import WHOLE, AxisWarp
from collage.options import Design
from collage.pages.margins import Box, PageArea
from collage.pages.views import HEAD
from collage.photos.photo import Photo
from collage.render.canvas import Canvas, Layer
from collage.render.titles import Harm

SIDE, LONGEST, INSET = 0.085, 0.3, 0.025  # of a square as large as the canvas: a square logo's side, and so on
CORNERS = ("bottom-right", "bottom-left", "top-right", "top-left")
SAMPLES = 16  # points tried each way in a corner


def lay_logo(canvas: Canvas, logo: Photo, design: Design, area: PageArea, harm: Harm) -> None:
    """Lay it in the corner that the design names, or else in the first of `CORNERS` where it covers no head or text."""
    side, source = math.sqrt(math.prod(design.size)), np.array(logo.small_copy().size)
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
    x, y, *_ = min(boxes, key=lambda box: _share_in_the_way(box, harm))
    canvas.lay(Layer(canvas.photo_pixels(logo, AxisWarp.of_window(WHOLE), scale, (width, height)), x, y))


def _share_in_the_way(box: Box, harm: Harm) -> float:
    """Return how much of a box lies on heads or on text."""
    x, y, width, height = box
    points = np.dstack(np.meshgrid(np.linspace(x, x + width, SAMPLES), np.linspace(y, y + height, SAMPLES)))
    return float((harm(points) >= HEAD).mean())
