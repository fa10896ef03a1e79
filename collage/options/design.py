"""The options of a retargeted photo and of a collage."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, model_validator

from carriers.methods.registry import CHOOSERS, NAMES
from carriers.sizes import Size, check_size
from collage.options.checked import ANY_CASE, Checked, Line
from collage.options.directions import Carrier, Direction
from collage.options.layouts import LAYOUTS, LayoutName, TemplateText
from collage.options.sizes import parse_length, parse_size

DPI = 300
SIZES = "Pixels (1920x1080), paper (A4, 'A4 landscape', 8x10in, 30x20cm) or a preset (story, instagram, 4k)."


def checked_size(value: Any, info: ValidationInfo) -> Size:
    return check_size(parse_size(value, info.data.get("dpi", DPI)))


def _length(value: Any, info: ValidationInfo) -> Any:
    return parse_length(value, info.data.get("dpi", DPI))


def _colour(text: str) -> str:
    """Return "transparent", or a colour as #rrggbb or #rrggbbaa."""
    from PIL import ImageColor

    if text in ("transparent", "none"):
        return "transparent"
    try:
        bare = len(text) in (3, 6) and set(text) <= set("0123456789abcdef")  # a shell takes # for a comment
        return "#" + bytes(ImageColor.getrgb("#" + text if bare else text.replace(" ", ""))).hex()
    except ValueError:
        raise ValueError(f"Give a colour, such as white or #204060, or transparent, not {text!r}.") from None


PixelSize = Annotated[tuple[int, int], BeforeValidator(checked_size, json_schema_input_type=str)]
Length = Annotated[int, Field(ge=0, le=30_000), BeforeValidator(_length, json_schema_input_type=str)]
Colour = Annotated[str, ANY_CASE, AfterValidator(_colour)]


class RetargetOptions(Checked):
    dpi: int = Field(DPI, ge=10, le=4800, description="Pixels to the inch, for sizes on paper and in the file.")
    size: PixelSize = Field(description=SIZES)
    carrier: Carrier = Field("auto", description=f"How a photo is fitted: {', '.join(CHOOSERS + NAMES)}.")


class Design(RetargetOptions):
    """The look of a collage. A plan stores this."""

    size: PixelSize = Field((3600, 2400), description=SIZES)
    layout: LayoutName = Field("auto", description=f"{', '.join(LAYOUTS)}, or a template.")
    template: TemplateText = Field("", description="A template's text, as the layout.")
    order: Annotated[Literal["free", "given", "time"], ANY_CASE] = Field(
        "free", description="free, or keep the order: given, or time (of capture)."
    )
    placement: Annotated[Literal["optimal", "average", "greedy", "blind"], ANY_CASE] = Field(
        "optimal", description="optimal, or for comparison average, greedy or blind."
    )
    seed: int = Field(0, ge=0, lt=2**63, description="Another seed gives another arrangement.")
    gap: Length = Field(0, description="Between the photos: pixels, or a length such as 3mm.")
    margin: Length | None = Field(None, description="Around the photos. By default, the gap.")
    corners: Length = Field(0, description="The radius of each photo's corners.")
    bleed: Length = Field(0, description="Added on every side, for the printer to trim.")
    background: Colour = Field("#ffffff", description="A colour, or transparent.")
    title: Line = Field("", description="A line above the photos.")
    captions: Annotated[Literal["none", "name", "date"], ANY_CASE] = Field(
        "none", description="Caption every photo with its name or date."
    )

    @property
    def full_size(self) -> Size:
        return self.size[0] + 2 * self.bleed, self.size[1] + 2 * self.bleed

    def resized(
        self, size: Size | str | None = None, dpi: int | None = None, exact: Mapping[str, float] | None = None
    ) -> tuple[Self, dict[str, float]]:
        """Return the same look at another size, and its lengths before rounding.

        Lengths scale with the size, but the bleed keeps its width on paper. Pass the `exact` lengths that came with
        this design, so that a series of sizes does not add up its roundings.
        """
        target = RetargetOptions.checked(size=size or self.size, dpi=dpi or self.dpi)
        scale = math.sqrt(math.prod(target.size) / math.prod(self.size))
        factors = {"gap": scale, "margin": scale, "corners": scale, "bleed": target.dpi / self.dpi}
        scaled = {}
        for name, length in self.model_dump(include=set(factors)).items():
            if length:
                known = (exact or {}).get(name, length)
                scaled[name] = factors[name] * (known if _whole_pixels(known) == length else length)
        lengths = {name: _whole_pixels(length) for name, length in scaled.items()}
        return self.changed(size=target.size, dpi=target.dpi, **lengths), scaled

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        check_size(self.full_size)
        if self.template and self.layout != "auto":
            raise ValueError(f"Give a template or the layout {self.layout}, not both.")
        return self


class CollageOptions(Design):
    pick: int | None = Field(None, ge=1, description="Use only this many photos: the best and most varied.")
    per_page: int | None = Field(None, ge=1, description="Spread the photos over pages of at most this many.")
    directions: dict[int | str, Direction] = Field({}, description="By a photo's name, or its index from 0.")

    @property
    def design(self) -> Design:
        return Design.model_construct(**{name: getattr(self, name) for name in Design.model_fields})


def _whole_pixels(length: float) -> int:
    return max(1, round(length))
