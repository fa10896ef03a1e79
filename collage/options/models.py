"""The options of a job, validated in one place for every front end."""

import math
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from PIL import ImageColor
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from carriers.backend.device import Device, device_namespace
from carriers.methods.registry import check_name
from carriers.sizes import Size, check_size
from collage.errors import CollageError, conflict
from collage.layout import templates
from collage.options.sizes import parse_length, parse_size

DPI = 300
LAYOUTS = ("auto", "rows", "columns", "grid", "hero")
MOST_ZOOM, MOST_WEIGHT = 8, 8
SIZES = "Pixels (1920x1080), paper (A4, 8x10in, 30x20cm) or a preset (story)."


def layout_names() -> list[str]:
    return [*LAYOUTS, *templates.built_in()]


def checked_size(value: Any, info: ValidationInfo) -> Size:
    return check_size(parse_size(value, info.data.get("dpi", DPI)))


def _length(value: Any, info: ValidationInfo) -> Any:
    return parse_length(value, info.data.get("dpi", DPI))


def _usable(device: Device) -> Device:
    device_namespace(device)
    return device


def _layout(name: str) -> str:
    if name not in LAYOUTS and name not in templates.built_in():
        raise ValueError(f"Choose {', '.join(layout_names())}, or a template file, not {name!r}.")
    return name


def _template(text: str) -> str:
    if text:
        templates.parse(text)
    return text


def _colour(text: str) -> str:
    """Return "transparent", or a colour as #rrggbb or #rrggbbaa."""
    if text in ("transparent", "none"):
        return "transparent"
    try:
        bare = len(text) in (3, 6) and set(text) <= set("0123456789abcdef")  # a shell takes # for a comment
        return "#" + bytes(ImageColor.getrgb("#" + text if bare else text.replace(" ", ""))).hex()
    except ValueError:
        raise ValueError(f"Give a colour, such as white or #204060, or transparent, not {text!r}.") from None


