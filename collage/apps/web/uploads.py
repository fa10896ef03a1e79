"""Take uploaded files out of Streamlit's hands, which would keep them until the visitor leaves."""

from pathlib import PurePosixPath
from typing import Any

import streamlit as st
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from streamlit.runtime.scriptrunner import get_script_run_ctx

from collage.apps.web.visitor import MOST_BYTES, Visitor, present
from collage.photos.photo import Photo
from collage.photos.sources import in_natural_order, is_clutter


def uploader(visitor: Visitor, label: str, key: str, **settings: Any) -> list[Photo]:
    """Draw an uploader that is always empty, and return the files that it has just been given."""
    turn, files = st.session_state.get(f"{key}-turn", 0), []
    given = st.session_state.get(f"{key}-{turn}")
    if given:
        files = given if isinstance(given, list) else [given]
        st.session_state[f"{key}-turn"], visitor.arriving = (turn := turn + 1), 0
    st.file_uploader(label, key=f"{key}-{turn}", max_upload_size=MOST_BYTES // 2**20, **settings)
    context = get_script_run_ctx()
    if context:
        for file in files:
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
    wanted = [
        file for file in files if not any(is_clutter(part) for part in PurePosixPath(file.name).parts if part != "..")
    ]
    return [Photo(file.getvalue(), file.name) for file in in_natural_order(wanted, lambda file: file.name)]


def total_bytes(photos: list[Photo]) -> int:
    return sum(len(photo.source) for photo in photos if isinstance(photo.source, bytes))


class UploadLimit:
    """Refuses a visitor's further uploads once those that are waiting pass the limit."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        session = scope.get("path", "").partition("/_stcore/upload_file/")[2].partition("/")[0]
        if scope.get("method") == "PUT" and (visitor := present.get(session)):
            size = int(Headers(scope=scope).get("content-length", MOST_BYTES + 1))
            if visitor.arriving + size > MOST_BYTES:
                refusal = PlainTextResponse(f"Uploads are limited to {MOST_BYTES // 10**6} MB.", 413)
                return await refusal(scope, receive, send)
            visitor.arriving += size
        await self.app(scope, receive, send)
