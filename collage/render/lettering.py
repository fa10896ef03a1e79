"""Titles and captions."""

import functools
import io
import itertools
import os
import threading
import unicodedata

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from carriers.backend.device import to_host
from carriers.backend.maps import bilinear
from carriers.measure.visibility import Visibility
from carriers.sizes import Size
from carriers.warps import Warp, Window
from collage.errors import CollageError
from collage.photos.stamps import Stamp, stamp_of
from scoring import Analysis

FONT_VARIABLE = "COLLAGE_FONT"
CAPTION_HEIGHT = 0.075  # of the side of a square as large as the typical cell
TYPE_SIZE = 0.6  # of the height of the box that holds it
Ink = tuple[int, ...]  # red, green, blue and alpha
WHITE, BLACK = (255, 255, 255, 255), (28, 28, 30, 255)
_fonts = threading.Lock()


def font_stamp() -> Stamp | None:
    """Return what identifies the user's font, or None for the built-in one."""
    name = os.environ.get(FONT_VARIABLE)
    return stamp_of(os.path.expanduser(name)) if name else None


def check_letters(text: str) -> None:
    """Refuse text that would come out as empty boxes."""
    font = _font(16)
    with _fonts:
        absent = bytes(font.getmask("\U0010ffff"))
        missing = [c for c in dict.fromkeys(text) if _is_visible(c) and bytes(font.getmask(c)) == absent]
    if missing:
        raise CollageError(
            f"The font has no {''.join(missing)!r} for {text!r}. Set {FONT_VARIABLE} to a font file that does."
        )


def caption_spot(
    text: str,
    height: int,
    size: Size,
    inset: int,
    warp: Warp,
    analysis: Analysis,
    visibility: Visibility,
    *,
    may_cover_heads: bool,
) -> Window | None:
    """Return a window of the cell that is in view and clear of heads, where it hides least. None if there is none.

    It is in a corner, unless the cell's outline or other items hide those.
    """
    start, end = np.reshape(visibility.window, (2, 2)) * size + [[inset], [-inset]]
    widest = min(round(_length(text) * TYPE_SIZE * height) + height, end[0] - start[0])
    is_boxy, heads, spots = visibility.mask.min() == 1, analysis.found.heads, []
    if widest < height or end[1] - start[1] < (1 if may_cover_heads else 2) * height:
        return None
    steps = np.linspace(0, 1, 2 if is_boxy else 7)
    for width in [widest] if is_boxy else widest * np.array([1, 0.7, 0.45]):
        for up, across in itertools.product(steps, steps):
            x, y = start[0] + across * (end[0] - start[0] - width), end[1] - height - up * (end[1] - start[1] - height)
            columns, rows = np.array([x, x + width]) / size[0], np.array([y, y + height]) / size[1]
            if visibility.shares(columns, rows).item() < 0.985:
                continue
            xs, ys = warp.xp.linspace(*columns.tolist(), 96), warp.xp.linspace(*rows.tolist(), 8)
            points = to_host(warp.sample(xs, ys)).reshape(-1, 1, 2)
            on_heads = np.any(((points > heads[:, :2]) & (points < heads[:, 2:])).all(2), axis=1).mean()
            if may_cover_heads or not on_heads:
                hidden = bilinear(analysis.importance[..., None], *points.T).mean() + 5 * on_heads + (on_heads > 0)
                reluctance = 0.1 * up + 0.05 * across + 1 - width / widest
                spots.append(
                    (hidden + reluctance, (float(columns[0]), float(rows[0]), float(columns[1]), float(rows[1])))
                )
    return min(spots)[1] if spots else None


def ink_for(ground: np.ndarray) -> Ink:
    """Return black or white, whichever reads best on these RGB or premultiplied RGBA pixels, seen over white."""
    mean = ground.mean((0, 1)) if ground.size else np.full(3, 255)
    brightness = mean[:3] @ (0.299, 0.587, 0.114) + (255 - mean[3] if len(mean) == 4 else 0)
    return WHITE if brightness < 140 else BLACK


def lettering(text: str, size: Size, ink: Ink, *, label: bool = False) -> np.ndarray:
    """Return text in the middle of a box, perhaps on a dark label, as premultiplied RGBA."""
    width, height = size
    layer = Image.new("RGBA", (2 * width, 2 * height), (*ink[:3], 0))
    draw = ImageDraw.Draw(layer)
    if label:
        draw.rounded_rectangle((0, 0, layer.width - 1, layer.height - 1), height, (0, 0, 0, 165))
    font = _font(max(1, int(min(TYPE_SIZE * layer.height, (layer.width - height * label) / _length(text)))))
    with _fonts:
        draw.text((width, height + 0.33 * font.size), unicodedata.normalize("NFC", text), ink, font, "ms")
    return np.asarray(layer.convert("RGBa").reduce(2))


def _length(text: str) -> float:
    """In type sizes."""
    with _fonts:
        return max(_font(100).getlength(text), 1) / 100


def _is_visible(letter: str) -> bool:
    return unicodedata.category(letter)[0] not in "CZM"


def _font(size: int) -> ImageFont.FreeTypeFont:
    return _load(font_stamp(), size)


@functools.lru_cache(maxsize=16)
def _load(font: Stamp | None, size: int) -> ImageFont.FreeTypeFont:
    path = font.path if font else ""
    try:
        return ImageFont.truetype(path or io.BytesIO(_fira()), size)
    except OSError as error:
        raise CollageError(f"Cannot read the font {path}, which {FONT_VARIABLE} names: {error}.") from error


@functools.cache
def _fira() -> bytes:
    import pymupdf_fonts

    return bytes(pymupdf_fonts.myfont("figo"))
