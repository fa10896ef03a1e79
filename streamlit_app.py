"""The entry point for `streamlit run streamlit_app.py`."""

import streamlit as st

from collage.web.page import show
from collage.web.server import host_check

app = st.App(show, middleware=host_check())
