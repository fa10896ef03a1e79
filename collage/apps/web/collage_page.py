"""The collage page: add photos, edit, download."""

from typing import Any

import streamlit as st

import collage
from collage.apps.limits import check_canvas
from collage.apps.web import board, settings
from collage.apps.web.parts import progress_bar, samples
from collage.apps.web.uploads import total_bytes, uploader
from collage.apps.web.visitor import MOST_BYTES, Visitor
from collage.photos.photo import Photo
from collage.project import plans
from collage.render.encoding import LONGEST_WEBP, MEDIA_TYPES

FORMATS = {"JPEG": "jpg", "PNG": "png", "WebP": "webp", "TIFF": "tif", "PDF": "pdf"}
FIRST_LOOK = {"size": "3600x2400", "gap": 20}
SAMPLE_LOOK = {"size": "1200x720", "gap": 8}  # the samples are small


def show(visitor: Visitor) -> None:
    if visitor.editor is None:
        with st.container(key="welcome"):
            _welcome(visitor)
        return
    with st.sidebar:
        settings.show(visitor, visitor.editor)
    _downloads(visitor)
    board.show(visitor)
    _intake(visitor, "Add more photos")


def _welcome(visitor: Visitor) -> None:
    st.title("Collages that keep what matters", anchor=False)
    st.markdown("Add your photos. Faces stay whole, subjects stay in view, and every photo gets a place that suits it.")
    _intake(visitor, "Drop photos, a folder or a saved project")
    if st.button("Try the samples", icon=":material/auto_awesome:", type="primary"):
        _take(visitor, samples(), SAMPLE_LOOK)
    st.caption("JPEG, HEIC, PNG, WebP and more. Photos are held in memory, and forgotten when you leave.")


def _intake(visitor: Visitor, label: str) -> None:
    files, folder = st.columns([3, 2])
    with files:
        given = uploader(visitor, label, "photos", accept_multiple_files=True)
    with folder:
        given += uploader(visitor, "Or choose a folder", "folder", accept_multiple_files="directory")
    if given:
        _take(visitor, given, FIRST_LOOK)
    visitor.show_notices("photos")


def _take(visitor: Visitor, given: list[Photo], look: dict[str, Any]) -> None:
    with visitor.telling("photos"), progress_bar() as progress:
        if len(given) == 1 and given[0].name.lower().endswith(plans.BUNDLE):
            stored = plans.read_bundle(given[0].file_bytes(), MOST_BYTES)
            check_canvas(stored.plan.design.full_size, len(stored.plan.pages))
            Visitor(visitor.machine).make_room(len(stored.photos), 0)
            project = collage.Project.from_plan(stored, visitor.machine, progress)
            if visitor.editor:
                visitor.make_room(0, total_bytes(given))
                visitor.editor.adopt(project)
                visitor.editor.page = 0
            else:
                visitor.editor = collage.Editor(project)
        else:
            visitor.make_room(len(given), total_bytes(given))
            if visitor.editor:
                skipped = visitor.editor.add(given, progress)
            else:
                project = collage.arrange(given, progress=progress, **dict(visitor.machine), **look)
                visitor.editor, skipped = collage.Editor(project), project.skipped
            visitor.notices["photos"] = [f"Left out {photo}" for photo in skipped]
    st.rerun()


def _downloads(visitor: Visitor) -> None:
    """Files are made on the click, from the project as it is then."""

    def project() -> collage.Project:
        if visitor.editor is None:
            raise collage.CollageError("There is no collage.")
        return visitor.editor.project

    with st.container(horizontal=True, vertical_alignment="center", key="downloads"):
        button = st.container(width="content")
        offered = [name for name in FORMATS if name != "WebP" or max(project().design.full_size) <= LONGEST_WEBP]
        kind = FORMATS[st.selectbox("Format", offered, label_visibility="collapsed", width=110)]
        name, media_type = f"collage.{kind}", MEDIA_TYPES[kind]
        if len(project().pages) > 1 and kind != "pdf":
            name, media_type = "collage.zip", "application/zip"
        button.download_button(
            "Download",
            lambda: project().encode(kind),
            name,
            media_type,
            on_click="ignore",
            type="primary",
            icon=":material/download:",
        )
        st.space("stretch")
        st.download_button(
            "Save project",
            lambda: project().bundle(),
            f"project{plans.BUNDLE}",
            "application/zip",
            on_click="ignore",
            icon=":material/save:",
        )
        with st.popover("New", icon=":material/add:"):
            st.button("Discard this collage", on_click=visitor.start_afresh)
