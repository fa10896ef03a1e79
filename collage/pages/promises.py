"""What an edit must leave true of a page: locked cells stay, bigger photos are bigger, and pins are true."""

import numpy as np

from collage.errors import CollageError
from collage.layout.weighted import outgrown
from collage.pages.page import Page


def outgrown_photos(page: Page) -> set[int]:
    """Return the photos that are to be bigger, but are not clearly so."""
    items = page.photo_items
    lacking = outgrown(np.array([item.direction.weight for item in items]), page.areas())
    return {items[at].photo_id for at in np.flatnonzero(lacking)}


def keeps_weights(before: Page, after: Page) -> bool:
    """Tell whether every photo that was clearly bigger still is."""
    return outgrown_photos(after) <= outgrown_photos(before)


def reconciled(before: Page | None, after: Page) -> Page:
    """Let the newer request win. A photo that it has outgrown loses its weight, and a pin follows its photo."""
    excused = outgrown_photos(before) if before else set()
    while True:
        lacking = outgrown_photos(after) - excused
        if not lacking:
            break
        lightest = min(
            (item for item in after.photo_items if item.photo_id in lacking), key=lambda item: item.direction.weight
        )
        after = after.with_item(lightest.directed(weight=1))
    numbers = after.cell_numbers()
    for item in after.photo_items:
        if item.direction.cell not in (None, numbers[item.id]):
            after = after.with_item(item.directed(cell=numbers[item.id]))
    return after


def moved_locks(before: Page, after: Page) -> list[int]:
    """Return the photos that are locked both before and after, but that are not in the same cell."""
    locked = {item.id: before.cell_of(item) for item in before.photo_items if item.direction.locked}
    still = [item for item in after.photo_items if item.id in locked and item.direction.locked]
    return [item.photo_id for item in still if locked[item.id] != after.cell_of(item)]


def lock_error(name: str) -> CollageError:
    return CollageError(f"That would move {name}, which is locked. Unlock it first.")
