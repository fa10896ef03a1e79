"""Make a book: choose its cover, and its page breaks together with their layouts."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from carriers.backend.batch import each
from carriers.backend.threads import cached_property
from collage.errors import CollageError
from collage.layout import flow
from collage.layout.breaking import Run, cheapest_breaks
from collage.layout.flow import Flow, Runs, Wishes
from collage.layout.problem import LayoutProblem
from collage.layout.tiles import WHOLE_CANVAS
from collage.options import Design, Direction
from collage.pages import featuring, flowing
from collage.pages.arranging import Arranger
from collage.pages.items import PhotoItem
from collage.pages.leaves import Extent, Leaf
from collage.pages.margins import PageArea
from collage.pages.occasions import Occasion, folder_name, in_time_order, joined_to_fit, occasions_of
from collage.pages.page import Page
from collage.photos.album import MOST_KEPT, ScoredPhoto

# These were chosen by eye, on books of validation photos. A loss of 1 is a ruined photo.
USUALLY_AT_MOST = 6  # photos on a page
PAGE_COST, FILLED = 0.12, 0.9  # and the share of a page that its photos should deserve together
FULL_PAGE, FULL_SPREAD = 0.12, 0.3  # what a photo that deserves it gains by covering one
DESERVING = 0.7  # the share of a page from which a photo is tried on a whole one
USED_BEFORE, JUST_USED = 0.2, 3.0  # cost of a layout for each use on the `RECENT` pages, and on the last one
RECENT, COVERS_TRIED = 16, 12
FULL = Flow(WHOLE_CANVAS, (1.5, 1.5))  # a photo that covers its page, as a layout to compare with


def titled(design: Design, photos: Sequence[ScoredPhoto]) -> Design:
    """A book without a title is named after its folder and its dates."""
    if design.has_title:
        return design
    title, subtitle = Occasion(tuple(photos), folder_name(photos)).headings(design.language)
    return design.changed(title=title, subtitle=subtitle)


def bind(
    arranger: Arranger, items: Sequence[PhotoItem], ids: Iterator[int], pages: int | None, per_page: int | None
) -> list[Page]:
    """Return the cover and the pages. Each photo is shown once. `pages` counts the cover."""
    by_photo = {item.photo_id: item for item in items}
    photos = [arranger.photos[id] for id in sorted(by_photo)]
    list(each(lambda photo: _look_at(photo, keep=len(photos) <= MOST_KEPT), photos))
    occasions = _occasions(arranger.design, photos)
    if pages and not min(2, len(items)) <= pages <= len(items):
        raise CollageError(
            f"Bad pages. {len(items)} photos make a book of {min(2, len(items))} to {len(items)} pages, not {pages}."
        )
    cover = _cover(arranger, by_photo, occasions, next(ids))
    occasions = _without(occasions, cover.photo_items[0].photo_id)
    if not occasions:
        return [cover]
    if pages:
        forced = sum(item.direction.page_break for item in items)
        occasions = joined_to_fit(occasions, max(1, pages - 1 - forced), per_page)
    return [cover, *_pages_of(arranger, by_photo, occasions, ids, pages and pages - 1, per_page)]


def more_pages(arranger: Arranger, items: Sequence[PhotoItem], ids: Iterator[int], first: int) -> list[Page]:
    """Return pages for further photos, of which the first will have this number."""
    photos, by_photo = [arranger.photos[item.photo_id] for item in items], {item.photo_id: item for item in items}
    occasions = _occasions(arranger.design, photos)
    return _pages_of(arranger, by_photo, occasions, ids, None, None, may_spread=first % 2 == 1)


def _occasions(design: Design, photos: Sequence[ScoredPhoto]) -> list[Occasion]:
    return occasions_of(in_time_order(photos) if design.order == "time" else photos)


def _pages_of(
    arranger: Arranger,
    by_photo: dict[int, PhotoItem],
    occasions: list[Occasion],
    ids: Iterator[int],
    count: int | None,
    per_page: int | None,
    may_spread: bool = True,
) -> list[Page]:
    inside = [by_photo[photo.index] for occasion in occasions for photo in occasion.photos]
    starts = np.cumsum([0, *(len(occasion.photos) for occasion in occasions[:-1])]).tolist()
    headings = {at: occasion.headings(arranger.design.language) for at, occasion in zip(starts, occasions, strict=True)}
    return _Binder(arranger, inside, headings, count, per_page).pages(ids, may_spread)


def rebound(arranger: Arranger, pages: Sequence[Page]) -> list[Page]:
    """Number a book's pages after an edit. A photo goes back within the margins if it can no longer cover its own."""
    found = []
    for number, (page, following) in enumerate(itertools.zip_longest(pages, pages[1:])):
        leaf = (page.leaf or Leaf()).updated(number=number)
        is_alone = len(page.photo_items) == 1 and bool(page.tiles)
        can_spread = number > 0 and not leaf.is_right and following is not None and not following.photo_items
        if leaf.extent != "margins" and not (is_alone and (leaf.extent == "page" or can_spread)):
            page = arranger.layouts(page.updated(leaf=leaf.updated(extent="margins")))[0]
        elif leaf != page.leaf:
            page = page.updated(leaf=leaf).on_canvas(arranger.design, arranger.design)
        found.append(page)
    return found


