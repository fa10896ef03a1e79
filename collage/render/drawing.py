"""Draw one page."""

import math
from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from carriers.backend.batch import each
from carriers.backend.device import Device, device_namespace
from collage.layout.tiles import cell_numbers
from collage.options import Design, one_line
from collage.pages.arranging import Slot, tiles_of
from collage.pages.margins import Box, PageArea
from collage.photos.album import Progress
from collage.photos.photo import Photo
from collage.project.results import Cell
from collage.render import lettering
from collage.render.canvas import Canvas
from collage.render.cell_warp import Fit, fit, magnification

SAME_SHAPE = 0.01  # log of the difference in aspect ratio below which two canvases share their warps


class Caption(NamedTuple):
    """`box` is in fractions of the cell. It lies on the photo or, if faces leave no room there, beneath it."""

    text: str
    box: np.ndarray
    beneath: bool


def draw(
    page: Sequence[Slot], design: Design, output: Design, background: Photo | None, device: Device, progress: Progress
) -> tuple[np.ndarray, list[Cell]]:
    """Draw at the size of `output`. Warps are planned at that of `design`, so that every size shows the same."""
    if abs(math.log(design.size[0] * output.size[1] / (design.size[1] * output.size[0]))) > SAME_SHAPE:
        design = output
    page = sorted(page, key=lambda slot: -math.prod(slot.photo.analysis.size))  # so that the threads end together
    tiles, frame, xp = tiles_of(page), PageArea.of(output), device_namespace(device)
    boxes, planned = frame.boxes(tiles), PageArea.of(design).boxes(tiles)
    canvas = Canvas(output.full_size, output.background, background, xp)

    def draw_cell(slot: Slot, number: int, box: Box, planned: Box) -> tuple[Cell, Caption | None]:
        fitted, caption = plan_cell(slot, design, planned, len(page), device)
        if caption and caption.beneath:
            box = (*box[:3], max(1, round(box[3] * caption.box[1])))
        source = slot.photo.analysis.size
        canvas.lay(slot.photo.original, fitted.warp, magnification(fitted.warp, source, box[2:]), box, output.corners)
        return Cell(slot.photo.index, number, box, *fitted, source), caption

    drawn = []
    progress("Fitting", 0, len(page))
    for result in each(xp, draw_cell, page, cell_numbers(tiles).tolist(), boxes, planned):
        drawn.append(result)
        progress("Fitting", len(drawn), len(page))
    image = canvas.finished()
    for (_, caption), box in zip(drawn, boxes, strict=True):
        if caption:
            left, top, right, bottom = np.rint(caption.box * (box[2:] * 2)).astype(int).tolist()
            spot = box[0] + left, box[1] + top, right - left, bottom - top
            lettering.write(image, caption.text, spot, label=not caption.beneath)
    if frame.title:
        lettering.write(image, output.title, frame.title)
    return image, [cell for cell, _ in drawn]


def caption_of(slot: Slot, design: Design) -> str:
    if slot.direction.caption or design.captions == "none":
        return slot.direction.caption
    if design.captions == "name":
        return one_line(PurePath(slot.photo.name).stem)
    return taken.date().isoformat() if (taken := slot.photo.original.taken()) else ""


def plan_cell(slot: Slot, design: Design, box: Box, cells: int, device: Device) -> tuple[Fit, Caption | None]:
    """Fit a photo and its caption to a box, on a page of this many cells."""
    size, caption_height = box[2:], round(lettering.CAPTION_HEIGHT * math.sqrt(math.prod(design.size) / max(6, cells)))
    fitted = fit(slot.photo, slot.direction, size, design.carrier, device, PageArea.of(design).untrimmed(box))
    if not (text := caption_of(slot, design)):
        return fitted, None
    lettering.check_letters(text)
    trimmed = 0 if PageArea.of(design).origin[0] else design.bleed
    inset = caption_height // 3 + min(design.corners, min(size) // 2) // 4 + trimmed
    if spot := lettering.caption_spot(text, caption_height, size, inset, fitted.warp, slot.photo.analysis):
        x, y, width, height = spot
        return fitted, Caption(text, np.divide((x, y, x + width, y + height), size * 2), beneath=False)
    shorter = size[0], size[1] - min(caption_height, size[1] // 3)
    caption = Caption(text, np.array([0.02, shorter[1] / size[1], 0.98, 1]), beneath=True)
    seen = PageArea.of(design).untrimmed((*box[:2], *shorter))
    return fit(slot.photo, slot.direction, shorter, design.carrier, device, seen), caption
