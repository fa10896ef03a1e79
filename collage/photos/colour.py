"""Bring an image's colours to sRGB."""

import functools
import io
import re
import struct
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageCms

from carriers.backend.compiling import compiled
from collage.photos.formats import exif_of

BAND = 100_000  # pixels that are converted at a time, so that the copies along the way stay small
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))
# The profile's header has the time that it was made. A fixed one lets the same picture give the same file.
SRGB_TAG = SRGB.tobytes()[:24] + struct.pack(">6H", 2000, 1, 1, 0, 0, 0) + SRGB.tobytes()[36:]
Point = tuple[float, float]
# The chromaticities of red, green and blue, by their numbers in ITU-T H.273. A viewer adapts to any white but D65.
PRIMARIES = {
    1: ((0.64, 0.33), (0.30, 0.60), (0.15, 0.06)),  # sRGB
    4: ((0.67, 0.33), (0.21, 0.71), (0.14, 0.08)),  # NTSC of 1953
    5: ((0.64, 0.33), (0.29, 0.60), (0.15, 0.06)),  # PAL
    6: ((0.63, 0.34), (0.31, 0.595), (0.155, 0.07)),  # SMPTE C
    7: ((0.63, 0.34), (0.31, 0.595), (0.155, 0.07)),
    8: ((0.681, 0.319), (0.243, 0.692), (0.145, 0.049)),  # film
    9: ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046)),  # BT.2020
    11: ((0.68, 0.32), (0.265, 0.69), (0.15, 0.06)),  # DCI-P3
    12: ((0.68, 0.32), (0.265, 0.69), (0.15, 0.06)),  # Display P3
    22: ((0.63, 0.34), (0.295, 0.605), (0.155, 0.077)),  # EBU 3213
}
D65 = (0.3127, 0.3290)
CURVES: dict[int, float | str] = {4: 2.2, 5: 2.8, 8: 1.0, 16: "PQ", 17: 2.6, 18: "HLG"}  # viewers show others as sRGB's
PAPER_WHITE_NITS, PAPER_WHITE_HLG = 203, 0.265  # by ITU-R BT.2408
KNEE = 0.6  # of paper white: from here on, HDR highlights are rolled off
LINEAR_STEPS = 2**16 - 1
# Solid inks on coated paper, in sRGB, by whether there is cyan, magenta and yellow. Black ink darkens any of them.
INKS = np.array(
    [
        [[(255, 255, 255), (255, 242, 0)], [(236, 0, 140), (237, 28, 36)]],
        [[(0, 174, 239), (0, 166, 81)], [(46, 49, 146), (54, 54, 57)]],
    ],
    np.float32,
)
BLACK_INK = np.array([35, 31, 32], np.float32) / 255


class Space(NamedTuple):
    """RGB that a file describes without a profile. The `curve` is a gamma, or sRGB, PQ or HLG."""

    primaries: tuple[Point, ...] = PRIMARIES[1]
    white: Point = D65
    curve: float | str = "sRGB"


ADOBE_RGB = Space(((0.64, 0.33), (0.21, 0.71), (0.15, 0.06)), curve=563 / 256)
DISPLAY_P3 = Space(PRIMARIES[12])


def declared_space(image: Image.Image) -> bytes | Space | None:
    """Return the image's ICC profile, or else the space that it says it is in. Return None for sRGB."""
    profile = image.info.get("icc_profile")
    profile = profile if isinstance(profile, bytes) else b""
    codes = image.info.get("nclx_profile") or {}
    named = _named(codes.get("color_primaries", 1), codes.get("transfer_characteristics", 0))
    for space in named, _named_in(profile):
        if space.curve in ("PQ", "HLG"):  # which a profile's own curves cannot describe
            return space
    if profile:
        return _known_as(profile) if image.mode == "RGB" else profile
    if not codes and "srgb" not in image.info:
        named = _of_png(image.info) if image.format == "PNG" else _of_exif(image)
    return None if named == Space() else named


def _named(primaries: int, curve: int) -> Space:
    return Space(PRIMARIES.get(primaries, PRIMARIES[1]), curve=CURVES.get(curve, "sRGB"))


def _named_in(profile: bytes) -> Space:
    """Since version 4.4, a profile may hold those numbers in a tag."""
    tag = re.search(rb"cicp\0{4}(.)(.)\0[\0\x01]", profile[128:], re.DOTALL)
    return _named(tag[1][0], tag[2][0]) if tag else Space()


def _of_png(info: dict[Any, Any]) -> Space:
    gamma = info.get("gamma", 0)
    return _measured(info.get("chromaticity", ()), 1 / gamma if gamma else 0)


def _of_exif(image: Image.Image) -> Space:
    """Cameras mark Adobe RGB by an index. TIFF has tags for the primaries, and EXIF one for the gamma."""
    if exif_of(image, ExifTags.IFD.Interop).get(ExifTags.Interop.InteropIndex) == "R03":
        return ADOBE_RGB
    tags, gamma = exif_of(image), exif_of(image, ExifTags.IFD.Exif).get(ExifTags.Base.Gamma, 0)
    try:
        points = [*tags.get(ExifTags.Base.WhitePoint, D65), *tags.get(ExifTags.Base.PrimaryChromaticities, ())]
        return _measured(list(map(float, points)), float(gamma))
    except (TypeError, ValueError):
        return Space()


