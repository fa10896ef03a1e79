"""From scored photos and the user's directions to tiles on pages."""

import functools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from carriers.measure.curve import loss_curve
from carriers.measure.visibility import ALL_SEEN
from carriers.methods.closing import MOST_ENLARGEMENT
from carriers.warps import WHOLE, Window
from collage.errors import CollageError
from collage.layout import templates
from collage.layout.engine import lay_out
from collage.layout.flow import MOST_PHOTOS, Runs, prices
from collage.layout.problem import LayoutPhoto, LayoutProblem
from collage.layout.tiles import WHOLE_CANVAS, merged
from collage.layout.title_cell import lay_out_with_title
from collage.options import Design
from collage.pages import flowing
from collage.pages.featuring import wishes_of
from collage.pages.fitting import content_of, damage_matrix
from collage.pages.items import PhotoItem
from collage.pages.page import Page
from collage.pages.picking import alike_pairs
from collage.photos import dates
from collage.photos.album import ScoredPhoto

if TYPE_CHECKING:  # only shapes and piles need these, and their imports are slow
    from collage.layout.framing import Interest
    from collage.pages.piles import Piler

LEGIBLE_FACE = 0.022  # height, over the side of a square as large as the canvas: 5 mm on A4
SHUFFLING = 0.3  # the most random cost with which fixed cells are shuffled: about that of a hard crop

Position = Literal["anywhere", "near", "elsewhere"]  # where photos should lie, compared with where they do


