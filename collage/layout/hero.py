"""One large photo, with a mosaic beside it or, given enough photos, all around it."""

import math
from collections.abc import Iterator

import numpy as np

from collage.layout.mosaic import mosaic
from collage.layout.problem import LayoutProblem
from collage.layout.tiles import WHOLE_CANVAS, halves

ENOUGH_FOR_A_CORNER, ENOUGH_TO_SURROUND = 6, 16


def layouts(problem: LayoutProblem) -> Iterator[np.ndarray]:
    """Yield a layout for each place that the hero might have. It is the photo of most weight, or else the first."""
    photo = int(problem.weights.argmax())
    shape = problem.photos[photo].aspect * problem.size[1] / problem.size[0]  # its width over its height, in fractions
    places = list(_places(shape, len(problem)))
    for tile, *regions in places:
        yield next(mosaic(problem.with_photo(photo, locked=tuple(tile)), np.array(regions, float)))
    if not places:
        yield next(mosaic(weighted_as_hero(problem)))


def weighted_as_hero(problem: LayoutProblem) -> LayoutProblem:
    """Give the hero the weight with which a plain mosaic makes it by far the largest."""
    photo = int(problem.weights.argmax())
    others = problem.weights.sum() - problem.weights[photo]
    return problem.with_photo(photo, weight=max(2.0, 0.8 * others))


def _places(shape: float, count: int) -> Iterator[list[list[float]]]:
    """Yield the hero's tile, and the regions around it."""
    share = min(shape, 1 / shape)
    if max(0.35, 1.5 / count) <= share <= 0.72:
        yield halves(WHOLE_CANVAS[0], int(shape > 1), share).tolist()
    area = 0.38 if count < ENOUGH_TO_SURROUND else 0.24
    width, height = (min(max(math.sqrt(area * ratio), 0.3), 0.72) for ratio in (shape, 1 / shape))
    if count >= ENOUGH_TO_SURROUND:
        left, top, right, bottom = (1 - width) / 2, (1 - height) / 2, (1 + width) / 2, (1 + height) / 2
        arms = [[0, 0, right, top], [right, 0, 1, bottom], [left, bottom, 1, 1], [0, top, left, 1]]
        yield [[left, top, right, bottom], *arms]
    elif count >= ENOUGH_FOR_A_CORNER:
        yield [[0, 0, width, height], [width, 0, 1, height], [0, height, 1, 1]]
        yield [[0, 0, width, height], [width, 0, 1, 1], [0, height, width, 1]]