def _measured(chromaticities: Sequence[float], gamma: float) -> Space:
    """Take x and y of white, red, green and blue. Values that no display has count as none."""
    space, points = Space(), np.array(chromaticities)
    if 0.1 <= gamma <= 10 and abs(gamma - 2.2) > 0.05:  # about 2.2 is how most programs write sRGB
        space = space._replace(curve=gamma)
    if len(points) == 8 and points[1::2].min() > 0 and points.max() <= 1:
        white, *primaries = ((x, y) for x, y in points.reshape(4, 2).tolist())
        is_a_triangle = abs(np.linalg.det(np.column_stack([primaries, np.ones(3)]))) > 0.01
        if is_a_triangle and not np.allclose([white, *primaries], [D65, *PRIMARIES[1]], atol=0.002):
            space = space._replace(primaries=tuple(primaries), white=white)
    return space


def to_srgb(image: Image.Image, space: bytes | Space | None) -> Image.Image:
    """Take mode L, RGB or CMYK; return RGB."""
    transform = _transform(space, image.mode) if isinstance(space, bytes) else None
    if transform:
        return transform.apply(image)
    if image.mode == "CMYK":
        return _as_ink(image)
    if isinstance(space, Space):
        return Image.fromarray(converted(np.asarray(image.convert("RGB")), space))
    return image if image.mode == "RGB" else image.convert("RGB")


def converted(rgb: np.ndarray, space: bytes | Space) -> np.ndarray:
    """Return the pixels in sRGB. To spare a copy, the array itself is changed if it can be."""
    rgb = np.require(rgb, requirements=["CONTIGUOUS", "WRITEABLE"])
    if isinstance(space, Space):
        _convert(rgb.reshape(-1, 3), *_tables(space))
    elif transform := _transform(space, "RGB"):
        rows = max(1, BAND // rgb.shape[1])
        for top in range(0, len(rgb), rows):
            rgb[top : top + rows] = np.asarray(transform.apply(Image.fromarray(rgb[top : top + rows])))
    return rgb


@compiled
def _convert(pixels: np.ndarray, to_linear: np.ndarray, matrix: np.ndarray, from_linear: np.ndarray) -> None:
    """In a fifth of LittleCMS's time, which matters since phones tag every photo as Display P3."""
    for at in range(len(pixels)):
        red, green, blue = to_linear[pixels[at, 0]], to_linear[pixels[at, 1]], to_linear[pixels[at, 2]]
        for channel in range(3):
            light = matrix[channel, 0] * red + matrix[channel, 1] * green + matrix[channel, 2] * blue
            pixels[at, channel] = from_linear[min(max(int(light), 0), LINEAR_STEPS)]


def _as_ink(image: Image.Image) -> Image.Image:
    """Mix the solid inks by the area that each covers, as Neugebauer's model does."""
    *shares, black = np.moveaxis(np.asarray(image)[..., None] / np.float32(255), 2, 0)
    mixed = np.einsum(
        "...c,...m,...y,cmyk->...k", *(np.dstack([1 - each, each]) for each in shares), INKS, optimize=True
    )
    return Image.fromarray(np.rint(mixed * (1 - black * (1 - BLACK_INK))).astype(np.uint8))


@functools.lru_cache(maxsize=32)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """Return None for a profile that is broken, which viewers ignore too."""
    try:
        return ImageCms.buildTransform(io.BytesIO(profile), SRGB, mode, "RGB", flags=ImageCms.Flags.NOCACHE)
    except ImageCms.PyCMSError:
        return None


@functools.lru_cache(maxsize=32)
def _known_as(profile: bytes) -> bytes | Space | None:
    """Return None for an RGB profile that is sRGB in effect, Display P3 for one that is that, or else the profile."""
    colours = Image.fromarray((np.indices((6, 6, 6)).reshape(3, 1, -1).T * 51).astype(np.uint8))
    shown = np.asarray(to_srgb(colours, profile), int)
    for space in None, DISPLAY_P3:
        if np.abs(shown - to_srgb(colours, space)).max() <= 1:
            return space
    return profile


@functools.lru_cache(maxsize=32)
def _tables(space: Space) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    to_linear, srgb = (LINEAR_STEPS * _linear(curve) for curve in (space.curve, "sRGB"))
    from_linear = np.rint(np.interp(np.arange(LINEAR_STEPS + 1), srgb, np.arange(256))).astype(np.uint8)
    matrix = np.linalg.solve(_to_xyz(Space()), _to_xyz(space))
    matrix /= matrix.sum(1, keepdims=True).clip(1e-3)  # so that its white stays white
    return to_linear.astype(np.float32), matrix.astype(np.float32), from_linear


def _linear(curve: float | str) -> np.ndarray:
    """Return the light of each of the 256 levels, from 0 to 1. PQ and HLG are those of ITU-R BT.2100."""
    levels = np.linspace(0, 1, 256)
    if curve == "sRGB":
        return np.where(levels < 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    if not isinstance(curve, str):
        return levels**curve
    if curve == "PQ":
        root = levels ** (1 / 78.84375)
        light = (
            10_000 / PAPER_WHITE_NITS * ((root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593018)
        )
    else:
        scene = np.where(levels <= 0.5, levels**2 / 3, (np.exp((levels - 0.55991073) / 0.17883277) + 0.28466892) / 12)
        light = (scene / PAPER_WHITE_HLG) ** 1.2
    return np.where(light < KNEE, light, 1 - (1 - KNEE) * np.exp((KNEE - light) / (1 - KNEE)))


def _to_xyz(space: Space) -> np.ndarray:
    *columns, white = (np.array([x, y, 1 - x - y]) / y for x, y in (*space.primaries, space.white))
    return np.transpose(columns) * np.linalg.solve(np.transpose(columns), white)
