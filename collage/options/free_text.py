"""Text that the user puts anywhere on a page."""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from collage.options.checked import ANY_CASE, Checked, from_json
from collage.options.directions import Fraction
from collage.options.text import TYPEFACES, Align, Prose
from collage.options.values import Colour

MOST_TEXTS = 2_000
Share = Annotated[float, Field(ge=0.001, le=1)]


def _typeface(name: str) -> str:
    if name and name not in TYPEFACES:
        raise ValueError(f"Choose {', '.join(TYPEFACES)}, not {name!r:.80}. A font's file is given as the option font.")
    return name


class TextLook(Checked):
    font: Annotated[str, ANY_CASE, AfterValidator(_typeface)] = ""  # by default, the design's
    colour: Colour | None = None  # by default black or white, whichever reads best
    align: Align = "centre"
    bold: bool = False
    label: bool = False  # whether it lies on a dark label


class FreeText(TextLook):
    """As the user asks for it. The box is x, y, width and height, in fractions of the trimmed page."""

    text: Prose
    box: tuple[Fraction, Fraction, Share, Share] = (0.1, 0.42, 0.8, 0.16)
    angle: float = Field(default=0.0, ge=-360, le=360)  # degrees clockwise
    page: int = 0  # an index; a book's cover is 0
    size: int | str | None = None  # pixels, or a length such as 12pt; by default, as large as fits


Texts = Annotated[
    tuple[FreeText, ...], Field(max_length=MOST_TEXTS), BeforeValidator(from_json, json_schema_input_type=str)
]
