"""The frame around every page."""

import functools
from collections.abc import Callable

import streamlit as st

from collage.apps.web import lab_page, why_page
from collage.apps.web.desk import Desk
from collage.apps.web.parts import script, static_text
from collage.apps.web.state import in_plain_words
from collage.apps.web.store import Locker
from collage.errors import CollageError
from scoring import ModelError

Show = Callable[[Desk, Locker], None]
PAGES: tuple[tuple[Show, str, str, str], ...] = (
    (lambda desk, locker: script("collage"), "Collage", "dashboard", "collage"),
    (why_page.show, "Why this layout", "visibility", "why"),
    (lab_page.show, "Method lab", "science", "lab"),
    (lambda desk, locker: script("rate"), "Rate", "rate_review", "rate"),
)


def show(desk: Desk) -> None:
    st.set_page_config(page_title="retarget-collage", page_icon="🖼️", layout="wide")
    st.html(f"<style>{static_text('page.css')}</style>")
    pages = [
        st.Page(functools.partial(_show_page, page, desk), title=title, icon=f":material/{icon}:", url_path=path)
        for page, title, icon, path in PAGES
    ]
    st.navigation(pages, position="top").run()


def _show_page(page: Show, desk: Desk) -> None:
    try:
        page(desk, desk.locker(st.context.cookies))
    except (CollageError, ModelError) as error:
        st.container(key="notice").text(in_plain_words(error))  # a file's name must not become Markdown
