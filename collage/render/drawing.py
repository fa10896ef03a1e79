"""Draw one page."""

import math
import statistics
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from carriers.backend.batch import each
from carriers.backend.device import device_namespace
from collage.options import Design
from collage.pages import outlines
from collage.pages.borders import Edges, inside_border, lower_edge_of
from collage.pages.items import PhotoItem, Placement, TextItem
from collage.pages.margins import PageArea
from collage.pages.page import Page
from collage.photos.album import Progress, ScoredPhoto
from collage.photos.photo import Photo
from collage.render.backdrop import canvas_for, fill_bands
from collage.render.canvas import Canvas, Layer
from collage.render.cell import Cell
from collage.render.cell_warp import SAME_SHAPE, CellWarp, WarpPlanner, caption_of, magnification
from collage.render.logo import lay_logo
from collage.render.shadows import cast_shadow
from collage.render.toning import toned


def draw(
    planner: WarpPlanner,
    photos: Mapping[int, ScoredPhoto],
    output: Design,
    background: Photo | None,
    logo: Photo | None,
    progress: Progress,
) -> tuple[np.ndarray, list[Cell]]:
    """Draw the planner's page at the size of `output`. Warps are planned at its own, so every size shows the same."""
    design, page = planner.design, planner.page.on_canvas(planner.design, output)
    reshaping = abs(math.log(design.size[0] * output.size[1] / (design.size[1] * output.size[0])))
    if reshaping > SAME_SHAPE or design.keep_clear != output.keep_clear:
        planner = WarpPlanner(page, output, planner.device)
    veils = planner.with_veils(photos).veils
    for item in page.photo_items if veils else ():
        page = page.with_item(item.at(item.placement.model_copy(update={"veil": veils[item.id]})))
    if output.background_blur and not background and page.photo_items:
        background = photos[min(item.photo_id for item in page.photo_items)].original
    canvas = canvas_for(output, background, device_namespace(planner.device))
    cells = _Drawing(planner, page, photos, output, canvas).draw_items(progress)
    fill_bands(canvas, output)
    title = PageArea.of(output).title
    if title and min(title[2:]) > 0:
        canvas.write(output.title, Placement(box=title))
    if logo:
        lay_logo(canvas, logo, output, [(cell, photos[cell.photo].analysis) for cell in cells])
    return canvas.finished(), sorted(cells, key=lambda cell: cell.photo)


@dataclass(frozen=True)
class _Drawing:
    planner: WarpPlanner
    page: Page  # the planner's, on the canvas of `output`
    photos: Mapping[int, ScoredPhoto]
    output: Design
    canvas: Canvas

    def draw_items(self, progress: Progress) -> list[Cell]:
        """Photos are rendered on threads. Where items may overlap, this thread lays them, in order."""
        items, numbers = self.page.items, self.page.cell_numbers()
        in_order = self.page.may_overlap or any(item.placement.clip for item in items)
        if not self.page.may_overlap and items:  # so that no shadow falls on a neighbour
            self._cast_shadow([item.placement for item in items])
        planned = {item.id: item for item in self.planner.page.photo_items}
        if not in_order:  # the largest first, so that the threads end together
            items = tuple(
                sorted(self.page.photo_items, key=lambda item: -math.prod(self.photos[item.photo_id].analysis.size))
            )

        def rendered(item: PhotoItem | TextItem) -> tuple[CellWarp, Layer | None] | None:
            if isinstance(item, TextItem):
                return None
            found = self.planner.warp_of(planned[item.id], self.photos[item.photo_id])
            layer = self._layer(item, found)
            if in_order:
                return found, layer
            self.canvas.lay(layer)
            return found, None

        cells: list[Cell] = []
        progress("Fitting", 0, len(planned))
        for item, result in zip(items, each(self.canvas.xp, rendered, items), strict=True):
            if isinstance(item, TextItem):
                self.canvas.write(item.text, item.placement, colour=item.style.colour, label=item.style.label)
            elif result:
                cells.append(self._finish(item, numbers[item.id], *result))
                progress("Fitting", len(cells), len(planned))
        return cells

    def _layer(self, item: PhotoItem, found: CellWarp) -> Layer:
        photo, inner = self.photos[item.photo_id], inside_border(item.placement, self.output)
        placement, radius = found.photo_placement(inner), self.output.corners
        scale = magnification(found.warp, photo.analysis.size, placement.size)
        pixels = toned(self.canvas.photo_pixels(photo.original, found.warp, scale, placement.size), self.output.tone)
        abutting = not (self.output.gap or self.page.may_overlap)
        if inner == item.placement:
            return self.canvas.placed(pixels, placement, radius, abutting=abutting)
        upright = item.placement.model_copy(update={"box": (0, 0, *item.placement.size), "angle": 0.0})
        x, y, *_ = inside_border(upright, self.output).pixel_box
        on_paper = placement.model_copy(update={"box": (x, y, *placement.size), "angle": 0.0})
        paper = Canvas(upright.size, self.output.border_colour, self.canvas.xp)
        paper.lay(paper.placed(pixels, on_paper, self._inner_radius(item)))
        return self.canvas.placed(paper.pixels, item.placement, radius, abutting=abutting)

    def _inner_radius(self, item: PhotoItem) -> int:
        return max(0, self.output.corners - Edges.of(self.output, item.placement.size).border)

    def _cast_shadow(self, placements: list[Placement]) -> None:
        spread = statistics.median(Edges.of(self.output, placement.size).shadow for placement in placements)
        if spread:
            cast_shadow(self.canvas, placements, spread, self.output.corners)

    def _finish(self, item: PhotoItem, number: int, found: CellWarp, layer: Layer | None) -> Cell:
        photo, inner = self.photos[item.photo_id], inside_border(item.placement, self.output)
        if self.page.may_overlap:
            self._cast_shadow([item.placement])
        if layer is not None:
            self.canvas.lay(layer)
        text, lower_edge = caption_of(item, photo, self.output), lower_edge_of(item.placement, self.output)
        if text and lower_edge:
            self.canvas.write(text, lower_edge)
        elif found.caption:
            spot = inner.part(found.caption.window)
            self.canvas.write(text, Placement(box=spot.box, angle=spot.angle), label=not found.caption.beneath)
        placement = found.photo_placement(inner)
        return Cell(
            item.photo_id,
            number,
            outlines.bounds(placement, self.canvas.size),
            found.carrier,
            found.warp,
            found.damage,
            found.faces_cut,
            photo.analysis.size,
            placement,
            outlines.placements_above(self.page, item),
            self._inner_radius(item),
        )
