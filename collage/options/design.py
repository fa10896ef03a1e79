"""The options of a retargeted photo and of a collage."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from carriers.sizes import Size, check_size
from collage.options.checked import ANY_CASE, Checked, Line, is_true
from collage.options.directions import CARRIERS, Carrier, Direction
from collage.options.free_text import Texts
from collage.options.layouts import LAYOUTS, OVERLAPPING, LayoutName, TemplateText
from collage.options.profiles import Profile
from collage.options.shapes import Shape
from collage.options.sites import checked_site, site_of
from collage.options.sizes import length_in_inches, size_in_inches
from collage.options.text import TYPEFACES, Align, Font, Language, Words, spelt, system_language
from collage.options.values import DPI, SIZES, CanvasSize, Colour, Dpi, Edge, Length, PixelSize, Quality

SCALING = (  # with the canvas
    *("gap", "margin", "corners", "background_blur", "border", "lower_edge", "shadow"),
    *("binding", "title_size", "caption_size"),
)
AS_TYPED = ("size_on_paper", "bleed_on_paper")  # fields that follow from others, and that no user gives
BOOK_GAP = "1.4%"
BOOK_LAYOUTS = ("auto", "rows", "columns", "grid", *OVERLAPPING)
MOST_PAGES = 2_000


class RetargetOptions(Checked):
    dpi: Dpi = DPI
    size: PixelSize = Field(description=SIZES)
    carrier: Carrier = Field("auto", description=CARRIERS)
    size_on_paper: Line = Field("", description="Set from the size: its measure, which pixels would round.")

    @property
    def inches(self) -> tuple[float, ...]:
        """The width and the height of a print, once it is trimmed."""
        return self._on_paper(self.size, size_in_inches(self.size_on_paper))

    def _on_paper(self, pixels: tuple[int, ...], typed: tuple[float, ...]) -> tuple[float, ...]:
        """Return the inches that were typed, if these pixels still stand for them."""
        holds = typed and all(abs(length * self.dpi - count) < 1 for length, count in zip(typed, pixels, strict=True))
        return typed if holds else tuple(count / self.dpi for count in pixels)

    @model_validator(mode="before")
    @classmethod
    def _with_measures(cls, given: Any) -> Any:
        for name, inches in ("size", size_in_inches), ("bleed", length_in_inches):
            typed = given.get(name) if isinstance(given, dict) and name in cls.model_fields else None
            if isinstance(typed, str):
                given = given | {f"{name}_on_paper": typed if inches(typed) else ""}
        return given


class Design(RetargetOptions):
    """The look of a collage. A plan stores this."""

    size: CanvasSize = Field((3600, 2400), description=SIZES)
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
    bleed_on_paper: Line = Field("", description="Set from the bleed: its measure, which pixels would round.")
    crop_marks: bool = Field(False, description="In a PDF, mark where to trim, outside the bleed.")
    profile: Profile = Field("", repr=False, description="Convert to the printer's ICC profile, RGB or CMYK: a file.")
    quality: Quality = None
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
    keep_clear: Annotated[str, AfterValidator(checked_site)] | None = Field(
        None, description="Keep faces and text from under a site's buttons. By default, that of the size's preset."
    )
    font: Font = Field("", repr=False, description=f"{', '.join(TYPEFACES)}, or a font's file.")
    language: Language = Field("", description="Of dates, such as en-GB or de. By default, the system's.")
    title: Words = Field("", description="The title. In a book it is on the cover alone.")
    subtitle: Words = Field("", description="Smaller text under the title.")
    title_position: Annotated[Literal["auto", "above", "below", "on", "cell"], spelt(beneath="below")] = Field(
        "auto", description="above, below, on (the picture, where it hides least) or cell (one of its own)."
    )
    title_size: Length | None = Field(None, description="The title's type size, such as 36pt.")
    title_colour: Colour | None = Field(None, description="By default black or white, whichever reads best.")
    title_align: Align | None = Field(None, description="left, centre or right.")
    captions: Annotated[Literal["none", "name", "date", "description"], ANY_CASE] = Field(
        "none", description="Caption photos with their name, date or description."
    )
    caption_position: Annotated[Literal["auto", "on", "beneath"], spelt(below="beneath")] = Field(
        "auto", description="on the photos, or beneath them. By default, on them unless that covers a head."
    )
    caption_size: Length | None = Field(None, description="The captions' type size, such as 9pt.")
    caption_colour: Colour | None = Field(None, description="By default black or white, whichever reads best.")
    book: bool = Field(False, description="Make a photo book: a cover, and pages that follow the occasions.")
    binding: Length | None = Field(None, description="Added to a book's margin at the fold.")
    page_numbers: Annotated[Literal["outer", "centre", "none"], spelt(center="centre")] = Field(
        "outer", description="Where a book's pages are numbered: outer, centre or none."
    )

    @property
    def bleed_inches(self) -> float:
        return self._on_paper((self.bleed,), length_in_inches(self.bleed_on_paper))[0]

    @property
    def has_title(self) -> bool:
        return bool(self.title or self.subtitle)

    @property
    def has_title_cell(self) -> bool:
        return self.has_title and self.title_position == "cell" and not self.book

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
        target = Design.checked(size=size or self.size, dpi=dpi or self.dpi)
        scale = math.sqrt(math.prod(target.size) / math.prod(self.size))
        factors = dict.fromkeys(SCALING, scale) | {"bleed": target.dpi / self.dpi}
        scaled = {}
        for name, length in self.model_dump(include=set(factors)).items():
            if length and isinstance(length, int):
                known = (exact or {}).get(name, length)
                scaled[name] = factors[name] * (known if _whole_pixels(known) == length else length)
        lengths = {name: _whole_pixels(length) for name, length in scaled.items()}
        is_same_shape = abs(target.size[0] * self.size[1] / (target.size[1] * self.size[0]) - 1) < 0.01
        site = self.keep_clear if is_same_shape and site_of(size) == "none" else site_of(size)
        paper = target.size_on_paper or self.size_on_paper
        return self.changed(size=target.size, dpi=target.dpi, size_on_paper=paper, keep_clear=site, **lengths), scaled

    @model_validator(mode="before")
    @classmethod
    def _with_implied(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        implied = {"keep_clear": given.get("keep_clear") or site_of(given.get("size"))}
        if given.get("columns") and given.get("layout") in (None, "auto"):
            implied["layout"] = "grid"
        is_book = is_true(given.get("book")) or bool(given.get("pages"))
        if is_book:
            is_free = str(given.get("order", "free")).strip().lower() == "free"
            implied |= {"book": True, "order": "time" if is_free else given["order"], "gap": given.get("gap", BOOK_GAP)}
        if (is_book or str(given.get("captions")).strip().lower() == "date") and not given.get("language"):
            implied["language"] = system_language()  # a plan then reads the same on every machine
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
        if self.has_title_cell and (self.has_shape or self.layout in OVERLAPPING):
            raise ValueError("A shape, a pile or a blend has no cell for a title. Put it above, below or on it.")
        if self.book and (self.has_shape or self.template or self.layout not in BOOK_LAYOUTS):
            raise ValueError(f"A book takes no shape or template. Choose the layout {', '.join(BOOK_LAYOUTS)}.")
        return self


class CollageOptions(Design):
    style: str = Field("", description="A built-in look, such as polaroid, or a TOML file of options.")
    gaps_for: int | None = Field(
        None, ge=1, description="With more photos on a page than this, gaps and corners shrink."
    )
    repeat: bool = Field(False, description="Repeat photos if there are too few for the shape.")
    pick: int | None = Field(None, ge=1, description="Use only this many photos: the best and most varied.")
    per_page: int | None = Field(None, ge=1, description="Spread the photos over pages of at most this many.")
    pages: int | None = Field(None, ge=1, le=MOST_PAGES, description="A book of this many pages, the cover included.")
    texts: Texts = Field((), description="Free text: a list, each with its text, box and page.")
    directions: dict[int | str, Direction] = Field({}, description="By a photo's name, or its index from 0.")

    @property
    def is_paged(self) -> bool:
        return self.book or self.per_page is not None

    @property
    def design(self) -> Design:
        return Design.model_construct(**{name: getattr(self, name) for name in Design.model_fields})


def _whole_pixels(length: float) -> int:
    return max(1, round(length))
