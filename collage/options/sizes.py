"""Sizes and lengths as people type them: pixels, paper, or the name of a screen."""

import re
from typing import Any

PER_INCH = {"mm": 25.4, "cm": 2.54, "in": 1.0, "inch": 1.0, "inches": 1.0, '"': 1.0}
PRESETS = {
    "a2": "420x594mm",
    "a3": "297x420mm",
    "a4": "210x297mm",
    "a5": "148x210mm",
    "a6": "105x148mm",
    "letter": "8.5x11in",
    "legal": "8.5x14in",
    "tabloid": "11x17in",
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
_LENGTH = r'(\d{1,9}(?:\.\d*|,\d\d?)?|\.\d+)(px|mm|cm|inches|inch|in|")?'


def plain_name(text: str) -> str:
    """Spell a size as `PRESETS` does."""
    return re.sub(r"\s+|(?<=[a-z\d])[-_](?=[a-z])", "", text.lower())


def parse_share(value: Any) -> float | None:
    """Return the share that a text such as "2.5%" means, or None for any other value."""
    match = isinstance(value, str) and re.fullmatch(r"(\d{1,2}(?:[.,]\d*)?|\.\d+)\s*%", value.strip())
    return float(match[1].replace(",", ".")) / 100 if match else None


def parse_size(value: Any, dpi: int) -> Any:
    """Turn text into a width and a height in pixels. Anything else passes through.

    >>> parse_size("1920 × 1080", 300), parse_size("A4 landscape", 300), parse_size("8x10in", 100)
    ((1920, 1080), (3508, 2480), (800, 1000))
    """
    if not isinstance(value, str):
        return value
    text = plain_name(value)
    name = text.removesuffix("landscape").removesuffix("portrait")
    match = re.fullmatch(f"{_LENGTH}[x×*]{_LENGTH}", PRESETS.get(name, name))
    if not match:
        raise ValueError(
            f"Write it in pixels (1920x1080), as paper (A4, A4 landscape, 8x10in, 30x20cm) or as a preset, not "
            f"{value!r}. The presets are {', '.join(PRESETS)}."
        )
    size = _pixels(match[1], match[2] or match[4], dpi), _pixels(match[3], match[4] or match[2], dpi)
    return size if name == text else tuple(sorted(size, reverse=text.endswith("landscape")))


def parse_length(value: Any, dpi: int) -> Any:
    """Turn text such as "12" or "3mm" into pixels. Anything else passes through."""
    if not isinstance(value, str):
        return value
    match = re.fullmatch(_LENGTH, "".join(value.lower().split()))
    if not match:
        raise ValueError(f"Write it in pixels or with a unit, such as 12, 3mm, 0.125in or 2%, not {value!r}.")
    return _pixels(match[1], match[2], dpi)


def _pixels(number: str, unit: str | None, dpi: int) -> int:
    if unit in PER_INCH:
        return round(float(number.replace(",", ".")) / PER_INCH[unit] * dpi)
    if not number.isdigit():
        raise ValueError(f"Pixels are whole numbers. Give {number} a unit: mm, cm or in.")
    return int(number)
