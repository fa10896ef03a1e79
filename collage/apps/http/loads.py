"""How much work a request is, judged before it starts: small, large, or too much."""

import math
from collections.abc import Sequence

from PIL import Image

from carriers.sizes import Size
from collage.errors import CollageError
from collage.photos.formats import FORMATS
from collage.photos.photo import Photo

MOST_PHOTO_PIXELS = 15_000_000_000  # 500 photos of 30 megapixels
MOST_RESULTS = 50  # to assess, at over a second each; RetargetMe has 8 for a source
MOST_TEXTS = 250  # each is fitted by trial, which can take a tenth of a second
# A small request takes a few seconds at most.
SMALL_COUNT, SMALL_RESULTS = 20, 4
SMALL_PHOTO_PIXELS, SMALL_DRAWING = 300_000_000, 20_000_000


def is_large(photos: Sequence[Photo], drawn_pixels: int = 0, pages: int = 1, texts: int = 0) -> bool:
    """Tell whether a request counts as large work. Raise `CollageError` if it is too much."""
    if texts > MOST_TEXTS:
        raise CollageError(f"Bad texts. This server sets at most {MOST_TEXTS} in one request.")
    pixels = sum(math.prod(size_of(photo)) for photo in photos)
    if pixels > MOST_PHOTO_PIXELS:
        raise CollageError(
            f"Bad photos. Their {pixels // 10**6:,} megapixels are past this server's limit of "
            f"{MOST_PHOTO_PIXELS // 10**6:,} for one request."
        )
    return max(len(photos), pages, texts) > SMALL_COUNT or pixels > SMALL_PHOTO_PIXELS or drawn_pixels > SMALL_DRAWING


def size_of(photo: Photo) -> Size:
    """Read only the header. A file that has none is named later, when it is decoded."""
    try:
        with Image.open(str(photo.path), formats=FORMATS) as image:
            return image.size
    except Exception:  # decoders report a damaged file with many kinds of error
        return 1, 1
