"""Templates: text in which each cell's name is repeated over the squares that it covers."""

import functools
import re
from pathlib import Path

from collage.errors import CollageError

FOLDER = Path(__file__).parents[2] / "assets" / "templates"
MOST_CELLS, MOST_CHARACTERS = 60, 50_000
MOST_SLANT = 30  # degrees
_SLANT = re.compile(r"\bslant\s*[=:]\s*(-?\d{1,3}(?:\.\d*)?)")
Tiles = tuple[tuple[float, float, float, float], ...]  # left, top, right and bottom of each cell, in fractions


@functools.cache
def built_in() -> dict[str, Tiles]:
    """Return the tiles of each template that comes with the package, the fewest first."""
    found = {name: parse(text) for name, text in _built_in_texts().items()}
    return dict(sorted(found.items(), key=lambda item: len(item[1])))


def slant_of(layout: str, template: str) -> float:
    """Return the degrees by which the cuts lean in a template's text or, without one, in a built-in template."""
    found = _SLANT.search(_without_comments(template or _built_in_texts().get(layout, "")))
    return float(found[1]) if found else 0.0


def read(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            return file.read(MOST_CHARACTERS + 1)
    except (OSError, UnicodeError) as error:
        raise CollageError(f"Cannot read the template {path} as UTF-8 text: {error}") from error


def parse(text: str) -> Tiles:
    """Return the tiles in reading order.

    >>> parse("a b / a c")[1]
    (0.5, 0.0, 1.0, 0.5)
    """
    if len(text) > MOST_CHARACTERS:
        raise CollageError(f"A template may have at most {MOST_CHARACTERS} characters.")
    if abs(slant_of("", text)) > MOST_SLANT:
        raise CollageError(f"A template's cuts may slant by at most {MOST_SLANT} degrees.")
    lines = re.split(r"[/\r\n]", _SLANT.sub("", _without_comments(text)))
    rows = list(filter(None, (re.findall(r"""[^\s,;|"']+""", line) for line in lines)))
    if not rows:
        raise CollageError("The template has no cells.")
    squares: dict[str, list[tuple[int, int]]] = {}
    for y, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise CollageError(f"Row {y + 1} of the template has {len(row)} names, but row 1 has {len(rows[0])}.")
        for x, name in enumerate(row):
            squares.setdefault(name, []).append((x, y))
    if len(squares) > MOST_CELLS:
        raise CollageError(f"A template may have at most {MOST_CELLS} cells, not {len(squares)}.")
    tiles = []
    for name, points in squares.items():  # in the order of their first squares, which is the reading order
        xs, ys = zip(*points, strict=True)
        left, top, right, bottom = min(xs), min(ys), max(xs) + 1, max(ys) + 1
        if len(points) != (right - left) * (bottom - top):
            raise CollageError(f"The cell {name!r} of the template is not one rectangle.")
        tiles.append((left / len(rows[0]), top / len(rows), right / len(rows[0]), bottom / len(rows)))
    return tuple(tiles)


@functools.cache
def _built_in_texts() -> dict[str, str]:
    return {path.stem: read(path) for path in sorted(FOLDER.glob("*.txt"))}


def _without_comments(text: str) -> str:
    return re.sub(r"#.*", "", text.casefold())
