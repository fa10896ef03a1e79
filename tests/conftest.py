import importlib.util

import numpy as np
import pytest
from PIL import Image

if importlib.util.find_spec("hypothesis"):  # the tests on GPU hardware run without it
    from hypothesis import settings

    settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
    settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("COLLAGE_CACHE_DIR", str(folder))
    return folder


@pytest.fixture(scope="session")
def photos():
    """Four real photos of different shapes."""
    from skimage import data

    return [data.astronaut(), data.chelsea(), data.coffee(), np.ascontiguousarray(data.rocket()[:, 180:460])]


@pytest.fixture
def folder(tmp_path, photos):
    folder = tmp_path / "photos"
    folder.mkdir()
    for index, photo in enumerate(photos):
        Image.fromarray(photo).save(folder / f"{index}.jpg", quality=95)
    return folder
