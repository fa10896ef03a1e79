"""All that the browser shows of a collage. Places are in fractions of the canvas."""

import re
from typing import Any

import numpy as np

from collage.apps.web import looks, pictures
from collage.apps.web.actions import BRUSH
from collage.apps.web.saved_collage import SavedCollage
from collage.errors import CollageError
from collage.layout.tiles import travel
from collage.options import embedded, templates
from collage.options.layouts import LAYOUTS, OVERLAPPING
from collage.options.shapes import is_outline
from collage.pages import outlines
from collage.pages.items import PhotoItem, Placement
from collage.pages.views import window_of
from collage.project.editor import Editor
from collage.project.warnings import CollageWarning
from collage.render.planning import PlannedPage
from scoring import ModelError

OWN = "your own"  # in place of a file that the design holds
_FOR_PROGRAMMERS = {  # what the engine says, and what a visitor can act on
    r", or ask for the option repeat": "",
    r", or use pick or per-page": "",
    r"another title_position": "another place for the title",
    r"(?m)^Bad (\w+)\. ": "",
    r"shape_text": "letters",
    r" Give a picture as the shape instead\.": " Upload a silhouette instead.",
    r"Unlock it first": "Select it and unlock it first",
    r"Give a font that does": "Upload a font that has it, under Text",
}


def in_plain_words(message: object) -> str:
    text = str(message).encode(errors="replace").decode()
    for pattern, replacement in _FOR_PROGRAMMERS.items():
        text = re.sub(pattern, replacement, text)
    return text


def why_refused(error: Exception) -> str:
    """Only the errors that were written for users are shown to a visitor."""
    return in_plain_words(error) if isinstance(error, CollageError | ModelError) else "That cannot be done."


def state_of(saved: SavedCollage, page: int | None) -> dict[str, Any]:
    """Describe a collage, with the page of this id open, and in a book the one that faces it."""
    record = saved.record
    state = record.model_dump(include={"revision", "has_samples"}) | {"id": saved.id}
    state |= {"waiting": len(record.waiting), "notices": list(map(in_plain_words, record.notices))}
    if not record.steps:
        return state
    editor = saved.editor(page)
    project, index = editor.project, editor.page
    versions = pictures.versions(project, range(len(project.pages)))
    design, count = project.design, len(editor.current_page.photo_items)
    shown = [index]
    if design.book and index > 1:  # the cover and page 1 face nothing
        left = index - index % 2
        shown = [at for at in (left, left + 1) if at < len(versions)]
    settings = design.model_dump(exclude={"template"})
    settings |= {name: OWN for name, value in settings.items() if embedded.is_embedded(value)}
    settings |= {"shape": OWN} if is_outline(design.shape) else {}
    fitting = [name for name, tiles in templates.built_in().items() if len(tiles) == count and not design.book]
    photos = [project.photos[id].original for id in looks.shown_photos(project)]
    return state | {
        "design": settings | {"layout": editor.current_page.layout, "inches": design.inches},
        "kind": looks.kind_of(design),
        "layouts": list(dict.fromkeys([*LAYOUTS, *OVERLAPPING, *fitting, editor.current_page.layout])),
        "has": {"background_photo": bool(project.background), "logo": bool(project.logo)},
        "photos": len(project.photos),
        "sample": "".join(photo.digest()[:4] for photo in photos),  # varies the addresses of the looks' thumbnails
        "canUndo": record.at > 0,
        "canRedo": record.at < len(record.steps) - 1,
        "aspect": design.full_size[0] / design.full_size[1],
        "brush": BRUSH,
        "page": editor.current_page.id,
        "pages": [{"id": each.id, "version": version} for each, version in zip(project.pages, versions, strict=True)],
        "sheets": [_sheet(saved.editor(project.pages[at].id), versions[at]) for at in shown],
    }


