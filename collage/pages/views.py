"""What a carrier is told of an item: the photo's place, and how much of it will be seen."""

from typing import NamedTuple

import numpy as np

from carriers.measure.visibility import Visibility
from collage.options import Design
from collage.pages import outlines
from collage.pages.borders import inside_border
from collage.pages.items import PhotoItem, Placement
from collage.pages.margins import PageArea
from collage.pages.page import Page

LEEWAY = 0.2  # share of a blend's overlap into which a photo's faces may reach


class View(NamedTuple):
    """`above` are the items that may hide some of it, and `clear` is the part of its box that faces must keep to."""

    placement: Placement
    above: list[Placement]
    clear: tuple[float, float, float, float]

    @classmethod
    def of(cls, page: Page, item: PhotoItem, design: Design) -> "View":
        placement, area = inside_border(item.placement, design), PageArea.of(design)
        if page.layout == "blend" and page.tiles:
            [tile] = area.boxes(np.array([page.tiles[item.id]]))
            x, y, width, height = np.rint(tile + LEEWAY * np.subtract(placement.pixel_box, tile)).astype(int).tolist()
            return cls(placement, [], area.untrimmed(placement.pixel_box, (x, y, width, height)))
        return cls(placement, outlines.placements_above(page, item), area.untrimmed(placement.pixel_box))

    def visibility(self, design: Design) -> Visibility:
        if self.placement.is_plain and not self.above:
            return Visibility(self.clear)
        return outlines.visibility(self.placement, self.above, PageArea.of(design))


def carrier_of(page: Page, item: PhotoItem, design: Design) -> str:
    """Return the carrier for an item. In a pile or a shape, "auto" only ever crops."""
    carrier = item.direction.carrier or design.carrier
    if carrier == "auto" and page.regions:
        return "closing"
    return "crop" if carrier == "auto" and page.layout == "pile" else carrier
