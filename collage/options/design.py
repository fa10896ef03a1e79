"""The options of a retargeted photo and of a collage."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, model_validator

from carriers.methods.registry import CHOOSERS, NAMES
from carriers.sizes import Size, check_size
from collage.options.checked import ANY_CASE, Checked, Line
from collage.options.directions import Carrier, Direction
from collage.options.layouts import LAYOUTS, OVERLAPPING, LayoutName, TemplateText
from collage.options.shapes import Shape
from collage.options.sites import OVERLAYS
from collage.options.sizes import parse_length, parse_share, parse_size, plain_name

DPI = 300
SCALING = ("gap", "margin", "corners", "background_blur", "border", "lower_edge", "shadow")  # with the canvas
SIZES = "Pixels (1920x1080), paper (A4, 'A4 landscape', 8x10in, 30x20cm) or a preset (story, instagram, 4k)."


def checked_size(value: Any, info: ValidationInfo) -> Size:
    return check_size(parse_size(value, info.data.get("dpi", DPI)))


def _length(value: Any, info: ValidationInfo) -> Any:
    share = parse_share(value)
    if share is not None:
        return round(share * min(info.data.get("size", (0, 0))))
    return parse_length(value, info.data.get("dpi", DPI))


def _edge(value: Any, info: ValidationInfo) -> int | str:
    """A share stays one, since it is of each photo's own size."""
    share = parse_share(value)
    length = parse_length(value, info.data.get("dpi", DPI)) if share is None else 0
    if not (isinstance(length, int | float) and 0 <= length <= 30_000 and length == int(length)):
        raise ValueError(f"Give whole pixels up to 30000, a length such as 3mm or a share such as 4%, not {value!r}.")
    return int(length) if share is None else f"{100 * share:g}%"


def _site(name: str) -> str:
    if plain_name(name) not in OVERLAYS:
        raise ValueError(f"Choose {', '.join(OVERLAYS)}, not {name!r}.")
    return plain_name(name)


def _site_of(size: Any) -> str:
    """Return the site whose preset a size is given as, or "none"."""
    return plain_name(size) if isinstance(size, str) and plain_name(size) in OVERLAYS else "none"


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
Edge = Annotated[int | str, BeforeValidator(_edge, json_schema_input_type=str)]
Colour = Annotated[str, ANY_CASE, AfterValidator(_colour)]


class RetargetOptions(Checked):
    dpi: int = Field(DPI, ge=10, le=4800, description="Pixels to the inch, for sizes on paper and in the file.")
    size: PixelSize = Field(description=SIZES)
    carrier: Carrier = Field("auto", description=f"How a photo is fitted: {', '.join(CHOOSERS + NAMES)}.")


