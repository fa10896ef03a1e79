"""Loss curves in a form that is quick to look up, and the assignment of photos to tiles."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from ortools.graph.python.linear_sum_assignment import SimpleLinearSumAssignment

from carriers.curve import LOG_CHANGES
from scoring import Analysis

REACH = 6.0  # of the tables, in log aspect ratio either way
STEP = 0.01
RESHAPING = 0.03  # cost of any change of shape, per unit of log: the photographer's framing has a worth of its own


@dataclass(frozen=True)
class Losses:
    """Each photo's log aspect ratio, and a table of its loss at changes from -REACH to REACH."""

    shapes: np.ndarray
    tables: np.ndarray

    @classmethod
    def of(cls, analyses: Sequence[Analysis]) -> "Losses":
        changes = np.arange(-REACH, REACH + STEP / 2, STEP)
        tables = np.array([np.interp(changes, LOG_CHANGES, analysis.loss_curve) for analysis in analyses])
        return cls(np.log([analysis.aspect for analysis in analyses]), tables + RESHAPING * np.abs(changes))

    def __len__(self) -> int:
        return len(self.shapes)

    def matrix(self, tiles: np.ndarray, gap: int) -> np.ndarray:
        """Return the loss of each photo (row) in each tile (column). Tiles are left, top, right, bottom."""
        widths, heights = np.maximum(tiles[:, 2:] - tiles[:, :2] - gap, 1e-3).T
        changes = np.log(widths / heights) - self.shapes[:, None]
        steps = np.arange(self.tables.shape[1])
        return np.array(
            [np.interp((row + REACH) / STEP, steps, table) for row, table in zip(changes, self.tables, strict=True)]
        )


def assign(costs: np.ndarray) -> np.ndarray:
    """Return each photo's tile at the least total cost. Among equals, photos keep their order."""
    photos, tiles = np.indices(costs.shape).reshape(2, -1)
    solver = SimpleLinearSumAssignment()
    solver.add_arcs_with_cost(photos, tiles, np.rint(costs.ravel() * 1e7).astype(np.int64) + (photos != tiles))
    if (status := solver.solve()) != solver.OPTIMAL:
        raise RuntimeError(f"The assignment solver ended with {status}.")
    return np.array([solver.right_mate(photo) for photo in range(len(costs))])
