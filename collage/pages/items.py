"""What lies on a page: photos and text, each with a placement. None of these ever changes; edits make copies."""

from typing import Annotated, Literal

from pydantic import Field

from carriers.sizes import LONGEST_SIDE, Size
from carriers.warps import Window
from collage.options.checked import Checked
from collage.options.directions import Direction, Fraction
from collage.options.free_text import Share, TextLook
from collage.options.text import Prose
from collage.pages.margins import Box
from collage.pages.stored_warp import StoredWarp

Id = Annotated[int, Field(ge=0, le=1_000_000)]
Position = Annotated[float, Field(ge=-LONGEST_SIDE, le=LONGEST_SIDE)]
Extent = Annotated[float, Field(gt=0, le=LONGEST_SIDE)]
Polygon = Annotated[tuple[tuple[Fraction, Fraction], ...], Field(min_length=3, max_length=20_000)]
Veil = Annotated[str, Field(max_length=1_000_000)]  # how opaque each part of a box is: a grey PNG, in base 64


class Placement(Checked):
    """Where an item lies, in pixels of the canvas with its bleed."""

    box: tuple[Position, Position, Extent, Extent]  # x, y, width and height, before it is turned
    angle: float = Field(default=0.0, ge=-360, le=360)  # degrees clockwise, about the box's middle
    clip: Polygon | None = None  # only what is inside shows; in fractions of the box
    more_clips: tuple[Polygon, ...] = Field(default=(), max_length=1000)  # its holes, and its separate parts
    veil: Veil | None = None
    feather: float = Field(default=0.0, ge=0, le=LONGEST_SIDE)  # it fades out over this width inside its outline

    @property
    def is_plain(self) -> bool:
        """Whether it is an upright rectangle with hard edges."""
        return not (self.angle or self.clip or self.feather or self.veil)

    @property
    def rings(self) -> tuple[Polygon, ...]:
        """Its outlines, in fractions of the box. What lies inside an odd number of them shows."""
        return (self.clip, *self.more_clips) if self.clip else (((0, 0), (1, 0), (1, 1), (0, 1)),)

    @property
    def middle(self) -> tuple[float, float]:
        return self.box[0] + self.box[2] / 2, self.box[1] + self.box[3] / 2

    @property
    def pixel_box(self) -> Box:
        x, y, width, height = self.box
        left, top = round(x), round(y)
        return left, top, max(1, round(x + width) - left), max(1, round(y + height) - top)

    @property
    def size(self) -> Size:
        return self.pixel_box[2:]

    def in_box(self, box: tuple[float, float, float, float], scale: float = 1.0) -> "Placement":
        """Return the same outline in another box, on a canvas that is `scale` times as large."""
        return self.model_copy(update={"box": box, "feather": self.feather * scale})

    def part(self, window: Window) -> "Placement":
        """Return the placement of a window of this box, given in fractions, which turns with it."""
        x, y, width, height = self.pixel_box
        left, top, right, bottom = window
        offset = complex(width * (left + right - 1), height * (top + bottom - 1)) / 2
        middle = complex(x + width / 2, y + height / 2) + offset * 1j ** (self.angle / 90)  # 1j is a quarter turn
        width_of_part, height_of_part = width * (right - left), height * (bottom - top)
        return self.in_box(
            (middle.real - width_of_part / 2, middle.imag - height_of_part / 2, width_of_part, height_of_part)
        )


UNPLACED = Placement(box=(0, 0, 1, 1))  # of an item that is yet to be laid out


class PhotoItem(Checked):
    kind: Literal["photo"] = "photo"
    id: Id
    photo_id: Id
    placement: Placement = UNPLACED
    direction: Direction = Direction()
    warp: StoredWarp | None = None  # from a plan; it is used for as long as nothing else is asked of the photo

    @property
    def is_placed(self) -> bool:
        return self.placement != UNPLACED

    def at(self, placement: Placement) -> "PhotoItem":
        return self.model_copy(update={"placement": placement})

    def directed(self, **changes: object) -> "PhotoItem":
        return self.model_copy(update={"direction": self.direction.changed(**changes)})


class TextStyle(TextLook):
    size: Share | None = None  # of the canvas's short side; by default, or if that is too large, as large as fits


class TextItem(Checked):
    """Text that wraps within its box."""

    kind: Literal["text"] = "text"
    id: Id
    placement: Placement
    text: Prose
    style: TextStyle = TextStyle()


Item = Annotated[PhotoItem | TextItem, Field(discriminator="kind")]
