import numpy as np
import pytest
from PIL import Image

from tests.browser import Visit
from tests.pictures import encoded

COLOURS = [(220, 30, 30), (30, 200, 30), (30, 30, 220)]


def visiting(browser, url, **settings):
    yield (visit := Visit(browser, url, **settings))
    assert not visit.errors and not visit.page.get_by_test_id("stException").count()
    assert all(each.startswith((url, "blob:", "data:")) for each in visit.requests)
    visit.close()


@pytest.fixture
def visit(browser, server):
    yield from visiting(browser, server.url)


@pytest.fixture
def phone(browser, server):
    yield from visiting(browser, server.url, width=390, height=760, has_touch=True, is_mobile=True, color_scheme="dark")


def file(name, data):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": data}


def swatches():
    return [file(f"{at}.PNG", encoded(Image.new("RGB", (2400, 1800), colour))) for at, colour in enumerate(COLOURS)]


def tints(count, first=0):
    """Small photos that all differ."""
    return [
        file(f"t{n}.png", encoded(Image.new("RGB", (400, 300), (9 * n, 200 - 7 * n, 90))))
        for n in range(first, first + count)
    ]


def regions(image):
    """Where each of the colours shows, on a coarse grid."""
    small = np.asarray(Image.fromarray(image).resize((300, 200), Image.Resampling.NEAREST), int)
    return np.array([np.abs(small - colour).max(2) < 40 for colour in COLOURS])


def hold(visit, pattern):
    """Keep requests from reaching the server. The function that is returned lets them go on."""
    held = []
    visit.page.route(pattern, lambda route: route.continue_() if held[:1] == [None] else held.append(route))

    def release():
        routes, held[:] = held.copy(), [None]
        for route in routes:
            route.continue_()

    return release
