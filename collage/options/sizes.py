"""Sizes and lengths as people type them: pixels, paper, or the name of a screen."""

import re
from typing import Any

PER_INCH = {"mm": 25.4, "cm": 2.54, "pt": 72.0, "in": 1.0, "inch": 1.0, "inches": 1.0, '"': 1.0}
PRESETS = {
    "a0": "841x1189mm",
    "a1": "594x841mm",
    "a2": "420x594mm",
    "a3": "297x420mm",
    "a4": "210x297mm",
    "a5": "148x210mm",
    "a6": "105x148mm",
    "letter": "8.5x11in",
    "legal": "8.5x14in",
    "tabloid": "11x17in",
    "4r": "4x6in",
    "5r": "5x7in",
    "6r": "6x8in",
    "8r": "8x10in",
    "11r": "11x14in",
    "postcard": "105x148mm",
    "poster": "50x70cm",
    "booksmall": "8x6in",
    "book": "11x8.5in",
    "booklarge": "13x11in",
    "booksquare": "8x8in",
    "booksquarelarge": "12x12in",
    "hd": "1920x1080",
    "1080p": "1920x1080",
    "qhd": "2560x1440",
    "4k": "3840x2160",
    "phone": "1170x2532",
    "square": "1080x1080",
    "instagram": "1080x1350",
    "story": "1080x1920",
    "facebook": "1200x630",
    "facebookcover": "1640x624",
    "xpost": "1600x900",
    "xheader": "1500x500",
    "linkedinbanner": "1584x396",
    "pinterest": "1000x1500",
    "youtube": "1280x720",
}
LARGEST_PRINT = 45  # with no unit, sides up to this may be meant in inches or centimetres, as may these posters'
POSTERS = {(40, 50), (40, 60), (45, 60), (50, 50), (50, 70), (50, 75), (60, 60), (60, 80), (60, 90), (70, 100)}
ICONS = (16, 24, 32, 40)  # a square with such a side is meant in pixels
_LENGTH = r'(\d{1,9}(?:\.\d*|,\d\d?)?(?:e\+0?\d)?|\.\d+)(px|pt|mm|cm|inches|inch|in|")?'


def plain_name(text: str) -> str:
    """Spell a size as `PRESETS` does."""
    return re.sub(r"\s+|(?<=[a-z\d])[-_](?=[a-z])", "", text.lower())


def parse_share(value: Any) -> float | None:
    """Return the share that a text such as "2.5%" means, or None for any other value."""
    match = isinstance(value, str) and re.fullmatch(r"(\d{1,2}(?:[.,]\d*)?|\.\d+)\s*%", value.strip())
    return float(match[1].replace(",", ".")) / 100 if match else None


def parse_size(value: Any, dpi: int, *, may_be_poster: bool = False) -> Any:
    """Turn text into a width and a height in pixels. Anything else passes through.

    A size with no unit that could be a print's, in inches or centimetres, gets a question.

    >>> parse_size("1920 × 1080", 300), parse_size("A4 landscape", 300), parse_size("8x10in", 100)
    ((1920, 1080), (3508, 2480), (800, 1000))
    """
    if not isinstance(value, str):
        return value
    sides = _sides(value)
    (width, unit), (height, _) = sides
    is_icon = width == height and width in ICONS
    is_poster = may_be_poster and (width, height) in POSTERS
    is_print = is_poster or 0 < min(width, height) <= max(width, height) <= LARGEST_PRINT
    if is_print and not (unit or is_icon):
        size = f"{width:g}x{height:g}"
        raise ValueError(f"Is {size} in inches or in centimetres? Give its unit: {size}in, {size}cm or {size}px.")
    return tuple(_pixels(number, unit, dpi) for number, unit in sides)


def parse_length(value: Any, dpi: int) -> Any:
    """Turn text such as "12" or "3mm" into pixels. Anything else passes through."""
    return _pixels(*_length(value), dpi) if isinstance(value, str) else value


def size_in_inches(text: str) -> tuple[float, ...]:
    """Return the width and height of a size on paper, unrounded. Any other text gives nothing."""
    try:
        return tuple(number / PER_INCH[unit or ""] for number, unit in _sides(text))
    except (ValueError, KeyError):
        return ()


def length_in_inches(text: str) -> tuple[float, ...]:
    """Like `size_in_inches`, for one length."""
    try:
        number, unit = _length(text)
        return (number / PER_INCH[unit or ""],)
    except (ValueError, KeyError):
        return ()


def _sides(value: str) -> list[tuple[float, str | None]]:
    """Return the width and the height, each with its unit."""
    text = plain_name(value)
    name = text.removesuffix("landscape").removesuffix("portrait")
    match = re.fullmatch(f"{_LENGTH}[x×*]{_LENGTH}", PRESETS.get(name, name))
    if not match:
        raise ValueError(
            f"Write it in pixels (1920x1080), as paper (A4, A4 landscape, 8x10in, 30x20cm) or as a preset, not "
            f"{value!r}. The presets are {', '.join(PRESETS)}."
        )
    sides = [(_number(match[1]), match[2] or match[4]), (_number(match[3]), match[4] or match[2])]
    if name != text:
        sides.sort(key=lambda side: side[0] / PER_INCH.get(side[1], 1), reverse=text.endswith("landscape"))
    return sides


def _length(value: str) -> tuple[float, str | None]:
    match = re.fullmatch(_LENGTH, "".join(value.lower().split()))
    if not match:
        raise ValueError(f"Write it in pixels or with a unit, such as 12, 3mm, 0.125in or 2%, not {value!r}.")
    return _number(match[1]), match[2]


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _pixels(number: float, unit: str | None, dpi: int) -> int:
    if unit in PER_INCH:
        return round(number / PER_INCH[unit] * dpi)
    if number != int(number):
        raise ValueError(f"Pixels are whole numbers. Give {number} a unit: mm, cm or in.")
    return int(number)
