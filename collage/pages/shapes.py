"""Lay a page out in a shape."""

from collections.abc import Sequence
from dataclasses import replace

import shapely

from collage.errors import CollageError
from collage.layout import shaped
from collage.layout.framing import Framer, Interest
from collage.layout.polygons import SMALLEST_PART, joined, parts_of, photos_needed, shape_of
from collage.layout.problem import LayoutProblem
from collage.options import Design
from collage.pages.margins import PageArea
from collage.pages.page import Page
from collage.pages.polygon_cells import as_text, region


def layouts(page: Page, design: Design, problem: LayoutProblem, interests: Sequence[Interest]) -> list[Page]:
    """Return up to `problem.choices` pages, the best first."""
    items, pages = page.photo_items, []
    kept = {item.id: page.regions[item.id] for item, photo in zip(items, problem.photos, strict=True) if photo.locked}
    for cells in shape_cells(page, design, problem, interests):
        regions = {item.id: as_text(cell) for item, cell in zip(items, cells, strict=True)} | kept
        pages.append(page.updated(tiles={}, regions=regions).on_canvas(design, design))
    return pages


def shape_cells(
    page: Page, design: Design, problem: LayoutProblem, interests: Sequence[Interest]
) -> list[list[shapely.Geometry]]:
    shape, items = shape_of(design), page.photo_items
    needed = photos_needed(shape)
    if len(items) < needed:
        raise CollageError(
            f"This shape needs at least {needed} photos, not {len(items)}. Add some, or ask for the option repeat."
        )
    locked = {at: region(page.regions[item.id]) for at, item in enumerate(items) if problem.photos[at].locked}
    framer, room = Framer(interests, PageArea.of(design).holding(shape.bounds[2:])[0]), shape
    if locked:
        held = {items[at].id for at in locked}
        room = joined([region(text) for id, text in page.regions.items() if id not in held])
        if sum(part.area > SMALLEST_PART * shape.area for part in parts_of(room)) > len(items) - len(locked):
            raise CollageError("The other photos cannot fill the room around the locked cells. Unlock one.")
        if room.is_empty and len(items) > len(locked):
            raise CollageError("The locked cells leave no room for the other photos. Unlock one.")
    return shaped.layouts(replace(problem, placement="optimal"), room, framer, locked)
