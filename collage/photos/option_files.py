"""Read the files that options name. Only front ends that may read the disk call this."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from collage.options import embedded, styles
from collage.options.layouts import layout_names, with_template_file
from collage.options.paths import named_in
from collage.options.shapes import SHAPES, is_outline
from collage.options.text import TYPEFACES
from collage.photos.photo import Photo
from collage.photos.sources import file_of, name_of

PICTURES = ("background_photo", "logo")  # options that stay files until they are drawn
EMBEDDED = {"font": TYPEFACES, "profile": {}}  # options that hold their files whole, and the names that they take


def with_files(options: Mapping[str, Any], folder: Path = Path()) -> tuple[dict[str, Any], list[Path]]:
    """Put a style's options, a template's text, a silhouette's outline, a font and a profile in their files' place.

    Also return those files. Relative paths start from `folder`, and those in a style from its own.
    """
    given = {name: value for name, value in options.items() if not (name in (*PICTURES, "style") and _is_blank(value))}
    style, base, files = given.pop("style", ""), dict[str, Any](), list[Path]()
    if _names_a_file(style, styles.built_in(), folder):
        files.append(named_in(folder, style))
        base = styles.read(files[0])
        base |= {name: named_in(files[0].parent, str(base[name])) for name in PICTURES if base.get(name)}
        base, more = with_files(base, files[0].parent)
        files += more
    elif style:
        base = styles.named(str(style))
    if _names_a_file(given.get("layout"), layout_names(), folder):
        files.append(named_in(folder, given["layout"]))
    for name, names in EMBEDDED.items():
        value = given.get(name)
        if isinstance(value, bytes):
            given[name] = embedded.from_bytes(value, name)
        elif not embedded.is_embedded(value) and _names_a_file(value, names, folder):
            files.append(named_in(folder, given[name]))
            given[name] = embedded.from_file(files[-1], name)
        elif name in given and value is None:
            given[name] = ""
    shape = given.get("shape")
    if _names_a_file(shape, SHAPES, folder):
        shape = named_in(folder, shape)  # type: ignore[arg-type]
    if not (shape is None or isinstance(shape, str)):
        given["shape"] = outline_from(shape)
        files += filter(None, [file_of(shape)])
    elif "shape" in given:
        given["shape"] = shape or ""
    return styles.overridden(base, with_template_file(given, folder)), [file.absolute() for file in files]


def outline_from(picture: Any) -> str:
    """Take anything that is a photo, or a 2-D array in which True or dark is inside."""
    from collage.photos.silhouettes import outline_of  # its imports are slow

    if isinstance(picture, np.ndarray) and picture.ndim == 2:
        grey = 255 * ~picture if picture.dtype == bool else picture * (255 if picture.max(initial=0) <= 1 else 1)
        picture = np.dstack([grey.astype(np.uint8)] * 3)
    return outline_of(picture if isinstance(picture, Photo) else Photo(picture, name_of(picture, 0)))


def _names_a_file(value: Any, names: Any, folder: Path) -> bool:
    if isinstance(value, os.PathLike):
        return True
    if not isinstance(value, str) or value.strip().lower() in names or is_outline(value):
        return False
    return bool(os.path.splitext(value)[1]) or os.path.isfile(named_in(folder, value))


def _is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and not value)
