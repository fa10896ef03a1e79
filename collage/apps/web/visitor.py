"""One visitor's state. It lives in memory only, is bounded, and is given back soon after the visitor leaves."""

import functools
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from collage.errors import CollageError
from collage.lab.rating import Study
from collage.options import MachineOptions
from collage.photos.album import ScoredPhoto
from collage.project.editor import Editor
from scoring import ModelError

MOST_BYTES, MOST_PHOTOS = 1_000_000_000, 500
GRACE, ROUND = 120.0, 15.0  # seconds that a lost connection has to come back, and between checks
Value = TypeVar("Value")

present: "weakref.WeakValueDictionary[str, Visitor]" = weakref.WeakValueDictionary()


@dataclass(eq=False)
class Visitor:
    machine: MachineOptions
    editor: Editor | None = None
    own_photo: ScoredPhoto | None = None  # uploaded on a page other than the collage's
    study: Study = field(default_factory=Study)
    notices: dict[str, list[str]] = field(default_factory=dict)  # by the place on the page that shows them
    arriving: int = 0  # bytes of uploads that no page has taken yet
    seen: float = field(default_factory=time.monotonic)
    _remembered: dict[str, tuple[Any, Any]] = field(default_factory=dict)

    def remember(self, name: str, inputs: Any, compute: Callable[[], Value]) -> Value:
        """Keep one value under each name, until its inputs change."""
        if name not in self._remembered or self._remembered[name][0] != inputs:
            self.keep(name, inputs, compute())
        return self._remembered[name][1]

    def keep(self, name: str, inputs: Any, value: Any) -> None:
        self._remembered[name] = inputs, value

    def recall(self, name: str, inputs: Any) -> Any:
        earlier, value = self._remembered.get(name, (None, None))
        return value if earlier == inputs else None

    def make_room(self, photos: int, size: int) -> None:
        """Refuse photos that would pass the limits. The history goes first, if it holds photos that were removed."""
        if self.editor and self._held() + size > MOST_BYTES:
            self.editor.past, self.editor.future = [], []
        if (
            self._held() + size > MOST_BYTES
            or photos + len(self.editor.project.photos if self.editor else ()) > MOST_PHOTOS
        ):
            raise CollageError(f"The web app holds up to {MOST_PHOTOS} photos and {MOST_BYTES // 10**6} MB. Add fewer.")

    @contextmanager
    def telling(self, place: str) -> Iterator[None]:
        """Turn an error that is meant for the user into a notice."""
        self.notices[place] = []
        try:
            yield
        except (CollageError, ModelError) as error:
            self.notices[place] += str(error).splitlines()

    def show_notices(self, place: str) -> None:
        lines = self.notices.get(place)
        if lines:
            st.container(key=f"notice-{place}").text("\n".join(lines))  # a file's name must not become Markdown

    def start_afresh(self) -> None:
        self.editor, self.notices, self._remembered = None, {}, {}

    def _held(self) -> int:
        projects = [self.editor.project, *self.editor.past, *self.editor.future] if self.editor else []
        photos = {
            photo
            for project in projects
            for photo in (project.background, project.logo, *(each.original for each in project.photos.values()))
        }
        return sum(len(photo.source) for photo in photos if photo and isinstance(photo.source, bytes))


def session_id() -> str:
    context = get_script_run_ctx()
    return context.session_id if context else ""


def arrive(machine: MachineOptions) -> Visitor:
    _start_tidying()
    if "visitor" not in st.session_state:
        st.session_state.visitor = Visitor(machine)
    visitor: Visitor = st.session_state.visitor
    present[session_id()] = visitor
    return visitor


def tidy(is_connected: Callable[[str], bool]) -> None:
    """Empty the state of those who have left. Streamlit itself does so only when someone else comes or goes."""
    for session, visitor in list(present.items()):
        if is_connected(session):
            visitor.seen = time.monotonic()
        elif time.monotonic() - visitor.seen > GRACE:
            visitor.start_afresh()
            visitor.own_photo, visitor.study = None, Study()


@functools.cache
def _start_tidying() -> None:
    def keep_tidying() -> None:
        while runtime.exists():
            time.sleep(ROUND)
            tidy(runtime.get_instance().is_active_session)

    threading.Thread(target=keep_tidying, daemon=True).start()
