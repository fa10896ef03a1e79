"""Read a CSV file as spreadsheets save it."""

import csv
import io
import re
from pathlib import Path

MOST_BYTES = 200_000_000


def read_text(path: Path) -> str:
    """Raise a `ValueError` that says why, if the file cannot be read."""
    try:
        if path.stat().st_size > MOST_BYTES:
            raise ValueError(f"{path.name} is larger than the limit of {MOST_BYTES // 10**6} MB.")
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise ValueError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise ValueError(f"{path.name} is not UTF-8 text. Save it as UTF-8. ({error})") from error


def read_table(path: Path) -> tuple[list[str], dict[int, list[str]]]:
    """Return the columns' names, in lower case, and the rows that are not empty, by line number."""
    text = re.sub(r"\Asep=.$", "", read_text(path), flags=re.MULTILINE)  # a hint that only Excel needs
    heading = next((line for line in text.splitlines() if line.strip(',;\t "')), "")
    reader = csv.reader(io.StringIO(text), delimiter=max(",;\t", key=heading.count), skipinitialspace=True)
    try:
        numbered = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        raise ValueError(f"{path.name}, line {reader.line_num}: {error}.") from error
    rows = {number: cells for number, cells in numbered if any(cells)}
    if not rows:
        raise ValueError(f"{path.name} is empty.")
    names = [name.lower() for name in rows.pop(min(rows))]
    twice = {name for name in names if name and names.count(name) > 1}
    if twice:
        raise ValueError(f"{path.name} has two columns named {min(twice)}.")
    return names, rows
