"""Whole pages on a real GPU, beside the CPU's. These need OR-Tools."""

import numpy as np
import pytest
from PIL import Image

import collage
from carriers.backend.device import cuda_obstacle
from tests.gpu.jobs import LOOKS
from tests.pictures import mean_difference

pytestmark = pytest.mark.skipif(cuda_obstacle() is not None, reason="needs a CUDA device")


@pytest.mark.parametrize("look", LOOKS)
def test_a_page_drawn_on_the_gpu_is_the_cpus(photos, look):
    translucent = Image.fromarray(np.dstack([photos[1], photos[1][..., 0]]))
    given = collage.score([*photos, translucent, *(photo[::-1].copy() for photo in photos)], device="cpu").photos
    found, expected = (collage.make(given, (1500, 1000), **LOOKS[look], device=device) for device in ("cuda", "cpu"))
    assert [cell.carrier for cell in found.cells] == [cell.carrier for cell in expected.cells]
    assert mean_difference(found.image, expected.image) < 0.5
