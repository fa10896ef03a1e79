"""What a person should know before paying for a print. Every front end shows these, and finds none of its own."""

import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from carriers.warps import PadWarp
from collage.options import Design
from collage.pages import picking
from collage.pages.featuring import LEAST_PPI
from collage.pages.items import PhotoItem
from collage.photos.album import ScoredPhoto
from collage.render.cell_warp import CellWarp, magnification
from collage.render.planning import PlannedPage
from collage.text.setting import missing_letters

NOTABLE_FILL = 0.02  # share of a cell

Kind = Literal["resolution", "head", "fill", "twins", "date", "letter", "caption", "blank"]


@dataclass(frozen=True)
class CollageWarning:
    """`photo` is an index as in `Cell.photo`, or None if no one photo is concerned. `page` is an index too."""

    kind: Kind
    photo: int | None
    page: int
    sentence: str
    mark: str = ""  # the same in a word or three, for a mark on the picture

    def __str__(self) -> str:
        return self.sentence


def twins_among(photos: Mapping[int, ScoredPhoto]) -> dict[int, int]:
    """Return, for each photo that looks the same as an earlier one, that one. What `repeat` added does not count."""
    originals = {id(photo.original): index for index, photo in sorted(photos.items(), reverse=True)}
    indices = sorted(originals.values())
    is_same = np.tril(picking.similarities([photos[index] for index in indices]), -1) > picking.DUPLICATE
    return {indices[at]: indices[is_same[at].argmax()] for at in np.flatnonzero(is_same.any(1))}


def warnings_of(planned: PlannedPage, index: int, output: Design, twins: Mapping[int, int]) -> list[CollageWarning]:
    """Return the warnings of the page of this index, as it would be printed at the size of `output`."""
    found = []
    for item, fitted in zip(planned.page.photo_items, planned.warps(), strict=True):
        for kind, mark, sentence in _about_photo(planned, item, fitted, output, twins):
            found.append(CollageWarning(kind, item.photo_id, index, sentence, mark))
    captions = [planned.caption(item, planned.design) for item in planned.page.photo_items]
    for text in planned.letterings():
        missing = missing_letters(text.block.text, text.block.fonts)
        if missing and text not in captions:
            found.append(CollageWarning("letter", None, index, _letters_sentence(missing, text.block.text)))
    if not planned.page.items:
        found.append(CollageWarning("blank", None, index, f"Page {index + (not output.book)} is blank."))
    return found


def _about_photo(
    planned: PlannedPage, item: PhotoItem, fitted: CellWarp, output: Design, twins: Mapping[int, int]
) -> Iterator[tuple[Kind, str, str]]:
    """Yield a kind, a mark and a sentence for each thing that is wrong, the gravest first."""
    photo, view = planned.photos[item.photo_id], planned.planner.view_of(item)
    name, design = photo.name, planned.design
    if fitted.faces_cut or fitted.cuts_a_head:
        part, fate = "face" if fitted.faces_cut else "head", "covered" if view.above else "cut"
        yield "head", f"A {part} is {fate}", f"A head in {name} is {'partly covered or cut' if view.above else 'cut'}."
    growth = np.divide(output.size, design.size).max()
    ppi = output.dpi / (growth * magnification(fitted.warp, photo.analysis.size, view.placement.size))
    if round(ppi) < LEAST_PPI:
        sentence = f"{name} prints at {ppi:.0f} ppi. Below {LEAST_PPI} a photo looks soft."
        yield "resolution", f"Only {ppi:.0f} ppi", sentence
    fill = 1 - float(np.prod(np.subtract(fitted.warp.frame[2:], fitted.warp.frame[:2])))
    if isinstance(fitted.warp, PadWarp) and fill > NOTABLE_FILL:
        yield "fill", "Fill added", f"{name} does not fit its cell, so {fill:.0%} of the cell is a blurred fill."
    if item.photo_id in twins:
        yield "twins", "A twin", f"{name} is nearly the same as {planned.photos[twins[item.photo_id]].name}."
    if (design.order == "time" or design.captions == "date") and not photo.original.taken:
        result = "it comes after those that do" if design.order == "time" else "its caption cannot give one"
        yield "date", "No date", f"{name} has no date of capture, so {result}."
    caption = planned.captions.by_item.get(item.id)
    if caption and not caption.is_whole:
        fate = "cut short" if caption.block else "left out"
        yield "caption", f"Caption {fate}", f"The caption of {name} is {fate}, for lack of room."
    missing = missing_letters(caption.text, caption.block.fonts) if caption and caption.block else ""
    if caption and missing:
        yield "letter", "A letter is missing", _letters_sentence(missing, caption.text)


def _letters_sentence(missing: str, text: str) -> str:
    def named(letter: str) -> str:
        return f"{letter} (U+{ord(letter):04X} {unicodedata.name(letter, 'unnamed').lower()})"

    names = ", ".join(map(named, missing[:5])) + (f" and {len(missing) - 5} more" if len(missing) > 5 else "")
    return f'No font has {names}, so "{" ".join(text.split()):.60}" is set without. Give a font that does.'
