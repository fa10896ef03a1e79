"""Pieces that the pages share."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import streamlit as st

from collage.apps.web.pictures import data_url
from collage.apps.web.studio import STATIC
from collage.photos.album import Progress

LOADER = """export default function ({ parentElement, data, setTriggerValue }) {
  import(new URL(`/studio/static/${data.module}.js`, location.href).href).then(({ mount }) => {
    const root = parentElement.querySelector(".studio");
    root.mounted ??= mount(root, data, () => setTriggerValue("changed", Math.random())) ?? true;
  });
}"""
HEAT = "linear-gradient(90deg,#000004,#57106e,#bc3754,#f98e09,#fcffa4)"  # the colours of `overlay`


@functools.cache
def static_text(name: str) -> str:
    return (STATIC / name).read_text("utf-8")


@functools.cache
def _component() -> Callable[..., Any]:
    return st.components.v2.component(
        "studio", html='<div class="studio"></div>', css=static_text("studio.css"), js=LOADER
    )


def script(module: str, key: str = "", **data: Any) -> None:
    """Hand part of the page to a module of static/, which talks to the server by itself and so needs no rerun."""
    _component()(key=key or module, data={"module": module, **data}, on_changed_change=lambda: None)


def picture(image: np.ndarray, caption: str | None = None) -> None:
    st.image(data_url(image), caption, width="stretch")


def importance_legend() -> None:
    st.html(f'<p class="legend">Can go <span class="heat" style="background:{HEAT}"></span> Matters most</p>')


@contextmanager
def progress_bar() -> Iterator[Progress]:
    bar = st.empty()

    def progress(stage: str, done: int, total: int) -> None:
        bar.progress(done / total, f"{stage}: {done} of {total}")

    try:
        yield progress
    finally:
        bar.empty()
