"""Change one photo's cell, and as little else as can be."""

from contextlib import suppress

import numpy as np

from collage.errors import CollageError
from collage.layout import nudging
from collage.layout.weighted import CLEARLY
from collage.pages.arranging import Arranger
from collage.pages.page import Page
from collage.pages.prints import adjusted
from collage.pages.promises import keeps_weights, outgrown_photos

NOTICEABLE = 1.05  # change in a cell's area
STEPS = (1.2, 1.5, 2.0)  # by which a cell's side is forced to change, where the cheapest layouts would leave it
SLIVER = 3.0  # a cell longer than this many times its width, and than its photo, is too high a price
WORTH_A_SHAPE = 0.25  # the most that giving a photo its own shape may cost the others: the harm of fill


def with_weight(arranger: Arranger, page: Page, photo: int, weight: float) -> Page:
    """Make a photo bigger or smaller, or say why the layout cannot. Going back to a weight of 1 is never refused."""
    at, name = page.place_of(photo), arranger.photos[photo].name
    item, area = page.photo_items[at], page.areas()[at]
    wanted, growing = page.with_item(item.directed(weight=weight)), weight > item.direction.weight

    def does_it(other: Page) -> bool:
        growth = other.areas()[other.place_of(photo)] / area
        stands_out = item.direction.weight <= 1 < weight  # it may have been the biggest already
        changed = growth > NOTICEABLE or (stands_out and growth >= 1) if growing else growth < 1 / NOTICEABLE
        kept = outgrown_photos(other) <= outgrown_photos(page) - {photo}
        return changed and kept and _slivers(arranger, other) <= _slivers(arranger, page)

    found = []
    if not (item.direction.locked or page.tiles):
        found = list(filter(does_it, _without_tiles(arranger, wanted, at, weight / item.direction.weight)))
        if found:
            return found[0]
    elif not item.direction.locked:
        found = list(filter(does_it, _with_other_sizes(arranger, wanted, at)))
        found = found or list(filter(does_it, _with_a_side_moved(arranger, wanted, at, growing)))
    if found:
        problem = arranger.problem(wanted)
        return found[0] if page.handmade else min(found, key=lambda other: problem.cost(other.tile_array()))
    if weight == 1:
        return wanted
    reason = "there is no room for that in this layout"
    if item.direction.locked:
        reason = "it is locked"
    elif page.has_fixed_cells:
        reason = "the cells of this layout have fixed sizes"
    raise CollageError(f"{name} cannot be made {'clearly bigger' if growing else 'smaller'}: {reason}.")


def with_own_shape(arranger: Arranger, page: Page, photo: int) -> Page:
    """Give a photo's cell the photo's shape by moving one divider that nobody set. Otherwise leave the page."""
    if page.has_fixed_cells or not page.tiles:
        return page
    at, problem, tiles = page.place_of(photo), arranger.problem(page), page.tile_array()
    (width, height), aspect = page.photo_items[at].placement.size, problem.photos[at].aspect
    narrower = nudging.with_extent(problem, tiles, at, 0, height * aspect, page.hand_set)
    lower = nudging.with_extent(problem, tiles, at, 1, width / aspect, page.hand_set)

    def cost_to_others(other: np.ndarray) -> float:
        return problem.cost(other) - float(problem.costs(other[at : at + 1])[at, 0])

    for other in sorted(filter(problem.fits, [*narrower, *lower]), key=cost_to_others):
        shaped = page.on_tiles(other, arranger.design)
        if cost_to_others(other) < cost_to_others(tiles) + WORTH_A_SHAPE and keeps_weights(page, shaped):
            return shaped
    return page


def with_cell_within(arranger: Arranger, page: Page, photo: int, most: tuple[float, float]) -> Page | None:
    """Shrink a photo's cell to at most this width and height by moving its own dividers. Return None if they cannot."""
    if page.has_fixed_cells or not page.tiles:
        return None
    at, problem, tiles = page.place_of(photo), arranger.problem(page), page.tile_array()
    for axis, pixels in enumerate(page.photo_items[at].placement.size):
        if pixels > most[axis]:
            found = list(filter(problem.fits, nudging.with_extent(problem, tiles, at, axis, most[axis], page.hand_set)))
            if not found:
                return None
            tiles = min(found, key=problem.cost)
    return page.on_tiles(tiles, arranger.design)


def _slivers(arranger: Arranger, page: Page) -> int:
    count = 0
    for item in page.photo_items if page.tiles else ():
        cell, photo = item.placement.size, arranger.photos[item.photo_id].analysis.size
        count += max(cell) / min(cell) > max(SLIVER, 1.5 * max(photo) / min(photo))
    return count


def _without_tiles(arranger: Arranger, page: Page, at: int, growth: float) -> list[Page]:
    """Cut a shape anew, with each photo near its place. In a pile, resize one print and let the pile settle."""
    if page.regions:
        return arranger.layouts(page, 3, "near")
    item, areas = page.photo_items[at], page.areas()
    lighter = [
        area
        for area, other in zip(areas, page.photo_items, strict=True)
        if other.direction.weight < item.direction.weight
    ]
    if growth > 1 and item.direction.weight > 1:
        growth = max(growth, NOTICEABLE * CLEARLY * max(lighter, default=0) / areas[at])
    resized = page.with_item(item.at(adjusted(item.placement, arranger.design, (0, 0), 0, growth**0.5)))
    free = {item.id} if page.handmade else {each.id for each in page.photo_items}
    return [arranger.piler(resized).settled(resized, free, np.random.default_rng(page.seed))]


def _with_other_sizes(arranger: Arranger, page: Page, at: int) -> list[Page]:
    """Return pages that heed the weights, the one that changes least first."""
    found = []
    if not page.has_fixed_cells:
        problem = arranger.problem(page)
        tiles = nudging.settled(problem, page.tile_array(), [at, at], page.hand_set)  # twice round its sides
        tiles = nudging.with_weights_shown(problem, tiles, page.hand_set)
        found += [page.on_tiles(tiles, arranger.design)] if problem.fits(tiles) else []
    if page.layout != "grid":
        with suppress(CollageError):
            found += arranger.layouts(page, 2, "near", same_cells=page.has_fixed_cells)
    return found


def _with_a_side_moved(arranger: Arranger, page: Page, at: int, growing: bool) -> list[Page]:
    """Return pages with one of the cell's dividers moved whatever that costs, by the smallest step first."""
    if page.has_fixed_cells:
        return []
    problem = arranger.problem(page)
    found: list[np.ndarray] = []
    for step in STEPS:
        for axis, pixels in enumerate(page.photo_items[at].placement.size):
            extent = pixels * step if growing else pixels / step
            found += nudging.with_extent(problem, page.tile_array(), at, axis, extent, page.hand_set)
    shown = (nudging.with_weights_shown(problem, tiles, page.hand_set) for tiles in filter(problem.fits, found))
    return [page.on_tiles(tiles, arranger.design) for tiles in shown if problem.fits(tiles)]
