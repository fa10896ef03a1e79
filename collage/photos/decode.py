"""Decode an image to upright 8-bit sRGB, no larger than needed."""

import math
from dataclasses import dataclass

import numpy as np
from PIL import ExifTags, Image

from carriers.sizes import Size
from collage.photos.colour import Space, declared_space, to_srgb
from collage.photos.formats import exif_of

BAND = 100_000  # pixels that are converted at a time, so that the copies along the way stay small
_Turn = Image.Transpose
_TO_UPRIGHT = {
    2: _Turn.FLIP_LEFT_RIGHT,
    3: _Turn.ROTATE_180,
    4: _Turn.FLIP_TOP_BOTTOM,
    5: _Turn.TRANSPOSE,
    6: _Turn.ROTATE_270,
    7: _Turn.TRANSVERSE,
    8: _Turn.ROTATE_90,
}


@dataclass(frozen=True)
class Pixels:
    """A photo at some resolution. `rgb` shows it on white; `size` is its full, upright size."""

    rgb: np.ndarray
    alpha: np.ndarray | None
    size: Size

    @property
    def scale(self) -> float:
        return max(self.rgb.shape[:2]) / max(self.size)

    def turned(self, degrees: int) -> "Pixels":
        """Turn it clockwise by a multiple of 90 degrees."""
        if not degrees:
            return self
        rgb = np.ascontiguousarray(np.rot90(self.rgb, -degrees // 90))
        alpha = None if self.alpha is None else np.ascontiguousarray(np.rot90(self.alpha, -degrees // 90))
        return Pixels(rgb, alpha, self.size[::-1] if degrees % 180 else self.size)

    def premultiplied(self) -> np.ndarray:
        """Return `rgb` with the white that shows through taken out again."""
        if self.alpha is None:
            return self.rgb
        white = 255 - self.alpha[..., None]
        return np.maximum(self.rgb, white) - white

    @property
    def nbytes(self) -> int:
        return self.rgb.nbytes + (0 if self.alpha is None else self.alpha.nbytes)


def decode(image: Image.Image, reduction: int, *, owned: bool) -> Pixels:
    """Return the photo `reduction` (a power of two) times smaller. An `owned` JPEG is decoded small, in place."""
    if image.format == "TIFF":
        image.load()  # Pillow turns a TIFF upright as it loads
    size, space = image.size, declared_space(image)
    drafted = image.draft(None, (max(1, size[0] // reduction), max(1, size[1] // reduction))) if owned else None
    remaining = reduction // (round(size[0] / drafted[1][2]) if drafted else 1)
    turn = _TO_UPRIGHT.get(exif_of(image).get(ExifTags.Base.Orientation, 1))
    image = _eight_bits(image)
    if remaining > 1:
        image = image.reduce(remaining)
    if turn is not None:
        image = image.transpose(turn)
    if turn in (_Turn.TRANSPOSE, _Turn.TRANSVERSE, _Turn.ROTATE_90, _Turn.ROTATE_270):
        size = size[::-1]
    rgb, alpha = np.empty((*image.size[::-1], 3), np.uint8), image.getchannel("A") if "A" in image.mode else None
    rows = max(1, BAND // image.width)
    for top in range(0, image.height, rows):
        band = image.crop((0, top, image.width, min(top + rows, image.height)))
        rgb[top : top + rows] = np.asarray(_on_white(band, space))
    return Pixels(rgb, None if alpha is None or alpha.getextrema()[0] == 255 else np.asarray(alpha), size)


def reduction_for(scale: float) -> int:
    """Return the largest power of two by which a photo may shrink and still have `scale` of its size."""
    return 2 ** max(0, math.floor(-math.log2(scale)))


def _on_white(image: Image.Image, space: bytes | Space | None) -> Image.Image:
    if "A" not in image.mode:
        return to_srgb(image, space)
    on_white = Image.new("RGB", image.size, "white")
    on_white.paste(to_srgb(image.convert(image.mode[:-1]), space), mask=image.getchannel("A"))
    return on_white


def _eight_bits(image: Image.Image) -> Image.Image:
    """Return the image in mode L, LA, RGB, RGBA or CMYK."""
    if image.mode in ("I", "F") or image.mode.startswith("I;16"):
        values, full_scale = np.asarray(image), 1 if image.mode == "F" else 65535
        grey = Image.fromarray(np.rint(values.clip(0, full_scale) * np.float32(255 / full_scale)).astype(np.uint8))
        if "transparency" in image.info:
            grey.putalpha(Image.fromarray(values != image.info["transparency"]))
        return grey
    if image.has_transparency_data:
        mode = "LA" if image.mode in ("L", "LA") else "RGBA"
        return image if image.mode == mode else image.convert(mode)
    return image if image.mode in ("L", "RGB", "CMYK") else image.convert("RGB")
