"""Decode an image to upright 8-bit sRGB, no larger than needed."""

import io
import math
from contextlib import suppress
from dataclasses import dataclass

import cv2
import numpy as np
import pillow_heif
import simplejpeg
from PIL import ExifTags, Image

from carriers.render.resample import resize
from carriers.sizes import Size
from collage.photos.colour import BAND, Space, converted, declared_space, to_srgb
from collage.photos.formats import exif_of, naming_faults, open_encoded
from collage.photos.mending import with_end_marker

JPEGS = ("JPEG", "MPO")
# For each EXIF orientation: whether rows and columns change places, and then the code with which OpenCV flips it.
_TO_UPRIGHT = {2: (False, 1), 3: (False, -1), 4: (False, 0), 5: (True, None), 6: (True, 1), 7: (True, -1), 8: (True, 0)}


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
        return self.upright({90: 6, 180: 3, 270: 8}.get(degrees % 360))

    def upright(self, orientation: object) -> "Pixels":
        """Undo an EXIF orientation. Any other value changes nothing."""
        transposed, flip = _TO_UPRIGHT.get(orientation, (False, None))  # type: ignore[call-overload]

        def turn(values: np.ndarray) -> np.ndarray:
            values = cv2.transpose(values) if transposed else values
            return values if flip is None else cv2.flip(values, flip)

        alpha = None if self.alpha is None else turn(self.alpha)
        return Pixels(turn(self.rgb), alpha, self.size[::-1] if transposed else self.size)

    def reduced(self, factor: int) -> "Pixels":
        """Return it this many times smaller, with no aliasing."""
        size = divided(self.rgb.shape[1::-1], factor)
        if self.alpha is None or factor == 1:
            return Pixels(resize(self.rgb, size), self.alpha, self.size)
        alpha = Image.fromarray(self.alpha).resize(size, Image.Resampling.LANCZOS)
        return Pixels(resize(self.rgb, size), np.asarray(alpha), self.size)

    def premultiplied(self) -> np.ndarray:
        """Return `rgb` with the white that shows through taken out again."""
        if self.alpha is None:
            return self.rgb
        white = 255 - self.alpha[..., None]
        return np.maximum(self.rgb, white) - white

    @property
    def nbytes(self) -> int:
        return self.rgb.nbytes + (0 if self.alpha is None else self.alpha.nbytes)


def decode_file(data: bytes, reduction: int) -> Pixels:
    """Return the photo `reduction` (a power of two) times smaller."""
    image = open_encoded(data)
    with naming_faults(data):
        if image.format == "HEIF" and image.mode == "RGB":
            with suppress(ValueError, EOFError, RuntimeError):  # this spares two copies, but mends no metadata
                return _finished(np.asarray(pillow_heif.open_heif(io.BytesIO(data))), image, image.size, reduction)
        if image.format not in JPEGS:
            return decode(image, reduction)
        try:
            return _decode_jpeg(data, image, reduction)
        except OSError:
            mended = with_end_marker(data)
            if not mended:
                raise
        return _decode_jpeg(mended, open_encoded(mended), reduction)


def decode(image: Image.Image, reduction: int, size: Size | None = None) -> Pixels:
    """Like `decode_file`, and the image is left as it is. Give the photo's full `size` if this is a smaller copy."""
    image.load()  # which turns a TIFF upright
    stored, size = _eight_bits(image), size or image.size
    if stored.mode == "RGB":
        return _finished(_as_array(stored), image, size, reduction)
    if reduction > 1:
        stored = stored.resize(divided(stored.size, reduction), Image.Resampling.LANCZOS)
    alpha = stored.getchannel("A") if "A" in stored.mode else None
    is_opaque = alpha is None or alpha.getextrema()[0] == 255
    pixels = Pixels(_as_array(stored, declared_space(image)), None if is_opaque else np.asarray(alpha), size)
    return pixels.upright(_orientation(image))


def reduction_for(scale: float) -> int:
    """Return the largest power of two by which a photo may shrink and still have `scale` of its size."""
    return 2 ** max(0, math.floor(-math.log2(scale)))


def _decode_jpeg(data: bytes, image: Image.Image, reduction: int) -> Pixels:
    """A JPEG decoder shrinks by averaging, which aliases, so it is asked for no less than half the size."""
    size, halving = image.size, min(reduction, 2)
    if image.mode == "RGB":
        width, height = divided(size, halving)
        with suppress(ValueError):  # it is strict; Pillow puts up with more, but is slower
            rgb = simplejpeg.decode_jpeg(data, min_width=width, min_height=height)
            return _finished(rgb, image, size, reduction // halving)
    image.draft(None, (max(1, size[0] // halving), max(1, size[1] // halving)))
    return decode(image, reduction // halving, size)


def _finished(rgb: np.ndarray, image: Image.Image, size: Size, reduction: int) -> Pixels:
    """Take an image's pixels as they are stored. Shrinking comes first, to leave less to convert and turn."""
    rgb, space = Pixels(rgb, None, size).reduced(reduction).rgb, declared_space(image)
    rgb = converted(rgb, space) if space else np.ascontiguousarray(rgb)
    return Pixels(rgb, None, size).upright(_orientation(image))


def _orientation(image: Image.Image) -> object:
    return exif_of(image).get(ExifTags.Base.Orientation)


def divided(size: tuple[int, ...], factor: int) -> Size:
    return math.ceil(size[0] / factor), math.ceil(size[1] / factor)


def _as_array(image: Image.Image, space: bytes | Space | None = None) -> np.ndarray:
    """Return RGB, on white, converted from this space."""
    rgb, rows = np.empty((*image.size[::-1], 3), np.uint8), max(1, BAND // image.width)
    for top in range(0, image.height, rows):
        band = image.crop((0, top, image.width, min(top + rows, image.height)))
        rgb[top : top + rows] = np.asarray(_on_white(band, space))
    return rgb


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