def one_line(text: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", text).split())


ANY_CASE = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
PixelSize = Annotated[tuple[int, int], BeforeValidator(checked_size, json_schema_input_type=str)]
Length = Annotated[int, Field(ge=0, le=30_000), BeforeValidator(_length, json_schema_input_type=str)]
Carrier = Annotated[str, ANY_CASE, AfterValidator(check_name)]
Line = Annotated[str, Field(max_length=300), AfterValidator(one_line)]
Fraction = Annotated[float, Field(ge=0, le=1)]


class Checked(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def checked(cls, /, **values: Any) -> Self:
        """Build it, or raise a `CollageError` that names each bad value."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise CollageError("\n".join(map(explain, error.errors()[:20]))) from None

    def changed(self, **changes: Any) -> Self:
        return self.checked(**{**dict(self), **changes})


class MachineOptions(Checked):
    """How this machine works. None of it is stored in a plan or taken from an HTTP client."""

    cache: bool = True
    device: Annotated[Device, ANY_CASE, AfterValidator(_usable)] = "auto"
    model_dir: Path | None = None


class RetargetOptions(Checked):
    dpi: int = Field(DPI, ge=10, le=4800, description="Pixels to the inch, for sizes on paper and in the file.")
    size: PixelSize = Field(description=SIZES)
    carrier: Carrier = Field("auto", description="How a photo is fitted to its cell.")


class Direction(Checked):
    """What the user asks of one photo."""

    cell: Annotated[int, Field(ge=1)] | None = None  # pins it; cells count from 1 in reading order
    weight: float = Field(default=1.0, ge=1 / MOST_WEIGHT, le=MOST_WEIGHT)  # its area beside the others'
    uncut: bool = False
    locked: bool = False  # it keeps its cell when the rest are shuffled
    carrier: Carrier | None = None
    zoom: float = Field(default=1.0, ge=1, le=MOST_ZOOM)
    pan: tuple[Fraction, Fraction] | None = None  # the point of the photo that lies in the cell's middle
    caption: Line = ""
    keep: tuple[tuple[Fraction, Fraction, Fraction], ...] = Field(default=(), max_length=5000)  # discs: x, y, radius

    @property
    def framed(self) -> bool:
        return self.zoom > 1 or self.pan is not None

    @model_validator(mode="after")
    def _agree(self) -> Self:
        framing = "panned or zoomed" if self.framed else ""
        carrier = "" if self.carrier in (None, "auto") else f"fitted by {self.carrier}"
        if self.uncut and (framing or self.carrier not in (None, "auto", "pad", "scale")):
            raise conflict(["the photo is to be uncut", f"it is {framing or carrier}"])
        if framing and self.carrier not in (None, "auto", "crop"):
            raise conflict([f"the photo is {carrier}", f"it is {framing}, which crops"])
        return self


class Design(RetargetOptions):
    """The look of a collage. A plan stores this."""

    size: PixelSize = Field((3600, 2400), description=SIZES)
    layout: Annotated[str, ANY_CASE, AfterValidator(_layout)] = Field(
        "auto", description="auto, rows, columns, grid, hero, or a built-in template's name."
    )
    template: Annotated[str, AfterValidator(_template)] = Field("", description="A template's text, as the layout.")
    order: Annotated[Literal["free", "given", "time"], ANY_CASE] = "free"
    placement: Annotated[Literal["optimal", "greedy", "blind"], ANY_CASE] = "optimal"
    seed: int = Field(0, ge=0, lt=2**63, description="Another seed gives another arrangement.")
    gap: Length = Field(0, description="Between the photos: pixels, or a length such as 3mm.")
    margin: Length | None = Field(None, description="Around the photos. By default, the gap.")
    corners: Length = Field(0, description="The radius of each photo's corners.")
    bleed: Length = Field(0, description="Added on every side, for the printer to trim.")
    background: Annotated[str, ANY_CASE, AfterValidator(_colour)] = Field(
        "#ffffff", description="A colour, or transparent."
    )
    title: Line = ""
    captions: Annotated[Literal["none", "name", "date"], ANY_CASE] = "none"

    @property
    def full_size(self) -> Size:
        return self.size[0] + 2 * self.bleed, self.size[1] + 2 * self.bleed

    def resized(self, size: Size | str | None = None, dpi: int | None = None) -> Self:
        """Return the same look at another size. Lengths scale with it, but the bleed keeps its width on paper."""
        target = RetargetOptions.checked(size=size or self.size, dpi=dpi or self.dpi)
        scale = math.sqrt(math.prod(target.size) / math.prod(self.size))
        lengths = {name: getattr(self, name) for name in ("gap", "margin", "corners")}
        scaled = {name: length and max(1, round(length * scale)) for name, length in lengths.items()}
        return self.changed(size=target.size, dpi=target.dpi, bleed=round(self.bleed * target.dpi / self.dpi), **scaled)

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


def with_template_file(options: dict[str, Any], folder: Path = Path()) -> dict[str, Any]:
    """If the layout names a file, put its text in its place. Only front ends that may read the disk call this."""
    layout = options.get("layout")
    if not isinstance(layout, str | Path) or str(layout).strip().lower() in layout_names():
        return options
    path = folder / Path(layout).expanduser()
    if not (path.suffix or path.is_file()):
        return options
    templates.parse(text := templates.read(path))
    return options | {"layout": "auto", "template": text}


def explain(problem: Any) -> str:
    """Word one of pydantic's complaints."""
    where = " ".join(str(part) for part in problem["loc"] if part != "body")
    if problem["type"] == "extra_forbidden":
        return f"Unknown option {where}."
    if problem["type"] == "missing":
        return f"Missing {where}."
    reason = problem.get("ctx", {}).get("error") or f"{problem['msg']}, not {problem['input']!r:.80}."
    return f"Bad {where}. {reason}" if where else str(reason)
