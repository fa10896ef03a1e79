"""Give a project another design, laying out anew only the pages that need it."""

import itertools
import math
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from collage.errors import CollageError
from collage.layout import templates
from collage.options import Design
from collage.pages import books
from collage.pages.arranging import Arranger
from collage.pages.items import UNPLACED, PhotoItem
from collage.pages.page import Page
from collage.pages.prints import refitted
from collage.pages.promises import keeps_weights, lock_error, outgrown_photos
from collage.project.project import Project

RESHAPED = 0.04  # log of the change in the canvas's shape that photos no longer absorb unseen


def restyled(project: Project, old: Design, asked: Collection[str]) -> Project:
    """Take a project that has just got its new design, the old design, and the names of the options that were given."""
    if project.design.book != old.book:
        return as_book(project) if project.design.book else _as_one_page(project)
    return replace(project, pages=tuple(_restyled(project, page, old, asked) for page in project.pages))


def as_book(project: Project) -> Project:
    """Free text goes to the page of the same index, or to the last."""
    design, ids = books.titled(project.design, list(project.photos.values())), itertools.count(project.next_id)
    pages = books.bind(Arranger(design, project.photos), _loosened(project), ids, None, None)
    for index, old in enumerate(project.pages):
        at = min(index, len(pages) - 1)
        pages[at] = pages[at].updated(items=(*pages[at].items, *old.text_items))
    return replace(project, design=design, pages=tuple(pages), next_id=next(ids))


def _as_one_page(project: Project) -> Project:
    """The title goes with the book, if the book gave it."""
    untitled = project.design.changed(title="", subtitle="")
    if books.titled(untitled, list(project.photos.values())) == project.design:
        project = replace(project, design=untitled)
    texts = tuple(item for page in project.pages for item in page.text_items)
    page = project.arranger.new_page(project.next_id).updated(items=texts)
    page = page.with_photo_items(project.arranger.in_order(_loosened(project)))
    return replace(project, pages=(project.arranger.layouts(page)[0],), next_id=project.next_id + 1, paged=False)


def _loosened(project: Project) -> list[PhotoItem]:
    return [item.directed(cell=None) for page in project.pages for item in _cleared(project, page).photo_items]


def _restyled(project: Project, page: Page, old: Design, asked: Collection[str]) -> Page:
    new, arranger, wanted = project.design, project.arranger, page
    is_recut = (new.shape, new.shape_text, new.columns) != (old.shape, old.shape_text, old.columns)
    if "layout" in asked or "template" in asked or is_recut:
        wanted = _in_layout(project, page)
    if is_recut or (page.layout == "pile") != (wanted.layout == "pile"):
        wanted = _cleared(project, wanted)
    if "order" in asked:
        wanted = wanted.with_photo_items(arranger.in_order(wanted.photo_items))
    if new.seed != old.seed:
        wanted = wanted.updated(seed=new.seed)
    if page.leaf and page.leaf.is_cover:
        wanted = wanted.with_layout("auto")
        if new.title_position not in (old.title_position, "auto"):
            wanted = wanted.with_leaf(extent="page" if new.title_position == "on" else "margins")
    changes_title_cell = bool(page.photo_items) and new.has_title_cell != bool(page.title_tile)
    same_layout = (
        (wanted.layout, wanted.template) == (page.layout, page.template) and bool(page.tiles) and not changes_title_cell
    )
    same_cells = same_layout and page.has_fixed_cells and page.has_locks
    position = "near" if page.handmade and new.placement == old.placement else "anywhere"
    if (
        wanted != page
        or changes_title_cell
        or (new.order, new.placement) != (old.order, old.placement)
        or ("layout" in asked and not (page.tiles or page.regions or page.layout == "pile"))
    ):
        wanted = arranger.layouts(wanted, position=position, same_cells=same_cells)[0]  # type: ignore[arg-type]
        for photo in outgrown_photos(wanted) - outgrown_photos(page):
            raise CollageError(f"That would not keep {project.photos[photo].name} bigger. Make it smaller first.")
        return wanted
    if (old.border, old.lower_edge) != (new.border, new.lower_edge):
        page = refitted(page, new, project.photos)
    follows_canvas = page.tiles or page.layout == "pile" or " " in new.shape_text  # whose lines may break elsewhere
    if follows_canvas and not page.handmade and _is_reshaped(page, old, new):
        with suppress(CollageError):  # locks may leave no other layout, and the present one still serves
            other = arranger.layouts(page, same_cells=same_cells)[0]
            return other if keeps_weights(page, other) else page
    return page


def _cleared(project: Project, page: Page) -> Page:
    """Take every photo from its place, for a layout that has other kinds of cells."""
    for item in page.photo_items:
        if item.direction.locked:
            raise lock_error(project.photos[item.photo_id].name)
    items = project.arranger.in_order([item.at(UNPLACED) for item in page.photo_items])
    return page.with_photo_items(items).updated(tiles={}, regions={}, handmade=False)


def _in_layout(project: Project, page: Page) -> Page:
    """In a book, a template goes to the pages that it fits, and the others are mosaics."""
    design = project.design
    template = templates.tiles_for(design.layout, design.template, design.size)
    room = None if template is None else len(template) - design.has_title_cell
    if room != len(page.photo_items) and any(room == len(each.photo_items) for each in project.pages):
        return page.with_layout("auto")
    return page.with_layout(design.layout, design.template)


def _is_reshaped(page: Page, old: Design, new: Design) -> bool:
    (old_width, old_height), (width, height) = page.area(old).region, page.area(new).region
    return abs(math.log(width * old_height / (height * old_width))) > RESHAPED
