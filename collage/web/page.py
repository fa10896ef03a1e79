"""The collage page: upload, pick a size, look, download."""

import functools
from collections.abc import Sequence
from typing import Any

import streamlit as st

import collage
from collage.samples import sample_photos

SIZES = {
    "Landscape, 3600 × 2400": "3600x2400",
    "Portrait, 2400 × 3600": "2400x3600",
    "Square, 2400 × 2400": "2400x2400",
    "Screen, 1920 × 1080": "1920x1080",
    "Phone story, 1080 × 1920": "1080x1920",
    "Custom": None,
}
LAYOUTS = {"Mosaic": "auto", "Grid": "grid"}
PREVIEW_SIDE = 1400  # Streamlit would shrink and encode again anything much wider


def show() -> None:
    st.set_page_config(page_title="retarget-collage", page_icon=":material/dashboard:", layout="wide")
    controls, picture = st.columns([1, 2.4], gap="large")
    with controls:
        st.header("Make a collage", anchor=False)
        st.caption("It keeps what matters in every photo. Your photos stay on this computer.")
        uploads = st.file_uploader("Photos", accept_multiple_files=True)
        notices = st.container()
        photos: Sequence[Any] = uploads or (sample_photos() if st.toggle("Try the sample photos") else [])
        options = _options()
    with picture:
        if not photos:
            st.session_state.pop("made", None)
            st.info("Add photos to see your collage here.", icon=":material/add_photo_alternate:")
        elif made := _make(photos, options):
            _present(*made, notices)


def _options() -> dict[str, Any]:
    size = SIZES[st.selectbox("Size", SIZES)] or st.text_input("Width × height in pixels", "3000x2000")
    layout = LAYOUTS[st.radio("Layout", LAYOUTS, horizontal=True)]
    gap = st.slider("Gap in pixels", 0, 80, 12)
    if st.button("Shuffle", icon=":material/shuffle:"):
        st.session_state.seed = st.session_state.get("seed", 0) + 1
    return {"size": size, "layout": layout, "gap": gap, "seed": st.session_state.get("seed", 0)}


def _make(photos: Sequence[Any], options: dict[str, Any]) -> tuple[collage.Collage, bytes] | None:
    """Return the collage and its preview, which are kept for this visitor until an input changes."""
    from scoring import ModelError

    inputs = [getattr(photo, "file_id", photo) for photo in photos], options
    if st.session_state.get("made", [None])[0] != inputs:
        bar = st.progress(0.0, "Starting. The very first run downloads a model and takes about a minute.")

        def progress(stage: str, done: int, total: int) -> None:
            if done:
                bar.progress(done / total, f"{stage}: {done} of {total}")

        try:
            result = collage.make(photos, **options, progress=progress)
        except (collage.CollageError, ModelError) as error:
            st.error("The collage could not be made.")
            st.text(str(error))
            return None
        finally:
            bar.empty()
        st.session_state.made = inputs, (result, result.preview(PREVIEW_SIDE))
    return st.session_state.made[1]


def _present(result: collage.Collage, preview: bytes, notices: Any) -> None:
    if result.skipped:
        notices.warning("These files were left out:")
        notices.text("\n".join(map(str, result.skipped)))  # plain text: a file's name must not become Markdown
    with st.container(horizontal=True):
        for label, extension, kind in (("JPEG", "jpg", "primary"), ("PNG", "png", "secondary")):
            st.download_button(
                f"Download {label}",
                functools.partial(result.encode, extension),
                f"collage.{extension}",
                f"image/{label.lower()}",
                on_click="ignore",
                type=kind,  # type: ignore[arg-type]
                icon=":material/download:",
            )
    st.html("<style>[data-testid=stImage] img {max-height: 78vh; object-fit: contain; object-position: left}</style>")
    st.image(preview, width="stretch")
