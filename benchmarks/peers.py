"""libvips, the fastest tool that makes a content-aware collage. This file imports nothing of ours."""

import math
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pyvips

pyvips.cache_set_max(0)
THREADS = len(os.sched_getaffinity(0))  # one photo keeps little more than one core busy
JPEG = {"Q": 92, "subsample_mode": "on"}  # as ours


def grid_shape(count: int, size: tuple[int, int]) -> tuple[int, int, int]:
    """Return the columns, and a cell's width and height, of a grid whose cells are near the usual 4:3."""
    columns = max(1, min(count, round(math.sqrt(count * size[0] / size[1] * 3 / 4))))
    return columns, size[0] // columns, size[1] // math.ceil(count / columns)


def vips_collage(photos: list[Path], size: tuple[int, int], output: Path, threads: int = THREADS) -> None:
    columns, *cell = grid_shape(len(photos), size)
    with ThreadPoolExecutor(threads) as pool:
        cells = list(pool.map(lambda photo: _cropped(photo, *cell).copy_memory(), photos))
    pyvips.Image.arrayjoin(cells, across=columns).write_to_file(str(output), **JPEG)


def vips_crops(photos: list[Path], sizes: list[tuple[int, int]], folder: Path) -> None:
    def write(photo: Path) -> None:
        for width, height in sizes:
            _cropped(photo, width, height).write_to_file(str(folder / f"{photo.stem}-{width}x{height}.jpg"), **JPEG)

    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(write, photos))


def _cropped(photo: Path, width: int, height: int) -> pyvips.Image:
    return pyvips.Image.thumbnail(str(photo), width, height=height, crop="attention")


def vips_source_xy(photo: Path, size: tuple[int, int], crop: str = "attention") -> Any:
    """Return the geometry of libvips' crop of a photo to this size."""
    import numpy as np  # which the timed script does without

    image = pyvips.Image.new_from_file(str(photo))
    scale = max(size[0] / image.width, size[1] / image.height)
    covering = image.thumbnail_image(
        max(size[0], round(image.width * scale)), height=max(size[1], round(image.height * scale)), size="force"
    )
    cropped = covering.smartcrop(*size, interesting=crop)
    x, y = np.meshgrid(np.arange(size[0]) - cropped.xoffset, np.arange(size[1]) - cropped.yoffset)
    return (np.stack([x, y], -1) + 0.5) / scale - 0.5


if __name__ == "__main__":
    vips_collage([Path(name) for name in sys.argv[2:]], (3600, 2400), Path(sys.argv[1]))
