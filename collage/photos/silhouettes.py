"""Trace the outline of a silhouette, a logo or some letters."""

import functools
import io

import cv2
import numpy as np
import shapely
from PIL import Image, ImageDraw, ImageFont
from shapely.geometry.base import BaseGeometry
from skimage.measure import find_contours

from collage.errors import CollageError
from collage.photos.photo import Photo

SIDE = 1600  # pixels at which a picture is traced
SPECK = 1e-3  # share of a silhouette's area below which a part or a hole is dropped
MOST_POINTS = 1500
TYPE_SIZE, LEADING = 500, 1.12  # the distance between lines, over the height of a capital
THICKENING, TRACKING = 0.03, 0.045  # of the type size: they make a bold face heavy, and keep its letters apart


def outline_of(picture: Photo) -> str:
    """Return, as well-known text, the outline of what is opaque in a picture or, if all is, of what is dark."""
    pixels = picture.working_copy()
    inside = 255 - pixels.rgb.min(2)  # so that a strong colour on white counts as dark
    if pixels.alpha is not None and pixels.alpha.min() < 128:
        inside = pixels.alpha
    if int(inside.max()) - int(inside.min()) < 32:
        raise CollageError(f"The shape {picture.name} shows no silhouette. Draw it dark on light, or on transparency.")
    scale = SIDE / max(inside.shape)
    size = max(1, round(inside.shape[1] * scale)), max(1, round(inside.shape[0] * scale))
    inside = cv2.resize(inside, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
    inside = cv2.GaussianBlur(inside, (0, 0), max(1.0, 0.7 * scale))  # a small picture's steps would show in print
    level = cv2.threshold(inside, 0, 255, cv2.THRESH_OTSU)[0]
    return str(shapely.to_wkt(_traced(inside, level + 0.5, picture.name), rounding_precision=2))


@functools.lru_cache(maxsize=8)
def lettered(text: str, aspect: float) -> BaseGeometry:
    """Return the outline of heavy letters, in as many lines as best fill a canvas of this width over height."""
    import pymupdf_fonts

    font = ImageFont.truetype(io.BytesIO(pymupdf_fonts.myfont("figbo")), TYPE_SIZE)
    absent = bytes(font.getmask("\U0010ffff"))
    missing = [letter for letter in dict.fromkeys(text) if letter != " " and bytes(font.getmask(letter)) == absent]
    if missing:
        raise CollageError(
            f"Bad shape_text. Its font has no {''.join(missing)!r}. Give a picture as the shape instead."
        )
    words = [_word(font, word) for word in text.split()]
    arrangements = (_in_lines(words, count) for count in range(1, len(words) + 1))
    return min(arrangements, key=lambda found: max(np.subtract(found.bounds[2:], found.bounds[:2]) / (aspect, 1)))


def _word(font: ImageFont.FreeTypeFont, word: str) -> BaseGeometry:
    """Latin, Greek and Cyrillic letters are spaced out one by one. Other scripts are shaped as a whole."""
    pieces, x, found = (
        list(word) if all(" " < c < "\u0300" or "\u0370" <= c < "\u0480" for c in word) else [word],
        0.0,
        [],
    )
    for at, piece in enumerate(pieces):
        image = Image.new("L", (round(font.getlength(piece)) + 2 * TYPE_SIZE, 2 * TYPE_SIZE))
        ImageDraw.Draw(image).text((TYPE_SIZE, 1.3 * TYPE_SIZE), piece, 255, font, "ls")
        heavy = _traced(np.asarray(image), 127.5, repr(word)).buffer(
            THICKENING * TYPE_SIZE, join_style="mitre", mitre_limit=2
        )
        found.append(shapely.affinity.translate(heavy, x))
        following = "".join(pieces[at + 1 : at + 2])
        x += font.getlength(piece + following) - font.getlength(following) + TRACKING * TYPE_SIZE
    return shapely.union_all(found)


def _in_lines(words: list[BaseGeometry], count: int) -> BaseGeometry:
    """Set words in this many centred lines of about equal length."""
    widths = np.array([word.bounds[2] - word.bounds[0] for word in words]) + 0.25 * TYPE_SIZE
    lines = ((widths.cumsum() - widths / 2) / widths.sum() * count).astype(int)
    placed, y = [], 0.0
    for line in np.unique(lines):
        chosen = np.flatnonzero(lines == line)
        _, top, _, bottom = shapely.total_bounds([words[at] for at in chosen])
        starts = widths[chosen].cumsum() - widths[chosen] - widths[chosen].sum() / 2
        for at, start in zip(chosen, starts, strict=True):
            placed.append(shapely.affinity.translate(words[at], start - words[at].bounds[0], y - top))
        y += bottom - top + (LEADING - 1) * 0.7 * TYPE_SIZE
    return shapely.union_all(placed)


def _traced(inside: np.ndarray, level: float, name: str) -> BaseGeometry:
    contours = [ring[:, ::-1] for ring in find_contours(np.pad(inside, 1), level) if len(ring) > 3]
    rings = sorted((shapely.Polygon(ring) for ring in contours), key=lambda ring: -ring.area)
    if not rings:
        raise CollageError(f"The shape {name} has nothing to fill.")
    kept = [ring for ring in rings if ring.area > SPECK * rings[0].area]
    outline, tolerance = functools.reduce(shapely.symmetric_difference, shapely.make_valid(kept)), 0.12
    outline = outline.buffer(0).simplify(tolerance)
    while shapely.get_num_coordinates(outline) > MOST_POINTS:
        tolerance *= 1.5
        if tolerance > 0.01 * SIDE:
            raise CollageError(f"The shape {name} has too much detail. Give a plain silhouette, not a photo.")
        outline = outline.simplify(tolerance)
    return outline
