"""The single prints of a pile."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from collage.errors import CollageError
from collage.options import Design
from collage.pages.borders import Edges
from collage.pages.items import PhotoItem, Placement
from collage.pages.page import Page
from collage.photos.album import ScoredPhoto

MOST_ASPECT = 1.8  # a photo that is longer than this is cropped


def refitted(page: Page, design: Design, photos: Mapping[int, ScoredPhoto]) -> Page:
    """Give each print that is not locked its photo's shape, about the same middle and with the same area."""
    if page.layout != "pile":
        return page
    items = []
    for item in page.photo_items:
        old = item.placement
        new = print_for(design, photos[item.photo_id].analysis.aspect, old.middle, math.prod(old.box[2:]), old.angle)
        is_same = abs(math.log(new.box[2] * old.box[3] / (new.box[3] * old.box[2]))) < 0.02
        items.append(item if is_same or item.direction.locked else item.at(new))
    return page.with_photo_items(items)


def adjusted(placement: Placement, design: Design, shift: tuple[float, float], angle: float, scale: float) -> Placement:
    """Move a print by fractions of the canvas, which its middle never leaves, tilt it further, and resize it."""
    if not (np.isfinite([*shift, angle, scale]).all() and scale > 0):
        raise CollageError(f"A print cannot be moved by {shift}, tilted by {angle} and scaled by {scale}.")
    middle = np.clip(placement.middle + np.multiply(shift, design.full_size), 0, design.full_size)
    size = np.array(placement.box[2:])
    scale = min(max(scale, min(1, 0.02 * min(design.size) / size.min())), 1.5 * max(design.size) / size.max())
    return around(middle, size * scale, (placement.angle + angle + 180) % 360 - 180)


def print_for(
    design: Design, aspect: float, middle: Sequence[float] | np.ndarray, area: float, angle: float
) -> Placement:
    """Return a print of this area in which, inside its border, a photo of this width over height fits."""
    aspect = min(max(aspect, 1 / MOST_ASPECT), MOST_ASPECT)
    size = np.sqrt([area * aspect, area / aspect])
    for _ in range(6):  # the border depends on the size
        edges = Edges.of(design, (size[0], size[1]))
        height = size[1] - 2 * edges.border - edges.lower
        size[0] = height * aspect + 2 * edges.border
        size *= math.sqrt(area / size.prod())
    return around(np.asarray(middle), size, angle)


def around(middle: np.ndarray, size: np.ndarray, angle: float) -> Placement:
    return Placement.checked(
        box=(*(middle - size / 2).round(2).tolist(), *size.round(2).clip(1).tolist()), angle=round(angle, 2)
    )


def on_top(page: Page, item: PhotoItem) -> Page:
    return page.with_photo_items([*(other for other in page.photo_items if other.id != item.id), item])
