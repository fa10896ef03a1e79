"""One step that mends what a warning says of a photo."""

import functools
import statistics
from collections.abc import Callable
from typing import NamedTuple

from collage.pages import prints, resizing
from collage.pages.featuring import LEAST_PPI
from collage.pages.items import PhotoItem
from collage.pages.page import Page
from collage.project.project import Project
from collage.project.warnings import CollageWarning
from collage.render.cell_warp import magnification

MENDED_PPI = 160  # what a remedy aims at, which leaves room for rounding and for a gentle warp

Remedy = tuple[str, Callable[[], Project]]


class Advice(NamedTuple):
    """`mended` returns the project after the remedy."""

    problem: str
    remedy: str
    mended: Callable[[], Project]


def advise(project: Project, page: Page) -> dict[int, Advice]:
    """Return advice on each photo's gravest warning that has a remedy."""
    found: dict[int, Advice] = {}
    items, planned = {item.photo_id: item for item in page.photo_items}, project.planned(page)

    @functools.cache
    def scales() -> dict[int, float]:
        sizes = {photo: planned.planner.view_of(item).placement.size for photo, item in items.items()}
        return {
            photo: magnification(planned.warp_of(item).warp, project.photos[photo].analysis.size, sizes[photo])
            for photo, item in items.items()
        }

    for warning in project.warnings_at(project.design, [each.id for each in project.pages].index(page.id)):
        photo = warning.photo
        if photo is None or photo not in items or photo in found:
            continue
        remedy = _remedy(project, page, items[photo], warning, scales)
        if remedy:
            found[photo] = Advice(warning.mark, *remedy)
    return found


def _remedy(
    project: Project, page: Page, item: PhotoItem, warning: CollageWarning, scales: Callable[[], dict[int, float]]
) -> Remedy | None:
    if warning.kind == "resolution":
        alone = project.design.dpi / statistics.median_low(scales().values()) >= LEAST_PPI
        return _less_enlarged(project, page, item, scales()[item.photo_id], alone)
    if warning.kind != "head":
        return None
    if page.layout == "pile" and item is not page.photo_items[-1] and not item.direction.framed:
        return "Bring it forward", functools.partial(project.with_pages, prints.on_top(page, item))
    return None if item.direction.uncut else ("Show it whole", functools.partial(_shown_whole, project, page, item))


def _shown_whole(project: Project, page: Page, item: PhotoItem) -> Project:
    uncut = page.with_item(item.model_copy(update={"direction": item.direction.overridden(uncut=True)}))
    if page.leaf and len(page.photo_items) == 1:
        return project.with_pages(project.arranger.layouts(uncut.with_leaf(extent="margins"))[0])
    return project.with_pages(resizing.with_own_shape(project.arranger, uncut, item.photo_id))


def _less_enlarged(project: Project, page: Page, item: PhotoItem, scale: float, alone: bool) -> Remedy:
    """Return the smallest change that is enough. A photo gets a smaller cell only if it is `alone` in needing one."""
    zoom, (width, height) = item.direction.zoom, project.photos[item.photo_id].analysis.size
    most = project.design.dpi / MENDED_PPI
    if scale / zoom <= most:
        return "Zoom out", lambda: project.with_pages(page.with_item(item.directed(zoom=max(1, zoom * most / scale))))
    if alone and item.direction.carrier in (None, "auto", "crop", "pad"):
        unzoomed = page.with_item(item.directed(zoom=1))
        smaller = resizing.with_cell_within(project.arranger, unzoomed, item.photo_id, (width * most, height * most))
        if smaller:
            return "Make it smaller", lambda: project.with_pages(smaller)
    sides = [max(1, round(side * most / scale)) for side in project.design.size]
    return "Shrink the canvas", lambda: project.resized((sides[0], sides[1]))
