"""Say in a sentence why a photo has its cell, and what that cost it."""

import math

from carriers.warps import PadWarp
from collage.pages.items import PhotoItem
from collage.pages.views import window_of
from collage.render.planning import PlannedPage

SAME_SHAPE = 0.05  # log of a change that nobody notices
SLIGHT, FRAGILE = 0.05, 0.12  # losses: what does no harm, and from which a photo minds a change by a third


def reason_for(planned: PlannedPage, item: PhotoItem) -> str:
    """The sentence is read off the photo's loss curve, its directions and its warp."""
    return f"{_why(planned, item)}{_outcome(planned, item)}."


def _why(planned: PlannedPage, item: PhotoItem) -> str:
    page, direction, analysis = planned.page, item.direction, planned.photos[item.photo_id].analysis
    width, height = planned.planner.view_of(item).placement.size
    change = math.log(width / height / analysis.aspect)
    shape = f"a {'wider' if change > 0 else 'narrower'} cell"
    asked = {
        "You locked it here": direction.locked,
        "You pinned it to this cell": direction.cell,
        "You chose its crop": direction.framed,
        "You asked to see all of it": direction.uncut,
        f"You asked for it to be {'bigger' if direction.weight > 1 else 'smaller'}": direction.weight != 1,
        "It is on the cover": page.leaf and page.leaf.is_cover,
        "It has the pixels to cover a page, with no head in the fold": page.bleeds,
        "It lies where the other prints cover least of what matters in it": page.layout == "pile",
        "Its subject suits this part of the shape": page.regions,
    }
    for reason, holds in asked.items():
        if holds:
            return reason
    heads = len(analysis.heads)
    content = f"its {heads} heads" if heads > 1 else "its head" if heads else "what matters in it"
    if abs(change) < SAME_SHAPE:
        risk = max(analysis.loss(analysis.aspect * factor) for factor in (2 / 3, 3 / 2))
        return (
            f"Another shape would cut into {content}, so it keeps its own" if risk > FRAGILE else "It keeps its shape"
        )
    if page.handmade:
        return f"You arranged this page, which gives it {shape}"
    if analysis.loss(width / height) < SLIGHT:
        return f"It has room to spare around {content}, so it takes {shape}"
    if page.has_fixed_cells or planned.design.order != "free":
        return f"{'The fixed cells leave' if page.has_fixed_cells else 'The order leaves'} it {shape}"
    return f"Some photo had to take {shape}, and the whole lost least this way"


def _outcome(planned: PlannedPage, item: PhotoItem) -> str:
    fitted = planned.warp_of(item)
    left, top, right, bottom = window_of(fitted.warp)
    shown = (right - left) * (bottom - top)
    if isinstance(fitted.warp, PadWarp):
        return "; a soft fill beside it spares what a crop would cut"
    if fitted.faces_cut:
        return f"; {fitted.faces_cut} face{'s are' if fitted.faces_cut > 1 else ' is'} cut or covered"
    squeezed = ", with the rest squeezed a little" if fitted.damage.squeezed > 0.005 else ""
    if shown > 0.97 and fitted.damage.lost < 0.01:
        return ", and all of it shows" + (", squeezed a little" if squeezed else "")
    return f"; {1 - shown:.0%} of its area is cropped and {1 - fitted.damage.lost:.0%} of what matters shows{squeezed}"
