"""Pieces that several pages use."""

import base64
import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

import collage
from collage.apps.web.uploads import uploader
from collage.apps.web.visitor import Visitor
from collage.photos.album import Progress, ScoredPhoto
from collage.photos.photo import Photo
from collage.photos.samples import sample_photos
from collage.render.encoding import encode


@functools.cache
def component_file(name: str) -> str:
    return (Path(__file__).parent / "components" / name).read_text("utf-8")


@functools.cache
def component(name: str) -> Callable[..., Any]:
    files = {kind: component_file(f"{name}.{kind}") for kind in ("html", "css", "js")}
    return st.components.v2.component(name, html=files["html"], css=files["css"], js=files["js"])


def data_url(image: np.ndarray) -> str:
    """A picture that travels in the visitor's own connection, and so has no address that another could open."""
    kind = "png" if image.shape[2] == 4 else "jpeg"
    return f"data:image/{kind};base64,{base64.b64encode(encode(image, kind)).decode()}"


def picture(image: np.ndarray) -> None:
    st.image(data_url(image), width="stretch")


@contextmanager
def progress_bar() -> Iterator[Progress]:
    bar = st.progress(0.0, "Starting")

    def progress(stage: str, done: int, total: int) -> None:
        if done:
            bar.progress(done / total, f"{stage}: {done} of {total}")

    try:
        yield progress
    finally:
        bar.empty()


def choose_photo(visitor: Visitor, key: str) -> ScoredPhoto | None:
    """Offer an upload, and the collage's photos or else the samples."""
    choice, upload = st.columns(2, vertical_alignment="bottom")
    with upload:
        given = uploader(visitor, "Or upload a photo", f"{key}-photo")
        if given:
            with visitor.telling(key):
                visitor.own_photo = collage.score(given, **dict(visitor.machine)).photos[0]
                st.session_state[f"{key}-choice"] = 0
        visitor.show_notices(key)
    photos = list(visitor.editor.project.photos.values()) if visitor.editor else []
    if not photos:
        with visitor.telling("samples"), st.spinner("Scoring the samples"):
            photos = visitor.remember("samples", (), lambda: collage.score(samples(), **dict(visitor.machine)).photos)
        visitor.show_notices("samples")
    photos = [*filter(None, [visitor.own_photo]), *photos]
    return choose(choice, photos, f"{key}-choice") if photos else None


def choose(place: Any, photos: list[ScoredPhoto], key: str) -> ScoredPhoto:
    return photos[
        place.selectbox("Photo", range(len(photos)), format_func=lambda at: f"{at + 1}. {photos[at].name}", key=key)
    ]


def samples() -> list[Photo]:
    return [Photo(path, path.name) for path in sample_photos()]
