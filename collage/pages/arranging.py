"""From scored photos and the user's directions to tiles on pages."""

import math
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import PurePath

import numpy as np

from carriers.measure.curve import loss_curve
from carriers.warps import WHOLE, Window
from collage.errors import CollageError
from collage.layout import templates
from collage.layout.engine import lay_out
from collage.layout.problem import LayoutPhoto, LayoutProblem
from collage.layout.tiles import WHOLE_CANVAS, merged
from collage.options import Design, Direction
from collage.pages.margins import PageArea
from collage.pages.picking import alike_pairs
from collage.photos.album import ScoredPhoto, Skipped
from collage.photos.masks import painted_mask

LEGIBLE_FACE = 0.022  # height, over the side of a square as large as the canvas
MOST_ENLARGEMENT = 1.3


@dataclass(frozen=True)
class Slot:
    """A photo, what is asked of it, and its tile."""

    photo: ScoredPhoto
    direction: Direction
    tile: Window = WHOLE


Page = tuple[Slot, ...]


def tiles_of(page: Sequence[Slot]) -> np.ndarray:
    return np.array([slot.tile for slot in page], float).reshape(-1, 4)


def on_tiles(page: Sequence[Slot], tiles: np.ndarray) -> Page:
    return tuple(replace(slot, tile=tuple(tile)) for slot, tile in zip(page, tiles.tolist(), strict=True))


def directed(
    photos: Sequence[ScoredPhoto], skipped: Sequence[Skipped], given: Mapping[int | str, Direction]
) -> list[Slot]:
    """Pair each photo with its direction. Several for one photo add up."""
    found: dict[int, Direction] = {}
    for key, direction in given.items():
        index = find_photo(key, [*photos, *skipped])
        found[index] = found.get(index, Direction()).changed(**direction.model_dump(exclude_defaults=True))
    return [Slot(photo, found.get(photo.index, Direction())) for photo in photos]


def find_photo(key: int | str, photos: Sequence[ScoredPhoto | Skipped]) -> int:
    """Return the index of the photo that is named by its index, or by the end of its path in any letter case."""

    def parts(name: str) -> tuple[str, ...]:
        return PurePath(unicodedata.normalize("NFC", name.replace("\\", "/")).casefold()).parts

    wanted = parts(str(key))
    matches = [photo for photo in photos if photo.name == key]
    matches = matches or [p for p in photos if isinstance(key, str) and parts(p.name)[-len(wanted) :] == wanted]
    matches = matches or [photo for photo in photos if str(photo.index) == str(key)]
    if len(matches) > 1:
        names = ", ".join(f"{photo.name} (index {photo.index})" for photo in matches)
        raise CollageError(f"A direction names {key!r}, which could be any of {names}. Give more of its path.")
    if not matches:
        raise CollageError(f"A direction names {key!r}, which is not one of the photos.")
    return matches[0].index


def in_order(slots: Sequence[Slot], design: Design) -> list[Slot]:
    """Sort by the time of capture if that is asked for. Photos without one come last, as given."""
    if design.order != "time":
        return list(slots)
    return sorted(slots, key=lambda slot: slot.photo.original.taken() or datetime.max)


def paginate(slots: Sequence[Slot], design: Design, per_page: int | None) -> list[Page]:
    """Lay out pages of nearly equal numbers. A template's pages are full, and a shorter last one is a mosaic."""
    slots, per_page = in_order(slots, design), per_page or len(slots)
    if not isinstance(layout := layout_of(design), str) and per_page == len(layout):
        groups = [slots[start : start + per_page] for start in range(0, len(slots), per_page)]
        if len(groups) > 1 and len(groups[-1]) < per_page:
            last = alternatives(groups.pop(), design.changed(layout="auto", template=""))
            return [alternatives(group, design)[0] for group in groups] + last
    else:
        parts = np.array_split(np.arange(len(slots)), math.ceil(len(slots) / per_page))
        groups = [[slots[at] for at in part] for part in parts]
    return [alternatives(group, design)[0] for group in groups]


def layout_of(design: Design) -> str | np.ndarray:
    if design.template:
        return templates.parse(design.template)
    return templates.facing(design.layout, design.size) if design.layout in templates.built_in() else design.layout


def alternatives(
    slots: Sequence[Slot],
    design: Design,
    count: int = 1,
    *,
    earlier: Sequence[Slot] = (),
    stay_near: bool = False,
    jitter: float = 0,
) -> list[Page]:
    """Lay out one page in up to `count` distinct ways, the best first.

    `earlier` is the page as it was. Its locked photos keep their cells; with `stay_near` the others stay close.
    """
    layout, before = layout_of(design), {slot.photo.index: slot.tile for slot in earlier}
    in_sequence = design.layout in ("rows", "columns") or design.order != "free"
    photos = []
    for slot in slots:
        item, tile = layout_photo(slot), before.get(slot.photo.index)
        if tile and slot.direction.locked and not in_sequence:
            item = replace(item, anchor=tile) if design.layout == "hero" else replace(item, locked=tile)
        elif tile and stay_near:
            item = replace(item, anchor=tile)
        photos.append(item)
    problem = replace(problem_of(slots, design), photos=photos, jitter=jitter)
    locked = {item.locked for item in photos if item.locked}
    regions = merged(tiles_of([slot for slot in earlier if slot.tile not in locked])) if locked else WHOLE_CANVAS
    return [on_tiles(slots, tiles) for tiles in lay_out(problem, layout, count=count, regions=regions)]


def problem_of(slots: Sequence[Slot], design: Design) -> LayoutProblem:
    frame, alike = PageArea.of(design), alike_pairs([slot.photo for slot in slots])
    ordered = design.order != "free"
    return LayoutProblem(
        list(map(layout_photo, slots)), frame.region, frame.gap, alike, ordered, design.placement, design.seed
    )


def layout_photo(slot: Slot) -> LayoutPhoto:
    analysis, direction = slot.photo.analysis, slot.direction
    curve, pixels = analysis.loss_curve, math.prod(analysis.size)
    if direction.keep:
        protect = painted_mask(direction.keep, analysis.aspect)
        curve = loss_curve(analysis.content(slot.photo.original.small_copy().rgb, protect=protect))
    return LayoutPhoto(
        slot.photo.name,
        analysis.aspect,
        curve,
        analysis.retargetability,
        least_share=pixels * (LEGIBLE_FACE / analysis.faces[:, 3].max(initial=0)) ** 2 if len(analysis.faces) else 0,
        most_pixels=pixels * MOST_ENLARGEMENT**2,
        weight=direction.weight,
        uncut=direction.uncut,
        cell=direction.cell,
    )
