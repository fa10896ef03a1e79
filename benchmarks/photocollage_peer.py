"""The layouts of Debian's PhotoCollage, as geometry."""

import importlib.util
import math
import random
from pathlib import Path

import numpy as np
from PIL import Image

MODULE = "/usr/lib/python3/dist-packages/photocollage/collage.py"


def photocollage_source_xy(paths: list[Path], size: tuple[int, int], shuffles: int = 200) -> list[np.ndarray]:
    """Return each photo's centre crop in the shuffle that crops least."""
    spec = importlib.util.spec_from_file_location("photocollage", MODULE)
    spec.loader.exec_module(peer := importlib.util.module_from_spec(spec))
    photos = [peer.Photo(index, *Image.open(path).size) for index, path in enumerate(paths)]
    tallness = np.mean([photo.h / photo.w for photo in photos]) * size[0] / size[1]
    random.seed(0)

    def shuffled() -> list:
        page = peer.Page(1.0, size[1] / size[0], round(math.sqrt(2 * len(photos) * tallness)))
        for photo in random.sample(photos, len(photos)):
            page.add_cell(photo)
        page.adjust()
        page.scale(size[0] / page.w)
        cells = [cell for column in page.cols for cell in column.cells if not cell.is_extension()]
        return sorted(cells, key=lambda cell: cell.photo.filename)

    def cropped(cells: list) -> float:
        if not all(cell.w and cell.h for cell in cells):  # a shuffle sometimes leaves a cell with no room
            return math.inf
        return sum(1 - math.exp(-abs(math.log(cell.w * cell.photo.h / (cell.h * cell.photo.w)))) for cell in cells)

    found = []
    for cell in min((shuffled() for _ in range(shuffles)), key=cropped):
        box, whole = np.rint([cell.w, cell.h]).astype(int), np.array([cell.photo.w, cell.photo.h])
        offsets = np.stack(np.meshgrid(*map(np.arange, box)), -1) - (box - 1) / 2
        found.append(offsets / (box / whole).max() + (whole - 1) / 2)
    return found
