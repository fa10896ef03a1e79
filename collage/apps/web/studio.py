"""The addresses under /studio, through which the pages reach a visitor's saved work."""

import logging
import threading
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from collage.apps.shortages import shortage_behind
from collage.apps.web import collage_routes, lab_routes, rate_routes
from collage.apps.web.desk import Desk
from collage.apps.web.state import why_refused
from collage.apps.web.store import Full, Gone
from collage.errors import CollageError
from scoring import ModelError

STATIC = Path(__file__).with_name("static")
MOST_JSON_BYTES = 1_000_000
STATUSES = {Gone: 404, Full: 507, ModelError: 503, OSError: 507}


def create_studio(desk: Desk) -> FastAPI:
    studio = FastAPI(
        openapi_url=None, telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False}
    )
    studio.state.desk = desk
    for routes in collage_routes, rate_routes, lab_routes:
        studio.include_router(routes.router)
    studio.mount("/static", StaticFiles(directory=STATIC))
    for kind in CollageError, ModelError, OSError, RequestValidationError, ClientDisconnect:
        studio.add_exception_handler(kind, _explained)
    studio.add_middleware(_Private)
    threading.Thread(target=desk.keep_tidy, daemon=True).start()
    return studio


async def _explained(request: Request, error: Exception) -> Response:
    detail = why_refused(error)
    if isinstance(error, FileNotFoundError):  # it was discarded while this request ran
        return await _explained(request, Gone())
    status = next((status for kind, status in STATUSES.items() if isinstance(error, kind)), 422)
    shortage = shortage_behind(error)
    if shortage:
        status = shortage.status
        detail = f"The server is short of resources: {shortage.reason}. What was saved before is safe."
    elif isinstance(error, OSError):
        detail = f"The server could not use its disk: {error.strerror}. What was saved before is safe."
    if status >= 500:
        logging.getLogger(__name__).error("A request of the web app failed", exc_info=error)
    return JSONResponse({"detail": detail}, status)


class _Private:
    """Keeps answers out of caches unless they say otherwise, and bounds every body but an upload's."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).setdefault("Cache-Control", "private, no-cache")
            await send(message)

        headers = Headers(scope=scope)
        is_large = "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MOST_JSON_BYTES
        if is_large and scope.get("method") != "PUT":
            return await JSONResponse({"detail": "That request is too large."}, 413)(scope, receive, send)
        await self.app(scope, receive, marked)
