"""Notice that a file may have changed, without reading it."""

import os
from pathlib import Path
from typing import NamedTuple


class Stamp(NamedTuple):
    """Some programs put a file's time of modification back, but none its time of last change."""

    path: str
    size: int
    modified: int
    changed: int


def stamp_of(path: str | Path) -> Stamp:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return Stamp(str(path), -1, -1, -1)
    return Stamp(str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
