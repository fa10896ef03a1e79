"""The soft shadow that items cast on what is behind them."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from collage.pages import outlines
from collage.pages.items import Placement
from collage.render.canvas import Canvas, Layer

DARKNESS = 0.5
FALL = (0.15, 0.4)  # how far right and down it lies, over its spread
SPREAD_PIXELS = 8  # a shadow is drawn so small that it spreads this far, and then enlarged


def cast_shadow(canvas: Canvas, placements: Sequence[Placement], spread: float, radius: int) -> None:
    """Darken the canvas under some items, before they are laid on it."""
    boxes = np.array([outlines.bounds(placement, canvas.size) for placement in placements])
    start = np.maximum(boxes[:, :2].min(0) - math.ceil(2 * spread), 0)
    end = np.minimum((boxes[:, :2] + boxes[:, 2:]).max(0) + math.ceil(2 * spread), canvas.size)
    if spread <= 0 or not boxes[:, 2:].any():
        return
    small = np.ceil((end - start) * min(1, SPREAD_PIXELS / spread)).astype(int)
    scale, mask = small / (end - start), np.zeros(small[::-1], np.uint8)
    for placement in placements:
        rings = [
            (ring + 0.5 + np.multiply(FALL, spread) - start) * scale - 0.5 for ring in outlines.rings(placement, radius)
        ]
        cv2.fillPoly(
            mask, [np.rint(16 * ring).astype(np.int32) for ring in rings], (round(255 * DARKNESS),), cv2.LINE_AA, 4
        )
    cover = cv2.resize(cv2.GaussianBlur(mask, (0, 0), spread * scale[0] / 2), (end - start).tolist())
    xp = canvas.xp
    canvas.lay(Layer(xp.zeros((1, 1, 3), xp.uint8), int(start[0]), int(start[1]), cover=xp.asarray(cover)))
