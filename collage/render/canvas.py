"""A canvas that photos are laid on: its background, their transparency and their rounded corners."""

from dataclasses import replace
from types import ModuleType

import numpy as np
from PIL import Image

from carriers.backend.device import Array, to_host
from carriers.render.rendering import render
from carriers.sizes import Size
from carriers.warps import AxisWarp, PadWarp, Warp
from collage.pages.margins import Box
from collage.photos.photo import Photo

BAND = 256  # rows blended at a time


def rgba(colour: str) -> bytes:
    """Take a design's background."""
    return bytes(4) if colour == "transparent" else bytes.fromhex(colour[1:].ljust(8, "f"))


class Canvas:
    """RGB, or premultiplied RGBA if the background lets anything through. Threads may lay different cells at once."""

    def __init__(self, size: Size, colour: str, picture: Photo | None, xp: ModuleType) -> None:
        *rgb, alpha = rgba(colour)
        channels = rgb if alpha == 255 else [*(round(value * alpha / 255) for value in rgb), alpha]
        self.xp, self.pixels = xp, xp.empty((size[1], size[0], len(channels)), xp.uint8)
        self.pixels[:] = xp.asarray(np.tile(np.array(channels, np.uint8), (size[0], 1)))
        if picture:
            source = picture.small_copy().size
            self.lay(picture, AxisWarp.of_middle(source, size, xp), np.divide(size, source).max(), (0, 0, *size))

    def lay(self, photo: Photo, warp: Warp, scale: float, box: Box, radius: int = 0) -> None:
        """Render a warp of the photo, which it magnifies by `scale`, into a box."""
        xp, (x, y, width, height), source = self.xp, box, photo.pixels(scale)
        target, radius = self.pixels[y : y + height, x : x + width], min(radius, width // 2, height // 2)
        corners = [target[::down, ::across][:radius, :radius] for down in (1, -1) for across in (1, -1) if radius]
        behind = [corner.copy() for corner in corners]
        if source.alpha is None:
            target[..., :3], target[..., 3:] = render(xp.asarray(source.rgb), warp, (width, height)), 255
        else:
            on_white, alpha = (
                render(xp.asarray(image), replace(warp, fill=fill) if isinstance(warp, PadWarp) else warp, box[2:])
                for image, fill in ((source.rgb, (255, 255, 255)), (source.alpha[..., None].repeat(3, 2), (0, 0, 0)))
            )
            for top in range(0, height, BAND):
                self._blend(*(values[top : top + BAND] for values in (target, on_white, alpha[..., :1])))
        for corner, old in zip(corners, behind, strict=True):
            inside = self._quarter_disc(radius)[..., None]
            corner[:] = (inside * corner + (1 - inside) * old + 0.5).astype(xp.uint8)

    def finished(self) -> np.ndarray:
        """Return RGB or straight RGBA. This is the one download of pixels from the device."""
        pixels = to_host(self.pixels)
        if pixels.shape[2] == 3:
            return pixels
        return np.array(Image.frombuffer("RGBa", pixels.shape[1::-1], pixels, "raw", "RGBa", 0, 1).convert("RGBA"))

    def _blend(self, target: Array, on_white: Array, alpha: Array) -> None:
        """What shows through a photo is white in `on_white`. Exchange that for what is behind it here."""
        xp = self.xp
        over = xp.concatenate([on_white, xp.full_like(alpha, 255)], 2)[..., : target.shape[2]]
        clear = 1 - alpha.astype(xp.float32) / 255
        target[:] = xp.clip(over + clear * (target.astype(xp.float32) - 255) + 0.5, 0, 255).astype(xp.uint8)

    def _quarter_disc(self, radius: int) -> Array:
        """Return how much of each pixel of the top left corner lies inside the rounded cell."""
        offsets = radius - 0.5 - self.xp.arange(radius, dtype=self.xp.float32)
        return self.xp.clip(radius + 0.5 - self.xp.hypot(offsets, offsets[:, None]), 0, 1)
