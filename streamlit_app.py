"""The entry point for `streamlit run streamlit_app.py`."""

import os

import streamlit as st

from collage import interrupts
from collage.options import ScoreOptions
from collage.server.guard import TOKEN_VARIABLE
from collage.server.launch import web_app

interrupts.watch()
script, settings = web_app(st.get_option("server.address") or "", os.environ.get(TOKEN_VARIABLE, ""), ScoreOptions())
app = st.App(script, **settings)
