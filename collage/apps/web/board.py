"""The picture that is edited directly: tell the browser what to show, and hand its actions to the editor."""

from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st

from carriers.methods.registry import CHOOSERS, NAMES
from collage.apps.web.parts import component, data_url
from collage.apps.web.visitor import Visitor
from collage.layout.tiles import travel
from collage.options.directions import MOST_WEIGHT, MOST_ZOOM
from collage.pages import outlines
from collage.pages.items import PhotoItem, Placement
from collage.pages.margins import PageArea
from collage.pages.page import Page
from collage.project.editor import Editor
from collage.project.project import Project

PREVIEW_SIDE, THUMBNAIL_SIDE = 1600, 260
ALTERNATIVES = 4
FEW = 30  # photos, up to which alternatives are drawn unasked


@st.fragment
def show(visitor: Visitor) -> None:
    editor = visitor.editor
    if editor is None:
        return
    if st.session_state.pop("restyled", False):
        st.rerun()  # the sidebar shows the design
    state = visitor.remember("board", (editor.project, editor.page), lambda: _state(editor))
    found = visitor.recall("alternatives", _alternatives_inputs(editor))
    data = state | {
        "canUndo": bool(editor.past),
        "canRedo": bool(editor.future),
        "alternatives": None if found is None else [thumbnail for _, thumbnail in found],
        "error": " ".join(visitor.notices.pop("board", []) or state["warnings"]),
        "answered": st.session_state.get("answered"),
    }
    component("board")(key="board", data=data, on_action_change=lambda: _act(visitor, editor))


def _state(editor: Editor) -> dict[str, Any]:
    project, page = editor.project, editor.current_page
    preview = project.preview(PREVIEW_SIDE, editor.page)
    image, warnings = preview.image, preview.warnings
    area, size, advice = page.area(project.design), project.design.full_size, editor.advice()
    numbers, tiles = page.cell_numbers(), page.tile_array() if page.tiles else np.zeros((0, 4))

    def cell(item: PhotoItem) -> dict[str, Any]:
        tip, own = advice.get(item.photo_id), [warning for warning in warnings if warning.photo == item.photo_id]
        mark = {"problem": tip.problem if tip else own[0].mark, "remedy": tip and tip.remedy} if own else None
        return item.direction.model_dump(exclude={"keep"}) | {
            "photo": item.photo_id,
            "number": numbers[item.id],
            "name": project.photos[item.photo_id].name,
            "box": np.divide(outlines.bounds(_cell_of(page, item, area), size), size * 2).tolist(),
            "outline": [((ring + 0.5) / size).round(4).tolist() for ring in outlines.rings(_cell_of(page, item, area))],
            "depth": page.place_of(item.photo_id),
            "used": project.warp_of(page, item).carrier,
            "painted": bool(item.direction.keep),
            "advice": mark and mark | {"sentence": " ".join(map(str, own))},
        }

    def on_canvas(axis: int, *fractions: float) -> list[float]:
        return [area.to_canvas(axis, fraction) / size[axis] for fraction in fractions]

    return {
        "picture": data_url(image),
        "aspect": size[0] / size[1],
        "cells": sorted(map(cell, page.photo_items), key=lambda cell: cell["number"]),
        "dividers": [
            {
                "axis": d.axis,
                "at": on_canvas(d.axis, d.position, *travel(tiles, d)),
                "span": on_canvas(1 - d.axis, d.start, d.end),
            }
            for d in editor.dividers()
        ],
        "warnings": [str(each) for each in warnings if each.photo is None],
        "carriers": [*CHOOSERS, *NAMES],
        "pile": page.layout == "pile",
        "mostZoom": MOST_ZOOM,
        "page": [editor.page, len(project.pages)],
        "few": 0 < len(page.photo_items) <= FEW,
    }


def _cell_of(page: Page, item: PhotoItem, area: PageArea) -> Placement:
    """Return what a pointer should find an item in. A blend's photos reach past that."""
    if page.layout == "blend" and page.tiles:
        return Placement(box=area.boxes(np.array([page.tiles[item.id]]))[0])
    return item.placement


def _act(visitor: Visitor, editor: Editor) -> None:
    action = st.session_state.board.get("action")
    if not action or action["id"] == st.session_state.get("answered"):
        return
    st.session_state.answered, before = action["id"], _in_sidebar(editor)
    with visitor.telling("board"):
        _apply(visitor, editor, action)
    st.session_state.restyled = _in_sidebar(editor) != before


def _in_sidebar(editor: Editor) -> Any:
    page = editor.current_page
    return editor.project.design, editor.project.background, page.layout, len(page.photo_items)


def _apply(visitor: Visitor, editor: Editor, action: dict[str, Any]) -> None:
    photo = action.get("photo", -1)
    match action["kind"]:
        case "undo" | "redo" | "shuffle" as kind:
            getattr(editor, kind)()
        case "swap":
            editor.swap(photo, action["other"])
        case "divider":
            axis, design = editor.dividers()[action["index"]].axis, editor.project.design
            editor.move_divider(
                action["index"], editor.current_page.area(design).to_region(axis, action["to"] * design.full_size[axis])
            )
        case "pan":
            editor.pan(photo, action.get("across", 0), action.get("down", 0), action.get("zoom", 1))
        case "place":
            editor.place(
                photo, **{name: action[name] for name in ("across", "down", "angle", "scale") if name in action}
            )
        case "forward":
            editor.bring_forward(photo)
        case "paint":
            editor.paint(photo, action["points"], action["radius"])
        case "direct":
            editor.direct(photo, **action["changes"])
        case "weigh":
            weight = editor.direction(photo).weight * action["factor"]
            editor.direct(photo, weight=min(max(weight, 1 / MOST_WEIGHT), MOST_WEIGHT))
        case "reset":
            editor.direct(photo, zoom=1, pan=None, keep=(), carrier=None)
        case "remove":
            editor.remove(photo)
        case "turn":
            editor.turn(photo)
        case "remedy":
            editor.mend(photo)
        case "page":
            editor.page = action["to"] % len(editor.project.pages)
        case "alternatives":
            visitor.remember("alternatives", _alternatives_inputs(editor), lambda: _alternatives(editor))
        case "adopt" if found := visitor.recall("alternatives", _alternatives_inputs(editor)):
            editor.adopt_tiles(found[action["index"]][0])


def _alternatives_inputs(editor: Editor) -> Any:
    """Moving things about leaves the alternatives as good as they were."""
    page, asked = editor.current_page, {}
    for item in page.photo_items:
        lock = item.direction.locked and page.cell_of(item)
        asked[editor.project.photos[item.photo_id]] = item.direction.weight, item.direction.uncut, lock
    return editor.project.design, page.id, page.layout, page.seed, asked


def _alternatives(editor: Editor) -> list[tuple[Project, str]]:
    """Thumbnails are plain crops, which are quick and look the same at that size."""
    found = editor.project.alternatives(ALTERNATIVES, editor.page)
    quick = editor.project.design.changed(carrier="crop", captions="none")
    return [(each, data_url(replace(each, design=quick).preview(THUMBNAIL_SIDE, editor.page).image)) for each in found]
