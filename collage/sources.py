"""Turn what the user names into a flat list of photos."""

import glob
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

import numpy as np
from natsort import natsorted, ns
from PIL import Image

from collage.errors import CollageError

Source: TypeAlias = str | os.PathLike[str] | bytes | BinaryIO | Image.Image | np.ndarray
MOST_PHOTOS = 2_000
CLUTTER = {"thumbs.db", "desktop.ini", "__macosx", "@eadir"}
SIGNATURE = "Made with retarget-collage"  # the Software tag of a collage
SIGNED_WITHIN = 8192  # bytes from either end of the file


@dataclass(frozen=True)
class EarlierCollage(os.PathLike[str]):
    """A collage of this program's, found among the photos. It is skipped, and may be overwritten."""

    path: Path

    def __fspath__(self) -> str:
        return str(self.path)


def expand(photos: Source | Iterable[Source], folder: Path = Path()) -> list[Source]:
    """Replace each folder or pattern by its files, in natural order. Relative paths start from `folder`."""
    single = isinstance(photos, str | bytes) or hasattr(photos, "read") or not isinstance(photos, Iterable)
    single = single or (isinstance(photos, np.ndarray) and photos.ndim < 4)
    expanded: list[Source] = []
    for photo in [photos] if single else photos:  # type: ignore[union-attr]
        if isinstance(photo, str | os.PathLike) and not isinstance(photo, EarlierCollage):
            expanded += _matches(Path(os.path.expanduser(photo)), folder)
        else:
            expanded.append(photo)  # type: ignore[arg-type]
        if len(expanded) > MOST_PHOTOS:
            raise CollageError(f"There are more than {MOST_PHOTOS} files, which is the most that one job takes.")
    return expanded


def is_clutter(name: str) -> bool:
    """Tell whether a file or folder of this name is the operating system's rather than the user's."""
    return name.startswith(".") or name.lower() in CLUTTER


def is_collage(path: Path) -> bool:
    """Tell whether this program made the file as a collage."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        head = file.read(SIGNED_WITHIN)
        file.seek(max(0, file.seek(0, os.SEEK_END) - SIGNED_WITHIN))
        return SIGNATURE.encode() in head + file.read()


def in_natural_order(items: Iterable[Any], key: Callable[[Any], Any] | None = None) -> list[Any]:
    return natsorted(items, key=key, alg=ns.PATH | ns.IGNORECASE)


def name_of(source: Source, index: int) -> str:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    return str(getattr(source, "name", "") or getattr(source, "filename", "") or f"photo {index + 1}")


def _matches(name: Path, folder: Path) -> list[Source]:
    path = folder / name
    if os.path.isdir(path):
        found = _files(path)
    elif not os.path.lexists(path) and (matches := glob.glob(str(name), root_dir=folder, recursive=True)):
        paths = [folder / match for match in matches if not is_clutter(Path(match).name)]
        found = list({file for match in paths for file in (_files(match) if match.is_dir() else [match])})
    else:
        return [] if name.name.startswith("._") or name.name.lower() in {*CLUTTER, ".ds_store"} else [path]
    return [EarlierCollage(file) if is_collage(file) else file for file in in_natural_order(found[: MOST_PHOTOS + 1])]


def _files(folder: Path) -> list[Path]:
    files: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not is_clutter(name)]
        files += [Path(parent, name) for name in names if not is_clutter(name)]
        if len(files) > MOST_PHOTOS:
            break
    return files


def sparing(sources: list[Source], output: Path) -> list[Source]:
    """Leave out what an earlier run wrote to this output, or to its numbered pages, however it came to be listed."""
    own = re.compile(rf"{re.escape(output.stem)}(-\d+)?{re.escape(output.suffix)}")

    def is_earlier_output(path: Path) -> bool:
        return bool(own.fullmatch(path.name)) and path.parent.resolve() == output.parent.resolve() and is_collage(path)

    return [source for source in sources if not (isinstance(source, os.PathLike) and is_earlier_output(Path(source)))]
