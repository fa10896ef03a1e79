"""Draw one page."""

import math
import statistics
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from carriers.backend import Device
from carriers.backend.batch import each
from carriers.backend.device import device_namespace
from collage.options import Design
from collage.pages import outlines
from collage.pages.borders import Edges, inner_radius, inside_border
from collage.pages.items import PhotoItem, Placement, TextItem
from collage.pages.page import Page, scaled_box
from collage.pages.views import photo_placement
from collage.photos.album import Progress
from collage.photos.photo import Photo
from collage.render.backdrop import canvas_for, fill_bands
from collage.render.canvas import Canvas, Layer
from collage.render.cell import Cell
from collage.render.cell_warp import CellWarp, magnification
from collage.render.lettering import Lettering, Patch, draw_text, with_ground
from collage.render.logo import lay_logo
from collage.render.planning import PlannedPage
from collage.render.shadows import cast_shadow
from collage.render.titles import free_text
from collage.render.toning import toned
from collage.text.setting import PlacedBlock


class Drawn(NamedTuple):
    """The `image` has all of its text. A PDF sets `texts` as type instead, on what lay `behind` them."""

    image: np.ndarray
    cells: list[Cell]
    texts: list[PlacedBlock]
    behind: list[Patch]

    def without_texts(self) -> np.ndarray:
        image = self.image.copy() if self.behind else self.image
        for pixels, x, y in reversed(self.behind):
            image[y : y + len(pixels), x : x + pixels.shape[1]] = pixels
        return image


def draw(
    planned: PlannedPage,
    output: Design,
    background: Photo | None,
    logo: Photo | None,
    device: Device,
    progress: Progress,
) -> Drawn:
    """Draw a page at the size of `output`, which has the shape of its own."""
    design, photos, page = planned.design, planned.photos, planned.page.on_canvas(planned.design, output)
    veils = planned.planner.with_veils(photos).veils
    for item in page.photo_items if veils else ():
        page = page.with_item(item.at(item.placement.model_copy(update={"veil": veils[item.id]})))
    if output.background_blur and not background and page.photo_items:
        background = photos[min(item.photo_id for item in page.photo_items)].original
    canvas = canvas_for(output, background, device_namespace(device))
    drawing = _Drawing(planned, page, output, canvas)
    cells = drawing.draw_items(progress)
    fill_bands(canvas, output)
    if logo and not (page.leaf and page.leaf.number):
        harm, scale = planned.harm(), np.divide(design.full_size, output.full_size)
        lay_logo(canvas, logo, output, page.area(output), lambda points: harm(points * scale))
    letterings = [*drawing.on_top, *map(drawing.scaled, planned.page_text())]
    texts = [with_ground(canvas, lettering) for lettering in letterings]
    behind = [draw_text(canvas, text) for text in texts]
    return Drawn(canvas.finished(), sorted(cells, key=lambda cell: cell.photo), texts, behind)


