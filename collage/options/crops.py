"""The options of retargeted photos, whose sizes may follow from each photo's own."""

import re
from typing import Annotated, Any, NamedTuple, Self

from pydantic import BeforeValidator, Field, PlainValidator, ValidationInfo, field_validator, model_validator

from carriers.sizes import Size, check_size
from collage.errors import CollageError
from collage.options.checked import Checked
from collage.options.directions import CARRIERS, Carrier
from collage.options.sizes import parse_length, parse_share, plain_name, size_in_inches
from collage.options.values import DPI, Dpi, Quality, checked_size

MOST_SIZES = 50
SIZES = "Pixels (300x200), a ratio (4:5), one side (400x, x300), paper (8x10in) or a preset (story)."
_NUMBER = r"(\d{1,5}(?:\.\d+)?)"


class CropSize(NamedTuple):
    """Both sides, one side, or a `ratio` of width over height. `name` is as it was typed."""

    name: str
    width: int | None = None
    height: int | None = None
    ratio: float | None = None

    @property
    def at_least(self) -> Size:
        """What is known of it without a photo."""
        return self.width or 1, self.height or 1

    def for_photo(self, source: Size) -> Size:
        """A ratio is as large as the photo allows, and one side keeps the photo's shape."""
        ratio = self.ratio or source[0] / source[1]
        if self.ratio:
            size = min(source[0], source[1] * ratio), min(source[1], source[0] / ratio)
        else:
            size = self.width or (self.height or 1) * ratio, self.height or (self.width or 1) / ratio
        try:
            return check_size([max(1, round(side)) for side in size])
        except ValueError as error:
            raise CollageError(f"Bad size {self.name}. {error}") from None

    def inches(self, size: Size, dpi: int) -> tuple[float, ...]:
        return size_in_inches(self.name) or (size[0] / dpi, size[1] / dpi)


def _crop_size(value: Any, info: ValidationInfo) -> CropSize:
    if isinstance(value, CropSize):
        return value
    text, dpi = plain_name(value) if isinstance(value, str) else "", info.data.get("dpi", DPI)
    ratio = re.fullmatch(f"{_NUMBER}[:/]{_NUMBER}", text)
    if ratio:
        if not (float(ratio[1]) and float(ratio[2])):
            raise ValueError(f"Both parts of a ratio must be more than 0, not {value!r}.")
        return CropSize(text, ratio=float(ratio[1]) / float(ratio[2]))
    side = re.fullmatch(r"(\d[^x×*]*|\d+px)[x×*](?<!px)|[x×*](\d.*)", text)
    if side:
        length, _ = check_size((parse_length(side[1] or side[2], dpi), 1))
        return CropSize(text, width=length) if side[1] else CropSize(text, height=length)
    width, height = checked_size(value, info)
    return CropSize(text or f"{width}x{height}", width, height)


def _point(value: Any) -> Any:
    parts = re.split(r"\s*[,;]\s*|\s+", value.strip()) if isinstance(value, str) else value
    try:
        x, y = (float(part) if parse_share(part) is None else parse_share(part) or 0 for part in parts)
        if 0 <= x <= 1 and 0 <= y <= 1:
            return x, y
    except (TypeError, ValueError):
        pass
    raise ValueError(f"Give X,Y in fractions of the photo's width and height, such as 0.3,0.5, not {value!r}.")


class CropOptions(Checked):
    dpi: Dpi = DPI
    size: list[Annotated[CropSize, PlainValidator(_crop_size, json_schema_input_type=str)]] = Field(
        min_length=1, max_length=MOST_SIZES, description=f"{SIZES} May be repeated."
    )
    carrier: Carrier = Field("auto", description=CARRIERS)
    focus: Annotated[Any, BeforeValidator(_point, json_schema_input_type=str)] | None = Field(
        None, description="Crop around this point: X,Y in fractions of the photo."
    )
    quality: Quality = None

    @field_validator("size")
    @classmethod
    def _once_each(cls, sizes: list[CropSize]) -> list[CropSize]:
        return list({size.name: size for size in sizes}.values())

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.focus and self.carrier not in ("auto", "crop"):
            raise ValueError(f"A focus places a crop, so the carrier cannot be {self.carrier}.")
        return self
