"""Set the captions of a page in one size, and find them one position: in a corner of each photo, or beneath it."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from carriers.backend.batch import each
from carriers.warps import WHOLE, Window
from collage.options import Design
from collage.pages.borders import inside_border, lower_edge_of
from collage.pages.captioning import STRIP, book_strip, captions_of, type_size
from collage.pages.items import PhotoItem, Placement
from collage.pages.page import Page
from collage.pages.stored_warp import Caption
from collage.pages.views import HEAD, View, worth_at
from collage.photos.album import ScoredPhoto
from collage.render.cell_warp import WarpPlanner
from collage.render.lettering import LABEL_PADDING, Lettering, within
from collage.text import fitting
from collage.text.fonts import fonts_of
from collage.text.setting import LINE_HEIGHT, Block, Paragraph

SHRINKING = (1, 0.9, 0.8, 0.7)  # the sizes tried, over the one wanted, before a long caption is cut short
TALLEST = 0.4  # share of a photo's height that its caption may take
INSET = 0.5  # type sizes, between a label and its photo's edges
CORNERS = ((0, 1), (1, 1), (0, 0), (1, 0))  # across and down, the most usual first
RELUCTANCE = 0.25  # cost of each later one, beside a mean importance


class SetCaption(NamedTuple):
    """`spot` is None on a print's lower edge. `block` is None if there is no room at all."""

    text: str
    block: Block | None
    size: float  # over the width of its item
    spot: Caption | None = None

    @property
    def is_whole(self) -> bool:
        return self.block is not None and self.block.text == self.text

    def lettering(self, item: PhotoItem, design: Design) -> Lettering | None:
        """Return it on an item, which may be that of a canvas of another size."""
        size, lower_edge = self.size * item.placement.box[2], lower_edge_of(item.placement, design)
        room = inside_border(item.placement, design).part(self.spot.window) if self.spot else lower_edge
        if self.block is None or room is None:
            return None
        if self.spot and self.spot.beneath:
            x, y, _, _ = room.box
            placement = Placement.model_construct(
                box=(x, y + 0.4 * size, *np.multiply(self.block.extent, size).tolist())
            )
        else:
            placement = within(room, self.block, size)
        return Lettering(self.block, placement, design.caption_colour, label=bool(self.spot and not self.spot.beneath))


class Captions(NamedTuple):
    """By the ids of items: their captions, and the shares of their heights that their photos give up for them."""

    by_item: Mapping[int, SetCaption]
    strips: Mapping[int, float]


def texts_of(page: Page, photos: Mapping[int, ScoredPhoto], design: Design) -> dict[int, str]:
    """Return the captions of a page by the ids of their items."""
    if design.captions == "none" and not any(item.direction.caption for item in page.photo_items):
        return {}
    numbers = page.cell_numbers()
    items = sorted(page.photo_items, key=lambda item: numbers[item.id])
    said = f"{page.leaf.heading}\n{page.leaf.subheading}" if page.leaf else ""
    if page.leaf and (page.leaf.is_cover or (page.bleeds and design.captions == "date") or _is_right_half(page)):
        design = design.model_copy(update={"captions": "none"})
    texts = captions_of(items, [photos[item.photo_id] for item in items], design, said)
    return {item.id: text for item, text in zip(items, texts, strict=True) if text}


def _is_right_half(page: Page) -> bool:
    return page.leaf is not None and page.leaf.extent == "spread" and page.leaf.is_right


def set_captions(
    planner: WarpPlanner, photos: Mapping[int, ScoredPhoto], texts: Mapping[int, str], stored: Mapping[int, Caption]
) -> Captions:
    """`stored` are the spots that a plan holds, if they still serve."""
    setter = _Setter(planner, photos, texts)
    if not texts:
        return Captions({}, setter.strips({}))
    found, size = setter.fitted()
    free = {id: block for id, block in found.items() if block and not setter.lower_edge(id)}
    spots = stored if stored.keys() == free.keys() else setter.spots(free, size)
    captions = {
        id: SetCaption(
            texts[id], block if id in spots or id not in free else None, size / setter.width(id), spots.get(id)
        )
        for id, block in found.items()
    }
    return Captions(captions, setter.strips(spots))


