"""A canvas, and the layers that are composited on it from back to front."""

import itertools
from types import ModuleType
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from carriers.backend.device import Array, to_host
from carriers.render.compositing import composite
from carriers.render.rendering import render, render_premultiplied
from carriers.render.turning import turn
from carriers.sizes import Size
from carriers.warps import Warp
from collage.pages import outlines
from collage.pages.items import Placement
from collage.pages.margins import Box
from collage.photos.photo import Photo


class Layer(NamedTuple):
    """RGB or premultiplied RGBA `pixels`, whose top left corner lies at (x, y) and whose corners are to be rounded.

    `cover` says how much of each pixel shows. With one, `pixels` may be a single pixel.
    """

    pixels: Array
    x: int
    y: int
    radius: int = 0
    cover: Array | None = None


def colour_channels(colour: str) -> tuple[int, ...]:
    """Return the red, green, blue and alpha of a checked colour option."""
    return (0, 0, 0, 0) if colour == "transparent" else tuple(bytes.fromhex(colour[1:].ljust(8, "f")))


def straight(premultiplied: np.ndarray) -> np.ndarray:
    """Return RGBA as files hold it."""
    size, pixels = (premultiplied.shape[1], premultiplied.shape[0]), np.ascontiguousarray(premultiplied)
    return np.array(Image.frombuffer("RGBa", size, pixels, "raw", "RGBa", 0, 1).convert("RGBA"))


class Canvas:
    """RGB, or premultiplied RGBA if the background lets anything through. Threads may lay layers that lie apart."""

    def __init__(self, size: Size, colour: str, xp: ModuleType, bottom_colour: str | None = None) -> None:
        ends = np.array([colour_channels(colour), colour_channels(bottom_colour or colour)], float)
        ends[:, :3] *= ends[:, 3:] / 255
        ends = ends[:, :3] if ends[:, 3].min() == 255 else ends
        self.xp, self.size, self.pixels = xp, size, xp.empty((size[1], size[0], ends.shape[1]), xp.uint8)
        rows = np.rint(np.linspace(ends[0], ends[1], size[1])).astype(np.uint8)
        changes = np.flatnonzero(np.diff(rows, axis=0).any(1)) + 1
        for top, bottom in itertools.pairwise([0, *changes.tolist(), size[1]]):
            self.pixels[top:bottom] = xp.asarray(np.tile(rows[top], (size[0], 1)))

    def photo_pixels(self, photo: Photo, warp: Warp, scale: float, size: Size) -> Array:
        """Render a warp of the photo, which it magnifies by `scale`: RGB or premultiplied RGBA."""
        xp, source = self.xp, photo.pixels(scale)
        if source.alpha is None:
            return render(xp.asarray(source.rgb), warp, size)
        return render_premultiplied(xp.asarray(source.premultiplied()), xp.asarray(source.alpha), warp, size)

    def lay(self, layer: Layer) -> None:
        """Composite a layer over what is there. An opaque one is written straight in."""
        height, width = (layer.pixels if layer.cover is None else layer.cover).shape[:2]
        target = self.pixels[layer.y : layer.y + height, layer.x : layer.x + width]
        corners = outlines.corners_of(target, layer.radius)
        behind = [corner.copy() for corner in corners]
        if layer.pixels.shape[2] == 3 and layer.cover is None:
            target[..., :3], target[..., 3:] = layer.pixels, 255
        else:
            composite(self.pixels, layer.x, layer.y, layer.pixels, layer.cover)
        for corner, old in zip(corners, behind, strict=True):
            inside = self.xp.asarray(outlines.quarter_disc(len(corner)))[..., None]
            corner[:] = (inside * corner + (1 - inside) * old + 0.5).astype(self.xp.uint8)

    def finished(self, box: Box | None = None) -> np.ndarray:
        """Return all of it, or a part, as RGB or straight RGBA on the host."""
        x, y, width, height = box or (0, 0, *self.size)
        pixels = to_host(self.pixels[y : y + height, x : x + width])  # waits for the device
        return pixels if pixels.shape[2] == 3 or not pixels.size else straight(pixels)

    def placed(self, pixels: Array, placement: Placement, radius: int = 0, *, abutting: bool = False) -> Layer:
        """Cut upright pixels to their outline, turn them, and keep the part that is on the canvas."""
        xp, box = self.xp, outlines.bounds(placement, self.size)
        x, y, width, height = box
        if placement.is_plain and box == placement.pixel_box:
            return Layer(pixels, x, y, radius)
        if not (width and height):
            return Layer(xp.zeros((0, 0, 3), xp.uint8), 0, 0)
        cover = outlines.coverage(placement, radius, abutting=abutting)
        if not placement.angle:
            left, top = x - placement.pixel_box[0], y - placement.pixel_box[1]
            shown = slice(top, top + height), slice(left, left + width)
            return Layer(pixels[shown], x, y, cover=xp.asarray(cover[shown]))
        matrix = outlines.to_canvas(placement)
        matrix[:, 2] -= x, y
        turned, covered = turn(pixels, xp.asarray(cover), cv2.invertAffineTransform(matrix), (width, height))
        return Layer(turned, x, y, cover=covered)
