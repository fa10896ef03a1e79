"""Warps: where in the source each point of the output comes from.

Both sides are in fractions of the width and height, so that one warp renders at any resolution.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from carriers.backend.maps import centres, lerp
from carriers.backend.threads import cached_property
from carriers.sizes import Size

Window = tuple[float, float, float, float]  # left, top, right, bottom
WHOLE: Window = (0.0, 0.0, 1.0, 1.0)


class Warp(ABC):
    frame: Window = WHOLE  # the part of the output that shows the photo

    @abstractmethod
    def sample(self, across: np.ndarray, down: np.ndarray) -> np.ndarray:
        """Return the source (x, y) on a grid of output positions, shape (len(down), len(across), 2)."""

    @abstractmethod
    def transposed(self) -> "Warp":
        """Return the same warp with x and y exchanged on both sides."""

    def source_xy(self, source_size: Size, size: Size) -> np.ndarray:
        """Return the source pixel shown by each output pixel, (height, width, 2), NaN where there is none."""
        across, down = centres(size[0]), centres(size[1])
        points = self.sample(across, down) * source_size - 0.5
        points = np.clip(points, 0, np.subtract(source_size, 1)).astype(np.float32)
        left, top, right, bottom = np.rint(np.multiply(self.frame, size * 2)).astype(int)
        points[:top] = points[bottom:] = points[:, :left] = points[:, right:] = np.nan
        return points


@dataclass(frozen=True)
class AxisWarp(Warp):
    """Columns stay columns and rows stay rows. Each axis has rising knots, (2, n): output above source."""

    columns: np.ndarray
    rows: np.ndarray

    @classmethod
    def of_window(cls, window: Window) -> "AxisWarp":
        """Stretch one window of the source over the whole output."""
        left, top, right, bottom = window
        return cls(np.asarray([[0.0, 1.0], [left, right]]), np.asarray([[0.0, 1.0], [top, bottom]]))

    @classmethod
    def of_middle(cls, source_size: Size, size: Size) -> "AxisWarp":
        """Cover the output with the middle of the source, undistorted."""
        shares = np.divide(size, source_size)
        across, down = (shares / shares.max() / 2).tolist()
        return cls.of_window((0.5 - across, 0.5 - down, 0.5 + across, 0.5 + down))

    def sample(self, across: np.ndarray, down: np.ndarray) -> np.ndarray:
        x, y = np.interp(across, *self.columns), np.interp(down, *self.rows)
        return np.stack(np.meshgrid(x, y), -1)

    def transposed(self) -> "AxisWarp":
        return AxisWarp(self.rows, self.columns)


@dataclass(frozen=True)
class FieldWarp(Warp):
    """A free-form warp: the source (x, y) of the middle of each cell of an output grid, (rows, columns, 2).

    Between cells it is interpolated, except across a cut. `step` is how far the source position moves from one cell to
    the next where nothing is deformed. Neighbours that depart from it by more than `cut` steps have a cut between them.
    If it is `blended`, the colours on the two sides of a cut are brought together.
    """

    points: np.ndarray
    step: tuple[float, float] = (1.0, 1.0)
    cut: float = math.inf
    blended: bool = False

    @classmethod
    def of_columns(cls, columns: np.ndarray, source_width: int, cut: float) -> "FieldWarp":
        """Build it from the source column of each cell, on a source grid with the same rows."""
        points = np.broadcast_arrays((columns + 0.5) / source_width, centres(len(columns))[:, None])
        return cls(np.stack(points, -1), (1 / source_width, 1 / len(columns)), cut)

    def sample(self, across: np.ndarray, down: np.ndarray) -> np.ndarray:
        rows, columns = self.points.shape[:2]
        x, y = across * columns - 0.5, down * rows - 0.5
        smooth = lerp(lerp(self.points, x, 1), y, 0)
        if self.cut == math.inf:
            return smooth
        left, top = (np.clip(np.floor(at), 0, max(n - 2, 0)).astype(np.int64) for at, n in ((x, columns), (y, rows)))
        column, row = (np.clip(np.rint(at), 0, n - 1).astype(np.int64) for at, n in ((x, columns), (y, rows)))
        nearest = self.points[row][:, column] + np.stack(np.meshgrid(x - column, y - row), -1) * self.step
        return np.where(self.cuts[top][:, left, None], nearest, smooth)

    @cached_property
    def cuts(self) -> np.ndarray:
        """Whether a cut runs among each cell and its neighbours to the right and below."""
        rows, columns = self.points.shape[:2]
        cuts = np.zeros((rows, columns), bool)
        for axis, index in enumerate((np.arange(columns), np.arange(rows)[:, None])):
            shift = np.pad((self.points[..., axis] / self.step[axis] - index).astype(np.float32), (0, 1), mode="edge")
            for other in shift[1:, :-1], shift[:-1, 1:], shift[1:, 1:]:
                cuts |= np.abs(other - shift[:-1, :-1]) > self.cut
        return cuts

    def transposed(self) -> "FieldWarp":
        return FieldWarp(self.points.transpose(1, 0, 2)[..., ::-1], self.step[::-1], self.cut, self.blended)


@dataclass(frozen=True)
class PadWarp(AxisWarp):
    """A window of the photo inside `frame`, over a plain colour or, where `fill` is None, a blur of its own colours."""

    frame: Window = WHOLE
    fill: tuple[int, int, int] | None = None

    def transposed(self) -> "PadWarp":
        left, top, right, bottom = self.frame
        return PadWarp(self.rows, self.columns, (top, left, bottom, right), self.fill)
