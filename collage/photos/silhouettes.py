"""Trace the outline of a silhouette, a logo or some letters."""

import functools

import cv2
import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry
from skimage.measure import find_contours

from collage.errors import CollageError
from collage.photos.photo import Photo
from collage.text.fonts import font_set
from collage.text.setting import Block, Paragraph, PlacedBlock, is_rtl, missing_letters, pixels_of

SIDE = 1600  # pixels at which a picture is traced
SPECK = 1e-3  # share of a silhouette's area below which a part or a hole is dropped
MOST_POINTS = 1500
TYPE_SIZE, LEADING = 500, 1.12  # the distance between lines, over the height of a capital
HEAVY = 900  # the font's weight
THICKENING, TRACKING = 0.018, 0.03  # of the type size: they make it heavier still, and keep its letters apart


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
    fonts = font_set("sans")
    missing = missing_letters(text, fonts)
    if missing:
        raise CollageError(f"Bad shape_text. No font has {missing!r}. Give a picture as the shape instead.")
    words = [_word(Block((Paragraph(word, weight=HEAVY, tracking=_tracking(word)),), fonts)) for word in text.split()]
    arrangements = (_in_lines(words, count, is_rtl(text)) for count in range(1, len(words) + 1))
    return min(arrangements, key=lambda found: max(np.subtract(found.bounds[2:], found.bounds[:2]) / (aspect, 1)))


def _tracking(word: str) -> float:
    """Latin, Greek and Cyrillic letters are kept apart. Those of other scripts may have to join."""
    return TRACKING if all(letter < "\u0480" for letter in word) else 0.0


def _word(block: Block) -> BaseGeometry:
    size = round((block.extent[0] + 1) * TYPE_SIZE), 2 * TYPE_SIZE
    opacity = pixels_of(PlacedBlock(block, size[0] / 2, size[1] / 2, TYPE_SIZE), size)[..., 3]
    return _traced(opacity, 127.5, repr(block.text)).buffer(THICKENING * TYPE_SIZE, join_style="mitre", mitre_limit=2)


def _in_lines(words: list[BaseGeometry], count: int, backwards: bool) -> BaseGeometry:
    """Set words in this many centred lines of about equal length."""
    widths = np.array([word.bounds[2] - word.bounds[0] for word in words]) + 0.25 * TYPE_SIZE
    lines = ((widths.cumsum() - widths / 2) / widths.sum() * count).astype(int)
    placed, y = [], 0.0
    for line in np.unique(lines):
        chosen = np.flatnonzero(lines == line)[:: -1 if backwards else 1]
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
