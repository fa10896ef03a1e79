"""Draw one page."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from carriers.backend.batch import each
from carriers.backend.device import device_namespace
from collage.options import Design
from collage.pages import outlines
from collage.pages.items import PhotoItem, Placement, TextItem
from collage.pages.margins import PageArea
from collage.pages.page import Page
from collage.photos.album import Progress, ScoredPhoto
from collage.photos.photo import Photo
from collage.render.canvas import Canvas, Layer
from collage.render.cell import Cell
from collage.render.cell_warp import SAME_SHAPE, CellWarp, WarpPlanner, caption_of, magnification


def draw(
    planner: WarpPlanner,
    photos: Mapping[int, ScoredPhoto],
    output: Design,
    background: Photo | None,
    progress: Progress,
) -> tuple[np.ndarray, list[Cell]]:
    """Draw the planner's page at the size of `output`. Warps are planned at its own, so every size shows the same."""
    design, page = planner.design, planner.page.on_canvas(planner.design, output)
    if abs(math.log(design.size[0] * output.size[1] / (design.size[1] * output.size[0]))) > SAME_SHAPE:
        planner = WarpPlanner(page, output, planner.device)
    canvas = Canvas(output.full_size, output.background, background, device_namespace(planner.device))
    cells = _Drawing(planner, page, photos, output, canvas).draw_items(progress)
    title = PageArea.of(output).title
    if title and min(title[2:]) > 0:
        canvas.write(output.title, Placement(box=title))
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
        in_order, items, numbers = self.page.may_overlap, self.page.items, self.page.cell_numbers()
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
        photo, placement = self.photos[item.photo_id], found.photo_placement(item.placement)
        scale = magnification(found.warp, photo.analysis.size, placement.size)
        return self.canvas.photo_layer(photo.original, found.warp, scale, placement, self.output.corners)

    def _finish(self, item: PhotoItem, number: int, found: CellWarp, layer: Layer | None) -> Cell:
        photo, placement = self.photos[item.photo_id], found.photo_placement(item.placement)
        if layer is not None:
            self.canvas.lay(layer)
        if found.caption:
            spot = item.placement.part(found.caption.window).model_copy(update={"clip": None, "feather": 0.0})
            self.canvas.write(caption_of(item, photo, self.output), spot, label=not found.caption.beneath)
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
            self.output.corners,
        )