@dataclass(frozen=True)
class Arranger:
    """Lays out pages of these photos, by their ids, on the canvas of this design."""

    design: Design
    photos: Mapping[int, ScoredPhoto]

    def paginate(self, items: Sequence[PhotoItem], per_page: int | None, ids: Iterator[int]) -> list[Page]:
        """Lay out pages of nearly equal numbers. A template's pages are full, and a shorter last one is a mosaic."""
        design, items, per_page = self.design, self.in_order(items), per_page or len(items)
        template = templates.tiles_for(design.layout, design.template, design.size)
        fills_templates = template is not None and per_page + design.has_title_cell == len(template)
        if fills_templates:
            groups = [items[start : start + per_page] for start in range(0, len(items), per_page)]
        else:
            parts = np.array_split(np.arange(len(items)), math.ceil(len(items) / per_page))
            groups = [[items[at] for at in part] for part in parts]
        pages = [self.new_page(next(ids)).with_photo_items(group) for group in groups]
        if fills_templates and len(pages) > 1 and len(groups[-1]) < per_page:
            pages[-1] = pages[-1].with_layout("auto")
        return [self.layouts(page)[0] for page in pages]

    def new_page(self, id: int) -> Page:
        return Page(id=id, layout=self.design.layout, template=self.design.template, seed=self.design.seed)

    def in_order(self, items: Sequence[PhotoItem]) -> list[PhotoItem]:
        """Sort as the design asks: as they were added, or by the time of capture with undated photos last."""
        if self.design.order == "free":
            return list(items)
        as_added = sorted(items, key=lambda item: item.photo_id)
        if self.design.order == "given":
            return as_added
        times = dates.instants([self.photos[item.photo_id].original.taken for item in as_added])
        return [as_added[at] for at in np.argsort(times, kind="stable")]

    def layouts(
        self, page: Page, choices: int = 1, position: Position = "anywhere", *, same_cells: bool = False
    ) -> list[Page]:
        """Lay a page out anew in up to this many distinct ways, the best first. Locked photos keep their tiles.

        With `same_cells` the photos only change places among the page's present tiles.
        """
        fresh = page.updated(
            handmade=page.handmade and position == "near", hand_set=page.hand_set if same_cells else ()
        )
        if not same_cells:
            fresh = fresh.updated(title_tile=None)
        if not page.photo_items:
            return [fresh.updated(tiles={}, regions={})]
        if page.bleeds and len(page.photo_items) == 1:
            return [fresh.updated(layout="auto").on_tiles(WHOLE_CANVAS, self.design)]
        if page.bleeds or not (same_cells or page.has_locks):
            fresh = fresh.with_leaf(extent="margins", window=WHOLE)
            page = page.updated(leaf=fresh.leaf)
        flowed = self._flowed(fresh, choices, position) if self.flows(page) and not same_cells else []
        if flowed:
            return flowed
        if page.layout == "pile":
            fresh = fresh.with_photo_items(self.in_order(page.photo_items))  # they lay in the order of the pile
            return self.piler(fresh, position, choices=choices).layouts(fresh)
        if self.design.has_shape:
            from collage.pages import shapes  # only a shape needs shapely

            return shapes.layouts(
                fresh, self.design, self.problem(page, position, choices=choices), self.interests(page)
            )
        jitter = SHUFFLING if position == "elsewhere" and same_cells else 0.0
        problem = self.problem(page, position, choices=choices, jitter=jitter)
        cells = page.tile_array() if same_cells else templates.tiles_for(page.layout, page.template, self.design.size)
        locked = {item.locked for item in problem.photos if item.locked}
        taken = list(page.tiles.values())
        if page.title_tile and not same_cells:
            taken.append(page.title_tile)
        free = merged(np.reshape([tile for tile in taken if tile not in locked], (-1, 4))) if locked else WHOLE_CANVAS
        layout = ("auto" if page.layout == "blend" else page.layout) if cells is None else cells
        if self.design.has_title_cell and not same_cells:
            titled = lay_out_with_title(problem, layout, free)
            return [fresh.updated(title_tile=title).on_tiles(tiles, self.design) for tiles, title in titled]
        return [fresh.on_tiles(tiles, self.design) for tiles in lay_out(problem, layout, free)]

    def flows(self, page: Page) -> bool:
        """Tell whether a page is one of a book on which the photos may leave room blank."""
        is_directed = any(item.direction.locked or item.direction.cell for item in page.photo_items)
        return bool(page.leaf) and page.layout == "auto" and len(page.photo_items) <= MOST_PHOTOS and not is_directed

    def _flowed(self, page: Page, choices: int, position: Position) -> list[Page]:
        """Alone, a page knows nothing of the book's best photos, so its own share it by their weights."""
        problem, items = self.problem(page), page.photo_items
        wishes = wishes_of(self.design, items, [self.photos[item.photo_id] for item in items], math.prod(problem.size))
        wishes = wishes._replace(shares=0.9 * problem.weights / problem.weights.sum())
        if page.leaf and page.leaf.is_cover and self.design.captions != "date" and not items[0].direction.caption:
            wishes = wishes._replace(strips=0 * wishes.strips)
        run = Runs(np.zeros(1, int), len(items), np.array([problem.size], float))
        [costs] = prices(problem, wishes, run)
        found = islice(flowing.flows(problem, wishes, run, costs), None if position == "elsewhere" else choices)
        return [flowing.with_flow(page, layout, self.design) for _, layout in found]

    def piler(self, page: Page, position: Position = "anywhere", **changes: Any) -> "Piler":
        from collage.pages.piles import Piler

        return Piler(self.design, self.problem(page, position, **changes), self.interests(page), page.area(self.design))

    def interests(self, page: Page) -> list["Interest"]:
        from collage.layout.framing import Interest

        items = page.photo_items
        return [Interest.of(content_of(self.photos[item.photo_id], item.direction, ALL_SEEN)) for item in items]

    def problem(self, page: Page, position: Position = "anywhere", **changes: Any) -> LayoutProblem:
        """Describe a page's photos to a layout."""
        area, items = page.area(self.design), page.photo_items
        windows, shunned = page.windows(self.design), None
        if area.avatar and not self.design.has_shape:
            shunned = tuple(((np.reshape(area.avatar, (2, 2)) - area.origin) / area.region).ravel().tolist())
        photos = [self._layout_photo(item, page, windows.get(item.id), position, shunned) for item in items]
        scored = [self.photos[item.photo_id] for item in items]
        alike, ordered = alike_pairs(scored), self.design.order != "free"
        problem = LayoutProblem(photos, area.region, area.gap, alike, ordered, self.design.placement, page.seed)
        damages = functools.partial(damage_matrix, self.design, page, scored)
        return replace(problem, damages=damages, columns=self.design.columns, **changes)

    def _layout_photo(
        self, item: PhotoItem, page: Page, tile: Window | None, position: Position, shunned: Window | None
    ) -> LayoutPhoto:
        photo, direction = self.photos[item.photo_id], item.direction
        analysis = photo.analysis
        curve, pixels = analysis.loss_curve, math.prod(analysis.size)
        if direction.keep:
            curve = loss_curve(content_of(photo, direction, ALL_SEEN))
        stays_possible = bool(page.regions if self.design.has_shape else page.tiles)
        if page.layout == "pile":
            stays_possible = not (page.tiles or page.regions)
        if direction.locked and item.is_placed and not stays_possible:
            raise CollageError(
                f"{photo.name} is locked where it lies, which is in no cell of this layout. Unlock it first."
            )
        return LayoutPhoto(
            photo.name,
            analysis.aspect,
            curve,
            analysis.retargetability,
            least_share=pixels * (LEGIBLE_FACE / analysis.faces[:, 3].max()) ** 2 if len(analysis.faces) else 0,
            most_pixels=pixels * MOST_ENLARGEMENT**2,
            weight=direction.weight,
            uncut=direction.uncut,
            cell=direction.cell,
            locked=tile if direction.locked else None,
            anchor=tile if position == "near" else None,
            leaving=tile if position == "elsewhere" else None,
            shunned=shunned if len(analysis.heads) else None,
        )
