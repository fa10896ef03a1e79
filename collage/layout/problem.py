"""All that a layout knows: the room, each photo's costs, and what the user asked for."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from carriers.backend.threads import cached_property
from carriers.measure.curve import LOG_CHANGES
from carriers.sizes import Size
from carriers.warps import Window
from collage.layout.annealing import REACH, STEP, Prices, layout_cost, price_matrix
from collage.layout.tiles import areas, cell_numbers, overlaps, shared_areas

CHANGES = np.arange(-REACH, REACH + STEP / 2, STEP)
# These were chosen by judgement, not fitted. A loss of 1 is a ruined photo.
RESHAPING = 0.03  # cost of any change of shape, per unit of log: the photographer's framing has a worth of its own
SLIVER, SLIVER_COST = math.log(2.4), 0.5  # per unit of log past this shape, or past the photo's own
UNCUT_COST = 4.0
BALANCED, ASKED_FOR, FREE = (0.63, 1.48), (0.92, 1.12), (0.15, 6.0)  # areas that cost nothing, over the fair share
NEARLY = 0.07  # of a typical tile's side: edges closer than this should line up
FEW_CELLS = 16  # up to this many fixed cells, every photo is tried in each
TIE_BREAKING = 1e-4  # of the other costs, beside the exact damage
STRAYING = 2.0  # cost of lying a whole canvas away from an anchor
HIDDEN = 0.6  # cost of faces in a tile that a site draws over entirely
STAYING = 0.25  # cost of keeping the very tile that a shuffle should leave


@dataclass(frozen=True)
class LayoutPhoto:
    """One photo, as a layout sees it."""

    name: str
    aspect: float
    curve: np.ndarray  # its loss at each of `LOG_CHANGES`
    retargetability: float = 1.0
    least_share: float = 0.0  # of the canvas, for its faces to be made out
    most_pixels: float = math.inf  # before it looks blown up
    weight: float = 1.0
    uncut: bool = False
    cell: int | None = None  # the number of the cell that it is pinned to
    locked: Window | None = None  # the tile that it keeps
    anchor: Window | None = None  # a tile that it stays near
    leaving: Window | None = None  # a tile that it should get away from
    shunned: Window | None = None  # a part of the region that would hide its faces

    @property
    def minds_position(self) -> bool:
        return bool(self.anchor or self.leaving or self.shunned)

    def cost_of_lying(self, tiles: np.ndarray) -> np.ndarray | float:
        """Return the cost of each tile's position, apart from its shape and size."""
        hidden = HIDDEN * shared_areas(tiles, np.array(self.shunned)) / areas(tiles) if self.shunned else 0.0
        if self.anchor:
            return hidden + STRAYING * np.abs(tiles - self.anchor).mean(1)
        return hidden + (STAYING * overlaps(tiles, np.array(self.leaving)) if self.leaving else 0.0)


