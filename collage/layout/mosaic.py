"""The searched mosaic: anneal slicing trees, assign photos to their tiles, refine the cuts."""

from collections.abc import Iterator

import numpy as np

from carriers.launch import CORES
from carriers.threads import spread
from collage.errors import CollageError
from collage.layout import trees
from collage.layout.brief import Brief
from collage.layout.placement import place
from collage.layout.tiles import WHOLE_CANVAS, aligned, areas, halves

GROUP = 20  # more photos than this are split among regions, which keeps the search linear in their number
SEARCHES = 12  # for a small album; a larger one has fewer for each region

Group = tuple[np.ndarray, np.ndarray]  # photos, and their region


def mosaic(brief: Brief, regions: np.ndarray = WHOLE_CANVAS) -> Iterator[np.ndarray]:
    """Yield layouts, the most promising first. Locked photos keep their tiles, and the others fill `regions`."""
    rng = np.random.default_rng(brief.seed)
    free = np.array([photo for photo in np.argsort(brief.shapes, kind="stable") if not brief.wishes[photo].locked], int)
    if len(free) < len(regions):
        locked = ", ".join(wish.name for wish in brief.wishes if wish.locked)
        raise CollageError(f"Too few photos are left to fill the room around the locked cells of {locked}.")
    groups = [part for group in _deal(brief, free, regions) for part in _split(brief, *group)]
    tries = max(2, SEARCHES * 16 // max(16, len(free)))
    jobs = [(*group, generator) for group in groups for generator in rng.spawn(tries)]
    found = list(spread(CORES, lambda job: trees.search(brief, *job), jobs))
    ranked = [sorted(found[at : at + tries], key=lambda tree: tree.cost) for at in range(0, len(found), tries)]
    for rank in range(tries):
        yield _finish(brief, [region[rank] for region in ranked], rng)


def _finish(brief: Brief, forest: list[trees.Tree], rng: np.random.Generator) -> np.ndarray:
    tiles = np.array([wish.locked or (0, 0, 1, 1) for wish in brief.wishes], float)
    for tree in forest:
        tiles[tree.photos] = tree.tiles
    if brief.placement != "optimal":
        tiles = aligned(tiles, brief.tolerance, brief.rigid)
        return tiles[place(brief, tiles)]
    order = place(brief, tiles)
    tenants, refined = np.argsort(order), tiles[order]
    for tree in forest:
        photos = tenants[tree.photos]
        refined[photos] = trees.refine(brief, tree._replace(photos=photos), rng).tiles
    return next(filter(brief.honours_pins, (aligned(refined, brief.tolerance, brief.rigid), refined, tiles[order])))


def _deal(brief: Brief, photos: np.ndarray, regions: np.ndarray) -> list[Group]:
    """Give each photo, the heaviest first, to the region with the most room for one more. None stays empty."""
    hands: list[list[int]] = [[] for _ in regions]
    room, taken = areas(regions), np.zeros(len(regions))
    for dealt, photo in enumerate(photos[np.argsort(-brief.weights[photos], kind="stable")]):
        claims = room / (taken + brief.weights[photo] / 2)
        hand = np.argmax(claims * (taken == 0) if (taken == 0).sum() == len(photos) - dealt else claims)
        hands[hand].append(photo)
        taken[hand] += brief.weights[photo]
    return [(np.array(hand), region) for hand, region in zip(hands, regions, strict=True)]


def _split(brief: Brief, photos: np.ndarray, region: np.ndarray) -> list[Group]:
    """Halve the region until each part has few photos. Dealing them alternately gives each part every shape."""
    if len(photos) <= GROUP:
        return [(photos, region)]
    axis = int(np.argmax((region[2:] - region[:2]) * brief.size))
    first, second = halves(region, axis, brief.weights[photos[::2]].sum() / brief.weights[photos].sum())
    return _split(brief, photos[::2], first) + _split(brief, photos[1::2], second)
