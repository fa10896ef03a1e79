"""A page's place in a book."""

from typing import Annotated, Literal

from pydantic import Field

from carriers.warps import WHOLE
from collage.options.checked import ANY_CASE, Checked
from collage.options.text import Words
from collage.pages.stored_warp import InnerWindow

Extent = Annotated[Literal["margins", "page", "spread"], ANY_CASE]


class Leaf(Checked):
    """The cover is number 0. Odd pages lie on the right of the fold, as the cover does.

    The photos keep within the `margins`, or a lone one covers the `page` or the `spread`. A spread belongs to its left
    page, and the right one has no photo of its own.
    """

    number: int = Field(default=1, ge=0)
    heading: Words = ""
    subheading: Words = ""
    extent: Extent = "margins"
    window: InnerWindow = WHOLE  # the part of the room within the margins that the photos take; the rest stays blank

    @property
    def is_cover(self) -> bool:
        return self.number == 0

    @property
    def is_right(self) -> bool:
        return self.is_cover or self.number % 2 == 1

    @property
    def has_heading(self) -> bool:
        return bool(self.heading or self.subheading)

    def updated(self, **changes: object) -> "Leaf":
        return self.model_copy(update=changes)
