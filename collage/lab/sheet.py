"""Lay labelled pictures out on one sheet."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

NARROWEST_TILE, LABEL_HEIGHT, SPACING = 250, 56, 16


def labelled_sheet(tiles: Sequence[tuple[str, str, np.ndarray]]) -> np.ndarray:
    """Take a title, a line of detail and an RGB picture for each tile."""
    width = SPACING + max(NARROWEST_TILE, *(image.shape[1] for *_, image in tiles))
    height = SPACING + LABEL_HEIGHT + max(len(image) for *_, image in tiles)
    # As many columns as bring the sheet's shape nearest to 1.4 wide for 1 high.
    columns = min((2, 3, 4, 6), key=lambda n: abs(math.log(n * n / len(tiles) * width / height / 1.4)))
    sheet = Image.new("RGB", (SPACING + columns * width, SPACING + math.ceil(len(tiles) / columns) * height), "white")
    draw = ImageDraw.Draw(sheet)
    for index, (title, detail, image) in enumerate(tiles):
        x, y = SPACING + index % columns * width, SPACING + index // columns * height
        draw.text((x, y), title, "black", ImageFont.load_default(24))
        draw.text((x, y + 30), detail, "dimgrey", ImageFont.load_default(18))
        sheet.paste(Image.fromarray(image), (x, y + LABEL_HEIGHT))
    return np.asarray(sheet)
