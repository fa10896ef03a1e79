"""The largest canvas that a server draws for a visitor or a client."""

import math
from collections.abc import Sequence

from carriers.sizes import Size
from collage.errors import CollageError

MOST_PIXELS = 100_000_000  # on one page
MOST_BOOK_PIXELS = 1_000_000_000


def check_canvas(size: Size, pages: int = 1) -> None:
    if math.prod(size) > MOST_PIXELS:
        raise CollageError(
            f"Bad size. {size[0]}x{size[1]} is past this server's limit of {MOST_PIXELS // 10**6} megapixels."
        )
    if pages * math.prod(size) > MOST_BOOK_PIXELS:
        raise CollageError(
            f"Bad per_page or pages. {pages} such pages are past the limit of {MOST_BOOK_PIXELS // 10**6} megapixels."
        )


def check_canvases(sizes: Sequence[Size]) -> None:
    """Check the sizes of one photo's crops."""
    for size in sizes:
        check_canvas(size)
    if sum(map(math.prod, sizes)) > MOST_BOOK_PIXELS:
        raise CollageError(f"Bad size. Together they are past the limit of {MOST_BOOK_PIXELS // 10**6} megapixels.")
