"""Why this layout: a reason for each photo, what the network saw in it, and the cells filled two ways."""

import html
import math

import numpy as np
import streamlit as st

from carriers.measure.curve import LOG_CHANGES
from carriers.render.resample import resize
from carriers.sizes import fit_within
from collage.apps.web.desk import Desk
from collage.apps.web.parts import importance_legend, picture
from collage.apps.web.pictures import data_url
from collage.apps.web.store import Locker
from collage.lab.explaining import reason_for
from collage.lab.overlays import overlay, with_numbers, with_subjects, with_window
from collage.lab.rating import small
from collage.layout.templates import tiles_for
from collage.options import templates
from collage.pages.items import PhotoItem
from collage.pages.page import Page
from collage.pages.views import window_of
from collage.project.editor import Editor
from collage.project.project import Project
from collage.project.results import Collage
from collage.render.planning import PlannedPage

ACCENT = "#e0571b"
AT_ONCE = 24  # photos that are explained on one screen
FILLINGS = {
    "optimal": ("Knowing each photo", "Fragile photos get the cells that suit them."),
    "average": ("Knowing only their shapes", "Every photo is taken to be as fragile as the average."),
}
PARTS = {
    "lost": "Content lost",
    "squeezed": "Squeezed",
    "faces": "Faces harmed",
    "framing": "Badly framed",
    "lines": "Lines bent",
    "torn": "Torn",
}


def show(desk: Desk, locker: Locker) -> None:
    st.header("Why this layout", anchor=False)
    saved = desk.latest_collage(locker)
    if saved is None:
        st.info("Make a collage first. This page then says why each photo has its place.")
        return
    editor = saved.editor(saved.record.page)
    project = editor.project
    if len(project.pages) > 1:
        names = [_page_name(project, index) for index in range(len(project.pages))]
        editor.page = names.index(st.selectbox("Page", names, editor.page, width=240) or names[0])
    planned = project.as_shown(editor.page, project.design)
    if not planned.page.photo_items:
        st.info("This page has no photo.")
        return
    reasons, details, fillings = st.tabs(["Each photo", "In detail", "Two fillings"], key="why", on_change="rerun")
    if fillings.open:
        with fillings:
            _fillings(editor)
    elif details.open:
        with details:
            numbers = planned.page.cell_numbers()
            items = {f"{numbers[i.id]}. {project.photos[i.photo_id].name}": i for i in _in_reading_order(planned.page)}
            _details(planned, items[st.selectbox("Photo", items)])
    else:
        with reasons:
            _reasons(project.preview(1400, editor.page), planned)


def _page_name(project: Project, index: int) -> str:
    if not project.design.book:
        return f"Page {index + 1}"
    return f"Page {index}" if index else "Cover"


def _in_reading_order(page: Page) -> list[PhotoItem]:
    numbers = page.cell_numbers()
    return sorted(page.photo_items, key=lambda item: numbers[item.id])


def _reasons(preview: Collage, planned: PlannedPage) -> None:
    items, cells = _in_reading_order(planned.page), {cell.photo: cell for cell in preview.cells}
    left, right = st.columns([2, 3], gap="medium")
    with left:
        picture(with_numbers(preview.image[..., :3], [(cell.number, cell.box) for cell in preview.cells]))
        st.caption(
            "Beside each cell is its whole photo, coloured by what matters. The white frame is the part that shows."
        )
        importance_legend()
    with right:
        starts = {f"{at + 1} to {min(at + AT_ONCE, len(items))}": at for at in range(0, len(items), AT_ONCE)}
        start = starts[st.selectbox("Cells", starts, width=240)] if len(starts) > 1 else 0
        rows = []
        for item in items[start : start + AT_ONCE]:
            cell, photo = cells[item.photo_id], planned.photos[item.photo_id]
            x, y, width, height = cell.box
            whole = with_window(
                overlay(_tiny(photo.original.small_copy().rgb), photo.analysis.importance), window_of(cell.warp)
            )
            shown = (
                _tiny(preview.image[y : y + max(height, 1), x : x + max(width, 1), :3]) if width and height else whole
            )
            images = "".join(f'<img src="{data_url(each)}" alt="">' for each in (shown, whole))
            words = f"<b>{cell.number}. {html.escape(photo.name)}</b><br>{html.escape(reason_for(planned, item))}"
            rows.append(f'<div class="reason">{images}<p>{words}</p></div>')
        st.html("".join(rows))


