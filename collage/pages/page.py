"""One page: its items, and all that it remembers of how they were laid out."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import Field

from carriers.warps import Window
from collage.errors import CollageError
from collage.layout.tiles import cell_numbers
from collage.options import Design
from collage.options.checked import Checked
from collage.options.layouts import LAYOUTS, LayoutName, TemplateText
from collage.pages.items import Id, Item, PhotoItem, Placement
from collage.pages.margins import PageArea


class Page(Checked):
    """`items` run from back to front. Among the photos, that is also the order that a layout may keep.

    Where a layout has divided the canvas, `tiles` holds its rectangle for each photo item, by the item's id, and
    their boxes follow from those. Drawing reads only the placements.
    """

    id: Id
    layout: LayoutName = "auto"
    template: TemplateText = ""
    seed: int = Field(default=0, ge=0)
    handmade: bool = False  # cells were moved by hand, so later changes disturb them as little as they can
    hand_set: tuple[tuple[int, float], ...] = ()  # the axis and position of each divider that was moved by hand
    tiles: dict[int, Window] = Field(default_factory=dict)
    items: tuple[Item, ...] = ()

    @property
    def photo_items(self) -> list[PhotoItem]:
        return [item for item in self.items if isinstance(item, PhotoItem)]

    @property
    def has_template(self) -> bool:
        return bool(self.template) or self.layout not in LAYOUTS

    @property
    def has_fixed_cells(self) -> bool:
        """Whether the layout's cells keep their sizes, whatever is asked of the photos."""
        return self.has_template or self.layout == "grid"

    @property
    def may_overlap(self) -> bool:
        return not all(item.id in self.tiles and not item.placement.angle for item in self.items)

    def tile_array(self) -> np.ndarray:
        """Return the photo items' tiles, (n, 4)."""
        if any(item.id not in self.tiles for item in self.photo_items):
            raise CollageError("The photos of this page lie freely, not in cells. Choose a layout for it first.")
        return np.array([self.tiles[item.id] for item in self.photo_items], float).reshape(-1, 4)

    def cell_numbers(self) -> dict[int, int]:
        """Return each photo item's place in reading order, from 1, by its id."""
        corners = [self.tiles.get(item.id, item.placement.box) for item in self.photo_items]
        numbers = cell_numbers(np.reshape(corners, (-1, 4))).tolist()
        return {item.id: number for item, number in zip(self.photo_items, numbers, strict=True)}

    def place_of(self, photo: int) -> int:
        """Return a photo's index in `photo_items`."""
        return [item.photo_id for item in self.photo_items].index(photo)

    def updated(self, **changes: Any) -> "Page":
        return self.model_copy(update=changes)

    def with_item(self, new: Item) -> "Page":
        """Put an item in the place of the one that has its id."""
        return self.updated(items=tuple(new if item.id == new.id else item for item in self.items))

    def with_photo_items(self, items: Sequence[PhotoItem]) -> "Page":
        """Exchange the photo items, behind any text. The tiles stay as they are, for a layout to start from."""
        return self.updated(items=(*items, *(item for item in self.items if not isinstance(item, PhotoItem))))

    def on_tiles(self, tiles: np.ndarray, design: Design) -> "Page":
        """Give each photo item one of these tiles, and the box that follows from it."""
        ids = [item.id for item in self.photo_items]
        tiled = self.updated(tiles=dict(zip(ids, map(tuple, tiles.tolist()), strict=True)))
        return tiled.on_canvas(design, design)

    def on_canvas(self, old: Design, new: Design) -> "Page":
        """Return the page as it lies on another canvas. Tiled items get exact gaps there, and the others scale."""
        boxes = {}
        if self.tiles:
            boxes = dict(zip(self.tiles, PageArea.of(new).boxes(np.array(list(self.tiles.values()))), strict=True))
        scale = math.sqrt(math.prod(new.size) / math.prod(old.size))
        items = []
        for item in self.items:
            box = boxes.get(item.id) or _scaled_box(item.placement, old, new, scale)
            items.append(item.model_copy(update={"placement": item.placement.in_box(box, scale)}))
        return self.updated(items=tuple(items))


def _scaled_box(placement: Placement, old: Design, new: Design, scale: float) -> tuple[float, float, float, float]:
    """The box keeps its shape, and its middle keeps its place on the trimmed page."""
    x, y, width, height = placement.box
    if (old.size, old.bleed) == (new.size, new.bleed):
        return placement.box
    middle_x = (x + width / 2 - old.bleed) * new.size[0] / old.size[0] + new.bleed
    middle_y = (y + height / 2 - old.bleed) * new.size[1] / old.size[1] + new.bleed
    return middle_x - width * scale / 2, middle_y - height * scale / 2, width * scale, height * scale
