"""The tiles of templates, as they lie on a canvas."""

import numpy as np

from carriers.sizes import Size
from collage.layout.tiles import reading_order, transposed
from collage.options import templates


def tiles_for(layout: str, template: str, size: Size) -> np.ndarray | None:
    """Return the tiles of a template's text, or of a built-in one, which lies on its side if the canvas is upright.

    Return None if the layout is no template.
    """
    if template:
        return np.array(templates.parse(template))
    if layout not in templates.built_in():
        return None
    tiles = np.array(templates.built_in()[layout])
    if size[1] > size[0]:
        tiles = transposed(tiles)
    return tiles[reading_order(tiles)]


def with_cells(count: int) -> list[np.ndarray]:
    """Return the built-in templates of this many upright cells, both as they are and on their sides."""
    upright = [tiles for name, tiles in templates.built_in().items() if not templates.slant_of(name, "")]
    fitting = [np.array(tiles) for tiles in upright if len(tiles) == count]
    return [turned for tiles in fitting for turned in (tiles, transposed(tiles))]
