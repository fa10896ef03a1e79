"""A logo in a corner of the page."""

import math

import numpy as np

from carriers.warps import WHOLE, AxisWarp
from collage.options import Design
from collage.pages.margins import PageArea
from collage.photos.photo import Photo
from collage.render.canvas import Canvas, Layer

SIDE, LONGEST, INSET = 0.085, 0.3, 0.025  # of a square as large as the canvas: a square logo's side, and so on


def lay_logo(canvas: Canvas, logo: Photo, design: Design) -> None:
    area, side, source = PageArea.of(design), math.sqrt(math.prod(design.size)), np.array(logo.small_copy().size)
    start, end = np.reshape(area.trim, (2, 2)) + np.multiply([[1], [-1]], round(INSET * min(design.size)))
    if area.avatar and design.logo_corner == "bottom-left":
        start[0] = area.avatar[2]
    scale = min(side * SIDE / math.sqrt(source.prod()), side * LONGEST / source.max(), *((end - start) / source))
    width, height = np.floor(source * scale).astype(int).tolist()
    if min(width, height) > 0:
        x = start[0] if design.logo_corner.endswith("left") else end[0] - width
        y = start[1] if design.logo_corner.startswith("top") else end[1] - height
        pixels = canvas.photo_pixels(logo, AxisWarp.of_window(WHOLE, canvas.xp), scale, (width, height))
        canvas.lay(Layer(pixels, int(x), int(y)))
