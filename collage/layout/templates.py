"""Templates: text in which each cell's name is repeated over the squares that it covers."""

import functools
import re
from pathlib import Path

import numpy as np

from carriers.sizes import Size
from collage.errors import CollageError
from collage.layout.tiles import reading_order

FOLDER = Path(__file__).parents[2] / "assets" / "templates"
MOST_CELLS, MOST_CHARACTERS = 60, 50_000
TURNED = [1, 0, 3, 2]


@functools.cache
def built_in() -> dict[str, np.ndarray]:
    """Return the tiles of each template that comes with the package, the fewest first."""
    found = {path.stem: parse(read(path)) for path in sorted(FOLDER.glob("*.txt"))}
    return dict(sorted(found.items(), key=lambda item: len(item[1])))


def facing(name: str, size: Size) -> np.ndarray:
    """Return a built-in template, on its side if the canvas is upright."""
    tiles = built_in()[name][:, TURNED] if size[1] > size[0] else built_in()[name]
    return tiles[reading_order(tiles)]


def with_cells(count: int) -> list[np.ndarray]:
    """Return the built-in templates of this many cells, both as they are and on their sides."""
    return [turned for tiles in built_in().values() if len(tiles) == count for turned in (tiles, tiles[:, TURNED])]


def read(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            return file.read(MOST_CHARACTERS + 1)
    except (OSError, UnicodeError) as error:
        raise CollageError(f"Cannot read the template {path} as UTF-8 text: {error}") from error


def parse(text: str) -> np.ndarray:
    """Return the tiles in reading order.

    >>> parse("a a b / a a c")[1].round(2).tolist()
    [0.67, 0.0, 1.0, 0.5]
    """
    if len(text) > MOST_CHARACTERS:
        raise CollageError(f"A template may have at most {MOST_CHARACTERS} characters.")
    lines = re.split(r"[/\r\n]", re.sub(r"#.*", "", text.casefold()))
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
    corners = np.array([[*np.min(points, 0), *np.max(points, 0) + 1] for points in squares.values()])
    for (name, points), (left, top, right, bottom) in zip(squares.items(), corners, strict=True):
        if len(points) != (right - left) * (bottom - top):
            raise CollageError(f"The cell {name!r} of the template is not one rectangle.")
    return corners[reading_order(corners)] / ((len(rows[0]), len(rows)) * 2)
