"""What is wrong with a cell, and one step that mends it."""

import functools
import statistics
from collections.abc import Callable
from typing import NamedTuple

from collage.options import MOST_WEIGHT
from collage.pages.arranging import tiles_of
from collage.pages.margins import PageArea
from collage.project.editor import NO_FRAMING, Editor
from collage.render.cell_warp import magnification

BLOWN_UP = 1.6


class Advice(NamedTuple):
    problem: str
    remedy: str
    apply: Callable[[], None]


def advise(editor: Editor) -> dict[int, Advice]:
    """Return advice for each photo of the page that has a face cut, or that is visibly enlarged."""
    project, found = editor.project, {}
    fits = [project.fit_of(slot, editor.page) for slot in editor.slots]
    boxes = PageArea.of(project.design).boxes(tiles_of(editor.slots))
    scales = [
        magnification(fit.warp, slot.photo.analysis.size, box[2:])
        for slot, fit, box in zip(editor.slots, fits, boxes, strict=True)
    ]
    typical = statistics.median_low(scales)
    for slot, fit, scale in zip(editor.slots, fits, scales, strict=True):
        photo, direction = slot.photo.index, slot.direction
        direct, enlarged = functools.partial(functools.partial, editor.direct, photo), f"Enlarged {scale:.1f}×"
        if fit.faces_cut:
            found[photo] = Advice("A face is cut", "Show it whole", direct(uncut=True))
        elif scale <= BLOWN_UP:
            continue
        elif direction.zoom > 1:
            found[photo] = Advice(enlarged, "Zoom out", direct(**NO_FRAMING))
        elif typical > BLOWN_UP or direction.weight <= 1 / MOST_WEIGHT or not editor.can_resize_cells:
            smaller = project.resized(tuple(max(1, round(side / scale * 1.3)) for side in project.design.size))  # type: ignore[arg-type]
            found[photo] = Advice(enlarged, "Shrink the canvas", functools.partial(editor.adopt, smaller))
        else:
            weight = max(1 / MOST_WEIGHT, direction.weight * min(0.5, (1.3 / scale) ** 2))
            found[photo] = Advice(enlarged, "Make it smaller", direct(weight=weight, locked=False))
    return found