@dataclass(frozen=True)
class _Setter:
    planner: WarpPlanner
    photos: Mapping[int, ScoredPhoto]
    texts: Mapping[int, str]

    def item(self, id: int) -> PhotoItem:
        return next(item for item in self.planner.page.photo_items if item.id == id)

    def width(self, id: int) -> float:
        return self.item(id).placement.box[2]

    def lower_edge(self, id: int) -> Placement | None:
        return lower_edge_of(self.item(id).placement, self.planner.design)

    def view(self, id: int) -> View:
        return View.of(self.planner.page, self.item(id), self.planner.design)

    def fitted(self) -> tuple[dict[int, Block | None], float]:
        """Return each caption wrapped, and the type size of them all."""
        design, edges = self.planner.design, [edge.size[1] for edge in map(self.lower_edge, self.texts) if edge]
        wanted = type_size(design, len(self.planner.page.photo_items))
        if edges and not (design.caption_size or design.book):
            wanted = min(0.55 * float(np.median(edges)), min(edges) / LINE_HEIGHT)
        sizes = [wanted] if design.caption_size or design.book else [wanted * share for share in SHRINKING]
        if edges and len(sizes) > 1:
            sizes.append(0.4 * min(edges))  # two lines
        size = next((size for size in sizes if self._all_fit(size)), min(sizes))
        return {id: fitting.shortened(*self._wrapped(id, size), size) for id in self.texts}, size

    def spots(self, blocks: Mapping[int, Block], size: float) -> dict[int, Caption]:
        """Return where each caption goes, but for any that has nowhere to be seen."""
        design, page, views = self.planner.design, self.planner.page, {id: self.view(id) for id in blocks}
        are_boxes = all(view.placement.is_plain and not view.above for view in views.values())
        can_go_beneath = are_boxes and page.layout != "blend" and not page.bleeds and not page.area(design).avatar
        position = "beneath" if design.book and design.caption_position == "auto" else design.caption_position
        if not blocks or (can_go_beneath and position == "beneath"):
            return self._beneath(blocks, size)
        steps = np.linspace(0, 1, 7).tolist()
        places = CORNERS if are_boxes else sorted(itertools.product(steps, steps), key=lambda at: at[0] / 2 - at[1])

        def tried(id: int) -> list[tuple[float, Window]]:
            return [self._on_photo(id, views[id], blocks[id], size, place) for place in places]

        found = dict(zip(blocks, each(tried, blocks), strict=True))
        harms = np.array([[harm for harm, _ in row] for row in found.values()])
        costs = harms + RELUCTANCE * np.linspace(0, 3 if are_boxes else 1, len(places))
        if are_boxes:  # all take one corner: the best on average, avoiding any where a label hides a head
            costs[:] = np.minimum(costs, 100).mean(0) + 10 * (harms >= HEAD).any(0)
        chosen = costs.argmin(1)
        if can_go_beneath and position == "auto" and (harms[:, chosen[0]] >= HEAD).any():
            return self._beneath(blocks, size)
        picked = {id: row[at] for (id, row), at in zip(found.items(), chosen.tolist(), strict=True)}
        return {id: Caption(window=window, beneath=False) for id, (harm, window) in picked.items() if harm < np.inf}

    def strips(self, spots: Mapping[int, Caption]) -> dict[int, float]:
        """Photos that end on the same line as a captioned one give up as much, so that they stay level.

        A book's layout has left a line's room beneath every photo of a page with captions.
        """
        design, page, depths = self.planner.design, self.planner.page, dict[int, float]()
        has_room_left = design.book and design.caption_position != "on" and page.layout == "auto" and not page.bleeds
        if has_room_left and (self.texts or design.captions == "date"):
            inner = (inside_border(item.placement, design).pixel_box for item in page.photo_items)
            depths = {y + height: book_strip(design) for _, y, _, height in inner if not design.lower_edge}
        for id, spot in spots.items():
            _, y, _, height = inside_border(self.item(id).placement, design).pixel_box
            if spot.beneath:
                depths[y + height] = max(depths.get(y + height, 0), (1 - spot.window[1]) * height)
        strips = {}
        for item in self.planner.page.photo_items if depths else ():
            _, y, _, height = inside_border(item.placement, design).pixel_box
            is_tall_enough = item.id in spots or depths.get(y + height, height) < TALLEST * height
            if y + height in depths and is_tall_enough:
                strips[item.id] = round(depths[y + height] / height, 6)
        return strips

    def _all_fit(self, size: float) -> bool:
        return all(fitting.fits(*self._wrapped(id, size), size) for id in self.texts)

    def _wrapped(self, id: int, size: float) -> tuple[Block, float]:
        """Return a caption wrapped to its room, and that room's height."""
        design, edge = self.planner.design, self.lower_edge(id)
        block = Block((Paragraph(self.texts[id]),), fonts_of(design), "start", design.language, breaks_words=True)
        if edge:
            return fitting.wrapped(block._replace(align="centre"), edge.size[0], size), edge.size[1]
        view = self.view(id)
        width, height = np.subtract(view.clear[2:], view.clear[:2]) * view.placement.size
        if view.placement.clip or view.above:
            width *= 0.7
        sides = 2 * (self._inset(view, size) + LABEL_PADDING[0] * size)
        return fitting.wrapped(block, width - sides, size), TALLEST * height

    def _inset(self, view: View, size: float) -> float:
        return INSET * size + min(self.planner.design.corners, min(view.placement.size) // 2) / 4

    def _on_photo(
        self, id: int, view: View, block: Block, size: float, place: tuple[float, float]
    ) -> tuple[float, Window]:
        """Return the harm of a label at these shares of its leeway across and down, and its window."""
        visibility, cell, inset = view.visibility, np.array(view.placement.size), self._inset(view, size)
        label = (np.add(block.extent, np.multiply(LABEL_PADDING, 2)) * size).clip(max=cell)
        start, end = np.reshape(visibility.window, (2, 2)) * cell + [[inset], [-inset]]
        corner = (start + np.multiply(place, end - start - label)).clip(0, cell - label)
        left, top, right, bottom = (np.array([corner, corner + label]) / cell).clip(0, 1).ravel().tolist()
        if visibility.shares(np.array([left, right]), np.array([top, bottom])).item() < 0.985:
            return np.inf, WHOLE
        photo = self.photos[self.item(id).photo_id]
        warp = self.planner.warp_of(self.item(id), photo).warp
        points = warp.sample(np.linspace(left, right, 48), np.linspace(top, bottom, 8))
        worth = worth_at(photo, points.reshape(-1, 2))
        return float(worth.mean() + HEAD * (worth.max() >= HEAD)), (left, top, right, bottom)

    def _beneath(self, blocks: Mapping[int, Block], size: float) -> dict[int, Caption]:
        """The captions along one line start at one height. They keep clear of the canvas's edge, and of each other."""
        design, depths, views = self.planner.design, dict[int, float](), {id: self.view(id) for id in blocks}
        bottoms = {id: view.placement.pixel_box[1] + view.placement.size[1] for id, view in views.items()}
        for id, view in views.items():
            trimmed = (1 - view.clear[3]) * view.placement.size[1]
            depth = (blocks[id].extent[1] - LINE_HEIGHT + STRIP) * size + trimmed
            depths[bottoms[id]] = max(depths.get(bottoms[id], 0), depth)
        spots = {}
        for id, view in views.items():
            (width, height), x = view.placement.size, view.placement.pixel_box[0]
            is_tight = design.gap < size / 2 or x < design.bleed + size / 2 or design.border
            left = min(0.5, view.clear[0] + INSET * size * bool(is_tight) / width)
            spots[id] = Caption(window=(left, max(0.25, 1 - depths[bottoms[id]] / height), 1, 1), beneath=True)
        return spots
