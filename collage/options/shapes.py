"""The values that the option `shape` takes."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

SHAPES = (
    *("heart", "circle", "star", "oval", "ring", "diamond", "hexagon", "triangle"),
    *("flower", "clover", "cloud", "moon", "house", "tree", "balloon", "butterfly"),
)
MOST_CHARACTERS = 200_000


def is_outline(text: str) -> bool:
    """Tell whether a text is a polygon as well-known text (WKT), which is how a picture's outline is kept."""
    return bool(re.match(r"\s*(MULTI)?POLYGON\s*\(\s*\(", text, re.IGNORECASE))


def _shape(text: str) -> str:
    name = text.strip().lower()
    if name in ("", "none"):
        return ""
    if not (name in SHAPES or is_outline(text)):
        raise ValueError(f"Choose {', '.join(SHAPES)}, or a picture of a silhouette, not {text!r:.80}.")
    return name if name in SHAPES else text


Shape = Annotated[str, Field(max_length=MOST_CHARACTERS), AfterValidator(_shape)]
