"""Find the file that a user names."""

import os
import unicodedata
from pathlib import Path


def on_disk(path: Path) -> Path:
    """Return a path as the disk spells it. macOS writes é as two characters, and keyboards as one."""
    if str(path).isascii() or os.path.lexists(path) or path.parent == path:
        return path
    parent, name = on_disk(path.parent), unicodedata.normalize("NFC", path.name)
    if os.path.lexists(parent / path.name):
        return parent / path.name
    try:
        spellings = [other for other in os.listdir(parent) if unicodedata.normalize("NFC", other) == name]
    except (OSError, ValueError):
        return path
    return parent / min(spellings, default=path.name)


def named_in(folder: Path, name: str | os.PathLike[str]) -> Path:
    """Return the file that a name means, if it is relative to this folder or starts with ~."""
    return on_disk(folder / os.path.expanduser(name))
