"""The method lab: every carrier on one photo, and any other tool's result assessed."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from collage.apps.web.desk import Desk
from collage.apps.web.lab_routes import RATIOS, SavedLab
from collage.apps.web.parts import importance_legend, picture, progress_bar, script
from collage.apps.web.store import Locker
from collage.apps.web.work import File, file_of
from collage.lab.comparison import IMPORTANCES, Comparison, importance_map
from collage.lab.overlays import overlay
from collage.lab.rating import small
from scoring.vocabulary import RANKED_CARRIERS

BADGES = {"winner": ":green-badge[winner]", "predicted": ":orange-badge[predicted best]"}


def show(desk: Desk, locker: Locker) -> None:
    st.header("Method lab", anchor=False)
    lab = desk.work(SavedLab, locker, "lab")
    _settings(desk, lab)
    with progress_bar() as progress:
        comparison = lab.comparison(progress)
    photo, source = comparison.photo, small(comparison.photo)
    with st.container(horizontal=True, key="sources"):
        with st.container(width=340):
            picture(source, "The source")
        with st.container(width=340):
            picture(overlay(source, importance_map(photo, lab.record.importance)), "Its importance")
            importance_legend()
    st.caption(
        "The **winner** has the highest measured quality. The **predicted best** is what the network expected before "
        f"any was run. It chooses among {', '.join(RANKED_CARRIERS)} alone, by total damage, with fused importance."
    )
    _trials(comparison, RATIOS[lab.record.ratio])
    _assessment(lab)


def _settings(desk: Desk, lab: SavedLab) -> None:
    lab.forget_deleted()
    latest = desk.latest_collage(lab.locker)
    others = list(map(file_of, latest.editor(None).project.photos.values())) if latest else lab.samples()
    files: list[File] = list(dict.fromkeys(filter(None, [*lab.record.own, *others, lab.record.photo])))
    if lab.record.photo is None:
        lab.choose(files[0])

    def setting(widget: Callable[..., Any], label: str, now: Any, change: Callable[[Any], None], **more: Any) -> None:
        def changed() -> None:
            if st.session_state[label] in more["options"]:
                with lab.lock:
                    change(st.session_state[label])

        st.session_state[label] = now
        widget(label, key=label, on_change=changed, **more)

    names = {f"{number}. {file.name}": file for number, file in enumerate(files, 1)}
    chosen = next(name for name, file in names.items() if file == lab.record.photo)
    first, second, third = st.columns(3)
    setting(first.selectbox, "Photo", chosen, lambda name: lab.choose(names[name]), options=list(names))
    setting(second.selectbox, "New shape", lab.record.ratio, lambda it: lab.commit(ratio=it), options=list(RATIOS))
    setting(
        third.selectbox,
        "Importance from",
        lab.record.importance,
        lambda it: lab.commit(importance=it),
        options=IMPORTANCES,
        format_func=str.capitalize,
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(width=170):
            script("picker", "own-photo", label="Or upload a photo", role="photos")
        if lab.record.own:
            st.button("Discard my uploads", on_click=desk.discard, args=(lab.locker, lab.id))


def _trials(comparison: Comparison, aspect: float) -> None:
    with st.container(horizontal=True, key="trials"):
        for trial in comparison.trials:
            with st.container(width=round(min(340, max(160, 240 * aspect**0.6))), gap="xsmall"):
                picture(trial.image)
                st.markdown(" ".join([f"**{trial.carrier}**", *(BADGES[mark] for mark in comparison.marks(trial))]))
                st.caption(f"quality {trial.damage.quality:.2f} · {1000 * trial.seconds:.0f} ms")
                _link(trial.carrier, f"Download {trial.carrier} at full size")
    _link("sheet", "Download the sheet")


def _link(name: str, label: str) -> None:
    st.html(f'<a class="download" href="/studio/lab/results/{name}.png" download>{label}</a>')


def _assessment(lab: SavedLab) -> None:
    st.subheader("Assess another tool's result", anchor=False)
    script("picker", "result", label="Upload a retargeted version of this photo", role="result")
    record = dict(lab.record.assessed)
    if record:
        st.text(record.pop("result"))
        with st.container(horizontal=True, key="figures"):
            st.metric("Quality", f"{record.pop('quality'):.2f}", help="1, less what each part takes off.")
            for name, value in record.items():
                st.metric(name.capitalize(), f"{-value:z.2f}")
