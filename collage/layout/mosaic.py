"""The searched mosaic: anneal slicing trees, assign photos to their tiles, refine the cuts."""

from collections.abc import Iterator

import numpy as np

from carriers.backend.threads import CORES, spread
from collage.layout import trees
from collage.layout.assignment import assign_tiles
from collage.layout.problem import LayoutProblem
from collage.layout.tiles import WHOLE_CANVAS, aligned, areas, halves

GROUP = 20  # more photos than this are split among regions, which keeps the search linear in their number
SEARCHES = 12  # for a small album; a larger one has fewer for each region

Group = tuple[np.ndarray, np.ndarray]  # photos, and their region


def mosaic(problem: LayoutProblem, regions: np.ndarray = WHOLE_CANVAS) -> Iterator[np.ndarray]:
    """Yield layouts, the most promising first. Locked photos keep their tiles, and the others fill `regions`."""
    rng = np.random.default_rng(problem.seed)
    free = np.array(
        [photo for photo in np.argsort(problem.shapes, kind="stable") if not problem.photos[photo].locked], int
    )
    groups = [part for group in _deal(problem, free, regions) for part in _split(problem, *group)]
    tries = max(2, SEARCHES * 16 // max(16, len(free)))
    jobs = [(*group, generator) for group in groups for generator in rng.spawn(tries)]
    found = list(spread(CORES, lambda job: trees.search(problem, *job), jobs))
    ranked = [sorted(found[at : at + tries], key=lambda tree: tree.cost) for at in range(0, len(found), tries)]
    for rank in range(tries):
        yield _finish(problem, [region[rank] for region in ranked], rng)


def _finish(problem: LayoutProblem, forest: list[trees.Tree], rng: np.random.Generator) -> np.ndarray:
    tiles = np.array([item.locked or (0, 0, 1, 1) for item in problem.photos], float)
    for tree in forest:
        tiles[tree.photos] = tree.tiles
    if problem.in_turn:
        tiles = aligned(tiles, problem.tolerance, problem.rigid)
        return tiles[assign_tiles(problem, tiles)]
    order = assign_tiles(problem, tiles)
    tenants, refined = np.argsort(order), tiles[order]
    for tree in forest:
        photos = tenants[tree.photos]
        refined[photos] = trees.refine(problem, tree._replace(photos=photos), rng).tiles
    return next(
        filter(problem.honours_pins, (aligned(refined, problem.tolerance, problem.rigid), refined, tiles[order]))
    )


def _deal(problem: LayoutProblem, photos: np.ndarray, regions: np.ndarray) -> list[Group]:
    """Give each photo, the heaviest first, to the region with the most room for one more. None stays empty."""
    hands: list[list[int]] = [[] for _ in regions]
    room, taken = areas(regions), np.zeros(len(regions))
    for dealt, photo in enumerate(photos[np.argsort(-problem.weights[photos], kind="stable")]):
        claims = room / (taken + problem.weights[photo] / 2)
        hand = np.argmax(claims * (taken == 0) if (taken == 0).sum() == len(photos) - dealt else claims)
        hands[hand].append(photo)
        taken[hand] += problem.weights[photo]
    return [(np.array(hand), region) for hand, region in zip(hands, regions, strict=True)]


def _split(problem: LayoutProblem, photos: np.ndarray, region: np.ndarray) -> list[Group]:
    """Halve the region until each part has few photos. Dealing them alternately gives each part every shape."""
    if len(photos) <= GROUP:
        return [(photos, region)]
    axis = int(np.argmax((region[2:] - region[:2]) * problem.size))
    first, second = halves(region, axis, problem.weights[photos[::2]].sum() / problem.weights[photos].sum())
    return _split(problem, photos[::2], first) + _split(problem, photos[1::2], second)
