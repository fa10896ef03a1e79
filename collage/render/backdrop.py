"""What lies behind the photos: a colour or a gradient, and a picture that may be blurred and dimmed."""

from types import ModuleType

import cv2
import numpy as np

from carriers.backend.device import to_host
from carriers.render.rendering import render
from carriers.warps import WHOLE, AxisWarp, PadWarp
from collage.options import Design
from collage.pages.margins import PageArea
from collage.photos.photo import Photo
from collage.render.canvas import Canvas, Layer
from collage.render.toning import toned

BLUR_PIXELS = 4  # a blurred picture is drawn so small that its blur is this wide, and then enlarged


def canvas_for(design: Design, picture: Photo | None, xp: ModuleType) -> Canvas:
    canvas = Canvas(design.full_size, design.background, xp, design.gradient)
    if not picture:
        return canvas
    shrinking = max(1, design.background_blur / BLUR_PIXELS)
    size = max(1, round(canvas.size[0] / shrinking)), max(1, round(canvas.size[1] / shrinking))
    source = picture.small_copy().size
    pixels = canvas.photo_pixels(picture, AxisWarp.of_middle(source, size), np.divide(size, source).max(), size)
    pixels = toned(pixels, design.tone, 1 - design.background_dim)
    if design.background_blur:
        blurred = cv2.GaussianBlur(to_host(pixels), (0, 0), design.background_blur / shrinking)  # waits for the device
        pixels = xp.asarray(cv2.resize(blurred, canvas.size, interpolation=cv2.INTER_LINEAR))
    canvas.lay(Layer(pixels, 0, 0))
    return canvas


def fill_bands(canvas: Canvas, design: Design) -> None:
    """Where photos run to the sides, continue their colours softly under the bands that a site draws over."""
    area, (width, height) = PageArea.of(design), canvas.size
    (left, top), bottom = area.origin, area.origin[1] + area.region[1] - area.gap
    if (
        design.book
        or left
        or area.title
        or bottom - top == height
        or design.layout == "pile"
        or canvas.pixels.shape[2] == 4
    ):
        return
    whole = AxisWarp.of_window(WHOLE)
    padded = PadWarp(whole.columns, whole.rows, (0, top / height, 1, bottom / height))
    canvas.pixels[:] = render(canvas.pixels[top:bottom].copy(), padded, (width, height))
