"""Warps: where in the source each point of the output comes from.

Both sides are in fractions of the width and height, so that one warp renders at any resolution.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from types import ModuleType

import numpy as np

from carriers.device import Array, namespace, to_host
from carriers.maps import centres, lerp

Size = tuple[int, int]
Window = tuple[float, float, float, float]  # left, top, right, bottom
WHOLE: Window = (0.0, 0.0, 1.0, 1.0)


class Warp(ABC):
    frame: Window = WHOLE  # the part of the output that shows the photo

    @property
    @abstractmethod
    def xp(self) -> ModuleType:
        """The library that holds this warp's arrays."""

    @abstractmethod
    def sample(self, across: Array, down: Array) -> Array:
        """Return the source (x, y) on a grid of output positions, shape (len(down), len(across), 2)."""

    @abstractmethod
    def transposed(self) -> "Warp":
        """Return the same warp with x and y exchanged on both sides."""

    def source_xy(self, source_size: Size, size: Size) -> np.ndarray:
        """Return the source pixel shown by each output pixel, (height, width, 2), NaN where there is none."""
        across, down = centres(size[0], self.xp), centres(size[1], self.xp)
        points = to_host(self.sample(across, down)) * source_size - 0.5  # waits for the device
        points = np.clip(points, 0, np.subtract(source_size, 1)).astype(np.float32)
        left, top, right, bottom = np.rint(np.multiply(self.frame, size * 2)).astype(int)
        points[:top] = points[bottom:] = points[:, :left] = points[:, right:] = np.nan
        return points


@dataclass(frozen=True)
class AxisWarp(Warp):
    """Columns stay columns and rows stay rows. Each axis has rising knots, (2, n): output above source."""

    columns: Array
    rows: Array

    @classmethod
    def of_window(cls, window: Window, xp: ModuleType) -> "AxisWarp":
        """Stretch one window of the source over the whole output."""
        left, top, right, bottom = window
        return cls(xp.asarray([[0.0, 1.0], [left, right]]), xp.asarray([[0.0, 1.0], [top, bottom]]))

    @property
    def xp(self) -> ModuleType:
        return namespace(self.columns)

    def sample(self, across: Array, down: Array) -> Array:
        x, y = self.xp.interp(across, *self.columns), self.xp.interp(down, *self.rows)
        return self.xp.stack(self.xp.meshgrid(x, y), -1)

    def transposed(self) -> "AxisWarp":
        return AxisWarp(self.rows, self.columns)


@dataclass(frozen=True)
class MeshWarp(Warp):
    """A continuous warp: the source (x, y) of the middle of each cell of an output grid, (rows, columns, 2)."""

    points: Array

    @property
    def xp(self) -> ModuleType:
        return namespace(self.points)

    def sample(self, across: Array, down: Array) -> Array:
        rows, columns = self.points.shape[:2]
        return lerp(lerp(self.points, across * columns - 0.5, 1), down * rows - 0.5, 0)

    def transposed(self) -> "MeshWarp":
        return MeshWarp(self.points.transpose(1, 0, 2)[..., ::-1])


@dataclass(frozen=True)
class PatchWarp(Warp):
    """A warp with cuts: each cell of an output grid shows one whole cell of a source grid.

    `cells` is (rows, columns, 2) integer (x, y) indices into the source grid, which is `grid` cells wide and high.
    """

    cells: Array
    grid: Size

    @property
    def xp(self) -> ModuleType:
        return namespace(self.cells)

    def sample(self, across: Array, down: Array) -> Array:
        xp = self.xp
        rows, columns = self.cells.shape[:2]
        column, row = (xp.clip(at * n, 0, n - 1).astype(xp.int64) for at, n in ((across, columns), (down, rows)))
        within = xp.stack(xp.meshgrid(across * columns - column, down * rows - row), -1)
        return (self.cells[row][:, column] + within) / xp.asarray(self.grid)

    def transposed(self) -> "PatchWarp":
        return PatchWarp(self.cells.transpose(1, 0, 2)[..., ::-1], self.grid[::-1])


@dataclass(frozen=True)
class PadWarp(AxisWarp):
    """The whole photo inside `frame`, over a plain colour or, where `fill` is None, a blurred copy of itself."""

    frame: Window = WHOLE
    fill: tuple[int, int, int] | None = None

    def transposed(self) -> "PadWarp":
        left, top, right, bottom = self.frame
        return PadWarp(self.rows, self.columns, (top, left, bottom, right), self.fill)
