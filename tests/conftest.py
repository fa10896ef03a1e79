import importlib.util

import numpy as np
import pytest
from PIL import Image

if importlib.util.find_spec("hypothesis"):  # the tests on GPU hardware run without it
    from hypothesis import settings

    settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
    settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def new_cache(tmp_path_factory):
    """Makes empty caches. Fixtures that outlive a test use the first."""

    def make():
        return tmp_path_factory.mktemp("cache")

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COLLAGE_CACHE_DIR", str(make()))
        patch.setenv("COLLAGE_DATA_DIR", str(make()))
        yield make


@pytest.fixture(autouse=True)
def private_cache(new_cache, monkeypatch):
    monkeypatch.setenv("COLLAGE_CACHE_DIR", str(folder := new_cache()))
    return folder


@pytest.fixture
def analysed(monkeypatch):
    """Lists the photos that reach the network."""
    import scoring

    seen, real = [], scoring.analyse_many
    monkeypatch.setattr(scoring, "analyse_many", lambda images, *a, **k: seen.extend(images) or real(images, *a, **k))
    return seen


@pytest.fixture(scope="session")
def server(new_cache, tmp_path_factory):
    """`collage serve`, as users start it."""
    from tests.servers import serving

    with serving("collage", "serve", "--port", folder=tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    from tests.browser import CHROMIUM

    if not CHROMIUM:
        pytest.skip("needs chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture(scope="session")
def photos():
    """Four real photos of different shapes."""
    from skimage import data

    return [data.astronaut(), data.chelsea(), data.coffee(), np.ascontiguousarray(data.rocket()[:, 180:460])]


@pytest.fixture(scope="session")
def album(new_cache, photos):
    """Those four and their mirror images, scored."""
    import collage

    return collage.score([*photos, *(np.ascontiguousarray(photo[:, ::-1]) for photo in photos)]).photos


@pytest.fixture
def folder(tmp_path, photos):
    folder = tmp_path / "photos"
    folder.mkdir()
    for index, photo in enumerate(photos):
        Image.fromarray(photo).save(folder / f"{index}.jpg", quality=95)
    return folder