def _tiny(image: np.ndarray) -> np.ndarray:
    return resize(np.ascontiguousarray(image), fit_within((image.shape[1], image.shape[0]), 240))


def _details(planned: PlannedPage, item: PhotoItem) -> None:
    scored = planned.photos[item.photo_id]
    analysis, photo, fit = scored.analysis, small(scored), planned.warp_of(item)
    width, height = planned.planner.view_of(item).placement.size
    with st.container(horizontal=True, key="figures"):
        st.metric(
            "Bears reshaping", f"{analysis.retargetability:.0%}", help="Its retargetability: 100% survives any shape."
        )
        st.metric("Faces", len(analysis.faces))
        st.metric("Fitted by", fit.carrier)
        st.metric("Harm in its cell", f"{fit.damage.total:.1%}")
        for part, label in PARTS.items():
            st.metric(label, f"{getattr(fit.damage, part):.1%}")
    plain, important, curve = st.columns(3)
    with plain:
        st.caption("Heads (green), people and animals (blue), lettering (yellow)")
        picture(with_subjects(photo, analysis))
    with important:
        st.caption("What matters")
        picture(overlay(photo, analysis.importance))
        importance_legend()
    with curve:
        st.caption("Harm in a cell of each shape. The grey line is its own cell.")
        _loss_curve(analysis.aspect * np.exp(LOG_CHANGES), analysis.loss_curve, width / height)
    st.subheader("What the network looked for", anchor=False)
    with st.container(horizontal=True):
        for name, values in analysis.components.items():
            with st.container(width=165):
                picture(overlay(photo[::2, ::2], values), name.capitalize())
    st.subheader("What it thinks the photo has", anchor=False)
    with st.container(horizontal=True):
        for name, probability in analysis.attributes.items():
            st.progress(probability, f"{name.replace('_', ' ').capitalize()} {probability:.0%}", width=165)


def _loss_curve(aspects: np.ndarray, losses: np.ndarray, cell: float) -> None:
    points = [
        {"aspect": aspect, "damage": loss} for aspect, loss in zip(aspects.tolist(), losses.tolist(), strict=True)
    ]
    ticks = [2.0**power for power in range(math.ceil(math.log2(aspects[0])), math.ceil(math.log2(aspects[-1])))]
    x = {
        "field": "aspect",
        "type": "quantitative",
        "scale": {"type": "log", "nice": False},
        "axis": {"values": ticks},
        "title": "width over height",
    }
    y = {"field": "damage", "type": "quantitative", "axis": {"format": "%"}, "title": None}
    layers = [
        {"data": {"values": points}, "mark": {"type": "line", "color": ACCENT}, "encoding": {"x": x, "y": y}},
        {"data": {"values": [{"aspect": cell}]}, "mark": {"type": "rule", "color": "grey"}, "encoding": {"x": x}},
    ]
    st.vega_lite_chart(spec={"layer": layers, "height": 280}, width="stretch")


def _fillings(editor: Editor) -> None:
    page, project = editor.current_page, editor.project
    choices: dict[str, np.ndarray | None] = {"This page's own": None} if page.tiles else {}
    for name, cells in templates.built_in().items():
        if len(cells) == len(page.photo_items) and not templates.slant_of(name, ""):
            choices[name.capitalize()] = tiles_for(name, "", project.design.size)
    if not choices or len(page.photo_items) < 2:
        st.info("This page has no cells that could be filled another way.")
        return
    # The cells whose shapes differ most are chosen to begin with.
    varieties = [
        0 if tiles is None else np.log(np.divide(*(tiles[:, 2:] - tiles[:, :2]).T)).std() for tiles in choices.values()
    ]
    tiles = choices[st.selectbox("Cells", choices, index=int(np.argmax(varieties)), width=240)]
    placed = [project.placed(placement, tiles, editor.page) for placement in FILLINGS]
    for column, filled, (title, meaning) in zip(st.columns(2), placed, FILLINGS.values(), strict=True):
        with column:
            result = filled.preview(1000, editor.page)
            st.subheader(title, anchor=False)
            picture(result.image)
            faces = sum(cell.faces_cut for cell in result.cells)
            st.caption(
                f"{meaning} Harm to the average photo: {filled.mean_damage(editor.page):.1%}. Faces cut: {faces}."
            )
    if placed[0].pages == placed[1].pages:
        st.caption("Both are the same here: the photos' shapes alone already lead to the best places.")
