"""Put the user's own text on pages."""

from collections.abc import Iterator, Sequence

import numpy as np

from collage.errors import CollageError
from collage.options import Design
from collage.options.free_text import FreeText, TextLook
from collage.pages.items import Placement, TextItem, TextStyle
from collage.pages.page import Page


def with_texts(
    pages: Sequence[Page], texts: Sequence[FreeText], design: Design, ids: Iterator[int]
) -> tuple[Page, ...]:
    found = list(pages)
    for text in texts:
        if not -len(found) <= text.page < len(found):
            raise CollageError(f"The text {text.text!r:.40} is for page {text.page}, but the last is {len(found) - 1}.")
        page = found[text.page]
        found[text.page] = page.updated(items=(*page.items, item_for(text, next(ids), design)))
    return tuple(found)


def item_for(text: FreeText, id: int, design: Design) -> TextItem:
    box = np.multiply(text.box, design.size * 2) + np.array([design.bleed, design.bleed, 0, 0])
    style = TextStyle.checked(**text.model_dump(include=set(TextLook.model_fields)), size=_share(text.size, design))
    return TextItem(id=id, text=text.text, style=style, placement=Placement(box=box.tolist(), angle=text.angle))


def as_asked(item: TextItem, design: Design) -> FreeText:
    """The reverse of `item_for`."""
    box = (np.subtract(item.placement.box, (design.bleed, design.bleed, 0, 0)) / (design.size * 2)).clip(0, 1)
    size = item.style.size and max(1, round(item.style.size * min(design.size)))
    look = item.style.model_dump(exclude={"size"})
    return FreeText.checked(text=item.text, box=box.tolist(), angle=item.placement.angle, size=size, **look)


def _share(size: int | str | None, design: Design) -> float | None:
    """Return a type size over the canvas's short side. It is read as the option `title_size` is."""
    if size is None:
        return None
    try:
        pixels = Design.checked(size=design.size, dpi=design.dpi, title_size=size).title_size or 0
    except CollageError as error:
        raise CollageError(str(error).replace("title_size", "size of a text")) from None
    return min(max(pixels / min(design.size), 0.001), 1.0)
