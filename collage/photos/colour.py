"""Bring an image's colours to sRGB."""

import functools
import io
import struct

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageCms

from collage.photos.formats import exif_of

SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))
# The profile's header has the time that it was made. A fixed one lets the same picture give the same file.
SRGB_TAG = SRGB.tobytes()[:24] + struct.pack(">6H", 2000, 1, 1, 0, 0, 0) + SRGB.tobytes()[36:]
# The chromaticities of red, green and blue, for spaces that files name without a profile. All have white at D65.
PRIMARIES = {
    "sRGB": ((0.64, 0.33), (0.30, 0.60), (0.15, 0.06)),
    "Adobe RGB": ((0.64, 0.33), (0.21, 0.71), (0.15, 0.06)),
    "Display P3": ((0.68, 0.32), (0.265, 0.69), (0.15, 0.06)),
    "BT.2020": ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046)),
}
D65 = (0.3127, 0.3290)
HEIF_PRIMARIES = {9: "BT.2020", 12: "Display P3"}
ADOBE_GAMMA = 563 / 256
LINEAR_STEPS = 2**16 - 1


def declared_space(image: Image.Image) -> bytes | str | None:
    """Return the image's ICC profile, or else the name of the space that it says it is in."""
    profile = image.info.get("icc_profile")
    if profile:
        return bytes(profile)
    exif = exif_of(image) if image.format in ("JPEG", "MPO") else Image.Exif()
    if ExifTags.IFD.Exif in exif:
        has_index = ExifTags.IFD.Interop in exif.get_ifd(ExifTags.IFD.Exif)
        if has_index and exif.get_ifd(ExifTags.IFD.Interop).get(ExifTags.Interop.InteropIndex) == "R03":
            return "Adobe RGB"  # this is how cameras mark it
    return HEIF_PRIMARIES.get(image.info.get("nclx_profile", {}).get("color_primaries"))


def to_srgb(image: Image.Image, space: bytes | str | None) -> Image.Image:
    """Take mode L, RGB or CMYK; return RGB."""
    transform = _transform(space, image.mode) if isinstance(space, bytes) else None
    if transform:
        return transform.apply(image)
    if isinstance(space, str) and image.mode == "RGB":
        to_linear, matrix, from_linear = _tables(space)
        linear: np.ndarray = cv2.transform(cv2.LUT(np.asarray(image), to_linear), matrix)
        return Image.fromarray(from_linear[linear])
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


@functools.cache
def _tables(space: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    levels = np.linspace(0, 1, 256)
    srgb = np.where(levels < 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    to_linear = np.rint(LINEAR_STEPS * (levels**ADOBE_GAMMA if space == "Adobe RGB" else srgb)).astype(np.uint16)
    from_linear = np.rint(np.interp(np.arange(LINEAR_STEPS + 1), LINEAR_STEPS * srgb, np.arange(256))).astype(np.uint8)
    return to_linear, np.linalg.solve(_to_xyz("sRGB"), _to_xyz(space)), from_linear


def _to_xyz(space: str) -> np.ndarray:
    *columns, white = (np.array([x, y, 1 - x - y]) / y for x, y in (*PRIMARIES[space], D65))
    return np.transpose(columns) * np.linalg.solve(np.transpose(columns), white)
