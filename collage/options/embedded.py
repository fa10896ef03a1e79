"""Files that a design holds whole, as text, so that every plan, worker and server has them: fonts and profiles."""

import base64
import functools
import os
from pathlib import Path

from collage.errors import CollageError

PREFIX = "data:;base64,"
MOST_BYTES = 50_000_000


def is_embedded(value: object) -> bool:
    return isinstance(value, str) and value.startswith(PREFIX)


def from_bytes(data: bytes, what: str) -> str:
    if len(data) > MOST_BYTES:
        raise CollageError(f"The {what} is past the limit of {MOST_BYTES // 10**6} MB.")
    return PREFIX + base64.b64encode(data).decode()


def from_file(path: Path, what: str) -> str:
    """The jobs that name one file share one text."""
    try:
        status = path.stat()
        if not path.is_file():
            raise CollageError(f"Cannot read the {what} {path}: it is no ordinary file.")
        return _read(os.path.abspath(path), what, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    except OSError as error:
        raise CollageError(f"Cannot read the {what} {path}: {error.strerror}.") from error


def content(text: str) -> bytes:
    try:
        return base64.b64decode(text.removeprefix(PREFIX), validate=True)
    except ValueError as error:
        raise CollageError(f"An embedded file is damaged: {error}.") from error


@functools.lru_cache(maxsize=8)
def _read(path: str, what: str, *stamp: int) -> str:
    """`stamp` is only part of the cache's key, so that a file that has changed is read again."""
    with open(path, "rb") as file:
        return from_bytes(file.read(MOST_BYTES + 1), what)
