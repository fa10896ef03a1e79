"""What the user asks of one photo."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from carriers.methods.registry import CHOOSERS, NAMES, check_name
from collage.errors import conflict
from collage.options.checked import ANY_CASE, Checked
from collage.options.text import Words

MOST_ZOOM, MOST_WEIGHT = 8, 8
CARRIERS = f"How a photo is fitted: {', '.join(CHOOSERS + NAMES)}."
Carrier = Annotated[str, ANY_CASE, AfterValidator(check_name)]
Fraction = Annotated[float, Field(ge=0, le=1)]


class Direction(Checked):
    """What the user asks of one photo."""

    cell: Annotated[int, Field(ge=1)] | None = None  # pins it; cells count from 1 in reading order
    weight: float = Field(default=1.0, ge=1 / MOST_WEIGHT, le=MOST_WEIGHT)  # its area beside the others'
    uncut: bool = False
    locked: bool = False  # it keeps its cell through every edit
    carrier: Carrier | None = None
    zoom: float = Field(default=1.0, ge=1, le=MOST_ZOOM)
    pan: tuple[Fraction, Fraction] | None = None  # the point of the photo that lies in the cell's middle
    caption: Words = ""
    page_break: bool = False  # in a book, it starts a page
    cover: bool = False  # in a book, it is on the cover
    keep: tuple[tuple[Fraction, Fraction, Fraction], ...] = Field(default=(), max_length=5000)  # discs: x, y, radius

    @property
    def framed(self) -> bool:
        return self.zoom > 1 or self.pan is not None

    def overridden(self, **changes: Any) -> Self:
        """Return it with these changes, and without the earlier directions that they contradict."""
        unframed = {"zoom": 1, "pan": None}
        if changes.get("uncut"):
            changes = unframed | {"carrier": None} | changes
        elif changes.get("carrier"):
            changes = unframed | {"uncut": False} | changes
        elif changes.get("pan") or changes.get("zoom", 1) != 1:
            changes = {"uncut": False, "carrier": None} | changes
        if changes.get("keep"):
            changes = {"pan": None} | changes
        return self.changed(**changes)

    def turned(self, degrees: int, aspect: float) -> Self:
        """Return it for the same photo, of this width over height, turned clockwise by a multiple of 90 degrees."""
        pan, keep = self.pan, self.keep
        for _ in range(degrees // 90 % 4):
            pan = None if pan is None else (1 - pan[1], pan[0])
            keep, aspect = tuple((1 - y, x, min(1, radius * aspect)) for x, y, radius in keep), 1 / aspect
        return self.changed(pan=pan, keep=keep)

    @model_validator(mode="after")
    def _agree(self) -> Self:
        framing = "panned or zoomed" if self.framed else ""
        carrier = "" if self.carrier in (None, "auto") else f"fitted by {self.carrier}"
        if self.uncut and (framing or self.carrier not in (None, "auto", "pad", "scale")):
            raise conflict(["the photo is to be uncut", f"it is {framing or carrier}"])
        if framing and self.carrier not in (None, "auto", "crop"):
            raise conflict([f"the photo is {carrier}", f"it is {framing}, which crops"])
        return self
