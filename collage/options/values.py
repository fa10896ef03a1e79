"""The kinds of value that many options take: sizes, lengths and colours."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo

from carriers.sizes import Size, check_size
from collage.options.checked import ANY_CASE
from collage.options.sizes import parse_length, parse_share, parse_size

DPI = 300
SIZES = "Pixels (1920x1080), paper (A4, 'A4 landscape', 8x10in, 30x20cm) or a preset (story, instagram, 4k)."


def checked_size(value: Any, info: ValidationInfo) -> Size:
    return check_size(parse_size(value, info.data.get("dpi", DPI)))


def checked_canvas(value: Any, info: ValidationInfo) -> Size:
    """A retargeted photo may be a thumbnail of 60x60 pixels, but a collage will not."""
    return check_size(parse_size(value, info.data.get("dpi", DPI), may_be_poster=True))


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
CanvasSize = Annotated[tuple[int, int], BeforeValidator(checked_canvas, json_schema_input_type=str)]
Dpi = Annotated[int, Field(ge=10, le=4800, description="Pixels to the inch, for sizes on paper and in the file.")]
Quality = Annotated[int | None, Field(ge=1, le=100, description="Of a JPEG, WebP or AVIF, from 1 to 100.")]
Length = Annotated[int, Field(ge=0, le=30_000), BeforeValidator(_length, json_schema_input_type=str)]
Edge = Annotated[int | str, BeforeValidator(_edge, json_schema_input_type=str)]
Colour = Annotated[str, ANY_CASE, AfterValidator(_colour)]
