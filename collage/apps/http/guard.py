"""Who may talk to the server. This covers pages, uploads, WebSockets and the API alike."""

import hmac
import ipaddress
from urllib.parse import quote, unquote, urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from collage.errors import CollageError

TOKEN_VARIABLE, COOKIE = "COLLAGE_TOKEN", "collage_token"
SHORTEST_TOKEN = 16


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host.removeprefix("::ffff:")).is_loopback
    except ValueError:
        return False


def check_exposure(host: str, token: str) -> None:
    if (token or not is_loopback(host)) and len(token) < SHORTEST_TOKEN:
        raise CollageError(
            f"Listening on {host or 'every interface'} needs a token of at least {SHORTEST_TOKEN} characters, "
            f"in {TOKEN_VARIABLE} or --token."
        )


class Guard:
    """Without a token only this computer is served, and only under its own name, which defeats DNS rebinding."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self.app, self.token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        response = None if scope["type"] == "lifespan" else self._intercept(HTTPConnection(scope))
        if response is None:
            await self.app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await response(scope, receive, send)

    def _intercept(self, connection: HTTPConnection) -> Response | None:
        host, origin = connection.headers.get("host", "").lower(), connection.headers.get("origin")
        if origin is not None and origin.lower().partition("://")[2] != host:
            return _refusal(403, "The Origin header names another site.")
        if not self.token:
            try:
                name = urlsplit(f"//{host}").hostname or ""
            except ValueError:
                name = ""
            return None if is_loopback(name) else _refusal(400, "The Host header must name this computer.")
        if self._is_token(connection.query_params.get("token", "")) and connection.scope["path"] == "/":
            response = RedirectResponse("/", 303)
            secure = connection.scope["scheme"] == "https"
            response.set_cookie(COOKIE, quote(self.token, safe=""), httponly=True, secure=secure, samesite="lax")
            return response
        scheme, _, bearer = connection.headers.get("authorization", "").partition(" ")
        offered = bearer.strip() if scheme.lower() == "bearer" else unquote(connection.cookies.get(COOKIE, ""))
        if self._is_token(offered) or connection.scope["path"] == "/api/health":
            return None
        return _refusal(401, "Send the header Authorization: Bearer TOKEN, or in a browser open /?token=TOKEN.")

    def _is_token(self, offered: str) -> bool:
        return hmac.compare_digest(offered.encode(), self.token.encode())


def _refusal(status: int, detail: str) -> Response:
    return JSONResponse({"detail": detail}, status, {"WWW-Authenticate": "Bearer"} if status == 401 else None)
