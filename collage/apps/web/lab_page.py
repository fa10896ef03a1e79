"""The method lab: every carrier on one photo, and any other tool's result assessed."""

import streamlit as st

import collage
from carriers.sizes import fit_within
from collage.apps.web.parts import choose_photo, data_url, progress_bar
from collage.apps.web.uploads import uploader
from collage.apps.web.visitor import Visitor
from collage.lab.comparison import IMPORTANCES, TILE_SIDE
from collage.lab.report import damage_record
from collage.photos.album import ScoredPhoto

BADGES = {"winner": ":green-badge[winner]", "predicted": ":orange-badge[predicted best]"}
SHAPES = {"1:3": 1 / 3, "1:2": 1 / 2, "9:16": 9 / 16, "2:3": 2 / 3, "3:4": 3 / 4, "1:1": 1.0}
SHAPES |= {":".join(name.split(":")[::-1]): 1 / ratio for name, ratio in reversed(SHAPES.items())}


def show(visitor: Visitor) -> None:
    st.header("Method lab", anchor=False)
    photo = choose_photo(visitor, "lab")
    if photo is None:
        return
    left, right = st.columns(2)
    aspect = SHAPES[left.select_slider("Aspect ratio", list(SHAPES), "2:3" if photo.analysis.aspect > 0.9 else "4:3")]
    importance = right.selectbox("Importance from", IMPORTANCES, format_func=str.capitalize)
    width, height = fit_within(photo.analysis.size, TILE_SIDE)
    size = max(1, min(width, round(height * aspect))), max(1, min(height, round(width / aspect)))

    def compare() -> collage.Comparison:
        with progress_bar() as progress:
            return collage.compare(photo, size, importance=importance, progress=progress, **dict(visitor.machine))

    comparison = visitor.remember("comparison", (photo, size, importance), compare)
    with st.container(horizontal=True, key="trials"):
        for trial in comparison.trials:
            with st.container(width=round(min(340, max(160, 240 * aspect**0.6))), gap="xsmall"):
                st.image(data_url(trial.image), width="stretch")
                st.markdown(" ".join([f"**{trial.carrier}**", *(BADGES[mark] for mark in comparison.marks(trial))]))
                st.caption(f"quality {trial.damage.quality:.2f} · {1000 * trial.seconds:.0f} ms")
    _assessment(visitor, photo)


def _assessment(visitor: Visitor, photo: ScoredPhoto) -> None:
    st.subheader("Assess another tool's result", anchor=False)
    given = uploader(visitor, "A retargeted version of this photo", "result")
    if given:
        with visitor.telling("result"), st.spinner("Matching it to the photo"):
            [damage] = collage.assess_damage(photo, given, **dict(visitor.machine))
            visitor.keep("assessed", photo, damage_record(given[0].name, damage))
    visitor.show_notices("result")
    record = dict(visitor.recall("assessed", photo) or {})
    if record:
        st.text(record.pop("result"))
        with st.container(horizontal=True, key="figures"):
            st.metric("Quality", f"{record.pop('quality'):.2f}", help="1, less what each part takes off.")
            for name, value in record.items():
                st.metric(name.capitalize(), f"{-value:z.2f}")
