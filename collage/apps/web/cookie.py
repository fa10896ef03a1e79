"""Give each browser an unguessable cookie, by which it finds its own work again."""

import re
import secrets
from collections.abc import Mapping

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

NAME = "collage_browser"
LIFETIME = 400 * 86_400  # seconds: the most that browsers allow. The work itself expires sooner


def cookie_among(cookies: Mapping[str, str]) -> str | None:
    value = cookies.get(NAME, "")
    return value if re.fullmatch(r"[\w-]{43}", value, re.ASCII) else None


class BrowserCookie:
    """Sets it, or renews it, with each page that a browser loads."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        connection = HTTPConnection(scope) if scope["type"] == "http" else None
        if (
            not connection
            or "text/html" not in connection.headers.get("accept", "")
            or scope["path"].startswith("/api")
        ):
            return await self.app(scope, receive, send)
        value = cookie_among(connection.cookies) or secrets.token_urlsafe(32)
        secure = "; Secure" if scope["scheme"] == "https" else ""

        async def with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                cookie = f"{NAME}={value}; Max-Age={LIFETIME}; Path=/; HttpOnly; SameSite=Lax{secure}"
                MutableHeaders(scope=message).append("Set-Cookie", cookie)
            await send(message)

        await self.app(scope, receive, with_cookie)