@dataclass(frozen=True)
class LayoutProblem:
    """`size` is that of the tiled region. A tile is its cell and one gap."""

    photos: Sequence[LayoutPhoto]
    size: Size
    gap: int = 0
    alike: np.ndarray = field(default_factory=lambda: np.zeros((0, 2), np.int64))  # pairs of photos
    ordered: bool = False
    placement: str = "optimal"
    seed: int = 0
    choices: int = 1  # how many distinct layouts are wanted
    jitter: float = 0.0  # the most random cost to add, so that another seed changes a fixed layout too
    balance: tuple[float, float] = BALANCED
    damages: Callable[[np.ndarray], np.ndarray] | None = None  # exactly, of each photo in each of some tiles; slow
    exact: bool = False  # whether `costs` uses that, in place of the curves
    columns: int | None = None  # of a grid

    def __len__(self) -> int:
        return len(self.photos)

    @cached_property
    def shapes(self) -> np.ndarray:
        return np.log([item.aspect for item in self.photos])

    @cached_property
    def weights(self) -> np.ndarray:
        return np.array([item.weight for item in self.photos], float)

    @cached_property
    def tolerance(self) -> tuple[float, float]:
        """How close, across and down, two edges are when they nearly line up."""
        pixels = NEARLY * math.sqrt(math.prod(self.size) / len(self))
        return pixels / self.size[0], pixels / self.size[1]

    @cached_property
    def rigid(self) -> list[int]:
        """The photos whose tiles no finishing touch may change."""
        return [photo for photo, item in enumerate(self.photos) if item.uncut or item.locked]

    @cached_property
    def prices(self) -> Prices:
        tables = np.array([np.interp(CHANGES, LOG_CHANGES, item.curve) for item in self.photos])
        if self.placement == "average":
            tables[:] = tables.mean(0)
        tables[[item.uncut for item in self.photos]] = UNCUT_COST * np.abs(CHANGES)
        slender = np.abs(self.shapes[:, None] + CHANGES) - np.maximum(np.abs(self.shapes), SLIVER)[:, None]
        tables += RESHAPING * np.abs(CHANGES) + SLIVER_COST * slender.clip(0)
        return Prices(self.shapes, tables, self._log_areas(), self.alike, *map(float, (*self.size, self.gap)))

    @cached_property
    def similar(self) -> np.ndarray:
        """The pairs in `alike` as a row for each photo, filled up with -1."""
        rows: list[list[int]] = [[] for _ in self.photos]
        for first, second in self.alike.tolist():
            rows[first].append(second)
            rows[second].append(first)
        longest = max(map(len, rows))
        return np.array([row + [-1] * (longest - len(row)) for row in rows], np.int64)

    @property
    def in_turn(self) -> bool:
        """Whether photos take their tiles one after another, for comparison, rather than all at the least cost."""
        return self.placement in ("greedy", "blind")

    def for_fixed_cells(self) -> "LayoutProblem":
        """Return it with the exact damage as its costs, if the cells are few."""
        return replace(self, exact=self.placement == "optimal" and len(self) <= FEW_CELLS and not self.ordered)

    def costs(self, tiles: np.ndarray) -> np.ndarray:
        """Return the cost of each photo (row) in each tile (column)."""
        costs = price_matrix(self.prices, np.ascontiguousarray(tiles))
        if self.exact and self.damages and self.fits(tiles):
            costs = self.damages(tiles) + TIE_BREAKING * costs
        for row, item in zip(costs, self.photos, strict=True):
            row += item.cost_of_lying(tiles)
        return costs

    def cost(self, tiles: np.ndarray) -> float:
        """Return the cost of a whole layout, which has a tile for each photo."""
        lying = sum(np.sum(item.cost_of_lying(tiles[photo : photo + 1])) for photo, item in self._attached)
        return float(layout_cost(self.prices, np.ascontiguousarray(tiles), np.inf) + lying)

    @cached_property
    def _attached(self) -> list[tuple[int, LayoutPhoto]]:
        return [(photo, item) for photo, item in enumerate(self.photos) if item.minds_position]

    def honours_pins(self, tiles: np.ndarray) -> bool:
        return all(item.cell in (None, number) for item, number in zip(self.photos, cell_numbers(tiles), strict=True))

    @property
    def has_room(self) -> bool:
        """Whether the region has a pixel and a gap for each photo."""
        columns, rows = (max(0, side) // (self.gap + 1) for side in self.size)
        return columns * rows >= len(self)

    def fits(self, tiles: np.ndarray) -> bool:
        """Tell whether every cell has a pixel."""
        return bool(pixel_boxes(tiles, self.size, self.gap)[:, 2:].min() >= 1)

    @cached_property
    def locked(self) -> np.ndarray:
        return np.array([item.locked is not None for item in self.photos], bool)

    def with_photo(self, photo: int, **changes: object) -> "LayoutProblem":
        photos = list(self.photos)
        photos[photo] = replace(photos[photo], **changes)  # type: ignore[arg-type]
        return replace(self, photos=photos)

    def _log_areas(self) -> np.ndarray:
        """Return each cell's fair area, the bounds around that, and the least and the most that suit its photo."""
        taken = [float(areas(np.array(item.locked))) if item.locked else 0 for item in self.photos]
        free = (1 - sum(taken)) * self.weights / max(self.weights[np.equal(taken, 0)].sum(), 1e-9)
        whole = math.prod(self.size)
        fair = np.maximum(np.sqrt(np.where(taken, taken, free) * whole) - self.gap, 1) ** 2
        bounds = [self.balance if weight == 1 else ASKED_FOR for weight in self.weights] * fair[:, None]
        suited = [(max(1, item.least_share * whole), min(item.most_pixels, whole)) for item in self.photos]
        return np.log(np.column_stack([fair, bounds, suited]))


def pixel_boxes(tiles: np.ndarray, size: Size, gap: int) -> np.ndarray:
    """Return each cell's x, y, width and height in the region. Shared edges round alike, so all gaps are equal."""
    corners = np.floor(tiles * (size * 2) + 0.5).astype(int)
    return np.hstack([corners[:, :2], corners[:, 2:] - corners[:, :2] - gap])
