"""What is wrong with a cell, and one step that mends it."""

import functools
import statistics
from collections.abc import Callable
from typing import NamedTuple

from collage.pages import prints, resizing
from collage.pages.borders import inside_border
from collage.pages.items import PhotoItem
from collage.pages.page import Page
from collage.project.project import Project
from collage.render.cell_warp import magnification

BLOWN_UP = 1.6  # by judgement, where a print starts to look soft
MENDED = 1.5  # what a remedy aims at, which leaves room for rounding and for a gentle warp


class Advice(NamedTuple):
    """`mended` returns the project after the remedy."""

    problem: str
    remedy: str
    mended: Callable[[], Project]


def advise(project: Project, page: Page) -> dict[int, Advice]:
    """Return advice for each photo of a page that has a face cut, or that is visibly enlarged."""
    found, scales = {}, {}
    for item in page.photo_items:
        planned, size = project.warp_of(page, item), project.photos[item.photo_id].analysis.size
        scales[item.id] = magnification(
            planned.warp, size, planned.photo_placement(inside_border(item.placement, project.design)).size
        )
        if (
            planned.faces_cut
            and page.layout == "pile"
            and item is not page.photo_items[-1]
            and not item.direction.framed
        ):
            mended = functools.partial(project.with_pages, prints.on_top(page, item))
            found[item.photo_id] = Advice("A face is covered", "Bring it forward", mended)
        elif planned.faces_cut and not item.direction.uncut:
            found[item.photo_id] = Advice(
                "A face is cut", "Show it whole", functools.partial(_shown_whole, project, page, item)
            )
    for item in page.photo_items:
        scale = scales[item.id]
        if scale > BLOWN_UP and item.photo_id not in found:
            alone = statistics.median_low(scales.values()) <= BLOWN_UP
            found[item.photo_id] = Advice(f"Enlarged {scale:.1f}×", *_less_enlarged(project, page, item, scale, alone))
    return found


def _shown_whole(project: Project, page: Page, item: PhotoItem) -> Project:
    uncut = page.with_item(item.model_copy(update={"direction": item.direction.overridden(uncut=True)}))
    return project.with_pages(resizing.with_own_shape(project.arranger, uncut, item.photo_id))


def _less_enlarged(
    project: Project, page: Page, item: PhotoItem, scale: float, alone: bool
) -> tuple[str, Callable[[], Project]]:
    """Return the smallest change that is enough. A photo gets a smaller cell only if it is `alone` in needing one."""
    zoom, (width, height) = item.direction.zoom, project.photos[item.photo_id].analysis.size
    if scale / zoom <= MENDED:
        return "Zoom out", lambda: project.with_pages(page.with_item(item.directed(zoom=max(1, zoom * MENDED / scale))))
    if alone and item.direction.carrier in (None, "auto", "crop", "pad"):
        unzoomed = page.with_item(item.directed(zoom=1))
        smaller = resizing.with_cell_within(
            project.arranger, unzoomed, item.photo_id, (width * MENDED, height * MENDED)
        )
        if smaller:
            return "Make it smaller", lambda: project.with_pages(smaller)
    sides = [max(1, round(side * MENDED / scale)) for side in project.design.size]
    return "Shrink the canvas", lambda: project.resized((sides[0], sides[1]))
