"""The frame around every page."""

import functools

import streamlit as st

from collage.apps.web import collage_page, lab_page, rate_page, why_page
from collage.apps.web.parts import component_file
from collage.apps.web.visitor import arrive
from collage.options import MachineOptions

PAGES = (
    (collage_page, "Collage", "dashboard", "collage"),
    (why_page, "Why this layout", "visibility", "why"),
    (lab_page, "Method lab", "science", "lab"),
    (rate_page, "Rate", "rate_review", "rate"),
)


def show(machine: MachineOptions) -> None:
    st.set_page_config(page_title="retarget-collage", page_icon="🖼️", layout="wide")
    st.html(f"<style>{component_file('page.css')}</style>")
    visitor = arrive(machine)
    pages = [
        st.Page(functools.partial(page.show, visitor), title=title, icon=f":material/{icon}:", url_path=path)
        for page, title, icon, path in PAGES
    ]
    st.navigation(pages, position="top").run()
