"""Put the web app and the API on one port."""

import functools
import threading
from typing import Any

from starlette.middleware import Middleware
from starlette.routing import Mount

from collage.apps.http.api import create_api
from collage.apps.http.guard import Guard, check_exposure
from collage.apps.http.stalls import BodyTimeout, watch_connections
from collage.apps.warming import warm_up
from collage.options import MachineOptions

SETTINGS = {
    "server.address": "127.0.0.1",
    "server.showEmailPrompt": False,
    "server.maxUploadSize": 1,  # MB; uploads go to /studio
    "server.fileWatcherType": "none",
    "browser.gatherUsageStats": False,
    "browser.serverAddress": "127.0.0.1",  # to print; without one, Streamlit asks an outside service for ours
    "client.showErrorDetails": "none",
    "client.toolbarMode": "minimal",
    "runner.fastReruns": False,
    "runner.postScriptGC": False,
    "theme.baseRadius": "0.6rem",
    "theme.light.primaryColor": "#c2410c",
    "theme.dark.primaryColor": "#f0742e",
}


def parts(host: str, token: str, machine: MachineOptions) -> dict[str, Any]:
    """Return the routes and the middleware, and start loading the model."""
    check_exposure(host, token)
    threading.Thread(target=warm_up, args=(machine,), daemon=True).start()
    watch_connections()
    middleware = [Middleware(Guard, token=token), Middleware(BodyTimeout)]
    return {"routes": [Mount("/api", create_api(machine))], "middleware": middleware}


def web_app(host: str, token: str, machine: MachineOptions) -> tuple[Any, dict[str, Any]]:
    """Return the arguments of `streamlit.App`."""
    from collage.apps.web.app import show
    from collage.apps.web.cookie import BrowserCookie
    from collage.apps.web.desk import Desk
    from collage.apps.web.studio import create_studio

    settings, desk = parts(host, token, machine), Desk(machine)
    settings["routes"].append(Mount("/studio", create_studio(desk)))
    settings["middleware"].append(Middleware(BrowserCookie))
    return functools.partial(show, desk), settings


def run(host: str, port: int, token: str, machine: MachineOptions, *, api_only: bool = False) -> None:
    if api_only:
        import uvicorn
        from starlette.applications import Starlette

        uvicorn.run(Starlette(**parts(host, token, machine)), host=host, port=port, access_log=False)
    else:
        import streamlit

        script, settings = web_app(host, token, machine)
        shown = "127.0.0.1" if host in ("", "0.0.0.0", "::") else host
        place = {"server.address": host, "server.port": port, "browser.serverAddress": shown}
        streamlit.App(script, **settings).run(config=SETTINGS | place)
