"""Set text with Typst, which shapes, orders and wraps it alike on every platform, as pixels or as a PDF."""

import functools
import io
import json
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import typst
from PIL import Image

from carriers.sizes import Size
from collage.text.fonts import FontSet

TEMPLATE = Path(__file__).with_name("blocks.typ")
LINE_HEIGHT = 1.22  # type sizes, as the template has it
REGULAR, BOLD = 400, 600
NO_LETTER = "\U0010ffff"  # no font has it, so it shows what a missing letter looks like


class Paragraph(NamedTuple):
    """Its size, the space `above` it and that added between its letters are in type sizes of its block."""

    text: str
    scale: float = 1.0
    weight: int = REGULAR
    above: float = 0.0
    tracking: float = 0.0


class Block(NamedTuple):
    """Text, and how it wraps. Lengths are in type sizes, so it wraps the same however large it is drawn."""

    paragraphs: tuple[Paragraph, ...]
    fonts: FontSet
    align: str = "start"  # or left, centre or right
    language: str = ""
    width: float = 1e4  # the most that a line may have
    balanced: bool = True  # whether wrapped lines are made about equally long
    breaks_words: bool = False  # whether a word that is wider than a line breaks

    @property
    def text(self) -> str:
        return "\n".join(paragraph.text for paragraph in self.paragraphs)

    @property
    def extent(self) -> tuple[float, float]:
        """The width and the height that it takes."""
        return _measured(self)[:2]

    @property
    def overflows(self) -> bool:
        return _measured(self)[2]


class Ink(NamedTuple):
    """Channels from 0 to 255, in a mode of Pillow's: RGBA, CMYK or L."""

    channels: tuple[int, ...]
    space: str = "RGBA"


class PlacedBlock(NamedTuple):
    """A block whose middle is at (x, y), turned clockwise by `angle` degrees. `size` is its type size."""

    block: Block
    x: float
    y: float
    size: float
    angle: float = 0.0
    ink: Ink = Ink((0, 0, 0, 255))


def pixels_of(placed: PlacedBlock, size: Size) -> np.ndarray:
    """Return a transparent picture with the block on it, as premultiplied RGBA."""
    [png] = _sheets([[placed]], size, "png")
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGBA").convert("RGBa"))


def pdf_of(pages: Sequence[Sequence[PlacedBlock]], size: tuple[float, float]) -> bytes:
    """Return a PDF that has only these blocks. Lengths are in points."""
    return _sheets(pages, size, "pdf")[0]


def missing_letters(text: str, fonts: FontSet) -> str:
    """Return the letters that no font has. They are left out when the text is set."""
    return _lacking(_lacking(_letters(text), fonts, False), fonts, True)


@functools.lru_cache(maxsize=8192)
def _measured(block: Block) -> tuple[float, float, bool]:
    found = _compiler({"measure": _described(block)}, _catalogue([block])).query("<extent>", "value", one=True)
    width, height, overflows = json.loads(found)
    return max(width, 0.01), height, overflows


def _sheets(pages: Sequence[Sequence[PlacedBlock]], size: tuple[float, float], kind: str) -> list[bytes]:
    def item(placed: PlacedBlock) -> dict[str, Any]:
        block = _described(placed.block) | {"extent": placed.block.extent}
        return placed._asdict() | {"block": block, "ink": placed.ink._asdict()}

    sheets = [{"width": size[0], "height": size[1], "items": list(map(item, page))} for page in pages]
    return _compiled({"sheets": sheets}, _catalogue(placed.block for page in pages for placed in page), kind)


def _compiled(job: dict[str, Any], catalogue: typst.Fonts, kind: Any) -> list[bytes]:
    found: Any = _compiler(job, catalogue).compile(format=kind, ppi=72, timestamp=0, pdf_tags=False)
    return found if isinstance(found, list) else [found]


def _compiler(job: dict[str, Any], catalogue: typst.Fonts) -> typst.Compiler:
    return typst.Compiler(TEMPLATE, TEMPLATE.parent, catalogue, sys_inputs={"job": json.dumps(job)})


def _catalogue(blocks: Iterable[Block]) -> typst.Fonts:
    """Every set has the built-in typefaces, so one with the user's own font serves all blocks."""
    blocks = list(blocks)
    fonts = max((block.fonts for block in blocks), key=lambda fonts: fonts.has_own)
    needs_system = any(_lacking(_letters(block.text), fonts, False) for block in blocks)
    return fonts.with_system if needs_system else fonts.built_in


def _described(block: Block) -> dict[str, Any]:
    missing, lines = missing_letters(block.text, block.fonts), []
    for paragraph in block.paragraphs:
        for number, text in enumerate(_without(paragraph.text, missing).split("\n")):
            above = 0.0 if number else paragraph.above
            lines.append(paragraph._asdict() | {"text": text or "\u00a0", "rtl": is_rtl(text), "above": above})
    fields = {name: getattr(block, name) for name in ("align", "width", "balanced", "breaks_words")}
    families = block.fonts.families(block.text, block.language)
    return fields | {"lines": lines, "families": families, "language": block.language.split("_")[0] or "en"}


def is_rtl(text: str) -> bool:
    """The first letter that has a direction decides, as Unicode prescribes."""
    directions = (kind for kind in map(unicodedata.bidirectional, text) if kind in ("L", "R", "AL"))
    return next(directions, "L") != "L"


def _without(text: str, missing: str) -> str:
    """A letter's accents go with it."""
    kept, is_dropped = [], False
    for letter in text:
        is_dropped = letter in missing or (is_dropped and unicodedata.category(letter).startswith("M"))
        if not is_dropped:
            kept.append(letter)
    return "".join(kept)


def _letters(text: str) -> str:
    """Return each letter once that shows, and that a font might lack."""

    def shows(letter: str) -> bool:
        is_selector = "VARIATION SELECTOR" in unicodedata.name(letter, "")
        return not (letter.isascii() or is_selector or unicodedata.category(letter) in ("Zs", "Zl", "Zp", "Cf", "Cc"))

    return "".join(filter(shows, dict.fromkeys(text)))


@functools.lru_cache(maxsize=4096)
def _lacking(letters: str, fonts: FontSet, with_system: bool) -> str:
    """Set each letter on a sheet of its own, and return those that look like `NO_LETTER`."""
    if not letters:
        return ""
    base: dict[str, Any] = _described(Block((), fonts)) | {"extent": (2, 2)}
    base["families"].insert(0, "Noto Sans")  # whose mark for a missing letter is a plain box

    def sheet(letter: str) -> dict[str, Any]:
        block = base | {"lines": [Paragraph(letter)._asdict() | {"rtl": False}]}
        item = {"block": block, "x": 16, "y": 16, "size": 12, "angle": 0, "ink": Ink((0, 255), "L")._asdict()}
        return {"width": 32, "height": 32, "items": [item]}

    catalogue = fonts.with_system if with_system else fonts.built_in
    absent, *pictures = _compiled({"sheets": list(map(sheet, NO_LETTER + letters))}, catalogue, "png")
    return "".join(letter for letter, picture in zip(letters, pictures, strict=True) if picture == absent)
