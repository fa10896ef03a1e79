"""Rate: grade results, compare them blind, or mark what matters."""

import streamlit as st

from collage.apps.web.parts import choose_photo, component, data_url, picture
from collage.apps.web.visitor import Visitor
from collage.lab import rating
from collage.photos.album import ScoredPhoto
from scoring.vocabulary import ATTRIBUTES, GRADES, RANKED_CARRIERS


def show(visitor: Visitor) -> None:
    st.header("Rate", anchor=False)
    photo = choose_photo(visitor, "rate")
    if photo is None:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        rater = st.text_input("Your name", max_chars=60, width=240)
        st.download_button(
            "Export",
            lambda: visitor.study.export(),
            "ratings.zip",
            "application/zip",
            on_click="ignore",
            icon=":material/download:",
        )
    visitor.show_notices("study")
    tabs = st.tabs(["Grade", "Blind pairs", "Mark what matters"], key="tool", on_change="rerun")
    for tab, tool in zip(tabs, (_grade, _pairs, _marks), strict=True):
        if tab.open:
            with tab:
                tool(visitor, photo, rater)


def _grade(visitor: Visitor, photo: ScoredPhoto, rater: str) -> None:
    results = visitor.remember(
        "halved", photo, lambda: {name: rating.halved_by(photo, name) for name in RANKED_CARRIERS}
    )
    with st.form(f"grades-{photo.original.digest()}", border=False):
        source, *columns = st.columns([2, 1, 1, 1, 1])
        with source:
            picture(rating.small(photo))
        grades = {}
        for number, (column, name) in enumerate(zip(columns, RANKED_CARRIERS, strict=True), 1):
            with column:
                picture(results[name])
                grades[name] = st.radio(f"Result {number}", GRADES, None, format_func=str.capitalize)
        attributes = st.pills(
            "What the photo has", ATTRIBUTES, selection_mode="multi", format_func=lambda name: name.replace("_", " ")
        )
        if st.form_submit_button("Save grades", type="primary"):
            with visitor.telling("study"):
                visitor.study.grade(rater, photo, {name: grade for name, grade in grades.items() if grade}, attributes)
    st.caption(f"{len(visitor.study.grades)} grades so far. Export them before you leave.")


def _pairs(visitor: Visitor, photo: ScoredPhoto, rater: str) -> None:
    def vote(winner: str, loser: str) -> None:
        with visitor.telling("study"):
            visitor.study.vote(rater, photo, winner, loser)

    inputs = photo, len(visitor.study.votes)
    pair = visitor.remember(
        "pair", inputs, lambda: {name: rating.halved_by(photo, name) for name in rating.blind_pair()}
    )
    source, *columns, tally = st.columns([2, 1, 1, 1])
    with source:
        picture(rating.small(photo))
    for column, label, (name, other) in zip(columns, "AB", (pair, reversed(pair)), strict=True):
        with column:
            picture(pair[name])
            st.button(f"{label} is better", on_click=vote, args=(name, other), width="stretch")
    with tally:
        st.caption(f"{len(visitor.study.votes)} votes")
        for name, (wins, shown) in visitor.study.tally().items():
            st.progress(wins / shown, f"{name}: {wins} of {shown}")


def _marks(visitor: Visitor, photo: ScoredPhoto, rater: str) -> None:
    regions = visitor.remember("superpixels", photo, lambda: rating.superpixels(photo))

    def mark() -> None:
        point = st.session_state.marker.get("point")
        if point:
            with visitor.telling("study"):
                visitor.study.mark(photo, regions, point["x"], point["y"])

    st.caption("Click a region once if it matters (1), twice if it matters somewhat (0.5), and again to clear it (0).")
    component("marker")(key="marker", data=data_url(visitor.study.marked_picture(photo, regions)), on_point_change=mark)
