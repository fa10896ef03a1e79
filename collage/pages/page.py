"""One page: its items, and all that it remembers of how they were laid out."""

import math
from collections.abc import Sequence
from types import ModuleType
from typing import Any

import numpy as np
from pydantic import Field

from carriers.warps import Window
from collage.errors import CollageError
from collage.layout.tiles import areas, cell_numbers
from collage.options import Design, templates
from collage.options.checked import Checked
from collage.options.layouts import LAYOUTS, OVERLAPPING, LayoutName, TemplateText
from collage.pages.items import UNPLACED, Id, Item, PhotoItem, Placement, TextItem, Veil
from collage.pages.leaves import Leaf
from collage.pages.margins import PageArea
from collage.pages.stored_warp import InnerWindow


class Page(Checked):
    """`items` run from back to front. Among the photos, that is also the order that a layout may keep.

    Where a layout has divided the canvas, `tiles` holds its rectangle for each photo item, by the item's id, and
    their boxes follow from those. In a shape, `regions` holds their polygons instead, as well-known text, with the
    shape's long side as 1. The prints of a pile have neither. Drawing reads only the placements.
    """

    id: Id
    layout: LayoutName = "auto"
    template: TemplateText = ""
    seed: int = Field(default=0, ge=0)
    handmade: bool = False  # cells were moved by hand, so later changes disturb them as little as they can
    hand_set: tuple[tuple[int, float], ...] = ()  # the axis and position of each divider that was moved by hand
    tiles: dict[int, Window] = Field(default_factory=dict)
    regions: dict[int, str] = Field(default_factory=dict)
    items: tuple[Item, ...] = ()
    veils: dict[int, Veil] = Field(default_factory=dict)  # of a blend, from a plan
    veiled: str = ""  # a fingerprint of the warps and the boxes that those are for
    title_tile: InnerWindow | None = None  # the one that `tiles` leave free, if the title has a cell
    title_spot: InnerWindow | None = None  # where the title lay on the picture, from a plan
    lettered: str = ""  # a fingerprint of all that this spot, and those of the captions, were chosen for
    leaf: Leaf | None = None  # in a book

    @property
    def photo_items(self) -> list[PhotoItem]:
        return [item for item in self.items if isinstance(item, PhotoItem)]

    @property
    def text_items(self) -> list[TextItem]:
        return [item for item in self.items if isinstance(item, TextItem)]

    @property
    def bleeds(self) -> bool:
        """Whether it is a book's page on which one photo runs to the edges."""
        return self.leaf is not None and self.leaf.extent != "margins"

    @property
    def has_template(self) -> bool:
        return bool(self.template) or self.layout not in LAYOUTS + OVERLAPPING

    @property
    def has_fixed_cells(self) -> bool:
        """Whether the layout's cells keep their sizes, whatever is asked of the photos."""
        return self.has_template or self.layout == "grid"

    @property
    def has_locks(self) -> bool:
        return any(item.direction.locked for item in self.photo_items)

    @property
    def may_overlap(self) -> bool:
        """Whether a photo may hide part of another."""
        cells = self.tiles or self.regions
        return self.layout == "blend" or any(item.id not in cells or item.placement.angle for item in self.photo_items)

    def area(self, design: Design) -> PageArea:
        return PageArea.of(design, self.leaf)

    def cell_of(self, item: PhotoItem) -> object:
        """Return what stays equal for as long as an item's cell does not move."""
        return self.tiles.get(item.id) or self.regions.get(item.id) or item.placement

    def windows(self, design: Design) -> dict[int, Window]:
        """Return the box of each photo item that has a place, by its id, in the fractions that its layout uses."""
        if self.regions:
            return self._region_bounds()
        if self.tiles:
            return self.tiles
        area, placed = self.area(design), [item for item in self.photo_items if item.is_placed]
        boxes = np.reshape([item.placement.box for item in placed], (-1, 2, 2))
        corners = (boxes.cumsum(1) - area.origin) / area.region
        return {item.id: tuple(window) for item, window in zip(placed, corners.reshape(-1, 4).tolist(), strict=True)}

    def areas(self) -> np.ndarray:
        """Return the area of each photo item's cell, in any unit."""
        if self.regions:
            return np.array([_polygon_cells().region(self.regions[item.id]).area for item in self.photo_items])
        if self.tiles:
            return areas(self.tile_array())
        return np.array([math.prod(item.placement.box[2:]) for item in self.photo_items])

    def tile_array(self) -> np.ndarray:
        """Return the photo items' tiles, (n, 4)."""
        if any(item.id not in self.tiles for item in self.photo_items):
            raise CollageError("The photos of this page lie freely, not in cells. Choose a layout for it first.")
        return np.array([self.tiles[item.id] for item in self.photo_items], float).reshape(-1, 4)

    def cell_numbers(self) -> dict[int, int]:
        """Return each photo item's place in reading order, from 1, by its id."""
        cells = self.tiles or self._region_bounds()
        corners = [cells.get(item.id, item.placement.box) for item in self.photo_items]
        numbers = cell_numbers(np.reshape(corners, (-1, 4))).tolist()
        return {item.id: number for item, number in zip(self.photo_items, numbers, strict=True)}

    def place_of(self, photo: int) -> int:
        """Return a photo's index in `photo_items`."""
        return [item.photo_id for item in self.photo_items].index(photo)

    def updated(self, **changes: Any) -> "Page":
        return self.model_copy(update=changes)

    def with_leaf(self, **changes: Any) -> "Page":
        return self.updated(leaf=self.leaf.updated(**changes)) if self.leaf else self

    def with_layout(self, layout: str, template: str = "") -> "Page":
        """Take another layout's name. Slanted cells go with the template that slanted them."""
        changed = self.updated(layout=layout, template=template)
        is_upright_now = templates.slant_of(self.layout, self.template) and not templates.slant_of(layout, template)
        return changed._without_outlines() if is_upright_now and self.tiles else changed

    def with_item(self, new: Item) -> "Page":
        """Put an item in the place of the one that has its id."""
        return self.updated(items=tuple(new if item.id == new.id else item for item in self.items))

    def with_photo_items(self, items: Sequence[PhotoItem]) -> "Page":
        """Exchange the photo items, behind any text. The tiles stay as they are, for a layout to start from."""
        return self.updated(items=(*items, *self.text_items))

    def on_tiles(self, tiles: np.ndarray, design: Design) -> "Page":
        """Give each photo item one of these tiles, and the box that follows from it."""
        ids = [item.id for item in self.photo_items]
        tiled = self.updated(tiles=dict(zip(ids, map(tuple, tiles.tolist()), strict=True)), regions={})
        return (tiled if self.tiles else tiled._without_outlines()).on_canvas(design, design)

    def on_canvas(self, old: Design, new: Design) -> "Page":
        """Return the page as it lies on another canvas. Cells get exact gaps there, and other items scale."""
        scale = math.sqrt(math.prod(new.size) / math.prod(old.size))
        placements, items = self._cells(new), []
        for item in self.items:
            cell, own = placements.get(item.id), item.placement
            placement = own.in_box(cell.box if cell else scaled_box(own, old, new), scale)
            if cell and (cell.clip or self.regions):
                placement = placement.model_copy(update={"clip": cell.clip, "more_clips": cell.more_clips})
            items.append(item.model_copy(update={"placement": placement}))
        return self.updated(items=tuple(items))

    def _without_outlines(self) -> "Page":
        plain = [item.at(UNPLACED.in_box(item.placement.box)) if item.kind == "photo" else item for item in self.items]
        return self.updated(items=tuple(plain))

    def _region_bounds(self) -> dict[int, Window]:
        return {id: _polygon_cells().region(text).bounds for id, text in self.regions.items()}

    def _cells(self, design: Design) -> dict[int, Placement]:
        if self.regions:
            return dict(_polygon_cells().in_shape(self.regions, design))
        if not self.tiles:
            return {}
        area, tiles = self.area(design), np.array(list(self.tiles.values()))
        slant = templates.slant_of(self.layout, self.template)
        if slant:
            return dict(zip(self.tiles, _polygon_cells().slanted(tiles, slant, design), strict=True))
        boxes = area.overlapping_boxes(tiles) if self.layout == "blend" else area.boxes(tiles)
        return {id: UNPLACED.in_box(box) for id, box in zip(self.tiles, boxes, strict=True)}


def _polygon_cells() -> ModuleType:
    from collage.pages import polygon_cells  # shapely is slow to import, and most pages have no polygon

    return polygon_cells


def scaled_box(placement: Placement, old: Design, new: Design) -> tuple[float, float, float, float]:
    """The box keeps its shape, and its middle keeps its place on the trimmed page, or in the shape."""
    if (old.size, old.bleed) == (new.size, new.bleed):
        return placement.box
    stretch = np.divide(new.size, old.size)
    stretch = np.full(2, stretch.min()) if new.has_shape else stretch
    middle = (placement.middle - np.divide(old.full_size, 2)) * stretch + np.divide(new.full_size, 2)
    size = np.multiply(placement.box[2:], math.sqrt(stretch.prod()))
    x, y = (middle - size / 2).tolist()
    return x, y, float(size[0]), float(size[1])
