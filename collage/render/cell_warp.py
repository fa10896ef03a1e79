"""Plan the warp that fits one photo to its cell, as directed, and find a place for its caption."""

import hashlib
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from carriers.backend import Device
from carriers.backend.batch import each
from carriers.backend.device import device_namespace, to_host
from carriers.measure.content import Content
from carriers.measure.damage import Damage
from carriers.measure.footprint import footprint
from carriers.measure.visibility import Visibility
from carriers.sizes import Size
from carriers.warps import WHOLE, Warp, Window
from collage.options import Design
from collage.options.checked import one_line
from collage.pages import outlines
from collage.pages.borders import lower_edge_of
from collage.pages.fitting import FRAMING, content_of, plan_as_directed, remembering
from collage.pages.items import PhotoItem, Placement
from collage.pages.margins import PageArea
from collage.pages.page import Page
from collage.pages.stored_warp import Caption, StoredWarp, as_stored, packed
from collage.pages.views import View, carrier_of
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
        view, stored = View.of(self.page, item, self.design), item.warp
        request, (width, height) = self._request(item, photo, view), view.placement.size
        if stored and stored.request == request and abs(math.log(stored.aspect * height / width)) < SAME_SHAPE:
            warp = stored.geometry.unpacked(device_namespace(self.device))
            return CellWarp(stored.carrier, warp, stored.damage, stored.faces_cut, stored.caption)
        key = request, width, height, self._caption_lengths(item), self.device
        with remembering:
            found = photo.warps.get(key)
        if found is None:
            found = self._with_caption(item, photo, view)
            with remembering:
                photo.warps[key] = found
        return found

    def with_stored_warp(self, item: PhotoItem, photo: ScoredPhoto) -> PhotoItem:
        found, view = self.warp_of(item, photo), View.of(self.page, item, self.design)
        stored = StoredWarp(
            request=self._request(item, photo, view),
            aspect=view.placement.size[0] / view.placement.size[1],
            carrier=found.carrier,
            geometry=packed(found.warp),
            damage=found.damage,
            faces_cut=found.faces_cut,
            caption=found.caption,
        )
        return item.model_copy(update={"warp": stored})

    def with_veils(self, photos: Mapping[int, ScoredPhoto]) -> Page:
        """Return the page with the veils of its blend: those that its plan stored if they still serve, or new ones."""
        page, items = self.page, self.page.photo_items
        if page.layout != "blend" or not items:
            return page.updated(veils={}, veiled="")
        from collage.render.veils import find_veils  # its imports are slow

        scored, boxes = [photos[item.photo_id] for item in items], [item.placement.pixel_box for item in items]
        warps = [found.warp for found in each(device_namespace(self.device), self.warp_of, items, scored)]
        veiled = _fingerprint([boxes, [item.id for item in items], [packed(warp) for warp in warps]])
        if veiled == page.veiled and page.veils.keys() == {item.id for item in items}:
            return page
        veils = map(outlines.packed_veil, find_veils(scored, warps, boxes))
        return page.updated(veils={item.id: veil for item, veil in zip(items, veils, strict=True)}, veiled=veiled)

    def _request(self, item: PhotoItem, photo: ScoredPhoto, view: View) -> str:
        """Return a fingerprint of all that decides a warp, but for the analysis and the size of the cell."""
        hiding: list[object] = [np.round(view.clear, 4).tolist()]
        if view.above or not view.placement.is_plain:
            outlines_seen = [placement.model_dump_json() for placement in (view.placement, *view.above)]
            hiding += [self.design.full_size, self.design.bleed, *outlines_seen]
        carrier = carrier_of(self.page, item, self.design)
        request = carrier, item.direction.model_dump(include=FRAMING), self._caption_on(item, photo), hiding
        return _fingerprint((photo.original.turn, request))

    def _caption_on(self, item: PhotoItem, photo: ScoredPhoto) -> str:
        """Return the caption, unless it has a place on the print's lower edge."""
        return "" if lower_edge_of(item.placement, self.design) else caption_of(item, photo, self.design)

    def _caption_lengths(self, item: PhotoItem) -> tuple[int, int]:
        """Return a caption's height, and how far it stays from the cell's edges."""
        design, cells = self.design, max(6, len(self.page.items))
        height = round(lettering.CAPTION_HEIGHT * math.sqrt(math.prod(design.size) / cells))
        return height, height // 3 + min(design.corners, min(item.placement.size) // 2) // 4

    def _with_caption(self, item: PhotoItem, photo: ScoredPhoto, view: View) -> CellWarp:
        visibility, size = view.visibility(self.design), view.placement.size
        found, text = self._planned(item, photo, size, visibility), self._caption_on(item, photo)
        height, inset = self._caption_lengths(item)
        if not text or min(height, size[1] // 3) < 1:
            return found
        lettering.check_letters(text)
        has_room_beneath = view.placement.is_plain and not view.above and self.page.layout != "blend"
        has_room_beneath &= view.clear == WHOLE or not PageArea.of(self.design).avatar
        window = lettering.caption_spot(
            text, height, size, inset, found.warp, photo.analysis, visibility, may_cover_heads=not has_room_beneath
        )
        if window or not has_room_beneath:
            return found._replace(caption=window and Caption(window=window, beneath=False))
        top = 1 - min(height, size[1] // 3) / size[1]
        above = view.placement.part((0, 0, 1, top))
        shorter = self._planned(
            item, photo, above.size, Visibility(PageArea.of(self.design).untrimmed(above.pixel_box))
        )
        return shorter._replace(caption=Caption(window=(0.02, top, 0.98, 1), beneath=True))

    def _planned(self, item: PhotoItem, photo: ScoredPhoto, size: Size, visibility: Visibility) -> CellWarp:
        content = content_of(photo, item.direction, visibility, device_namespace(self.device))
        carrier, warp, damage = plan_as_directed(
            content, item.direction, size, carrier_of(self.page, item, self.design)
        )
        return CellWarp(carrier, as_stored(warp), damage, _faces_cut(content, warp, size) if damage.faces > 0.01 else 0)


def _fingerprint(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]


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
