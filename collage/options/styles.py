"""Styles: TOML files of options, which any that are given explicitly override."""

import functools
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from collage.errors import CollageError
from collage.options.checked import is_true

FOLDER = Path(__file__).parents[2] / "assets" / "styles"
MOST_CHARACTERS = 250_000
# What a built-in style may set, and so what choosing another in the editor first puts back.
LOOK = (
    *("gap", "margin", "corners", "background", "gradient", "background_blur", "background_dim"),
    *("border", "border_colour", "lower_edge", "shadow", "tone"),
)


@functools.cache
def built_in() -> dict[str, dict[str, Any]]:
    return {path.stem: read(path) for path in sorted(FOLDER.glob("*.toml"))}


def named(name: str) -> dict[str, Any]:
    found = built_in().get(name.strip().lower())
    if found is None:
        raise CollageError(f"Bad style. Choose {', '.join(built_in())}, or a TOML file, not {name!r:.80}.")
    return found


def read(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            return parse(file.read(MOST_CHARACTERS + 1), str(path))
    except OSError as error:
        raise CollageError(f"Cannot read the style {path}: {error.strerror}.") from error


def parse(data: bytes, name: str) -> dict[str, Any]:
    """Return a style's options. Their names may be in any letter case, with hyphens or spaces."""
    if len(data) > MOST_CHARACTERS:
        raise CollageError(f"A style may have at most {MOST_CHARACTERS} characters.")
    try:
        fields = tomllib.loads(data.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise CollageError(f"Cannot read the style {name} as UTF-8 TOML: {error}.") from error
    options = {option_name(key): value for key, value in fields.items()}
    if len(options) < len(fields):
        raise CollageError(f"The style {name} gives one option twice, in different spellings.")
    if "style" in options:
        raise CollageError(f"The style {name} names another style. Put that one's options in it instead.")
    return options


def option_name(text: str) -> str:
    return re.sub(r"[-\s]+", "_", text.strip().lower())


def overridden(base: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Return both sets of options, without those of `base` that the given ones contradict."""
    layout, dropped = str(given.get("layout", "")).strip().lower(), set()
    if given.keys() & {"layout", "template"}:
        dropped |= {"layout", "template"} | ({"columns"} if layout != "grid" else set())
        if given.get("template") or layout not in ("auto", "pile", ""):
            dropped |= {"shape", "shape_text"}
    if given.get("shape") or given.get("shape_text"):
        dropped |= {"shape", "shape_text", "template", "columns"}
        if str(base.get("layout")).lower() != "pile":
            dropped.add("layout")
    if is_true(given.get("book")) and not (base.get("book") or base.get("gap")):
        dropped.add("gap")  # a book has one unasked
    if "gap" in given:
        dropped |= {"gaps_for"}
    if given.get("columns"):
        dropped |= {"layout", "template", "shape", "shape_text"}
    if str(given.get("background", "")).strip().lower() in ("transparent", "none"):
        dropped |= {"gradient", "background_blur", "background_dim"}
    return {name: value for name, value in base.items() if name not in dropped} | dict(given)
