"""What the mesh carriers share: a least-squares solver on a grid, and turning a deformed grid into a warp."""

import numpy as np

from carriers.backend.maps import centres, interp_rows, lerp
from carriers.warps import FieldWarp

FIELD = 192  # cells each way of the resulting warp
THINNEST = 0.05  # of the mean spacing: no two grid lines come closer, so nothing folds over


class GridSolver:
    """Finds one coordinate of each vertex from weighted wishes for its differences along the grid's edges.

    The first column of vertices is held at 0 and the last at a given length. `across` weighs the edges within rows,
    (rows, columns - 1), and `down` those within columns, (rows - 1, columns). The normal equations are block
    tridiagonal, one block a column, and are factored once for any number of solves.
    """

    def __init__(self, across: np.ndarray, down: np.ndarray) -> None:
        self.across, self.down = across.astype(np.float64), down.astype(np.float64)
        steps = np.diff(np.eye(len(across)), axis=0)
        self.inverses: list[np.ndarray] = []
        for column in range(1, across.shape[1]):
            before, after = self.across[:, column - 1], self.across[:, column]
            matrix = steps.T @ (self.down[:, column, None] * steps) + np.diag(before + after)
            if self.inverses:
                matrix -= before[:, None] * self.inverses[-1] * before
            self.inverses.append(np.linalg.inv(matrix))

    def solve(self, across: np.ndarray, down: np.ndarray, length: float) -> np.ndarray:
        """Take the wished differences, shaped like the weights, and return the coordinates (rows, columns)."""
        pulls = -np.diff(np.pad(self.across * across, ((0, 0), (1, 1))), axis=1)
        pulls -= np.diff(np.pad(self.down * down, ((1, 1), (0, 0))), axis=0)
        partial = [np.zeros(len(pulls))]
        for column, inverse in enumerate(self.inverses, 1):
            partial.append(inverse @ (pulls[:, column] + self.across[:, column - 1] * partial[-1]))
        solved = [np.full(len(pulls), float(length))]
        for column in range(len(self.inverses), 0, -1):
            solved.append(partial[column] + self.inverses[column - 1] @ (self.across[:, column] * solved[-1]))
        return np.stack([partial[0], *solved[::-1]], 1)


def rising(positions: np.ndarray) -> np.ndarray:
    """Rescale each row to run from 0 to 1, opening up any interval that is folded or nearly shut."""
    lengths = np.diff(positions, axis=1)
    lengths = np.maximum(lengths, THINNEST * np.abs(lengths.mean()))
    return np.pad(np.cumsum(lengths, 1) / lengths.sum(1, keepdims=True), ((0, 0), (1, 0)))


def invert(xs: np.ndarray, ys: np.ndarray | None = None) -> FieldWarp:
    """Return the warp that takes an even grid of source vertices to `xs` and `ys`. Without `ys`, rows stay put."""
    rows, columns = xs.shape
    source_y = np.broadcast_to(np.linspace(0, 1, rows)[:, None], xs.shape)
    fine = np.linspace(0, rows - 1, FIELD + 1)
    xs, ys = lerp(rising(xs), fine), lerp(source_y if ys is None else rising(ys.T).T, fine)
    # First follow each source row to where it meets the output's columns, then each of those columns downwards.
    middles = centres(FIELD)
    source_x, met = interp_rows(middles, xs, np.linspace(0, 1, columns)), interp_rows(middles, xs, ys)
    met = rising(met.T)
    points = interp_rows(middles, met, source_x.T), interp_rows(middles, met, fine / (rows - 1))
    return FieldWarp(np.stack(points, -1).transpose(1, 0, 2))
