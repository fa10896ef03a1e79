"""Plan the warp that fits one photo to its cell, as directed."""

import hashlib
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from carriers.backend.batch import each
from carriers.measure.content import Content
from carriers.measure.damage import Damage
from carriers.measure.footprint import footprint
from carriers.measure.visibility import Visibility
from carriers.sizes import Size
from carriers.warps import Warp
from collage.options import Design
from collage.pages import outlines
from collage.pages.fitting import FRAMING, content_of, plan_as_directed, remembering
from collage.pages.items import PhotoItem
from collage.pages.page import Page
from collage.pages.stored_warp import Caption, StoredWarp, as_stored, packed
from collage.pages.views import View, carrier_of, window_of
from collage.photos.album import ScoredPhoto

SAME_SHAPE = 0.01  # log of the difference in aspect ratio below which two cells, or canvases, share their warps
WHOLE_FACE = 0.9  # share of a face that must show, as in the benchmarks
WHOLE_HEAD = 0.8  # and of a head's box, which has room to spare
NOTABLE_HEAD = 0.06  # its height, over the photo's; a smaller one counts only by its face


class CellWarp(NamedTuple):
    carrier: str
    warp: Warp
    damage: Damage
    faces_cut: int  # that are partly or wholly out of sight
    cuts_a_head: bool  # a large one, of a person or an animal


@dataclass(frozen=True)
class WarpPlanner:
    """Plans the photos of one page, which lies on the canvas of this design."""

    page: Page
    design: Design
    strips: Mapping[int, float] = field(default_factory=dict)  # share of each item's height that a caption takes
    _views: dict[int, View] = field(default_factory=dict, init=False, repr=False, compare=False)

    def view_of(self, item: PhotoItem) -> View:
        if item.id not in self._views:
            self._views[item.id] = View.of(self.page, item, self.design, self.strips.get(item.id, 0.0))
        return self._views[item.id]

    def warp_of(self, item: PhotoItem, photo: ScoredPhoto) -> CellWarp:
        """Return the warp that the item's plan stored if that still serves, or else a new one."""
        view, stored = self.view_of(item), item.warp
        request, (width, height) = self._request(item, photo, view), view.placement.size
        if stored and stored.request == request and abs(math.log(stored.aspect * height / width)) < SAME_SHAPE:
            warp = stored.geometry.unpacked()
            return CellWarp(stored.carrier, warp, stored.damage, stored.faces_cut, stored.cuts_a_head)
        key = request, width, height
        with remembering:
            found = photo.warps.get(key)
        if found is None:
            found = self._planned(item, photo, view.placement.size, view.visibility)
            with remembering:
                photo.warps[key] = found
        return found

    def with_stored_warp(self, item: PhotoItem, photo: ScoredPhoto, caption: Caption | None) -> PhotoItem:
        found, view = self.warp_of(item, photo), self.view_of(item)
        stored = StoredWarp(
            request=self._request(item, photo, view),
            aspect=view.placement.size[0] / view.placement.size[1],
            carrier=found.carrier,
            geometry=packed(found.warp),
            damage=found.damage,
            faces_cut=found.faces_cut,
            cuts_a_head=found.cuts_a_head,
            caption=caption,
        )
        return item.model_copy(update={"warp": stored})

    def with_veils(self, photos: Mapping[int, ScoredPhoto]) -> Page:
        """Return the page with the veils of its blend: those that its plan stored if they still serve, or new ones."""
        page, items = self.page, self.page.photo_items
        if page.layout != "blend" or not items:
            return page.updated(veils={}, veiled="")
        from collage.render.veils import find_veils  # its imports are slow

        scored, boxes = [photos[item.photo_id] for item in items], [item.placement.pixel_box for item in items]
        warps = [found.warp for found in each(self.warp_of, items, scored)]
        veiled = fingerprint([boxes, [item.id for item in items], [packed(warp) for warp in warps]])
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
        if view.area.fold:
            hiding.append(round((view.area.fold[1] - view.area.fold[0]) / view.placement.size[0], 3))
        # The empty text is part of the fingerprints that plans have stored.
        request = carrier_of(self.page, item, self.design), item.direction.model_dump(include=FRAMING), "", hiding
        return fingerprint((photo.original.turn, request))

    def _planned(self, item: PhotoItem, photo: ScoredPhoto, size: Size, visibility: Visibility) -> CellWarp:
        content = content_of(photo, item.direction, visibility)
        carrier, warp, damage = plan_as_directed(
            content, item.direction, size, carrier_of(self.page, item, self.design)
        )
        return CellWarp(carrier, as_stored(warp), damage, *_cuts(content, warp, size, damage))


def fingerprint(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]


def magnification(warp: Warp, source_size: Size, size: Size) -> float:
    """Return how many output pixels a source pixel spans, along the axis where that is most."""
    shown, filled = (np.subtract(window[2:], window[:2]) for window in (window_of(warp), warp.frame))
    return float((filled * size / np.maximum(shown * source_size, 1e-9)).max())


def _cuts(content: Content, warp: Warp, size: Size, damage: Damage) -> tuple[int, bool]:
    """Return how many faces are cut, and whether a large head is."""
    if not len(content.heads) or damage.total < 0.005:
        return 0, False
    shown, heads = footprint(warp, content.size, size, content.visibility).shown, content.heads.clip(0, 1)
    faces = int((content.box_means(shown, content.faces) < WHOLE_FACE).sum()) if damage.faces > 0.01 else 0
    is_cut = (content.box_means(shown, heads) < WHOLE_HEAD) & (heads[:, 3] - heads[:, 1] > NOTABLE_HEAD)
    return faces, bool(is_cut.any())
