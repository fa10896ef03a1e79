"""Real servers on loopback."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from typing import NamedTuple


class Server(NamedTuple):
    port: int
    pid: int

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def listens(port):
    with suppress(ConnectionError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


def eventually(condition, seconds=180):
    """Return the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.03)
    return value


@contextmanager
def serving(*command, folder, python=sys.executable, under=(), port=None, **variables):
    """Run a module with these arguments and then a port's number, until that port answers. `under` goes before it."""
    port, environment = port or free_port(), os.environ | {"STREAMLIT_SERVER_HEADLESS": "true"} | variables
    process = subprocess.Popen([*under, python, "-m", *command, str(port)], cwd=folder, env=environment)

    def answers():
        assert process.poll() is None
        return listens(port)

    try:
        eventually(answers)
        yield Server(port, process.pid)
    finally:
        process.kill()
        process.wait()
