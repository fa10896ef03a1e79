from datetime import datetime, timedelta

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

import collage

OCCASIONS = [number for number, count in enumerate((9, 5, 8, 4, 7, 7)) for _ in range(count)]
SHAPES = [(640, 480), (600, 400), (480, 640), (640, 480), (500, 500)]


def save_dated(path, pixels, taken):
    exif = Image.Exif()
    if taken:
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = taken.strftime("%Y:%m:%d %H:%M:%S")
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.asarray(pixels)).save(path, exif=exif)
    return path


@pytest.fixture(scope="package")
def year(new_cache, photos, tmp_path_factory):
    """Forty photos of six occasions, scored. They are given out of order, and each one's name is its place in time."""
    folder, rng, paths = tmp_path_factory.mktemp("year"), np.random.default_rng(0), []
    for at, occasion in enumerate(OCCASIONS):
        picture = ImageOps.fit(Image.fromarray(photos[at % 4]), SHAPES[rng.integers(5)], bleed=rng.uniform(0, 0.08))
        taken = datetime(2026, 1 + 2 * occasion, 3, 9) + timedelta(minutes=9 * at)
        paths.append(save_dated(folder / f"{at}.jpg", picture, taken))
    return collage.score([paths[at] for at in rng.permutation(40)]).photos


@pytest.fixture(scope="package")
def book(year):
    return collage.arrange(year, book=True, pages=14, title="Our year", size=(900, 600), dpi=150, language="en_GB")