class Design(RetargetOptions):
    """The look of a collage. A plan stores this."""

    size: PixelSize = Field((3600, 2400), description=SIZES)
    layout: LayoutName = Field("auto", description=f"{', '.join(LAYOUTS + OVERLAPPING)}, or a template.")
    template: TemplateText = Field("", description="A template's text, as the layout.")
    columns: int | None = Field(None, ge=1, le=2000, description="A grid of up to this many columns.")
    shape: Shape = Field("", description="Fill a shape: a name such as heart, or a picture of a silhouette.")
    shape_text: Annotated[Line, Field(max_length=40)] = Field("", description="Fill these letters or digits.")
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
    gradient: Colour | None = Field(None, description="A second colour, which the background turns to at the bottom.")
    background_blur: Length = Field(0, description="Blur the background photo or, without one, the first photo.")
    background_dim: float = Field(0.0, ge=0, le=1, description="Darken the background photo, from 0 to 1.")
    border: Edge | None = Field(None, description="Around each photo: a length, or a share of its short side, as 4%.")
    border_colour: Colour = Field("#ffffff", description="The border's colour.")
    lower_edge: Edge = Field(0, description="Added to the border below each photo. The caption goes there.")
    shadow: Edge | None = Field(None, description="How far each photo's shadow spreads.")
    tone: Annotated[Literal["colour", "mono", "sepia"], ANY_CASE] = Field(
        "colour", description="colour, mono or sepia."
    )
    logo_corner: Annotated[Literal["auto", "bottom-right", "bottom-left", "top-right", "top-left"], ANY_CASE] = Field(
        "auto", description="Where the logo goes, such as top-left. By default, where it covers no head."
    )
    keep_clear: Annotated[str, AfterValidator(_site)] | None = Field(
        None, description="Keep faces and text from under a site's buttons. By default, that of the size's preset."
    )
    title: Line = Field("", description="A line above the photos.")
    captions: Annotated[Literal["none", "name", "date"], ANY_CASE] = Field(
        "none", description="Caption every photo with its name or date."
    )

    @property
    def has_shape(self) -> bool:
        return bool(self.shape or self.shape_text)

    @property
    def full_size(self) -> Size:
        return self.size[0] + 2 * self.bleed, self.size[1] + 2 * self.bleed

    def thinned(self, gaps_for: int | None, count: int) -> Self:
        """Return it with a gap and corners that were meant for some photos, made to suit this many."""
        crowding = count * (2 if self.has_shape else 1) / (gaps_for or math.inf)  # a shape has about half the room
        if crowding <= 1:
            return self
        gap, corners = (math.ceil(length / math.sqrt(crowding)) for length in (self.gap, self.corners))
        return self.changed(gap=gap, corners=corners)

    def resized(
        self, size: Size | str | None = None, dpi: int | None = None, exact: Mapping[str, float] | None = None
    ) -> tuple[Self, dict[str, float]]:
        """Return the same look at another size, and its lengths before rounding.

        Lengths scale with the size, but the bleed keeps its width on paper. Pass the `exact` lengths that came with
        this design, so that a series of sizes does not add up its roundings.
        """
        target = RetargetOptions.checked(size=size or self.size, dpi=dpi or self.dpi)
        scale = math.sqrt(math.prod(target.size) / math.prod(self.size))
        factors = dict.fromkeys(SCALING, scale) | {"bleed": target.dpi / self.dpi}
        scaled = {}
        for name, length in self.model_dump(include=set(factors)).items():
            if length and isinstance(length, int):
                known = (exact or {}).get(name, length)
                scaled[name] = factors[name] * (known if _whole_pixels(known) == length else length)
        lengths = {name: _whole_pixels(length) for name, length in scaled.items()}
        is_same_shape = abs(target.size[0] * self.size[1] / (target.size[1] * self.size[0]) - 1) < 0.01
        site = self.keep_clear if is_same_shape and _site_of(size) == "none" else _site_of(size)
        return self.changed(size=target.size, dpi=target.dpi, keep_clear=site, **lengths), scaled

    @model_validator(mode="before")
    @classmethod
    def _with_implied(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        implied = {"keep_clear": given.get("keep_clear") or _site_of(given.get("size"))}
        if given.get("columns") and given.get("layout") in (None, "auto"):
            implied["layout"] = "grid"
        return given | implied

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        check_size(self.full_size)
        if self.template and self.layout != "auto":
            raise ValueError(f"Give a template or the layout {self.layout}, not both.")
        if self.columns and self.layout != "grid":
            raise ValueError(f"Only a grid takes a number of columns, not the layout {self.layout}.")
        if self.shape and self.shape_text:
            raise ValueError("Give a shape or a shape_text, not both.")
        if self.has_shape and (self.template or self.layout not in ("auto", "pile")):
            raise ValueError("A shape is cut into cells or holds a pile. Choose the layout auto or pile for it.")
        return self


class CollageOptions(Design):
    style: str = Field("", description="A built-in look, such as polaroid, or a TOML file of options.")
    gaps_for: int | None = Field(
        None, ge=1, description="With more photos on a page than this, gaps and corners shrink."
    )
    repeat: bool = Field(False, description="Repeat photos if there are too few for the shape.")
    pick: int | None = Field(None, ge=1, description="Use only this many photos: the best and most varied.")
    per_page: int | None = Field(None, ge=1, description="Spread the photos over pages of at most this many.")
    directions: dict[int | str, Direction] = Field({}, description="By a photo's name, or its index from 0.")

    @property
    def design(self) -> Design:
        return Design.model_construct(**{name: getattr(self, name) for name in Design.model_fields})


def _whole_pixels(length: float) -> int:
    return max(1, round(length))
