"""Plan the warp that fits one photo to its cell, as directed, and find a place for its caption."""

import hashlib
import math
from dataclasses import dataclass
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from carriers.backend import Device
from carriers.backend.device import device_namespace, to_host
from carriers.measure.content import Content
from carriers.measure.damage import Damage
from carriers.measure.footprint import footprint
from carriers.sizes import Size
from carriers.warps import Warp, Window
from collage.options import Design
from collage.options.checked import one_line
from collage.pages import outlines
from collage.pages.fitting import FRAMING, content_of, plan_as_directed, remembering
from collage.pages.items import PhotoItem, Placement
from collage.pages.margins import PageArea
from collage.pages.page import Page
from collage.pages.stored_warp import Caption, StoredWarp, as_stored, packed
from collage.photos.album import ScoredPhoto
from collage.render import lettering

SAME_SHAPE = 0.01  # log of the difference in aspect ratio below which two cells, or canvases, share their warps
WHOLE_FACE = 0.9  # share of a face that must show, as in the benchmarks


class CellWarp(NamedTuple):
    carrier: str
    warp: Warp
    damage: Damage
    faces_cut: int  # that are partly or wholly out of sight
    caption: Caption | None = None

    def photo_placement(self, placement: Placement) -> Placement:
        """Return the part of its item's placement that the photo has: all, unless the caption is beneath it."""
        if self.caption and self.caption.beneath:
            return placement.part((0, 0, 1, self.caption.window[1]))
        return placement


@dataclass(frozen=True)
class WarpPlanner:
    """Plans the photos of one page, which lies on the canvas of this design."""

    page: Page
    design: Design
    device: Device

    def warp_of(self, item: PhotoItem, photo: ScoredPhoto) -> CellWarp:
        """Return the warp that the item's plan stored if that still serves, or else a new one."""
        request, stored = self._request(item, photo), item.warp
        width, height = item.placement.size
        if stored and stored.request == request and abs(math.log(stored.aspect * height / width)) < SAME_SHAPE:
            warp = stored.geometry.unpacked(device_namespace(self.device))
            return CellWarp(stored.carrier, warp, stored.damage, stored.faces_cut, stored.caption)
        key = request, width, height, self._caption_lengths(item), self.device
        with remembering:
            found = photo.warps.get(key)
        if found is None:
            found = self._with_caption(item, photo)
            with remembering:
                photo.warps[key] = found
        return found

    def with_stored_warp(self, item: PhotoItem, photo: ScoredPhoto) -> PhotoItem:
        found, (width, height) = self.warp_of(item, photo), item.placement.size
        stored = StoredWarp(
            request=self._request(item, photo),
            aspect=width / height,
            carrier=found.carrier,
            geometry=packed(found.warp),
            damage=found.damage,
            faces_cut=found.faces_cut,
            caption=found.caption,
        )
        return item.model_copy(update={"warp": stored})

    def _request(self, item: PhotoItem, photo: ScoredPhoto) -> str:
        """Return a fingerprint of all that decides a warp, but for the analysis and the size of the cell."""
        direction, placement, above = item.direction, item.placement, outlines.placements_above(self.page, item)
        framing = direction.model_dump(include=FRAMING)
        hiding: list[object] = [np.round(PageArea.of(self.design).untrimmed(placement.pixel_box), 4).tolist()]
        if above or not placement.is_plain:
            hiding += [
                self.design.full_size,
                self.design.bleed,
                *(each.model_dump_json() for each in (placement, *above)),
            ]
        request = direction.carrier or self.design.carrier, framing, caption_of(item, photo, self.design), hiding
        return hashlib.sha256(ascii((photo.original.turn, request)).encode()).hexdigest()[:16]

    def _caption_lengths(self, item: PhotoItem) -> tuple[int, int]:
        """Return a caption's height, and how far it stays from the cell's edges."""
        design, cells = self.design, max(6, len(self.page.items))
        height = round(lettering.CAPTION_HEIGHT * math.sqrt(math.prod(design.size) / cells))
        trimmed = 0 if PageArea.of(design).origin[0] else design.bleed
        return height, height // 3 + min(design.corners, min(item.placement.size) // 2) // 4 + trimmed

    def _with_caption(self, item: PhotoItem, photo: ScoredPhoto) -> CellWarp:
        found, text = self._planned(item, photo, item.placement), caption_of(item, photo, self.design)
        size, (height, inset) = item.placement.size, self._caption_lengths(item)
        if not text or min(height, size[1] // 3) < 1:
            return found
        lettering.check_letters(text)
        spot = lettering.caption_spot(text, height, size, inset, found.warp, photo.analysis)
        if spot:
            x, y, width, _ = spot
            window = x / size[0], y / size[1], (x + width) / size[0], (y + height) / size[1]
            return found._replace(caption=Caption(window=window, beneath=False))
        top = 1 - min(height, size[1] // 3) / size[1]
        shorter = self._planned(item, photo, item.placement.part((0, 0, 1, top)))
        return shorter._replace(caption=Caption(window=(0.02, top, 0.98, 1), beneath=True))

    def _planned(self, item: PhotoItem, photo: ScoredPhoto, placement: Placement) -> CellWarp:
        size, above = placement.size, outlines.placements_above(self.page, item)
        visibility = outlines.visibility(placement, above, PageArea.of(self.design))
        content = content_of(photo, item.direction, visibility, device_namespace(self.device))
        carrier, warp, damage = plan_as_directed(content, item.direction, size, self.design.carrier)
        return CellWarp(carrier, as_stored(warp), damage, _faces_cut(content, warp, size) if damage.faces > 0.01 else 0)


def caption_of(item: PhotoItem, photo: ScoredPhoto, design: Design) -> str:
    if item.direction.caption or design.captions == "none":
        return item.direction.caption
    if design.captions == "name":
        return one_line(PurePath(photo.name).stem)
    taken = photo.original.taken
    return taken.date().isoformat() if taken else ""


def window_of(warp: Warp) -> Window:
    """Return the box, in fractions of the photo, around what a warp shows."""
    left, top, right, bottom = warp.frame
    points = to_host(warp.sample(warp.xp.linspace(left, right, 3), warp.xp.linspace(top, bottom, 3))).reshape(-1, 2)
    (left, top), (right, bottom) = points.min(0).tolist(), points.max(0).tolist()
    return left, top, right, bottom


def magnification(warp: Warp, source_size: Size, size: Size) -> float:
    """Return how many output pixels a source pixel spans, along the axis where that is most."""
    shown, filled = (np.subtract(window[2:], window[:2]) for window in (window_of(warp), warp.frame))
    return float((filled * size / np.maximum(shown * source_size, 1e-9)).max())


def _faces_cut(content: Content, warp: Warp, size: Size) -> int:
    shown = footprint(warp, content.size, size, content.visibility).shown
    return int((content.box_means(shown, content.faces) < WHOLE_FACE).sum())
