"""Change which photos a page has and where they lie. Each function returns a new page, or says why it cannot."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np

from collage.errors import CollageError
from collage.layout import reshaping
from collage.layout.assignment import rules
from collage.layout.nudging import with_weights_shown
from collage.layout.tiles import overlaps
from collage.options import Design
from collage.pages.arranging import Arranger, Position
from collage.pages.items import UNPLACED, PhotoItem
from collage.pages.page import Page
from collage.pages.promises import keeps_weights

# The mean share of their cells that the free photos leave in a shuffle. Both are judgements.
PLAINLY_DIFFERENT, JUST_DIFFERENT = 0.45, 0.2
SHUFFLES, CHOICES = 3, 4


def shuffled(arranger: Arranger, page: Page) -> Page:
    """Return the best page that looks plainly different or, failing that, the most different one."""
    found: list[Page] = []
    for seed in range(page.seed + 1, page.seed + 1 + SHUFFLES):
        wanted = page.updated(seed=seed)
        if page.layout in ("rows", "columns") and arranger.design.order == "free":
            items = page.photo_items
            wanted = wanted.with_photo_items([items[at] for at in np.random.default_rng(seed).permutation(len(items))])
        same_cells = page.has_fixed_cells and bool(page.tiles)
        for other in arranger.layouts(wanted, CHOICES if page.tiles else 1, "elsewhere", same_cells=same_cells):
            if keeps_weights(page, other):
                if difference(page, other, arranger.design) >= PLAINLY_DIFFERENT:
                    return other
                found.append(other)
    best = max(found, key=lambda other: difference(page, other, arranger.design), default=page)
    if difference(page, best, arranger.design) < JUST_DIFFERENT:
        raise CollageError("These photos cannot be arranged another way. Unlock some, or free the order or the layout.")
    return best


def difference(page: Page, other: Page, design: Design) -> float:
    """Return how far the photos that are not locked have left their cells, from 0 to 1."""
    free = [item.id for item in page.photo_items if not item.direction.locked]
    if not free:
        return 0.0
    before, after = (
        np.array([windows[id] for id in free]) for windows in (page.windows(design), other.windows(design))
    )
    return float(1 - overlaps(before, after).mean())


def with_added(arranger: Arranger, page: Page, new: Sequence[PhotoItem]) -> Page:
    """On a handmade page each new photo splits one cell. Any other is laid out anew."""
    page, items = _for_any_count(page), page.photo_items
    if page.layout == "pile" and page.handmade and items:
        larger = page.with_photo_items([*items, *(item.at(UNPLACED) for item in new)])
        return arranger.piler(larger).with_newcomers(larger)
    new = [item.at(UNPLACED) for item in new]
    if items and page.layout != "pile" and all(item.direction.locked for item in items):
        raise CollageError("Every photo of this page is locked, so there is no room for another. Unlock one.")
    if not (page.handmade and page.tiles and len(new) <= len(items)):
        return _laid_out(arranger, page.with_photo_items(arranger.in_order([*items, *new])), "anywhere")
    tiles = page.tile_array()
    for item in new:
        page = page.with_photo_items([*page.photo_items, item])
        tiles = reshaping.with_one_more(arranger.problem(page), tiles)
    return page.on_tiles(tiles, arranger.design)


def without(arranger: Arranger, page: Page, photo: int) -> Page:
    """On a page that is handmade or has a lock, the neighbours grow over the photo's cell if they can."""
    at, items = page.place_of(photo), page.photo_items
    rest = _for_any_count(page).with_photo_items(items[:at] + items[at + 1 :])
    if page.regions or (page.layout == "pile" and not page.handmade):
        return _laid_out(arranger, rest, "near")
    if not page.tiles:
        return rest
    locked = [item.direction.locked for item in items]
    if page.handmade or rest.has_locks:
        closed = reshaping.without(page.tile_array(), at, locked)
        if closed is not None:
            smaller = rest.on_tiles(closed, arranger.design)
            return smaller.on_tiles(
                with_weights_shown(arranger.problem(smaller), closed, page.hand_set), arranger.design
            )
    return _laid_out(arranger, rest, "near" if page.handmade else "anywhere")


def laid_out_anew(arranger: Arranger, page: Page) -> Page:
    """Lay out a page that has lost some of its photos."""
    return _laid_out(arranger, _for_any_count(page), "anywhere")


def with_pin(arranger: Arranger, page: Page, photo: int) -> Page:
    """Take a photo to the cell that it is pinned to, by changing places with the photo there."""
    item = page.photo_items[page.place_of(photo)]
    numbers = page.cell_numbers()
    if page.layout == "pile":
        raise CollageError("A pile has no cells to pin a photo to. Move it, and lock it.")
    windows = page.windows(arranger.design)
    rules(arranger.problem(page), np.array([windows[each.id] for each in page.photo_items]))  # names any conflict
    [other] = [each for each in page.photo_items if numbers[each.id] == item.direction.cell]
    changed = with_exchanged(page, {item.id: other, other.id: item}).updated(handmade=page.handmade)
    return changed.with_item(changed.photo_items[changed.place_of(photo)].directed(cell=item.direction.cell))


def with_exchanged(page: Page, exchanges: Mapping[int, PhotoItem]) -> Page:
    """Put items in the cells of those with these ids, and at their places in the order."""
    items, tiles, regions = [], {}, {}
    for item in page.items:
        new = item
        if item.id in exchanges:
            new = exchanges[item.id].directed(cell=None).model_copy(update={"placement": item.placement})
        items.append(new)
        if item.id in page.tiles:
            tiles[new.id] = page.tiles[item.id]
        if item.id in page.regions:
            regions[new.id] = page.regions[item.id]
    return page.updated(items=tuple(items), tiles=tiles, regions=regions, handmade=True)


def _laid_out(arranger: Arranger, page: Page, position: Position) -> Page:
    """Another number of photos renumbers the cells. A pin past the last takes that, and pins that clash give way."""
    items = page.photo_items
    pinned = [
        item.directed(cell=min(item.direction.cell, len(items))) if item.direction.cell else item for item in items
    ]
    with suppress(CollageError):
        return arranger.layouts(page.with_photo_items(pinned), position=position)[0]
    unpinned = page.with_photo_items([item.directed(cell=None) for item in page.photo_items])
    return arranger.layouts(unpinned, position=position)[0]


def _for_any_count(page: Page) -> Page:
    """A template has a fixed number of cells, so it gives way when photos come or go."""
    return page.with_layout("auto") if page.has_template else page