def _sheet(editor: Editor, version: str) -> dict[str, Any]:
    project, design = editor.project, editor.project.design
    planned, warnings = project.as_shown(editor.page, design), project.warnings_at(design, editor.page)
    page, advice, numbers = planned.page, editor.advice(), planned.page.cell_numbers()

    def cell(item: PhotoItem) -> dict[str, Any]:
        own, tip = [each for each in warnings if each.photo == item.photo_id], advice.get(item.photo_id)
        return (
            item.direction.model_dump(exclude={"keep"})
            | _place(_target(planned, item), design.full_size)
            | {
                "id": item.id,
                "number": numbers[item.id],
                "name": project.photos[item.photo_id].name,
                "used": planned.warp_of(item).carrier,
                "paint": _paint(planned, item),
                "warnings": _sentences(own),
                "remedy": tip and tip.remedy,
            }
        )

    texts = [
        item.style.model_dump() | _place(item.placement, design.full_size) | {"id": item.id, "text": item.text}
        for item in page.text_items
    ]
    return {
        "id": page.id,
        "version": version,
        "leaf": editor.current_page.leaf and editor.current_page.leaf.model_dump(exclude={"window"}),
        "isFree": not (page.tiles or page.regions),
        "cells": list(map(cell, page.photo_items)),
        "texts": texts,
        "dividers": _dividers(editor),
        "warnings": _sentences([each for each in warnings if each.photo is None]),
    }


def _sentences(warnings: list[CollageWarning]) -> list[str]:
    return list(map(in_plain_words, warnings))


def _target(planned: PlannedPage, item: PhotoItem) -> Placement:
    """Return what a pointer should find an item in. A blend's photos reach past that."""
    page = planned.page
    if page.layout == "blend" and page.tiles:
        return Placement(box=page.area(planned.design).boxes(np.array([page.tiles[item.id]]))[0])
    return item.placement


def _place(placement: Placement, size: tuple[int, int]) -> dict[str, Any]:
    """`box` lies around the outline. `frame` is the item's own box, before it is turned by its `angle`."""
    return {
        "box": np.divide(outlines.bounds(placement, size), size * 2).tolist(),
        "frame": np.divide(placement.box, size * 2).tolist(),
        "angle": placement.angle,
        "outline": [((ring + 0.5) / size).round(4).tolist() for ring in outlines.rings(placement)],
    }


def _paint(planned: PlannedPage, item: PhotoItem) -> list[list[float]]:
    """Return the painted discs that are in view: each one's middle, and its radius over the canvas's width."""
    if not item.direction.keep:
        return []
    warp, placement = planned.warp_of(item).warp, planned.planner.view_of(item).placement
    discs, window, frame = np.array(item.direction.keep), np.array(window_of(warp)), np.array(warp.frame)
    scale = (frame[2:] - frame[:2]) / (window[2:] - window[:2])
    places = frame[:2] + (discs[:, :2] - window[:2]) * scale
    matrix, size = outlines.to_canvas(placement), planned.design.full_size
    points = (places * placement.size @ matrix[:, :2].T + matrix[:, 2]) / size
    found = np.column_stack([points, discs[:, 2] * scale[0] * placement.size[0] / size[0]])
    return found[((places >= 0) & (places <= 1)).all(1)].round(4).tolist()


def _dividers(editor: Editor) -> list[dict[str, Any]]:
    page, design = editor.current_page, editor.project.design
    if not page.tiles:
        return []
    area, tiles, ids = page.area(design), page.tile_array(), [item.id for item in page.photo_items]

    def on_canvas(axis: int, *fractions: float) -> list[float]:
        return [area.to_canvas(axis, fraction) / design.full_size[axis] for fraction in fractions]

    return [
        {
            "axis": divider.axis,
            "items": [ids[at] for at in divider.after],
            "at": on_canvas(divider.axis, divider.position, *travel(tiles, divider)),
            "span": on_canvas(1 - divider.axis, divider.start, divider.end),
        }
        for divider in editor.dividers()
    ]
