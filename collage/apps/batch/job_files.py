"""Read a job file: JSON lines, a JSON array, or a table as a spreadsheet saves it."""

import difflib
import json
import logging
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from typing import Any

from collage.errors import CollageError
from collage.options import CollageOptions, styles
from collage.photos.option_files import PICTURES
from scoring.tables import read_table, read_text

Entry = tuple[int, Mapping[str, Any] | str]  # a line's number, and its fields or why they cannot be read
FIELDS = (*CollageOptions.model_fields, *PICTURES, "photos", "output", "skip_unreadable", "overwrite")
MISTYPED = 0.75  # the likeness, by difflib, from which a column's name is taken for a field's
PLAN_FIELDS = ("save_plan", "save_plans")
MISTYPED_PLAN = 0.85  # stricter, since a table may well have a column of its own called "plan" or "saved"
_PHOTO_COLUMN = re.compile(r"photos?[\s_]*\d*")

logger = logging.getLogger(__name__)


def read_entries(path: Path) -> list[Entry]:
    if path.is_dir():
        raise CollageError(f"{path} is a folder. Give a job file, or add --each-folder.")
    try:
        text, suffix = read_text(path), path.suffix.lower()
        is_json = suffix in (".json", ".jsonl") or (suffix not in (".csv", ".tsv") and text.lstrip()[:1] in ("{", "["))
        entries = list(_json_entries(text) if is_json else _csv_entries(path))
    except ValueError as error:
        raise CollageError(str(error)) from error
    if not entries:
        raise CollageError(f"{path.name} has no jobs.")
    return entries


def _json_entries(text: str) -> Iterator[Entry]:
    """The jobs of an array are numbered by their place in it."""
    with suppress(ValueError, RecursionError):
        whole = json.loads(text)
        for number, job in enumerate(whole if isinstance(whole, list) else [whole], 1):
            yield number, job if isinstance(job, dict) else "This is not one JSON object."
        return
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                fields = json.loads(line)
            except (ValueError, RecursionError) as error:
                yield number, f"This line is not one JSON object: {error}."
            else:
                yield number, fields if isinstance(fields, dict) else "This line is not one JSON object."


def _csv_entries(path: Path) -> Iterator[Entry]:
    names, rows = read_table(path, "output")
    if "output" not in names:
        raise ValueError(f"A line of {path.name} must name the columns, among them photos and output.")
    extra = [name for name in names if name and not (_PHOTO_COLUMN.fullmatch(name) or _looks_like_a_field(name))]
    if extra:
        logger.warning("Passing over what is no option in %s: %s.", path.name, ", ".join(map(repr, extra)))
    for number, row in rows.items():
        fields: dict[str, Any] = {"photos": []}
        for name, cell in zip_longest(names, row, fillvalue=""):
            if _PHOTO_COLUMN.fullmatch(name):
                fields["photos"] += filter(
                    str.strip, [cell] if os.path.exists(path.parent / cell) else re.split(r"[|;\n]", cell)
                )
            elif cell and name not in extra:
                fields[name] = cell
        yield number, f"{fields['']!r} is in a column that has no name." if "" in fields else fields


def _looks_like_a_field(column: str) -> bool:
    """Such a column is never passed over, so that a slip of the pen is an error."""
    name = styles.option_name(column).replace("color", "colour")
    is_an_end = any(field.endswith(f"_{name}") for field in FIELDS)
    is_a_plan = bool(difflib.get_close_matches(name, PLAN_FIELDS, 1, MISTYPED_PLAN))
    return is_an_end or is_a_plan or bool(difflib.get_close_matches(name, FIELDS, 1, MISTYPED))
