"""What the captions of a page say, and how large they are set."""

import math
from collections.abc import Sequence
from pathlib import PurePath

from collage.options import Design
from collage.options.text import tidy
from collage.pages.items import PhotoItem
from collage.photos.album import ScoredPhoto

# Type sizes, over the side of a square as large as a typical cell, or as the canvas.
OF_A_CELL, IN_A_BOOK, SMALLEST = 0.04, 0.0128, 0.007
STRIP = 2.0  # type sizes, for one line beneath a photo


def own_captions(items: Sequence[PhotoItem], photos: Sequence[ScoredPhoto], design: Design) -> list[str]:
    """Return each photo's caption, but for dates, which depend on the page."""

    def caption(photo: ScoredPhoto) -> str:
        if design.captions == "name":
            return tidy(PurePath(photo.name).stem)
        return tidy(photo.original.description) if design.captions == "description" else ""

    return [item.direction.caption or caption(photo) for item, photo in zip(items, photos, strict=True)]


def captions_of(items: Sequence[PhotoItem], photos: Sequence[ScoredPhoto], design: Design, said: str) -> list[str]:
    """Take a page's photos in reading order. A date is given once, and not if the page's heading has `said` it."""
    captions = own_captions(items, photos, design)
    if design.captions == "date":
        from collage.text.dates import in_words  # its import is slow

        seen = set(said.split("\n"))
        for at, photo in enumerate(photos):
            taken = photo.original.taken
            words = in_words(taken.date(), design.language) if taken else ""
            if not captions[at] and words not in seen:
                captions[at] = words
                seen.add(words)
    return captions


def type_size(design: Design, cells: int) -> float:
    """Return the size that captions should have, in pixels. In a book it is the same on every page."""
    side = math.sqrt(math.prod(design.size))
    share = IN_A_BOOK if design.book else max(SMALLEST, OF_A_CELL / math.sqrt(max(6, cells)))
    return design.caption_size or share * side


def book_strip(design: Design) -> float:
    return STRIP * type_size(design, 1)
