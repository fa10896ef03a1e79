"""A warp as a plan stores it, so that an approved collage prints the same after the model changes."""

import base64
import math
import zlib
from dataclasses import replace
from typing import Annotated, Self

import numpy as np
from pydantic import AfterValidator, Field, model_validator

from carriers.measure.damage import Damage
from carriers.warps import WHOLE, AxisWarp, FieldWarp, PadWarp, Warp, Window
from collage.errors import CollageError
from collage.options.checked import Checked
from collage.options.directions import Carrier

STEPS = 2**20  # in which a free-form warp is stored: a sixteenth of a pixel of the largest photo
MOST_FIELD_CELLS = 4_000_000


def _rising(values: tuple[float, ...]) -> tuple[float, ...]:
    if values[0] < -1e-9 or values[-1] > 1 + 1e-9 or min(np.diff(values)) <= 0:
        raise ValueError("These must rise, from 0 at least to 1 at most.")
    return values


def _inside(window: Window) -> Window:
    _rising(window[::2])
    _rising(window[1::2])
    return window


Rising = Annotated[tuple[float, ...], Field(min_length=2, max_length=1000), AfterValidator(_rising)]
InnerWindow = Annotated[Window, AfterValidator(_inside)]
Count = Annotated[int, Field(ge=1)]


class StoredAxes(Checked):
    """An `AxisWarp` or, if it has a `frame`, a `PadWarp` over a soft fill."""

    columns: tuple[Rising, Rising]
    rows: tuple[Rising, Rising]
    frame: InnerWindow | None = None

    @model_validator(mode="after")
    def _paired(self) -> Self:
        if len(self.columns[0]) != len(self.columns[1]) or len(self.rows[0]) != len(self.rows[1]):
            raise ValueError("Each knot needs a position in the cell and one in the photo.")
        return self

    def unpacked(self) -> Warp:
        columns, rows = np.asarray(self.columns), np.asarray(self.rows)
        return PadWarp(columns, rows, self.frame or WHOLE) if self.frame else AxisWarp(columns, rows)


class StoredField(Checked):
    """A `FieldWarp`. Its points are whole `STEPS`, as differences along each row: int32, deflated, in base 64."""

    grid: tuple[Count, Count]  # rows, columns
    step: tuple[Annotated[float, Field(gt=0)], Annotated[float, Field(gt=0)]]
    cut: float | None
    blended: bool = False
    points: str

    def unpacked(self) -> Warp:
        length = 8 * min(math.prod(self.grid), MOST_FIELD_CELLS)
        try:
            data = zlib.decompressobj().decompress(base64.b64decode(self.points), length)
            differences = np.frombuffer(data, "<i4").reshape(*self.grid, 2)
        except (ValueError, zlib.error) as error:
            raise CollageError(f"A warp in the plan is damaged: {error}.") from error
        return FieldWarp(differences.cumsum(1) / STEPS, self.step, self.cut or math.inf, self.blended)


class Caption(Checked):
    """`window` is in fractions of the cell. It lies on the photo, or `beneath` it."""

    window: InnerWindow
    beneath: bool


class StoredWarp(Checked):
    """`request` is a fingerprint of what was asked of the photo, and `aspect` the cell's width over its height."""

    request: str
    aspect: float = Field(gt=0)
    carrier: Carrier
    geometry: StoredAxes | StoredField
    damage: Damage
    faces_cut: int
    cuts_a_head: bool = False
    caption: Caption | None = None


def packed(warp: Warp) -> StoredAxes | StoredField:
    if isinstance(warp, AxisWarp):
        frame = warp.frame if isinstance(warp, PadWarp) else None
        return StoredAxes(columns=warp.columns.tolist(), rows=warp.rows.tolist(), frame=frame)
    assert isinstance(warp, FieldWarp)
    steps = np.rint(warp.points.astype(np.float64) * STEPS)
    data = zlib.compress(np.diff(steps, axis=1, prepend=0).astype("<i4").tobytes(), 1)
    cut = None if warp.cut == math.inf else warp.cut
    points = base64.b64encode(data).decode()
    return StoredField(grid=steps.shape[:2], step=warp.step, cut=cut, blended=warp.blended, points=points)


def as_stored(warp: Warp) -> Warp:
    """Round a warp as storing it would, so that a plan draws the very same pixels."""
    if not isinstance(warp, FieldWarp):
        return warp
    return replace(warp, points=np.rint(warp.points.astype(np.float64) * STEPS) / STEPS)
