"""Lay photos out in the room that locked cells leave."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from collage.errors import CollageError
from collage.layout.assignment import assign_tiles
from collage.layout.hero import weighted_as_hero
from collage.layout.mosaic import mosaic
from collage.layout.problem import LayoutProblem
from collage.layout.registry import layouts_by
from collage.layout.tiles import areas, reading_order


def around_locks(problem: LayoutProblem, layout: str, regions: np.ndarray) -> Iterator[np.ndarray]:
    """Yield layouts in which locked photos keep their tiles, and the others fill `regions`."""
    free = np.flatnonzero(~problem.locked)
    if len(free) < len(regions) or (len(free) and not len(regions)):
        names = ", ".join(item.name for item in problem.photos if item.locked)
        raise CollageError(f"The other photos cannot fill the room around the locked cells of {names}. Unlock one.")
    if not len(free):
        yield np.array([item.locked for item in problem.photos])
    elif layout in ("auto", "hero") and not problem.ordered:
        yield from mosaic(weighted_as_hero(problem) if layout == "hero" else problem, regions)
    else:
        reassign = problem.ordered and layout != "columns"
        for name in ("auto", "columns") if layout == "auto" else (layout,):  # a narrow region has few kinds of rows
            for tiles in _region_by_region(problem, name, free, regions[reading_order(regions)]):
                yield tiles[assign_tiles(problem, tiles)] if reassign else tiles


def _region_by_region(
    problem: LayoutProblem, layout: str, free: np.ndarray, regions: np.ndarray
) -> Iterator[np.ndarray]:
    """Deal the free photos to the regions in order, and lay each region out as if it were a canvas."""
    counts = np.ones(len(regions), int)
    for _ in range(len(free) - len(regions)):
        counts[np.argmax(areas(regions) / (counts + 0.5))] += 1
    groups = np.split(free, counts.cumsum()[:-1])
    found = [_within(problem, layout, group, region) for group, region in zip(groups, regions, strict=True)]
    for rank in range(max(map(len, found)) if all(found) else 0):
        tiles = np.array([item.locked or (0, 0, 1, 1) for item in problem.photos], float)
        for group, choices in zip(groups, found, strict=True):
            tiles[group] = choices[rank % len(choices)]
        yield tiles


def _within(problem: LayoutProblem, layout: str, group: np.ndarray, region: np.ndarray) -> list[np.ndarray]:
    width, height = np.rint((region[2:] - region[:2]) * problem.size).astype(int).tolist()
    photos = [replace(problem.photos[photo], cell=None, anchor=None, leaving=None, shunned=None) for photo in group]
    part = replace(problem, photos=photos, size=(width, height), alike=problem.alike[:0])
    if not part.has_room:
        return []
    start, end = np.tile(region[:2], 2), np.tile(region[2:], 2)
    return [start * (1 - tiles) + end * tiles for tiles in layouts_by(layout, part)]  # exact at the region's edges
