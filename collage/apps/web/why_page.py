"""Why this layout: what the network saw in each photo, and what its cell cost it."""

import math

import numpy as np
import streamlit as st

from carriers.measure.curve import LOG_CHANGES
from collage.apps.web.parts import choose, data_url, picture
from collage.apps.web.visitor import Visitor
from collage.lab.overlays import overlay, with_subjects
from collage.lab.rating import small
from collage.layout.templates import tiles_for
from collage.options import templates
from collage.photos.album import ScoredPhoto
from collage.project.editor import Editor

ACCENT = "#c2410c"
PARTS = {
    "lost": "Content lost",
    "squeezed": "Squeezed",
    "faces": "Faces harmed",
    "framing": "Badly framed",
    "lines": "Lines bent",
    "torn": "Torn",
}


def show(visitor: Visitor) -> None:
    st.header("Why this layout", anchor=False)
    editor = visitor.editor
    if editor is None or not editor.current_page.photo_items:
        st.info("Make a collage first. This page then shows what matters in each photo, and what its cell cost it.")
        return
    each, placement = st.tabs(["Each photo", "With and without retargetability"], key="why", on_change="rerun")
    if placement.open:
        with placement:
            _placements(editor)
    else:
        with each:
            photos = [editor.project.photos[item.photo_id] for item in editor.current_page.photo_items]
            _photo(editor, choose(st, photos, "why-photo"))


def _photo(editor: Editor, scored: ScoredPhoto) -> None:
    page, item = editor.project.find(scored.index)
    analysis, photo, fit = scored.analysis, small(scored), editor.project.warp_of(page, item)
    width, height = item.placement.size
    with st.container(horizontal=True, key="figures"):
        st.metric("Retargetability", f"{analysis.retargetability:.2f}", help="1 survives any change of shape; 0 none.")
        st.metric("Faces", len(analysis.faces))
        st.metric("Fitted by", fit.carrier)
        st.metric("Damage in its cell", f"{fit.damage.total:.1%}")
        for part, label in PARTS.items():
            st.metric(label, f"{getattr(fit.damage, part):.1%}")
    plain, important, curve = st.columns(3)
    with plain:
        st.caption("Heads (green), people and animals (blue), lettering (yellow)")
        picture(with_subjects(photo, analysis))
    with important:
        st.caption("What matters")
        picture(overlay(photo, analysis.importance))
    with curve:
        st.caption("Damage by the cell's width over its height. The line marks its cell.")
        _loss_curve(analysis.aspect * np.exp(LOG_CHANGES), analysis.loss_curve, width / height)
    st.subheader("Components", anchor=False)
    with st.container(horizontal=True):
        for name, values in analysis.components.items():
            with st.container(width=165):
                st.image(data_url(overlay(photo[::2, ::2], values)), name.capitalize(), width="stretch")
    st.subheader("Attributes", anchor=False)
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
        "title": None,
    }
    y = {"field": "damage", "type": "quantitative", "axis": {"format": "%"}, "title": None}
    layers = [
        {"data": {"values": points}, "mark": {"type": "line", "color": ACCENT}, "encoding": {"x": x, "y": y}},
        {"data": {"values": [{"aspect": cell}]}, "mark": {"type": "rule", "color": "grey"}, "encoding": {"x": x}},
    ]
    st.vega_lite_chart(spec={"layer": layers, "height": 280}, width="stretch")


def _placements(editor: Editor) -> None:
    page = editor.current_page
    choices: dict[str, np.ndarray | None] = {"This collage's cells": None} if page.tiles else {}
    for name, cells in templates.built_in().items():
        if len(cells) == len(page.photo_items) and not templates.slant_of(name, ""):
            choices[name.capitalize()] = tiles_for(name, "", editor.project.design.size)
    if not choices:
        st.info("This page has no cells to fill.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        varieties = [
            0 if tiles is None else np.log(np.divide(*(tiles[:, 2:] - tiles[:, :2]).T)).std()
            for tiles in choices.values()
        ]
        tiles = choices[st.selectbox("Template", choices, index=int(np.argmax(varieties)), width=240)]
        aware = st.toggle(
            "Use retargetability",
            True,
            help="The cells and the solver are the same. Off, every photo is taken to be as fragile as the average.",
        )
    placed = {on: editor.project.placed("optimal" if on else "average", tiles, editor.page) for on in (True, False)}
    result = placed[aware].preview(1400, editor.page)
    damage = {on: project.mean_damage(editor.page) for on, project in placed.items()}
    with st.container(horizontal=True, key="figures"):
        st.metric("Mean damage", f"{damage[aware]:.1%}")
        st.metric(f"{'Without' if aware else 'With'} retargetability", f"{damage[not aware]:.1%}")
        st.metric("Faces cut", sum(cell.faces_cut for cell in result.cells))
    if placed[True].pages == placed[False].pages:
        st.caption("In these cells, the photos' shapes alone already lead to the best places.")
    picture(result.image)
