"""Partition the canvas and give each photo a cell. Geometry and loss curves only, no pixels."""

import numpy as np

from carriers.warps import Size
from collage.errors import CollageError
from collage.layout.grid import grid
from collage.layout.losses import Losses
from collage.layout.mosaic import mosaic

Box = tuple[int, int, int, int]
LAYOUTS = {"auto": mosaic, "grid": grid}


def lay_out(losses: Losses, size: Size, *, layout: str = "auto", gap: int = 0, seed: int = 0) -> list[Box]:
    """Return each photo's cell, (x, y, width, height). `gap` lies between cells and around them.

    Layouts divide the canvas less one gap into tiles, with no space between. A cell is its tile less a gap at the
    left and top. Neighbours share an edge exactly, so rounding keeps every gap the same.
    """
    width, height = size[0] - gap, size[1] - gap
    if (width // (gap + 1)) * (height // (gap + 1)) >= len(losses) and min(width, height) > gap:
        for divide in dict.fromkeys([LAYOUTS[layout], grid]):  # a grid still fits where a mosaic has no room
            tiles = np.floor(divide(losses, (width, height), gap, seed) + 0.5).astype(int)
            boxes = np.hstack([tiles[:, :2] + gap, tiles[:, 2:] - tiles[:, :2] - gap])
            if boxes[:, 2:].min() >= 1:
                return [(x, y, w, h) for x, y, w, h in boxes.tolist()]
    raise CollageError(
        f"A {size[0]}x{size[1]} canvas is too small for {len(losses)} photos with a gap of {gap}. "
        "Choose a larger size or a smaller gap."
    )
