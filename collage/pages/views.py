"""What a carrier is told of an item: the photo's place, and how much of it will be seen."""

from typing import NamedTuple

import numpy as np

from carriers.backend.maps import bilinear
from carriers.measure.visibility import Visibility
from carriers.warps import Warp, Window
from collage.options import Design
from collage.pages import outlines
from collage.pages.borders import inside_border
from collage.pages.items import PhotoItem, Placement
from collage.pages.margins import PageArea
from collage.pages.page import Page
from collage.photos.album import ScoredPhoto

LEEWAY = 0.2  # share of a blend's overlap into which a photo's faces may reach
HEAD, LETTERING = 2.0, 0.9  # the harm of hiding them, beside an importance of up to 1
FOLD_COLUMNS = 120


class View(NamedTuple):
    """`above` are the items that may hide some of it, and `clear` is the part of its box that faces must keep to."""

    placement: Placement
    above: list[Placement]
    clear: tuple[float, float, float, float]
    area: PageArea

    @classmethod
    def of(cls, page: Page, item: PhotoItem, design: Design, strip: float = 0.0) -> "View":
        """`strip` is the share of the item's height that a caption takes from the photo."""
        placement, area = photo_placement(item, design, strip), page.area(design)
        if page.layout == "blend" and page.tiles:
            [tile] = area.boxes(np.array([page.tiles[item.id]]))
            x, y, width, height = np.rint(tile + LEEWAY * np.subtract(placement.pixel_box, tile)).astype(int).tolist()
            return cls(placement, [], area.untrimmed(placement.pixel_box, (x, y, width, height)), area)
        return cls(placement, outlines.placements_above(page, item), area.untrimmed(placement.pixel_box), area)

    @property
    def visibility(self) -> Visibility:
        if self.area.fold:
            left, _, right, _ = self.area.trim
            columns = left + (right - left) * (np.arange(FOLD_COLUMNS) + 0.5) / FOLD_COLUMNS
            is_seen = (columns < self.area.fold[0]) | (columns > self.area.fold[1])
            return Visibility(self.clear, is_seen[None].astype(float))
        if self.placement.is_plain and not self.above:
            return Visibility(self.clear)
        return outlines.visibility(self.placement, self.above, self.area)


def photo_placement(item: PhotoItem, design: Design, strip: float) -> Placement:
    """Return the part of an item that is inside its border, and above its caption's strip."""
    inner = inside_border(item.placement, design)
    return inner.part((0, 0, 1, 1 - strip)) if strip else inner


def carrier_of(page: Page, item: PhotoItem, design: Design) -> str:
    """Return the carrier for an item. In a pile, in a shape and on a whole page of a book, "auto" only ever crops."""
    carrier = item.direction.carrier or design.carrier
    if carrier == "auto" and page.regions:
        return "closing"
    return "crop" if carrier == "auto" and (page.layout == "pile" or page.bleeds) else carrier


def window_of(warp: Warp) -> Window:
    """Return the box, in fractions of the photo, around what a warp shows."""
    left, top, right, bottom = warp.frame
    points = warp.sample(np.linspace(left, right, 3), np.linspace(top, bottom, 3)).reshape(-1, 2)
    (left, top), (right, bottom) = points.min(0).tolist(), points.max(0).tolist()
    return left, top, right, bottom


def worth_at(photo: ScoredPhoto, points: np.ndarray) -> np.ndarray:
    """Return the harm of hiding these points of a photo, (n, 2) in fractions. From `HEAD` up, they are in a head."""
    found = photo.analysis.found
    worth = bilinear(photo.analysis.importance[..., None], points[:, 0], points[:, 1]).ravel()
    for boxes, more in (found.heads, HEAD), (found.lettering, LETTERING):
        inside = (points[:, None] > boxes[:, :2]) & (points[:, None] < boxes[:, 2:])
        worth = worth + more * np.any(inside.all(2), axis=1)
    return worth
