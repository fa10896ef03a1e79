"""The web app as a server that only this computer can reach."""

import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware

from collage.web.page import show

HOSTS = ["localhost", "127.0.0.1"]
SETTINGS = {
    "server.address": "127.0.0.1",
    "server.allowedHosts": HOSTS,
    "server.showEmailPrompt": False,
    "server.fileWatcherType": "none",
    "browser.gatherUsageStats": False,
    "client.showErrorDetails": "none",
    "client.toolbarMode": "minimal",
    "theme.primaryColor": "#c2410c",
}


def host_check() -> list[Middleware]:
    """Streamlit checks the Host header of its WebSocket only; this covers uploads and downloads too."""
    return [Middleware(TrustedHostMiddleware, allowed_hosts=HOSTS)]


def run(port: int) -> None:
    st.App(show, middleware=host_check()).run(config={**SETTINGS, "server.port": port})
