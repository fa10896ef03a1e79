"""Decode an image to upright 8-bit sRGB, no larger than needed."""

import functools
import io
import math

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms

from carriers.fitted import MOST_PIXELS
from carriers.warps import Size

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
if Image.MAX_IMAGE_PIXELS:  # Pillow's own limit would refuse a 200-megapixel phone photo
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MOST_PIXELS)

FORMATS = ("JPEG", "PNG", "HEIF", "AVIF", "WEBP", "TIFF", "BMP", "GIF", "PPM", "JPEG2000")
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))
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


def open_encoded(data: bytes) -> Image.Image:
    """Read the header only. The format is told by content, never by a file's name."""
    image = Image.open(io.BytesIO(data), formats=FORMATS)
    if image.width * image.height > MOST_PIXELS:
        raise ValueError(f"{image.width}x{image.height} is past the limit of {MOST_PIXELS // 10**6} megapixels")
    return image


def decode(image: Image.Image, reduction: int, *, owned: bool) -> tuple[np.ndarray, Size]:
    """Return the pixels, `reduction` (a power of two) times smaller, and the full upright size.

    An `owned` JPEG is decoded small directly, which changes `image`.
    """
    if image.format == "TIFF":
        image.load()  # Pillow turns a TIFF upright as it loads
    size, profile = image.size, image.info.get("icc_profile")
    drafted = image.draft(None, (max(1, size[0] // reduction), max(1, size[1] // reduction))) if owned else None
    done = round(size[0] / drafted[1][2]) if drafted else 1
    turn = _TO_UPRIGHT.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    image = _eight_bits(image)
    if reduction > done:
        image = image.reduce(reduction // done)
    image = _to_srgb(image, profile)
    if turn is not None:
        image = image.transpose(turn)
    sideways = turn in (_Turn.TRANSPOSE, _Turn.TRANSVERSE, _Turn.ROTATE_90, _Turn.ROTATE_270)
    return np.asarray(image), size[::-1] if sideways else size


def reduction_for(scale: float) -> int:
    """Return the largest power of two by which a photo may shrink and still have `scale` of its size."""
    return 2 ** max(0, math.floor(-math.log2(scale)))


def _eight_bits(image: Image.Image) -> Image.Image:
    """Return the image in mode L, RGB or CMYK, with transparent areas on white."""
    if image.mode in ("I", "F") or image.mode.startswith("I;16"):
        full_scale = 1 if image.mode == "F" else 65535
        return Image.fromarray(np.rint(np.asarray(image).clip(0, full_scale) * (255 / full_scale)).astype(np.uint8))
    if image.has_transparency_data:
        flat = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
        return flat.convert("L" if image.mode in ("L", "LA") else "RGB")
    return image if image.mode in ("L", "RGB", "CMYK") else image.convert("RGB")


def _to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if profile and (transform := _transform(profile, image.mode)):
        return transform.apply(image)
    return image if image.mode == "RGB" else image.convert("RGB")


@functools.lru_cache(maxsize=32)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """Return None for a profile that is sRGB in effect, or that is broken, which viewers ignore too."""
    try:
        transform = ImageCms.buildTransform(io.BytesIO(profile), SRGB, mode, "RGB", flags=ImageCms.Flags.NOCACHE)
    except ImageCms.PyCMSError:
        return None
    if mode == "RGB":
        colours = (np.indices((6, 6, 6)).reshape(3, 1, -1).T * 51).astype(np.uint8)
        if np.abs(np.asarray(transform.apply(Image.fromarray(colours)), int) - colours).max() <= 1:
            return None
    return transform
