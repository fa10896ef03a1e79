"""Where things lie on a canvas, in pixels: the region that the tiles divide, and the room for text around it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from carriers.sizes import Size
from carriers.warps import WHOLE, Window
from collage.errors import CollageError
from collage.layout.problem import pixel_boxes
from collage.options import Design
from collage.options.sites import OVERLAYS
from collage.pages.leaves import Leaf

Box = tuple[int, int, int, int]  # x, y, width, height
# A band for one line, and its type, over the side of a square as large as the canvas.
TITLE_HEIGHT, TITLE_TYPE = 0.1, 0.06
SUBTITLE = 0.45  # of the title's type size
LINE, LETTER = 1.25, 0.56  # a line's height and a typical letter's width, in type sizes
# A book's, as shares of the page's short side.
BOOK_MARGIN, COVER_MARGIN, BINDING, FOOT, HEADING_TYPE, NUMBER_TYPE = 0.065, 0.085, 0.035, 0.075, 0.034, 0.015
SUBHEADING = 0.55  # of the heading's type size
SHAPE_MARGIN = 0.04  # of the canvas's short side
OVERLAP = 0.13  # of a typical cell's side, by which a blend's photos reach past their cells
LEAST_CLEAR = 0.15  # share of a cell in which it is still worth keeping faces


@dataclass(frozen=True)
class PageArea:
    """A tile is its cell and a gap to the right and below, so the `region` is one gap larger than what shows."""

    origin: tuple[int, int]
    region: Size
    gap: int
    title: Box | None
    trim: Window  # left, top, right and bottom of the finished print, less the bands that a site draws over
    avatar: Window | None = None  # where a site puts the profile picture
    heading: Box | None = None
    foot: Box | None = None  # where a book's page has its number
    fold: tuple[int, int] | None = None  # from where to where the binding hides a photo

    @classmethod
    def of(cls, design: Design, leaf: Leaf | None = None) -> "PageArea":
        if leaf:
            return cls._of_margins(design, leaf) if leaf.extent == "margins" else cls._of_bleed(design, leaf)
        (width, height), gap = design.full_size, 0 if design.layout == "blend" else design.gap
        margin = design.margin
        if margin is None:
            margin = max(gap, round(SHAPE_MARGIN * min(design.size)) if design.has_shape else 0)
        overlays = OVERLAYS[design.keep_clear or "none"]
        above, below = (design.bleed + round(share * design.size[1]) for share in (overlays.top, overlays.bottom))
        inset = margin and margin + design.bleed  # with no margin, the photos run on into the bleed
        top, bottom = max(inset, above * bool(overlays.top)), height - max(inset, below * bool(overlays.bottom))
        title = None
        if design.has_title and design.title_position in ("auto", "above", "below"):
            band = title_band(design)
            side, tall = design.bleed + max(margin, round(0.55 * title_size(design))), band + margin - margin // 2
            if design.title_position == "below":
                bottom = height - below - margin - band
                title = side, bottom, width - 2 * side, tall
            else:
                top = above + margin + band
                title = side, top - tall, width - 2 * side, tall
        _check_room(design, width - 2 * inset, bottom - top, margin)
        region = width - 2 * inset + gap, bottom - top + gap
        trim, avatar = (design.bleed, above, width - design.bleed, height - below), None
        if overlays.avatar:
            avatar = tuple((np.multiply(overlays.avatar, design.size * 2) + design.bleed).tolist())
        return cls((inset, top), region, gap, title, trim, avatar)

    @classmethod
    def _of_margins(cls, design: Design, leaf: Leaf) -> "PageArea":
        """A heading, or the cover's title, moves with the photos if they leave some of the room blank."""
        (width, height), bleed, side = design.size, design.bleed, min(design.size)
        margin = (
            round((COVER_MARGIN if leaf.is_cover else BOOK_MARGIN) * side) if design.margin is None else design.margin
        )
        gap, binding = 0 if design.layout == "blend" else design.gap, 0 if leaf.is_cover else _binding(design)
        left, right = bleed + margin + binding * leaf.is_right, bleed + width - margin - binding * (not leaf.is_right)
        foot = 0 if leaf.is_cover or design.page_numbers == "none" else round(FOOT * side)
        band = _band(design, leaf)
        is_below = leaf.is_cover and design.title_position != "above"
        top, bottom = bleed + margin + band * (not is_below), bleed + height - max(margin, foot) - band * is_below
        _check_room(design, right - left, bottom - top, margin)
        room = np.array([right - left + gap, bottom - top + gap])
        start, end = np.rint(np.reshape(leaf.window, (2, 2)) * room + (left, top)).astype(int).tolist()
        x = left if leaf.is_cover else min(start[0], (left + right) // 2)
        words = (x, end[1] - gap if is_below else start[1] - band, right - x, band) if band else None
        return cls(
            (start[0], start[1]),
            (end[0] - start[0], end[1] - start[1]),
            gap,
            words if leaf.is_cover else None,
            (bleed, bleed, bleed + width, bleed + height),
            heading=None if leaf.is_cover else words,
            foot=(left, bleed + height - foot, right - left, foot * 2 // 3) if foot else None,
        )

    @classmethod
    def _of_bleed(cls, design: Design, leaf: Leaf) -> "PageArea":
        """A spread reaches over to the page opposite, beyond this one's canvas."""
        (width, height), bleed, binding = design.size, design.bleed, _binding(design)
        if leaf.extent == "page":
            trim = bleed + binding * leaf.is_right, bleed, bleed + width - binding * (not leaf.is_right), bleed + height
            return cls((0, 0), design.full_size, 0, None, trim)
        x = -width * leaf.is_right
        region, middle = (2 * width + 2 * bleed, height + 2 * bleed), x + bleed + width
        trim = x + bleed, bleed, middle + width, bleed + height
        return cls((x, 0), region, 0, None, trim, fold=(middle - binding, middle + binding))

    def boxes(self, tiles: np.ndarray) -> list[Box]:
        boxes = pixel_boxes(tiles, self.region, self.gap) + np.array([*self.origin, 0, 0])
        if boxes[:, 2:].min() < 1:
            raise CollageError(f"The canvas is too small for these {len(tiles)} cells with a gap of {self.gap}.")
        return [(x, y, width, height) for x, y, width, height in boxes.tolist()]

    def overlapping_boxes(self, tiles: np.ndarray) -> list[Box]:
        """Return the boxes of a blend, each of which reaches into its neighbours."""
        boxes = np.array(self.boxes(tiles))
        overlap = math.ceil(OVERLAP * math.sqrt(math.prod(self.region) / len(tiles)))
        lows, highs = boxes[:, :2], boxes[:, :2] + boxes[:, 2:]
        lows, highs = np.maximum(lows - overlap, lows.min(0)), np.minimum(highs + overlap, highs.max(0))
        return [(x, y, width, height) for x, y, width, height in np.hstack([lows, highs - lows]).tolist()]

    def holding(self, extent: Sequence[float]) -> tuple[float, float, float]:
        """Return the scale, x and y at which a shape of this width and height is centred, as large as fits."""
        scale = float(np.divide(self.region, extent).min())
        x, y = (np.add(self.origin, (self.region - np.multiply(extent, scale) - self.gap) / 2)).tolist()
        return scale, x, y

    def untrimmed(self, box: Box, within: Box | None = None) -> Window:
        """Return the part of a box, in fractions of it, that no trim or site hides, and that is `within` another."""
        x, y, width, height = within or box
        parts = [self.trim]
        if self.avatar:  # it lies in the bottom left corner
            parts = [(self.avatar[2], *self.trim[1:]), (*self.trim[:3], self.avatar[1])]
        corners = np.clip(np.reshape(parts, (-1, 2, 2)), (x, y), (x + width, y + height))
        areas = np.diff(corners, axis=1).prod((1, 2)) / (width * height)
        left, top, right, bottom = ((corners[areas.argmax()] - box[:2]) / box[2:]).ravel().tolist()
        return (left, top, right, bottom) if areas.max() > (LEAST_CLEAR if self.avatar else 0) else WHOLE

    def to_canvas(self, axis: int, fraction: float) -> float:
        """Return the pixel position of the middle of the gap at this fraction of the region."""
        return self.origin[axis] + fraction * self.region[axis] - self.gap / 2

    def to_region(self, axis: int, pixels: float) -> float:
        return (pixels + self.gap / 2 - self.origin[axis]) / self.region[axis]


def title_size(design: Design) -> float:
    """Return the title's type size, unless that is too large for its room."""
    return design.title_size or TITLE_TYPE * min(math.sqrt(math.prod(design.size)), 2.5 * design.size[1])


def title_band(design: Design) -> int:
    """Return the height of a band for the title's lines as they were typed. With a size given, long ones count more."""
    size = title_size(design)

    def lines(text: str, scale: float) -> float:
        letters = max(1, 0.85 * design.size[0] / (LETTER * scale * size)) if design.title_size else math.inf
        return scale * sum(max(1, math.ceil(len(line) / letters)) for line in text.splitlines())

    more = lines(design.title, 1) + lines(design.subtitle, SUBTITLE) - 1
    return round(min(size * (TITLE_HEIGHT / TITLE_TYPE + LINE * more), 0.45 * design.size[1]))


def _band(design: Design, leaf: Leaf) -> int:
    if leaf.is_cover:
        return title_band(design) + round(0.4 * title_size(design)) if design.has_title else 0
    lines = len(leaf.heading.splitlines()) + SUBHEADING * len(leaf.subheading.splitlines())
    return round(HEADING_TYPE * min(design.size) * (LINE * min(lines, 4) + 0.7)) if lines else 0


def _binding(design: Design) -> int:
    return min(round(BINDING * min(design.size)) if design.binding is None else design.binding, design.size[0] // 3)


def _check_room(design: Design, width: int, height: int, margin: int) -> None:
    if min(width, height) <= 0:
        raise CollageError(
            f"The canvas, {design.size[0]}x{design.size[1]}, is too small for a margin or gap of {margin}."
        )
