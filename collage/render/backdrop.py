"""What lies behind the photos: a colour or a gradient, and a picture that may be blurred and dimmed."""

from types import ModuleType

import cv2
import numpy as np

from carriers.backend.device import to_host
from carriers.warps import AxisWarp
from collage.options import Design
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
    pixels = canvas.photo_pixels(picture, AxisWarp.of_middle(source, size, xp), np.divide(size, source).max(), size)
    pixels = toned(pixels, design.tone, 1 - design.background_dim)
    if design.background_blur:
        blurred = cv2.GaussianBlur(to_host(pixels), (0, 0), design.background_blur / shrinking)  # waits for the device
        pixels = xp.asarray(cv2.resize(blurred, canvas.size, interpolation=cv2.INTER_LINEAR))
    canvas.lay(Layer(pixels, 0, 0))
    return canvas
