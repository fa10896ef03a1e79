"""The text of a page that belongs to no photo: its title, a book's heading and page number, and free text."""

from collections.abc import Callable

import numpy as np

from carriers.warps import Window
from collage.options import Design
from collage.pages.items import Placement, TextItem
from collage.pages.margins import HEADING_TYPE, NUMBER_TYPE, SUBHEADING, SUBTITLE, Box, title_size
from collage.pages.page import Page
from collage.pages.views import HEAD
from collage.render.lettering import LABEL_PADDING, Lettering, within
from collage.text.fitting import shrunk_to_fit
from collage.text.fonts import font_set, fonts_of
from collage.text.setting import BOLD, REGULAR, Block, Paragraph

ACROSS = {"left": 0.0, "centre": 0.5, "right": 1.0}
ON_PICTURE = 1.2  # times as large as in a band
WIDEST, TALLEST, INSET = (0.86, 0.46), 0.4, 0.06  # of the page, on the picture; the second width is tried in a corner
OFF_CENTRE, MIDWAY, SMALLER = 0.04, 0.12, 0.25  # reluctance, beside a mean importance
HEADING_WEIGHT = 500

Harm = Callable[[np.ndarray], np.ndarray]  # of hiding each of some points of the canvas, (rows, columns, 2)


def title_room(page: Page, design: Design) -> Box | None:
    """Return the title's band or cell. Without one it lies on the picture."""
    area = page.area(design)
    if not (page.title_tile and design.has_title_cell):
        return area.title
    [(x, y, width, height)] = area.boxes(np.array([page.title_tile]))
    left, top, right, bottom = area.untrimmed((x, y, width, height))
    inset = 0.1 * min(width, height)
    corners = np.array([left, top, right, bottom]).reshape(2, 2) * (width, height) + (x, y) + [[inset], [-inset]]
    (x, y), (width, height) = corners[0].astype(int).tolist(), np.diff(corners, axis=0)[0].clip(1).astype(int).tolist()
    return x, y, width, height


def shows_title(page: Page, design: Design) -> bool:
    return design.has_title and (page.leaf is None or page.leaf.is_cover)


def title_in(room: Box, design: Design) -> Lettering:
    align = design.title_align or "centre"
    block, size = shrunk_to_fit(_title_block(design, align), (room[2], 0.86 * room[3]), title_size(design))
    return Lettering(block, within(Placement(box=room), block, size, ACROSS[align]), design.title_colour)


def title_at(spot: Window, design: Design) -> Lettering:
    """Set the title on the picture, in a room that `title_spot` chose."""
    start, end = np.reshape(spot, (2, 2)) * design.full_size
    across = (start[0] + end[0]) / 2 / design.full_size[0]
    align = design.title_align or ("left" if across < 0.42 else "right" if across > 0.58 else "centre")
    block, size = shrunk_to_fit(_title_block(design, align), tuple((end - start) * 1.002), _size_on_picture(design))
    room = Placement(box=(*start.tolist(), *(end - start).tolist()))
    return Lettering(block, within(room, block, size, ACROSS[align]), design.title_colour)


def title_spot(page: Page, design: Design, harm: Harm) -> Window:
    """Return the room, in fractions of the canvas, in which the title hides least."""
    area, inset = page.area(design), INSET * min(design.size)
    start, end = np.reshape(area.trim, (2, 2)) + np.array([[inset], [-inset]])
    if area.avatar:
        start[0] = max(start[0], area.avatar[2])
    found: list[tuple[float, int, np.ndarray]] = []
    for widest, scale in (WIDEST[0], 1), (WIDEST[1], 1), (WIDEST[1], 1 if design.title_size else 0.72):
        room = max(1, min(widest * design.size[0], end[0] - start[0])), max(1, TALLEST * (end[1] - start[1]))
        block, size = shrunk_to_fit(_title_block(design, "centre"), room, scale * _size_on_picture(design))
        extent = np.multiply(block.extent, size) + np.array([0.03 * size, 0])
        for across in [ACROSS[design.title_align]] if design.title_align else ACROSS.values():
            for down in np.linspace(1, 0, 9).tolist():
                corner = start + (end - start - extent) * (across, down)
                xs, ys = np.linspace(corner - 0.2 * size, corner + extent + 0.2 * size, 32).T
                hidden = harm(np.dstack(np.meshgrid(xs, ys[::3])))
                reluctance = OFF_CENTRE * (across != 0.5) + MIDWAY * min(down, 1 - down) * 2
                reluctance += SMALLER * (1 - size / _size_on_picture(design)) + 0.01 * block.extent[1]
                cost = hidden.mean() + 0.15 * hidden.max() + (hidden.max() >= HEAD) + reluctance
                found.append((cost, len(found), np.array([corner, corner + extent]) / design.full_size))
    left, top, right, bottom = min(found)[2].clip(0, 1).ravel().round(6).tolist()
    return left, top, right, bottom


def heading_and_number(page: Page, design: Design) -> list[Lettering]:
    """A page that a photo covers has no room for either."""
    area, leaf, side, found = page.area(design), page.leaf, min(design.size), []
    if leaf and area.heading:
        lines = Paragraph(leaf.heading, weight=HEADING_WEIGHT), Paragraph(leaf.subheading, SUBHEADING)
        block = Block(tuple(line for line in lines if line.text), fonts_of(design), "left", design.language)
        x, y, width, height = area.heading
        room = Placement(box=(x, y, width, max(1, height - 0.65 * HEADING_TYPE * side)))
        block, size = shrunk_to_fit(block, room.size, HEADING_TYPE * side)
        found.append(Lettering(block, within(room, block, size, 0, 1), design.title_colour))
    if leaf and area.foot and page.items:
        block = Block((Paragraph(str(leaf.number)),), fonts_of(design))
        across = 0.5 if design.page_numbers == "centre" else float(leaf.is_right)
        room = Placement(box=(*area.foot[:3], max(1, area.foot[3])))
        found.append(Lettering(block, within(room, block, NUMBER_TYPE * side, across, 0.6), design.caption_colour))
    return found


def free_text(item: TextItem, design: Design) -> Lettering:
    style, room = item.style, item.placement
    fonts = font_set(style.font) if style.font else fonts_of(design)
    paragraph = Paragraph(item.text, weight=BOLD if style.bold else REGULAR)
    block = Block((paragraph,), fonts, style.align, design.language, balanced=style.align == "centre")
    size = style.size * min(design.size) if style.size else 0.6 * room.box[3]
    padding = np.multiply(LABEL_PADDING, 2 * min(size, 0.2 * min(room.size))) * style.label
    block, size = shrunk_to_fit(block, tuple(room.size - padding), size)
    return Lettering(block, within(room, block, size, ACROSS[style.align]), style.colour, style.label)


def _title_block(design: Design, align: str) -> Block:
    lines = Paragraph(design.title, weight=BOLD), Paragraph(design.subtitle, SUBTITLE, above=0.02)
    return Block(tuple(line for line in lines if line.text), fonts_of(design), align, design.language)


def _size_on_picture(design: Design) -> float:
    return design.title_size or ON_PICTURE * title_size(design)
