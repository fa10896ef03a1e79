"""Let go of clients that stop sending or reading. This covers the web app and the API alike."""

import asyncio
from contextlib import suppress
from typing import Any

import h11
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from uvicorn.config import HTTP_PROTOCOLS
from uvicorn.protocols.http.h11_impl import H11Protocol

PATIENCE = 30.0  # seconds
SLOWEST = 2_000  # bytes a second; a sixth of a poor mobile link
MOST_ARRIVING = 64  # bodies; each holds two open files
TIMED_OUT = b"HTTP/1.1 408 Request Timeout\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"


class BodyTimeout:
    """Answers 408 to a body that stalls or trickles. The app behind it sees a client that has left.

    Waiting for a body uses up its patience, and bytes earn that back.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self._waits: set[asyncio.Timeout] = set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        loop, patience = asyncio.get_running_loop(), PATIENCE
        is_arriving, is_answered, timed_out = True, False, False

        async def receive_in_time() -> Message:
            nonlocal patience, is_arriving, timed_out
            if not is_arriving or is_answered:
                return await receive()
            deadline = loop.time() + patience
            message = None if timed_out else await self._next(receive, deadline)
            if message is None:
                timed_out = True
                return {"type": "http.disconnect"}
            patience = min(PATIENCE, deadline - loop.time() + len(message.get("body", b"")) / SLOWEST)
            is_arriving = message.get("more_body", False)
            return message

        async def send_unless_late(message: Message) -> None:
            nonlocal is_answered
            if not timed_out:
                is_answered = True
                await send(message)

        with suppress(ClientDisconnect):
            await self.app(scope, receive_in_time, send_unless_late)
        if timed_out:
            refusal = {"detail": "The upload stalled, or was too slow. Send it again."}
            await JSONResponse(refusal, 408, {"Connection": "close"})(scope, receive, send)

    async def _next(self, receive: Receive, deadline: float) -> Message | None:
        with suppress(TimeoutError):
            async with asyncio.timeout_at(deadline) as wait:
                self._waits.add(wait)
                crowding = asyncio.get_running_loop().call_soon(self._drop_slowest)  # only if this one has to wait
                try:
                    return await receive()
                finally:
                    crowding.cancel()
                    self._waits.discard(wait)
        return None

    def _drop_slowest(self) -> None:
        """Refusing the newest instead would let stalled uploads keep all others out."""
        waits = [wait for wait in self._waits if not wait.expired()]
        if len(waits) > MOST_ARRIVING:
            slowest = min(waits, key=lambda wait: wait.when() or 0)
            self._waits.remove(slowest)
            slowest.reschedule(0)


class WatchedConnection(H11Protocol):
    """Closes a connection that is between requests for too long: its headers never end, or its answer is not read."""

    _timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._watch()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        self._watch()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._stop_watching()

    def handle_websocket_upgrade(self, event: h11.Request) -> None:
        self._stop_watching()
        super().handle_websocket_upgrade(event)

    def _watch(self) -> None:
        self._stop_watching()
        self._timer = self.loop.call_later(PATIENCE, self._expire, self.transport.get_write_buffer_size())

    def _stop_watching(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _expire(self, unsent_before: int) -> None:
        if self.cycle and not self.cycle.response_complete:
            return
        if self.transport.get_write_buffer_size() < unsent_before:
            return self._watch()
        unfinished_headers, _ = self.conn.trailing_data
        if unfinished_headers and self.conn.our_state is h11.IDLE:
            self.transport.write(TIMED_OUT)
        self.transport.abort()


def watch_connections() -> None:
    """Streamlit starts uvicorn itself and passes no protocol on, so this changes the default."""
    HTTP_PROTOCOLS["auto"] = f"{__name__}:{WatchedConnection.__name__}"
