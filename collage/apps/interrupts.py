"""Make Ctrl-C end the program promptly, whatever its threads are doing.

Python raises KeyboardInterrupt only between two steps of the main thread, never inside a compiled loop or a solver, and
on its way out it waits for every other thread. So a watcher gives the program a moment to unwind, and then ends it.
"""

import atexit
import logging
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

STATUS = 130
UNWINDING, TIDYING = 0.5, 1.0  # the most seconds for each

_pressed, _leaving = threading.Event(), threading.Lock()


@contextmanager
def stopping_promptly() -> Iterator[None]:
    """Run a whole program. After Ctrl-C it ends with status 130, even if a library swallows the exception."""
    watch()
    try:
        yield
    finally:
        if _pressed.is_set():
            _leave()


def watch() -> None:
    """Start the watcher. Call it once, on the main thread of a program, never in a library."""
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:  # as a shell starts a background job
        return
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    signal.set_wakeup_fd(writer.detach())  # written to at once, whichever handler a library installs later
    signal.signal(signal.SIGINT, _interrupt)
    threading.Thread(target=_wait_for_interrupt, args=(reader,), daemon=True).start()


def _interrupt(number: int, frame: object) -> None:
    if not _leaving.locked():
        _note_interrupt()
        raise KeyboardInterrupt


def _wait_for_interrupt(signals: socket.socket) -> None:
    while signals.recv(1)[0] != signal.SIGINT:
        pass
    _note_interrupt()
    time.sleep(UNWINDING)
    _leave()


def _note_interrupt() -> None:
    """Work that is cut short fails in many ways, none of which is news to the user."""
    _pressed.set()
    logging.disable()
    sys.unraisablehook = lambda failure: None
    threading.excepthook = lambda failure: None


def _leave() -> NoReturn:
    """Exit without waiting for other threads. The exit functions remove drafts and temporary folders."""
    _leaving.acquire()
    try:
        threading.Timer(TIDYING, os._exit, [STATUS]).start()
        atexit._run_exitfuncs()
        sys.stdout.flush()
    finally:
        os._exit(STATUS)
