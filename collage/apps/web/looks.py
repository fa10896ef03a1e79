"""The kinds of collage, the styles and the shapes, each drawn small on a few of the visitor's own photos."""

from typing import Any

import numpy as np

import collage
from collage.errors import CollageError
from collage.options import Design, styles
from collage.options.design import BOOK_GAP
from collage.options.shapes import SHAPES
from collage.project.project import Project

_ONE_PAGE = {"book": False, "shape": "", "shape_text": ""}
KINDS: dict[str, dict[str, Any]] = {
    "mosaic": _ONE_PAGE | {"layout": "auto"},
    "grid": _ONE_PAGE | {"layout": "grid"},
    "pile": _ONE_PAGE | {"layout": "pile"},
    "shape": _ONE_PAGE | {"layout": "auto", "shape": "heart"},
    "blend": _ONE_PAGE | {"layout": "blend"},
    "book": _ONE_PAGE | {"layout": "auto", "book": True, "margin": None, "gap": BOOK_GAP},
}
SIZE, MOST_PHOTOS = (300, 200), 9


def kind_of(design: Design) -> str:
    if design.book or design.has_shape:
        return "book" if design.book else "shape"
    return design.layout if design.layout in KINDS else "mosaic"


def shown_photos(project: Project) -> list[int]:
    """Return the photos that the thumbnails show."""
    ids = sorted(project.photos)
    return ids[:: max(1, len(ids) // MOST_PHOTOS)][:MOST_PHOTOS]


def thumbnail(project: Project, group: str, name: str) -> np.ndarray:
    looks: dict[str, dict[str, dict[str, Any]]] = {
        "kind": {kind: options | {"gap": 3} for kind, options in KINDS.items()},
        "style": {style: {"style": style} for style in styles.built_in()},
        "shape": {shape: {"shape": shape, "gap": 2} for shape in SHAPES},
    }
    options = looks.get(group, {}).get(name)
    if options is None:
        raise CollageError("There is no such look.")
    photos = [project.photos[id] for id in shown_photos(project)]
    if options.get("book"):
        book = collage.arrange(photos, size=(SIZE[0] // 2, SIZE[1]), book=True, title="Album", **dict(project.machine))
        last = len(book.pages) - 1
        left, right = (book.render(page=page).image for page in ((0, min(1, last)) if last < 3 else (2, 3)))
        return np.hstack([left, np.full((SIZE[1], 1, 3), 170, np.uint8), right])
    return collage.make(photos, SIZE, carrier="crop", repeat=True, **options, **dict(project.machine)).image
