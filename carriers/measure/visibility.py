"""Which parts of an output will be seen. The rest is trimmed, clipped or covered."""

from dataclasses import dataclass, field

import numpy as np

from carriers.backend.maps import interval_sums
from carriers.warps import WHOLE, Window


@dataclass(frozen=True, eq=False)
class Visibility:
    """A coarse `mask`, from 0 (hidden) to 1, stretched over a `window` of the output. Nothing outside that is seen.

    The window is in fractions of the output. It keeps a straight trim exact, however coarse the mask.
    """

    window: Window = WHOLE
    mask: np.ndarray = field(default_factory=lambda: np.ones((1, 1)))

    @property
    def extent(self) -> tuple[float, float]:
        """The window's width and height."""
        return self.window[2] - self.window[0], self.window[3] - self.window[1]

    @property
    def is_whole(self) -> bool:
        return self.window == WHOLE and bool(self.mask.min() == 1)

    @property
    def area(self) -> float:
        """The share of the output that is seen."""
        return self.extent[0] * self.extent[1] * float(self.mask.mean())

    def edges(self, axis: int) -> np.ndarray:
        """Return the edges of the mask's columns (axis 0) or rows (axis 1), in fractions of the output."""
        return np.linspace(self.window[axis], self.window[axis + 2], self.mask.shape[1 - axis] + 1)

    def shares(self, across: np.ndarray, down: np.ndarray) -> np.ndarray:
        """Return how much is seen of each cell of a grid with these edges, (len(down) - 1, len(across) - 1)."""
        if self.is_whole:
            return np.ones((len(down) - 1, len(across) - 1))
        seen = self.mask
        for axis, edges in enumerate((across, down)):
            positions = (edges - self.window[axis]) / self.extent[axis]
            inside = np.clip(positions, 0, 1)
            cells = np.diff(positions) * self.mask.shape[1 - axis]
            seen = interval_sums(seen, inside[:-1], inside[1:], 1 - axis) / np.expand_dims(cells, axis)
        return seen

    def transposed(self) -> "Visibility":
        left, top, right, bottom = self.window
        return Visibility((top, left, bottom, right), self.mask.T)


ALL_SEEN = Visibility()
