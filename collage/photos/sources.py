"""Turn what the user names into a flat list of photos."""

import glob
import os
import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

import filetype
import numpy as np
from natsort import natsorted, ns
from PIL import Image, ImageFile

from collage.errors import CollageError
from collage.options.paths import on_disk
from collage.photos.formats import FORMATS, HEAD
from collage.photos.signature import is_collage

Source: TypeAlias = str | os.PathLike[str] | bytes | BinaryIO | Image.Image | np.ndarray
MOST_PHOTOS = 2_000
CLUTTER = {"thumbs.db", "desktop.ini", "__macosx", "@eadir", "ehthumbs.db", "system volume information", "lost+found"}
CLUTTER |= {
    "#recycle",
    "@recycle",
    "$recycle.bin",
    "recycler",
    "#snapshot",
    "@recently-snapshot",
    "network trash folder",
}
SIDECARS = (".json", ".xmp", ".aae", ".thm", ".lrv", ".pp3", ".dop", ".on1", ".acr", ".lnk", ".synophoto")


@dataclass(frozen=True)
class EarlierCollage(os.PathLike[str]):
    """A collage of this program's, found among the photos. It is skipped, and is no input."""

    path: Path

    def __fspath__(self) -> str:
        return str(self.path)


class FoundFile(type(Path())):  # type: ignore[misc]
    """A file that a folder or a pattern led to, rather than one that was named by itself."""


def listed(photos: Any) -> list[Any]:
    """Return one photo, or any collection of them, as a list."""
    single = isinstance(photos, str | bytes) or hasattr(photos, "read") or not isinstance(photos, Iterable)
    return [photos] if single or (isinstance(photos, np.ndarray) and photos.ndim < 4) else list(photos)


def expand(photos: Source | Iterable[Source], folder: Path = Path(), most: int = MOST_PHOTOS) -> list[Source]:
    """Replace each folder or pattern by its files, in natural order. Relative paths start from `folder`."""
    expanded: list[Source] = []
    for photo in listed(photos):
        if isinstance(photo, str | os.PathLike) and not isinstance(photo, EarlierCollage | FoundFile):
            expanded += _matches(Path(os.path.expanduser(photo)), folder, most)
        else:
            expanded.append(photo)
        if len(expanded) > most:
            raise CollageError(f"There are more than {most} files, which is the most that one job takes.")
    return expanded


def is_clutter(name: str) -> bool:
    """Tell whether a file or folder of this name is a system's or an editor's, rather than the user's."""
    return name.startswith(".") or name.lower() in CLUTTER or name.lower().endswith(SIDECARS)


def is_other_media(path: Path) -> bool:
    """Tell whether a file is plainly no photo, such as a video or a note: by its name and by its first bytes."""
    if Image.registered_extensions().get(path.suffix.lower()) in FORMATS or not os.path.isfile(path):
        return False
    try:
        with path.open("rb") as file:
            return not filetype.is_image(file.read(HEAD))
    except OSError:
        return False


def likely_photos(files: Iterable[Path]) -> list[Path]:
    """Return the files that will be used, as far as can be told without decoding them."""
    return [file for file in files if os.path.isfile(file) and not is_other_media(file)]


def file_of(source: Source) -> Path | None:
    """Return the absolute path of the file that a source is, or was opened from."""
    name: object = source
    if isinstance(source, ImageFile.ImageFile):
        name = source.filename
    elif hasattr(source, "read"):
        name = getattr(source, "name", None)  # only some streams have one
    if isinstance(name, EarlierCollage) or not isinstance(name, str | os.PathLike) or not name:
        return None
    return on_disk(Path(os.path.expanduser(name))).absolute()


def in_natural_order(items: Iterable[Any], key: Callable[[Any], Any] | None = None) -> list[Any]:
    return natsorted(items, key=key, alg=ns.PATH | ns.IGNORECASE)


def name_of(source: Source, index: int) -> str:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    return str(getattr(source, "name", "") or getattr(source, "filename", "") or f"photo {index + 1}")


def _matches(name: Path, folder: Path, most: int) -> list[Source]:
    path = on_disk(folder / name)
    matches = [] if os.path.lexists(path) else _globbed(name, folder)
    if not (matches or os.path.isdir(path)):
        is_sidecar = name.suffix.lower() in SIDECARS and os.path.isfile(path)  # as a shell's * brings it
        is_a_systems = name.name.startswith("._") or name.name.lower() in {*CLUTTER, ".ds_store"}
        return [] if is_sidecar or is_a_systems else [path]
    paths = [folder / match for match in matches if not _has_clutter(match, name)] if matches else [path]
    found = list({file for match in paths for file in (_files(match, most) if match.is_dir() else [match])})
    in_order = in_natural_order(sorted(found)[: most + 1])
    return [EarlierCollage(file) if is_collage(file) else FoundFile(file) for file in in_order]


def _globbed(pattern: Path, folder: Path) -> list[Path]:
    spellings = {str(pattern), *(unicodedata.normalize(form, str(pattern)) for form in ("NFC", "NFD"))}
    return [Path(match) for spelling in spellings for match in glob.glob(spelling, root_dir=folder, recursive=True)]


def _has_clutter(match: Path, pattern: Path) -> bool:
    return any(is_clutter(part) for part in match.parts if part not in pattern.parts)


def _files(folder: Path, most: int) -> list[Path]:
    """Links are followed, but no folder is entered twice, and none that holds this one."""
    files: list[Path] = []
    root = Path(os.path.realpath(folder))
    seen = {root, *root.parents}

    def is_new(path: Path) -> bool:
        real = Path(os.path.realpath(path))
        if real in seen or (path.is_symlink() and real.is_relative_to(root)):
            return False
        seen.add(real)
        return True

    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in sorted(folders) if not is_clutter(name) and is_new(Path(parent, name))]
        files += [Path(parent, name) for name in names if not is_clutter(name)]
        if len(files) > most:
            break
    return files


def without_earlier_output(sources: list[Source], output: Path) -> list[Source]:
    """Leave out the collages that an earlier run wrote to this output or its pages, unless they were named."""
    own = re.compile(rf"{re.escape(output.stem)}(-\d+)?{re.escape(output.suffix)}")

    def is_earlier_output(path: Path) -> bool:
        return bool(own.fullmatch(path.name)) and path.parent.resolve() == output.parent.resolve()

    return [source for source in sources if not (isinstance(source, EarlierCollage) and is_earlier_output(source.path))]