def _look_at(photo: ScoredPhoto, keep: bool) -> object:
    """Read what the choices need of a photo, which it remembers, so that threads can share that work."""
    found = photo.original.taken, photo.original.liveliness
    if not keep:
        photo.original.release()
    return found


def _without(occasions: list[Occasion], photo: int) -> list[Occasion]:
    rests = (Occasion(tuple(p for p in each.photos if p.index != photo), each.folder) for each in occasions)
    return [rest for rest in rests if rest.photos]


def _cover(arranger: Arranger, items: dict[int, PhotoItem], occasions: list[Occasion], id: int) -> Page:
    """Of the best photos, take one that covers the page and leaves room for the title, or else frame the best."""
    design, leaf = arranger.design, Leaf(number=0, extent="page")
    photos = [photo for occasion in occasions for photo in occasion.photos]
    directions = [items[photo.index].direction for photo in photos]
    is_only_photo = np.array([len(occasion.photos) == 1 for occasion in occasions for _ in occasion.photos])
    is_directed = np.array([direction != Direction() for direction in directions])
    is_asked_for = np.array([direction.cover for direction in directions])
    # The cover's photo is not shown inside, so an occasion's only photo, and one with a direction, are taken last.
    merits = featuring.merits(photos) - is_only_photo - 2 * is_directed + 9 * is_asked_for
    best = np.argsort(-merits, kind="stable")[:COVERS_TRIED]
    best = best[merits[best] > merits.max() - 0.5]
    damages = np.array([featuring.bleeding_damage(design, items[photos[at].index], photos[at], leaf) for at in best])
    bleeds = design.title_position == "on" or (design.title_position == "auto" and np.isfinite(damages).any())
    if not bleeds:
        damages = 0.2 * np.array([photos[at].analysis.loss(design.size[0] / design.size[1]) for at in best])
    chosen = photos[best[(merits[best] - damages.clip(0, 1)).argmax()]]
    page = Page(id=id, seed=design.seed, leaf=leaf if bleeds else Leaf(number=0), items=(items[chosen.index],))
    return arranger.layouts(page)[0]


