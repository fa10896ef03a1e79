"""All that is decided of a page before it is drawn: its warps, its captions and its other text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from carriers.backend.batch import each
from carriers.backend.maps import bilinear
from carriers.measure.visibility import ALL_SEEN
from carriers.warps import Window
from collage.options import Design, Direction
from collage.pages import outlines
from collage.pages.fitting import content_of
from collage.pages.items import PhotoItem, Placement
from collage.pages.page import Page
from collage.pages.views import HEAD, worth_at
from collage.photos.album import ScoredPhoto
from collage.render import titles
from collage.render.captions import Captions, set_captions, texts_of
from collage.render.cell import Cell
from collage.render.cell_warp import CellWarp, WarpPlanner, fingerprint
from collage.render.lettering import Lettering

COARSE = 96  # points each way at which a cell's warp is read, to tell what some text would hide
OVER_TEXT, DETAIL = 3.0, 0.5  # the harm of hiding other text, and of lying on the busiest ground


@dataclass(frozen=True)
class PlannedPage:
    """It is planned on the canvas of its own design, so that it looks the same at every size that it is drawn."""

    planner: WarpPlanner
    photos: Mapping[int, ScoredPhoto]
    captions: Captions
    lettered: str  # a fingerprint of all that decides where its text goes, but for the analyses
    title_spot: Window | None = None
    _warps: dict[int, CellWarp] = field(default_factory=dict, init=False, repr=False, compare=False)

    @classmethod
    def of(cls, page: Page, design: Design, photos: Mapping[int, ScoredPhoto]) -> "PlannedPage":
        planner, texts = WarpPlanner(page, design), texts_of(page, photos, design)
        is_title_on = titles.shows_title(page, design) and not titles.title_room(page, design)
        lettered = _fingerprint(page, design, texts) if texts or is_title_on else ""
        is_stored = lettered == page.lettered
        spots = {
            item.id: item.warp.caption for item in page.photo_items if is_stored and item.warp and item.warp.caption
        }
        captions = set_captions(planner, photos, texts, spots)
        planned = cls(replace(planner, strips=captions.strips), photos, captions, lettered)
        if not is_title_on:
            return planned
        spot = page.title_spot if is_stored else None
        return replace(planned, title_spot=spot or titles.title_spot(page, design, planned.harm()))

    @property
    def page(self) -> Page:
        return self.planner.page

    @property
    def design(self) -> Design:
        return self.planner.design

    def warp_of(self, item: PhotoItem) -> CellWarp:
        if item.id not in self._warps:
            self._warps[item.id] = self.planner.warp_of(item, self.photos[item.photo_id])
        return self._warps[item.id]

    def warps(self) -> list[CellWarp]:
        """Return those of all its photos, from back to front."""
        items = self.page.photo_items
        list(each(self.warp_of, [i for i in items if i.id not in self._warps]))
        return list(map(self.warp_of, items))

    def cells(self) -> list[Cell]:
        """Return the cells from back to front, without drawing them."""
        items, numbers = self.page.photo_items, self.page.cell_numbers()
        return [
            self.cell(self.page, item, numbers[item.id], self.design, found)
            for item, found in zip(items, self.warps(), strict=True)
        ]

    def cell(self, page: Page, item: PhotoItem, number: int, output: Design, found: CellWarp) -> Cell:
        """Take this page as it lies on the canvas of `output`, and one of its items there."""
        strip, size = self.captions.strips.get(item.id, 0.0), self.photos[item.photo_id].analysis.size
        return Cell.of(page, item, number, output, found, strip, size)

    def caption(self, item: PhotoItem, output: Design) -> Lettering | None:
        found = self.captions.by_item.get(item.id)
        return found.lettering(item, output) if found else None

    def page_text(self) -> list[Lettering]:
        """Return the title, the heading and the page number, as far as the page has them."""
        found, room = titles.heading_and_number(self.page, self.design), titles.title_room(self.page, self.design)
        if self.title_spot:
            found.append(titles.title_at(self.title_spot, self.design))
        elif room and min(room[2:]) > 0 and titles.shows_title(self.page, self.design):
            found.append(titles.title_in(room, self.design))
        return found

    def letterings(self) -> list[Lettering]:
        """Return all of its text."""
        captions = filter(None, (self.caption(item, self.design) for item in self.page.photo_items))
        free = (titles.free_text(item, self.design) for item in self.page.text_items if item.text)
        return [*captions, *free, *self.page_text()]

    def harm(self) -> titles.Harm:
        """Return a function that tells how bad it is to hide points of the canvas."""
        layers = [(cell.placement, self._worth(cell)) for cell in self.cells()]
        layers += [(text.padded(0.3, 0.3), np.full((COARSE, COARSE), OVER_TEXT)) for text in self.letterings()]
        step = max(self.design.full_size) / (3 * COARSE)
        xs, ys = (np.arange(step / 2, length + step, step) for length in self.design.full_size)
        harms = _harms(np.dstack(np.meshgrid(xs, ys)), layers)

        def at(points: np.ndarray) -> np.ndarray:
            places = (points / step).astype(int).clip(0, (len(xs) - 1, len(ys) - 1))
            return harms[places[..., 1], places[..., 0]]

        return at

    def stored(self) -> Page:
        """Return the page as a plan holds it: with its warps, its veils and the spots of its text."""

        def with_warp(item: PhotoItem) -> PhotoItem:
            caption = self.captions.by_item.get(item.id)
            return self.planner.with_stored_warp(item, self.photos[item.photo_id], caption.spot if caption else None)

        stored = {item.id: item for item in each(with_warp, self.page.photo_items)}
        items = tuple(stored.get(item.id, item) for item in self.page.items)
        return self.planner.with_veils(self.photos).updated(
            items=items, lettered=self.lettered, title_spot=self.title_spot
        )

    def _worth(self, cell: Cell) -> np.ndarray:
        """Text reads best on calm ground, so detail counts too."""
        photo, pixels = self.photos[cell.photo], cell.warp.source_xy((COARSE, COARSE), (COARSE, COARSE)).reshape(-1, 2)
        is_fill, points = np.isnan(pixels).any(1), (np.nan_to_num(pixels) + 0.5) / COARSE
        detail = bilinear(content_of(photo, Direction(), ALL_SEEN).detail[..., None], *points.T).ravel()
        worth = worth_at(photo, points)
        worth = np.where(worth < HEAD, np.minimum(worth + DETAIL * detail, 0.99 * HEAD), worth)
        return np.where(is_fill, 0, worth).reshape(COARSE, COARSE)


def _harms(points: np.ndarray, layers: Sequence[tuple[Placement, np.ndarray]]) -> np.ndarray:
    """Each layer, from back to front, is a placement and a map of what matters in it."""
    harms = np.zeros(points.shape[:2])
    for placement, worth in layers:
        places = outlines.in_item(placement, points) / placement.size
        inside = ((places >= 0) & (places < 1)).all(-1)
        columns, rows = (places[inside] * COARSE).astype(int).T
        harms[inside] = np.maximum(worth[rows, columns], harms[inside] if placement.clip else 0)
    return harms


def _fingerprint(page: Page, design: Design, texts: Mapping[int, str]) -> str:
    items = [item.model_dump_json(exclude={"warp"}) for item in page.items]
    return fingerprint([design.model_dump_json(exclude={"profile", "crop_marks", "quality"}), items, texts])
