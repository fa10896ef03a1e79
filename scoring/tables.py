"""Read a CSV file as spreadsheets save it."""

import csv
import io
import re
from pathlib import Path

import ftfy

MOST_BYTES = 200_000_000


def read_text(path: Path) -> str:
    """Raise a `ValueError` that says why, if the file cannot be read."""
    try:
        if path.stat().st_size > MOST_BYTES:
            raise ValueError(f"{path.name} is larger than the limit of {MOST_BYTES // 10**6} MB.")
        text, _ = ftfy.guess_bytes(path.read_bytes())  # UTF-8, UTF-16 with its mark, or else Windows-1252
        return io.StringIO(text.removeprefix("\ufeff"), newline=None).read()
    except OSError as error:
        raise ValueError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise ValueError(f"{path.name} is not text. Save it as UTF-8. ({error})") from error


def read_table(path: Path, column: str) -> tuple[list[str], dict[int, list[str]]]:
    """Return the columns' names, in lower case, and the rows that are not empty, by line number.

    The header is the first line that names this `column`. What is above it, such as a title, is passed over.
    """
    text = re.sub(r"\Asep=.$", "", read_text(path), flags=re.MULTILINE)  # a hint that only Excel needs
    lines = [line for line in text.splitlines() if line.strip(',;\t "')]
    is_header = re.compile(rf'(^|[,;\t])[ "]*{column}[ "]*($|[,;\t])', re.IGNORECASE).search
    heading = next(filter(is_header, lines), lines[0] if lines else "")
    reader = csv.reader(io.StringIO(text), delimiter=max(",;\t", key=heading.count), skipinitialspace=True)
    try:
        numbered = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        raise ValueError(f"{path.name}, line {reader.line_num}: {error}.") from error
    rows = {number: cells for number, cells in numbered if any(cells)}
    if not rows:
        raise ValueError(f"{path.name} is empty.")
    first = next((number for number, cells in rows.items() if column in map(str.lower, cells)), min(rows))
    names, rows = (
        [name.lower() for name in rows[first]],
        {number: row for number, row in rows.items() if number > first},
    )
    twice = {name for name in names if name and names.count(name) > 1}
    if twice:
        raise ValueError(f"{path.name} has two columns named {min(twice)}.")
    return names, rows
