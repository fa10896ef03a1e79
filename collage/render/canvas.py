"""A canvas, and the layers that are composited on it from back to front."""

from types import ModuleType
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from carriers.backend.device import Array, namespace, to_host
from carriers.render.rendering import BAND, render, render_premultiplied, within_alpha
from carriers.sizes import Size
from carriers.warps import AxisWarp, Warp
from collage.errors import CollageError
from collage.pages import outlines
from collage.pages.items import Placement
from collage.photos.photo import Photo
from collage.render import lettering

LONGEST_TURNED = 32_000  # pixels: the most that OpenCV warps


class Layer(NamedTuple):
    """RGB or premultiplied RGBA `pixels`, whose top left corner lies at (x, y) and whose corners are to be rounded."""

    pixels: Array
    x: int
    y: int
    radius: int = 0


def colour_channels(colour: str) -> tuple[int, ...]:
    """Return the red, green, blue and alpha of a checked colour option."""
    return (0, 0, 0, 0) if colour == "transparent" else tuple(bytes.fromhex(colour[1:].ljust(8, "f")))


class Canvas:
    """RGB, or premultiplied RGBA if the background lets anything through. Threads may lay layers that lie apart."""

    def __init__(self, size: Size, colour: str, picture: Photo | None, xp: ModuleType) -> None:
        red, green, blue, alpha = colour_channels(colour)
        channels = [round(value * alpha / 255) for value in (red, green, blue)] + ([] if alpha == 255 else [alpha])
        self.xp, self.size, self.pixels = xp, size, xp.empty((size[1], size[0], len(channels)), xp.uint8)
        self.pixels[:] = xp.asarray(np.tile(np.array(channels, np.uint8), (size[0], 1)))
        if picture:
            source = picture.small_copy().size
            warp, scale = AxisWarp.of_middle(source, size, xp), np.divide(size, source).max()
            self.lay(self.photo_layer(picture, warp, scale, Placement(box=(0, 0, *size))))

    def photo_layer(self, photo: Photo, warp: Warp, scale: float, placement: Placement, radius: int = 0) -> Layer:
        """Render a warp of the photo, which it magnifies by `scale`."""
        xp, source = self.xp, photo.pixels(scale)
        if source.alpha is None:
            pixels = render(xp.asarray(source.rgb), warp, placement.size)
        else:
            pixels = render_premultiplied(
                xp.asarray(source.premultiplied()), xp.asarray(source.alpha), warp, placement.size
            )
        return self._placed(pixels, placement, radius)

    def write(self, text: str, placement: Placement, *, colour: str | None = None, label: bool = False) -> None:
        """Lay a line of text. Without a colour it is black or white, as reads best on what is there now."""
        if min(placement.size) < 2:
            return
        x, y, width, height = outlines.bounds(placement, self.size)
        if colour:
            ink = colour_channels(colour)
        elif label:
            ink = lettering.WHITE
        else:
            ink = lettering.ink_for(to_host(self.pixels[y : y + height, x : x + width]))  # waits for the device
        self.lay(
            self._placed(self.xp.asarray(lettering.lettering(text, placement.size, ink, label=label)), placement, 0)
        )

    def lay(self, layer: Layer) -> None:
        """Composite a layer over what is there. An opaque one is written straight in."""
        height, width = layer.pixels.shape[:2]
        target = self.pixels[layer.y : layer.y + height, layer.x : layer.x + width]
        corners = outlines.corners_of(target, layer.radius)
        behind = [corner.copy() for corner in corners]
        if layer.pixels.shape[2] == 3:
            target[..., :3], target[..., 3:] = layer.pixels, 255
        else:
            for top in range(0, height, BAND):
                _over(target[top : top + BAND], layer.pixels[top : top + BAND])
        for corner, old in zip(corners, behind, strict=True):
            inside = self.xp.asarray(outlines.quarter_disc(len(corner)))[..., None]
            corner[:] = (inside * corner + (1 - inside) * old + 0.5).astype(self.xp.uint8)

    def finished(self) -> np.ndarray:
        """Return RGB or straight RGBA, on the host."""
        pixels = to_host(self.pixels)  # waits for the device
        if pixels.shape[2] == 3:
            return pixels
        return np.array(Image.frombuffer("RGBa", self.size, pixels, "raw", "RGBa", 0, 1).convert("RGBA"))

    def _placed(self, pixels: Array, placement: Placement, radius: int) -> Layer:
        """Cut upright pixels to their outline, turn them, and keep the part that is on the canvas."""
        x, y, width, height = box = outlines.bounds(placement, self.size)
        if placement.is_plain and box == placement.pixel_box:
            return Layer(pixels, x, y, radius)
        if not (width and height):
            return Layer(self.xp.zeros((0, 0, 3), self.xp.uint8), 0, 0)
        if max(*placement.size, width, height) > LONGEST_TURNED:
            raise CollageError(f"An item that is turned or clipped may have up to {LONGEST_TURNED} pixels a side.")
        upright = to_host(pixels)  # waits for the device
        upright = cv2.cvtColor(upright, cv2.COLOR_RGB2RGBA) if upright.shape[2] == 3 else upright
        covered = cv2.multiply(upright, cv2.merge([outlines.coverage(placement, radius)] * 4), dtype=cv2.CV_16S)
        matrix = outlines.to_canvas(placement)
        matrix[:, 2] -= x, y
        turned = cv2.warpAffine(covered, matrix, (width, height), flags=cv2.INTER_CUBIC)
        bands = [within_alpha(turned[top : top + BAND]) for top in range(0, height, BAND)]
        return Layer(self.xp.asarray(np.concatenate(bands)), x, y)


def _over(target: Array, layer: Array) -> None:
    xp = namespace(target)
    clear = 1 - layer[..., 3:].astype(xp.float32) / 255
    target[:] = xp.minimum(layer[..., : target.shape[2]] + clear * target + 0.5, 255).astype(xp.uint8)
