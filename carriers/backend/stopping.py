"""Stop work that nobody waits for any more, on all of its threads."""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

_flag: ContextVar[threading.Event | None] = ContextVar("stop", default=None)


class Stopped(BaseException):
    """The work was told to stop. Like KeyboardInterrupt, it passes the handlers that skip a bad photo."""


@contextmanager
def stopped_by(flag: threading.Event) -> Iterator[None]:
    """Make the work in this block raise `Stopped` soon after the flag is set."""
    token = _flag.set(flag)
    try:
        check_stop()
        yield
    finally:
        _flag.reset(token)


def check_stop() -> None:
    """Kernels, `spread` and `ahead` call this. So must any other loop that can take over a second."""
    flag = _flag.get()
    if flag is not None and flag.is_set():
        raise Stopped


class StoppableBuffer(io.BytesIO):
    """A file in memory. An encoder that writes to it as it goes can be stopped."""

    def write(self, data: Any) -> int:
        check_stop()
        return super().write(data)
