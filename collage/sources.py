"""Turn what the user names into a flat list of photos."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO, TypeAlias

import numpy as np
from natsort import natsorted, ns
from PIL import Image

from collage.errors import CollageError

Source: TypeAlias = str | os.PathLike[str] | bytes | BinaryIO | Image.Image | np.ndarray
MOST_PHOTOS = 2_000
CLUTTER = {"thumbs.db", "desktop.ini", "__macosx", "@eadir"}


def expand(photos: Source | Iterable[Source]) -> list[Source]:
    """Replace each folder by the files in and below it, in natural order. Everything else keeps its place."""
    single = isinstance(photos, str | os.PathLike | bytes | Image.Image) or hasattr(photos, "read")
    single = single or (isinstance(photos, np.ndarray) and photos.ndim < 4)
    expanded: list[Source] = []
    for photo in [photos] if single else photos:  # type: ignore[union-attr]
        if isinstance(photo, str | os.PathLike):
            path = Path(photo).expanduser()
            expanded += _files(path) if path.is_dir() else [path]
        else:
            expanded.append(photo)  # type: ignore[arg-type]
        if len(expanded) > MOST_PHOTOS:
            raise CollageError(f"There are more than {MOST_PHOTOS} files, which is the most that one job takes.")
    return expanded


def name_of(source: Source, index: int) -> str:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    return str(getattr(source, "name", "") or getattr(source, "filename", "") or f"photo {index + 1}")


def _files(folder: Path) -> list[Path]:
    def wanted(name: str) -> bool:
        return not name.startswith(".") and name.lower() not in CLUTTER

    files: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = filter(wanted, folders)
        files += [Path(parent, name) for name in filter(wanted, names)]
        if len(files) > MOST_PHOTOS:
            break
    return natsorted(files, alg=ns.PATH | ns.IGNORECASE)
