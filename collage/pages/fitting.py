"""Fit a photo to a cell as the user directs, and tell what each of a page's cells would cost each photo."""

import math
import threading
from collections.abc import Sequence

import numpy as np

from carriers.backend.batch import each
from carriers.measure.content import Content
from carriers.measure.damage import Damage, measure
from carriers.measure.visibility import Visibility
from carriers.methods import closing, crop
from carriers.retargeting import plan
from carriers.sizes import Size
from carriers.warps import AxisWarp, Warp
from collage.options import Design, Direction
from collage.pages.items import PhotoItem
from collage.pages.page import Page
from collage.pages.views import View, carrier_of
from collage.photos.album import ScoredPhoto
from collage.photos.masks import painted_mask

UNNOTICED = 0.02  # log of the squeeze that an uncut photo takes before it is padded instead
FRAMING = {"uncut", "zoom", "pan", "keep"}  # the directions that decide a warp, beside the carrier

remembering = threading.Lock()  # held around a photo's memories of its warps and damages


def content_of(photo: ScoredPhoto, direction: Direction, visibility: Visibility) -> Content:
    return photo.analysis.content(
        lambda: photo.original.small_copy().rgb,
        protect=painted_mask(direction.keep, photo.analysis.aspect),
        visibility=visibility,
    )


def plan_as_directed(content: Content, direction: Direction, size: Size, carrier: str) -> tuple[str, Warp, Damage]:
    """Return the carrier used, its warp and its damage."""
    if direction.uncut and direction.carrier not in ("pad", "scale"):
        fits = abs(math.log(content.kept_width(size))) < UNNOTICED and content.visibility.is_whole
        carrier = "scale" if fits else "pad"
    if carrier == "closing" and not direction.framed:
        closer = closing.plan(content, size)
        return "crop", closer, measure(content, closer, size)
    if not direction.framed:
        return plan(content, size, carrier)
    width, height = (extent / direction.zoom for extent in content.largest_window(size))
    if direction.pan is None:
        window = crop.best_window(content, width, height)[0]
    else:
        left, top = (
            min(max(at - span / 2, 0), 1 - span) for at, span in zip(direction.pan, (width, height), strict=True)
        )
        window = left, top, left + width, top + height
    warp = AxisWarp.of_window(window)
    return "crop", warp, measure(content, warp, size)


def damage_matrix(design: Design, page: Page, photos: Sequence[ScoredPhoto], tiles: np.ndarray) -> np.ndarray:
    """Return the damage of each of a page's photos (row) in each tile (column), by fitting it to each distinct cell."""
    tiled = page.on_tiles(tiles, design)
    views = [View.of(tiled, item, design) for item in tiled.photo_items]
    cells = [(view.placement.size, view.clear, view.placement.clip) for view in views]
    if len(set(cells)) == 1:
        return np.zeros((len(photos), len(cells)))
    visibilities = [view.visibility for view in views]

    def row(photo: ScoredPhoto, item: PhotoItem) -> list[float]:
        carrier = carrier_of(tiled, item, design)
        request = carrier, item.direction.model_dump_json(include=FRAMING)
        contents: dict[object, Content] = {}
        damages = []
        for (size, clear, clip), visibility in zip(cells, visibilities, strict=True):
            key = request, size, clear, clip
            with remembering:
                damage = photo.damages.get(key)
            if damage is None:
                if (clear, clip) not in contents:
                    contents[clear, clip] = content_of(photo, item.direction, visibility)
                damage = plan_as_directed(contents[clear, clip], item.direction, size, carrier)[2].total
                with remembering:
                    photo.damages[key] = damage
            damages.append(damage)
        return damages

    return np.array(list(each(row, photos, page.photo_items)))
