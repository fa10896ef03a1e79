"""The entry point for `streamlit run streamlit_app.py`."""

import os

import streamlit as st

from collage.apps import interrupts
from collage.apps.http.guard import TOKEN_VARIABLE
from collage.apps.serve import web_app
from collage.options import MachineOptions

interrupts.watch()
script, settings = web_app(st.get_option("server.address") or "", os.environ.get(TOKEN_VARIABLE, ""), MachineOptions())
app = st.App(script, **settings)
