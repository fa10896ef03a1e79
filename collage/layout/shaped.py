"""Fill a shape: cut it up in a few ways, assign the photos by what shows of them, and move the cuts to suit them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from carriers.backend.threads import cached_property
from collage.layout import cutting
from collage.layout.assignment import assign_tiles
from collage.layout.framing import Framer
from collage.layout.polygons import joined
from collage.layout.problem import LayoutProblem
from collage.layout.weighted import shortfalls

# Set by judgement, with validation photos of DUTS as the trial.
EFFORT, MOST_TRIES = 240, 12  # this many photos get one cutting, and fewer get more
SWEEPS, MOST_REFINED = 2, 300
BALANCED, ASKED_FOR = math.log(1.5), math.log(1.08)  # areas that cost nothing, either side of the fair share
BESIDE_BIGGER = math.log(1.2)
IMBALANCE = 2.0  # per unit of log area past that
OUTGROWN = 20.0  # per unit of log area by which a bigger photo is not clearly so
UGLINESS = 0.5  # beside the photos' costs
COST_SCALE = 0.2  # of these costs, beside that of similar photos side by side
SHARES = np.array([0.62, 0.8, 1.0, 1.25, 1.6])  # tried for the ratio of two neighbours' areas, over the fair one
PLAIN_PAIR = 0.7  # share of their hull that two cells must fill together, to be cut anew


def layouts(
    problem: LayoutProblem, shape: BaseGeometry, framer: Framer, locked: Mapping[int, BaseGeometry]
) -> list[list[BaseGeometry]]:
    """Return up to `problem.choices` layouts, the best first. Each has a cell for each photo.

    `shape` is the room that the cells `locked` leave, which their photos keep.
    """
    free = [photo for photo in range(len(problem)) if photo not in locked]
    if not free:
        return [[locked[photo] for photo in range(len(problem))]]
    search, rng = _Search(problem, framer, free, shape.area), np.random.default_rng(problem.seed)
    tries = max(problem.choices, min(MOST_TRIES, EFFORT // len(free)), 1)
    found = [
        search.assigned([*locked.values(), *cutting.cut_up(shape, problem.weights[free], rng)]) for _ in range(tries)
    ]
    found = sorted(found, key=lambda layout: layout[0])[: problem.choices]
    for _ in range(SWEEPS if len(free) <= MOST_REFINED else 0):
        found = [search.assigned(search.recut(cells)) for _, cells in found]
    return [cells for _, cells in sorted(found, key=lambda layout: layout[0])]


@dataclass(frozen=True)
class _Search:
    problem: LayoutProblem
    framer: Framer
    free: list[int]
    room: float

    @cached_property
    def fair(self) -> np.ndarray:
        """Each photo's fair area."""
        return self.problem.weights * self.room / self.problem.weights[self.free].sum()

    @cached_property
    def leeway(self) -> np.ndarray:
        """The log of how far each photo's area may stray from that. None must rival a bigger photo."""
        weights = self.problem.weights
        return np.where(weights == 1, BESIDE_BIGGER if weights.max() > 1 else BALANCED, ASKED_FOR)

    @property
    def side(self) -> float:
        """That of a typical cell."""
        return math.sqrt(self.room / len(self.free))

    def assigned(self, cells: list[BaseGeometry]) -> tuple[float, list[BaseGeometry]]:
        """Return the least total cost of the photos in these cells, and each photo's cell."""
        costs = self._costs(cells, range(len(cells)))
        order = assign_tiles(self.problem, shapely.bounds(cells), COST_SCALE * costs)
        total = costs[range(len(cells)), order].sum() + UGLINESS * (
            cutting.ugliness(cells).sum() + cutting.thinness(cells, self.side)
        )
        total += OUTGROWN * shortfalls(self.problem.weights, shapely.area(cells)[order]).sum()
        return float(total), [cells[at] for at in order]

    def recut(self, cells: list[BaseGeometry]) -> list[BaseGeometry]:
        """Join each pair of neighbours, and part them again where their two photos show best."""
        cells, side = list(cells), self.side
        pairs = shapely.STRtree([cells[photo] for photo in self.free]).query(
            [cells[photo] for photo in self.free], "dwithin", 1e-3 * side
        )
        for first, second in np.take(self.free, pairs[:, pairs[0] < pairs[1]].T).tolist():
            hull = shapely.convex_hull(shapely.geometrycollections([cells[first], cells[second]]))
            if cells[first].area + cells[second].area > PLAIN_PAIR * hull.area:
                cells[first], cells[second] = self._parted(first, second, cells[first], cells[second], side)
        return cells

    def _parted(
        self, first: int, second: int, one: BaseGeometry, other: BaseGeometry, side: float
    ) -> list[BaseGeometry]:
        both = joined([one, other])
        if not isinstance(both, Polygon):
            return [one, other]
        ratios = SHARES * self.fair[first] / self.fair[second]
        apart = np.subtract(other.centroid.coords[0], one.centroid.coords[0])
        bearing = math.atan2(apart[1], apart[0])
        directions = np.unique([step * round(bearing / step) for step in (np.pi / 4, np.pi / 2)])
        angles, shares = directions.repeat(len(ratios)), np.tile(ratios / (1 + ratios), len(directions))
        pairs = cutting.halves(both, angles, shares, 2 * side)  # it snaps further, or thin tabs would be left
        whole = (shapely.get_type_id(pairs) == shapely.GeometryType.POLYGON).all(1) & (shapely.area(pairs) > 0).all(1)
        pairs = np.vstack([[[one, other]], pairs[whole]])
        costs = self._costs(pairs[:, 0], [first])[0] + self._costs(pairs[:, 1], [second])[0]
        costs += UGLINESS * (cutting.ugliness(pairs).sum(1) + np.append(0, cutting.slant_costs(angles[whole])))
        shortlist = {0, *costs.argsort()[:2].tolist()}
        return list(pairs[min(shortlist, key=lambda at: costs[at] + UGLINESS * cutting.thinness(pairs[at], side))])

    def _costs(self, cells: Sequence[BaseGeometry] | np.ndarray, photos: Sequence[int]) -> np.ndarray:
        chosen, boxes = list(photos), shapely.bounds(cells)
        misfit = np.abs(np.log(shapely.area(cells) / self.fair[chosen, None])) - self.leeway[chosen, None]
        costs = self.framer.costs(cells, photos) + IMBALANCE * misfit.clip(0)
        for row, photo in zip(costs, photos, strict=True):
            row += self.problem.photos[photo].cost_of_lying(boxes)
        return np.asarray(costs)
