"""Judge which of a book's photos deserve the most room, and which can cover a page, a spread or the cover."""

import math
from collections.abc import Sequence

import numpy as np

from collage.layout.flow import Wishes
from collage.layout.tiles import WHOLE_CANVAS
from collage.options import Design
from collage.pages import captioning, picking
from collage.pages.fitting import UNNOTICED, content_of, plan_as_directed
from collage.pages.items import PhotoItem
from collage.pages.leaves import Leaf
from collage.pages.page import Page
from collage.pages.views import HEAD, View, carrier_of, window_of, worth_at
from collage.photos.album import ScoredPhoto
from scoring.subjects import KINDS

LEAST_PPI = 150  # below this a print looks soft
# These were chosen by eye, on books of validation photos.
RANKS, SHARES = (0, 0.3, 0.75, 0.86, 1), (0.16, 0.22, 0.32, 0.75, 1.05)  # of a page, by a photo's rank in merit
SMALLEST = 0.2  # share of a page below which photos are not held for their lack of pixels, if most of them lack them
MOST_DAMAGE = {"page": 0.16, "spread": 0.22}
BUSY_FOLD = 0.45  # importance that must not lie in the fold
ROOM_TO_CROP = 0.93  # of a photo's sides: what is left must still print sharp. By judgement, not fitted
TITLE_BANDS = ((0.05, 0.27), (0.73, 0.95))  # where a cover's title is likely to go


def merits(photos: Sequence[ScoredPhoto]) -> np.ndarray:
    """Return each photo's claim to room: it is sharp, large and lively, shows a face, and repeats no better one."""
    found = np.array([picking.quality(photo) + _appeal(photo) for photo in photos])
    has_better_twin = ((picking.similarities(photos) > picking.ALIKE) & (found > found[:, None])).any(1)
    return found - 0.3 * has_better_twin


def wishes_of(design: Design, items: Sequence[PhotoItem], photos: Sequence[ScoredPhoto], page: float) -> Wishes:
    """Return the room that each photo deserves. `page` is the area within a page's margins, in pixels."""
    ranks = (merits(photos).argsort(kind="stable").argsort() + 0.5) / len(photos)
    weights = np.array([item.direction.weight for item in items])
    shares = np.interp(ranks, RANKS, SHARES)
    shares = np.where(weights > 1, SHARES[-1] * weights / 2, np.where(weights < 1, SHARES[1] * weights, shares))
    most = np.array([math.prod(photo.analysis.size) for photo in photos]) * (ROOM_TO_CROP * design.dpi / LEAST_PPI) ** 2
    most *= max(1, SMALLEST * page / np.median(most))
    has_text = [bool(text) or design.captions == "date" for text in captioning.own_captions(items, photos, design)]
    strip = captioning.book_strip(design) * (design.caption_position != "on" and not design.lower_edge)
    return Wishes(
        np.minimum(shares, 1.5), most, strip * np.array(has_text, float), np.array(list(map(_leeway, photos)))
    )


def bleeding_damage(design: Design, item: PhotoItem, photo: ScoredPhoto, leaf: Leaf) -> float:
    """Return the damage of a photo that covers a page or a spread, or infinity if that would harm it or print soft."""
    extent = design.full_size[0] + design.size[0] * (leaf.extent == "spread"), design.full_size[1]
    if np.divide(extent, photo.analysis.size).max() > design.dpi / LEAST_PPI or item.direction.uncut:
        return math.inf
    if photo.analysis.loss(extent[0] / extent[1]) > 1.5 * MOST_DAMAGE[leaf.extent]:
        return math.inf
    page = Page(id=0, leaf=leaf, items=(item,)).on_tiles(WHOLE_CANVAS, design)
    view = View.of(page, page.photo_items[0], design)
    content = content_of(photo, item.direction, view.visibility)
    _, warp, damage = plan_as_directed(content, item.direction, view.placement.size, carrier_of(page, item, design))
    window, fold = window_of(warp), view.area.fold
    if damage.total > MOST_DAMAGE[leaf.extent] or damage.faces > 0.01:
        return math.inf
    if fold:
        heaviest, _ = _within(photo, window, np.divide(fold, extent[0]).tolist(), (0, 1))
        if heaviest > BUSY_FOLD:
            return math.inf
    if leaf.is_cover and design.has_title:
        heaviest, mean = min((_within(photo, window, (0.15, 0.85), band) for band in TITLE_BANDS), key=sum)
        return damage.total + (mean if heaviest < HEAD else math.inf)
    return damage.total


def _leeway(photo: ScoredPhoto) -> tuple[float, float]:
    """Return a photo's row of `Wishes.leeway`."""
    found = photo.analysis.found
    boxes = np.vstack([found.heads, found.boxes[found.kinds != KINDS.index("object")]])
    if not len(boxes):
        return -math.inf, math.inf
    width, height = np.log((1.05 * (boxes[:, 2:].max(0) - boxes[:, :2].min(0))).clip(0.01, 1)).tolist()
    return width - UNNOTICED, UNNOTICED - height


def _appeal(photo: ScoredPhoto) -> float:
    analysis = photo.analysis
    heads = analysis.found.heads
    nearness = min(1.0, 5 * float((heads[:, 3] - heads[:, 1]).max(initial=0)))
    colour, contrast = photo.original.liveliness
    return 0.1 * nearness + 0.05 * analysis.object_oriented + 0.4 * min(colour, 0.3) + 0.2 * min(1.0, contrast / 0.7)


def _within(
    photo: ScoredPhoto, window: Sequence[float], across: Sequence[float], down: Sequence[float]
) -> tuple[float, float]:
    """Return the most and the mean worth in a part of a window."""
    xs = window[0] + (window[2] - window[0]) * np.linspace(across[0], across[1], 32)
    ys = window[1] + (window[3] - window[1]) * np.linspace(down[0], down[1], 32)
    points = np.stack(np.meshgrid(xs, ys), -1).reshape(-1, 2)
    values = worth_at(photo, points)
    return float(values.max()), float(values.mean())
