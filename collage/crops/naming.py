"""Name the files of many crops."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from collage.errors import CollageError
from collage.options.crops import CropSize
from collage.project.destinations import identity
from collage.render.encoding import ENCODINGS, kind_of

KEPT_TYPES = {".png": "png", ".webp": "webp", ".avif": "avif", ".tif": "tif", ".tiff": "tif", ".gif": "png"}


def label_of(size: CropSize) -> str:
    """Spell a size so that every system takes it in a file's name: 4:5 becomes 4-5."""
    return re.sub(r"[:/]", "-", size.name).replace('"', "in").replace("×", "x").replace("*", "x")


def is_one_file(output: Path) -> bool:
    """Tell whether an output is a picture's name, rather than a folder's."""
    return output.suffix.lower()[1:] in ENCODINGS and not output.is_dir()


def crop_paths(
    photos: Sequence[Path], roots: Sequence[Path], sizes: Sequence[CropSize], output: Path, kind: str | None
) -> list[list[Path]]:
    """Return each photo's file for each size. Below the folder that holds all the `roots`, subfolders are kept.

    A photo is an absolute path, or a bare name if it is no file.
    """
    if is_one_file(output):
        if len(photos) > 1:
            raise CollageError(f"There are {len(photos)} photos. Give a folder to write in, not the file {output}.")
        if kind and ENCODINGS[kind_of(kind)] != ENCODINGS[kind_of(output.suffix)]:
            raise CollageError(f"The format {kind} contradicts the name {output}.")
        names = [output.with_stem(f"{output.stem}-{label_of(size)}") for size in sizes]
        return [names if len(sizes) > 1 else [output]]
    if len(photos) == len(sizes) == 1 and output.suffix and not output.is_dir():
        kind_of(output.suffix)  # which refuses what was meant as a file
    relative = _below_common_folder(photos, roots)
    kinds = [kind_of(kind) if kind else KEPT_TYPES.get(photo.suffix.lower(), "jpg") for photo in photos]
    plain = [identity(output / path.with_suffix(f".{kind}")) for path, kind in zip(relative, kinds, strict=True)]
    uses, paths = Counter(plain), []
    for path, kind, name in zip(relative, kinds, plain, strict=True):
        stem = path.stem if uses[name] == 1 else path.name  # a.heic beside a.jpg keeps its extension
        paths.append([output / path.with_name(f"{stem}-{label_of(size)}.{kind}") for size in sizes])
    for name, count in Counter(identity(path) for own in paths for path in own).most_common(1):
        if count > 1:
            raise CollageError(f"Two results would be named {os.path.basename(name)}. Rename one of their photos.")
    return paths


def _below_common_folder(photos: Sequence[Path], roots: Sequence[Path]) -> list[Path]:
    folders = [os.path.abspath(root) for root in roots]
    folders += [os.path.abspath(photo.parent) for photo in photos if photo.is_absolute()]
    try:
        common = os.path.commonpath(folders)
    except ValueError:  # they are on several drives, or none is a file
        return [photo.relative_to(photo.anchor) for photo in photos]
    return [Path(os.path.relpath(photo, common)) if photo.is_absolute() else photo for photo in photos]