@dataclass(frozen=True)
class _Drawing:
    planned: PlannedPage
    page: Page  # the planned one, on the canvas of `output`
    output: Design
    canvas: Canvas
    on_top: list[Lettering] = field(default_factory=list)  # text that no photo covers, which is drawn last

    def draw_items(self, progress: Progress) -> list[Cell]:
        """Photos are rendered on threads. Where items may overlap, this thread lays them, in order."""
        items, numbers, photos = self.page.items, self.page.cell_numbers(), self.page.photo_items
        has_text_behind = any(isinstance(item, TextItem) for item in items[: len(photos)])
        in_order = self.page.may_overlap or has_text_behind or any(item.placement.clip for item in items)
        if not self.page.may_overlap and photos:  # so that no shadow falls on a neighbour
            self._cast_shadow([self._outline(item) for item in photos])
        own = {item.id: item for item in self.planned.page.items}
        if not in_order:  # the largest first, so that the threads end together
            photos.sort(key=lambda item: -math.prod(self.planned.photos[item.photo_id].analysis.size))
            items = (*photos, *self.page.text_items)

        def rendered(item: PhotoItem | TextItem) -> tuple[CellWarp, Layer | None] | None:
            if isinstance(item, TextItem):
                return None
            found = self.planned.warp_of(own[item.id])  # type: ignore[arg-type]
            layer = self._layer(item, found)
            if in_order:
                return found, layer
            self.canvas.lay(layer)
            return found, None

        cells: list[Cell] = []
        progress("Fitting", 0, len(photos))
        for at, (item, result) in enumerate(zip(items, each(rendered, items, xp=self.canvas.xp), strict=True)):
            if isinstance(item, PhotoItem) and result:
                self._lay(item, result[1])
                cells.append(self.planned.cell(self.page, item, numbers[item.id], self.output, result[0]))
                lettering = self.planned.caption(item, self.output)
                progress("Fitting", len(cells), len(photos))
            else:
                text = own[item.id]
                lettering = (
                    self.scaled(free_text(text, self.planned.design)) if text.kind == "text" and text.text else None
                )
            if lettering:
                may_be_covered = self.page.layout != "blend" and (self.page.may_overlap or item.kind == "text")
                later = [each.placement for each in items[at + 1 :] if each.kind == "photo" and may_be_covered]
                self._write(lettering, later)
        return cells

    def scaled(self, lettering: Lettering) -> Lettering:
        """Take text from the planned canvas to this one."""
        box = scaled_box(lettering.placement, self.planned.design, self.output)
        return lettering._replace(placement=lettering.placement.in_box(box))

    def _write(self, lettering: Lettering, later: list[Placement]) -> None:
        if outlines.is_covered(lettering.padded(0, 0), later):
            draw_text(self.canvas, with_ground(self.canvas, lettering))
        else:
            self.on_top.append(lettering)

    def _outline(self, item: PhotoItem) -> Placement:
        """Return what casts an item's shadow. Without a border, a caption's strip is no part of that."""
        has_border = inside_border(item.placement, self.output) != item.placement
        return item.placement if has_border else self._photo_placement(item)

    def _photo_placement(self, item: PhotoItem) -> Placement:
        return photo_placement(item, self.output, self.planned.captions.strips.get(item.id, 0.0))

    def _layer(self, item: PhotoItem, found: CellWarp) -> Layer:
        photo, inner = self.planned.photos[item.photo_id], inside_border(item.placement, self.output)
        placement, radius = self._photo_placement(item), self.output.corners
        scale = magnification(found.warp, photo.analysis.size, placement.size)
        pixels = toned(self.canvas.photo_pixels(photo.original, found.warp, scale, placement.size), self.output.tone)
        abutting = not (self.output.gap or self.page.may_overlap)
        if inner == item.placement:
            return self.canvas.placed(pixels, placement, radius, abutting=abutting)
        upright = item.placement.model_copy(update={"box": (0, 0, *item.placement.size), "angle": 0.0})
        x, y, *_ = inside_border(upright, self.output).pixel_box
        on_paper = placement.model_copy(update={"box": (x, y, *placement.size), "angle": 0.0})
        paper = Canvas(upright.size, self.output.border_colour, self.canvas.xp)
        paper.lay(paper.placed(pixels, on_paper, inner_radius(item.placement, self.output)))
        return self.canvas.placed(paper.pixels, item.placement, radius, abutting=abutting)

    def _cast_shadow(self, placements: list[Placement]) -> None:
        spread = statistics.median(Edges.of(self.output, placement.size).shadow for placement in placements)
        if spread:
            cast_shadow(self.canvas, placements, spread, self.output.corners)

    def _lay(self, item: PhotoItem, layer: Layer | None) -> None:
        if self.page.may_overlap:
            self._cast_shadow([self._outline(item)])
        if layer is not None:
            self.canvas.lay(layer)