@dataclass(frozen=True)
class _Binder:
    """The pages after the cover. `headings` has those of each occasion, by the place of its first photo."""

    arranger: Arranger
    items: list[PhotoItem]
    headings: dict[int, tuple[str, str]]
    count: int | None
    per_page: int | None

    def pages(self, ids: Iterator[int], may_spread: bool) -> list[Page]:
        most = self._most_on_a_page()
        prices = dict(zip(range(1, most + 1), each(self._prices, range(1, most + 1)), strict=True))
        costs = np.column_stack([found.min(1) for found in prices.values()])
        whole, spreads = self._bleeding_costs("page"), self._bleeding_costs("spread")
        costs[:, 0] = np.minimum(costs[:, 0], whole)
        runs = cheapest_breaks(costs + PAGE_COST, spreads + (2 * PAGE_COST if may_spread else np.inf), self.count)
        if runs is None:
            raise CollageError("The pages are too small for these photos. Choose a larger size, or a smaller gap.")
        pages: list[Page] = []
        used: list[Flow | None] = []
        for run in runs:
            page, layout = self._page(next(ids), len(pages) + 1, run, prices[run.length][run.start], whole, used)
            pages.append(page)
            used.append(layout)
            if run.spreads:
                pages.append(self.arranger.new_page(next(ids)).updated(leaf=Leaf(number=len(pages) + 1)))
        return pages

    @cached_property
    def _problem(self) -> LayoutProblem:
        return self.arranger.problem(Page(id=0, leaf=Leaf(), items=tuple(self.items)))

    @cached_property
    def _wishes(self) -> Wishes:
        photos = [self.arranger.photos[item.photo_id] for item in self.items]
        wishes = featuring.wishes_of(self.arranger.design, self.items, photos, math.prod(self._problem.size))
        plenty = max(1, FILLED * (self.count or 0) / wishes.shares.sum())  # with pages to spare, all deserve more
        return wishes._replace(shares=np.minimum(plenty * wishes.shares, np.maximum(wishes.shares, 1.2)))

    @cached_property
    def _firsts(self) -> np.ndarray:
        """The places at which a page must start, and last the number of photos."""
        forced = [at for at, item in enumerate(self.items) if item.direction.page_break]
        return np.unique([*self.headings, *forced, len(self.items)])

    @cached_property
    def _rooms(self) -> np.ndarray:
        """The room on a page that starts with each photo."""
        rooms = np.tile(self._problem.size, (len(self.items), 1)).astype(float)
        for start in self.headings:
            rooms[start] = PageArea.of(self.arranger.design, self._leaf(start, 1)).region
        return rooms

    def _leaf(self, start: int, number: int) -> Leaf:
        heading, subheading = self.headings.get(start, ("", ""))
        return Leaf(number=number, heading=heading, subheading=subheading)

    def _most_on_a_page(self) -> int:
        lengths = np.diff(self._firsts)
        most = min(self.per_page or math.inf, int(lengths.max()))
        if not self.count:
            return int(min(most, self.per_page or USUALLY_AT_MOST))
        fewest = int(np.ceil(lengths / most).sum())
        if fewest > self.count:
            raise CollageError(f"Bad pages. With these breaks and per_page the book needs {fewest + 1} at least.")
        needed = next(count for count in range(1, int(most) + 1) if np.ceil(lengths / count).sum() <= self.count)
        return int(min(most, max(USUALLY_AT_MOST, math.ceil(1.5 * needed))))

    def _prices(self, count: int) -> np.ndarray:
        """Return the cost of this many photos from each one on (row), in each layout."""
        places = np.arange(len(self.items))
        starts = places[places + count <= self._firsts[np.searchsorted(self._firsts, places, "right")]]
        if count <= flow.MOST_PHOTOS and self.arranger.design.layout == "auto":
            found = flow.prices(self._problem, self._wishes, Runs(starts, count, self._rooms[starts]))
        else:  # these pages are laid out afterwards, so only their photos' size counts here
            page = math.prod(self._problem.size)
            sizes = flow.size_cost(self._wishes, places, np.log([0.9 * page / count]), page)
            running = np.append(0, sizes.cumsum())
            found = (running[starts + count] - running[starts] + 0.1 * count)[:, None]
        prices = np.full((len(places), found.shape[1]), np.inf, np.float32)
        prices[starts] = found
        return prices

    def _bleeding_costs(self, extent: Extent) -> np.ndarray:
        """Return each photo's cost on a whole page or spread. A page with a heading or a caption needs its margins."""
        design, wishes, costs = self.arranger.design, self._wishes, np.full(len(self.items), np.inf)
        if design.layout != "auto" or design.border or design.corners:
            return costs
        leaves = [Leaf(number=number, extent=extent) for number in ((1, 2) if extent == "page" else (2,))]
        tried = np.flatnonzero((wishes.shares >= DESERVING) & ((wishes.strips == 0) | (design.captions == "date")))
        tried = tried[[not self._leaf(at, 1).has_heading for at in tried.tolist()]] if len(tried) else tried

        def damage(at: int) -> float:
            item = self.items[at]
            photo = self.arranger.photos[item.photo_id]
            return max(featuring.bleeding_damage(design, item, photo, leaf) for leaf in leaves)

        gain = (FULL_PAGE if extent == "page" else FULL_SPREAD) * wishes.shares[tried] ** 2
        costs[tried] = np.array(list(each(damage, tried.tolist()))) - gain
        return costs

    def _page(
        self, id: int, number: int, run: Run, prices: np.ndarray, whole: np.ndarray, used: list[Flow | None]
    ) -> tuple[Page, Flow | None]:
        """Return a page in the layout that costs least, given those that were used before."""
        design, items = self.arranger.design, tuple(self.items[run.start : run.start + run.length])
        page = self.arranger.new_page(id).updated(leaf=self._leaf(run.start, number), items=items)
        if run.spreads:
            return page.with_leaf(extent="spread").on_tiles(WHOLE_CANVAS, design), None
        if not self.arranger.flows(page):
            return self.arranger.layouts(page.updated(seed=page.seed + number))[0], None
        one = Runs(np.array([run.start]), run.length, self._rooms[[run.start]])
        choices = list(flowing.flows(self._problem, self._wishes, one, prices))
        if run.length == 1:
            choices.append((whole[run.start], FULL))

        def cost(choice: tuple[float, Flow]) -> float:
            repeats = flowing.repeats(choice[1], used[-RECENT:])
            return choice[0] + USED_BEFORE * repeats.sum() + JUST_USED * repeats[-1:].sum()

        layout = min(choices, key=cost)[1]
        if layout is FULL:
            return page.with_leaf(extent="page").on_tiles(WHOLE_CANVAS, design), layout
        return flowing.with_flow(page, layout, design), layout
