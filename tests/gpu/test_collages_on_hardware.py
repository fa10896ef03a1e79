"""The network and whole pages on a real GPU, beside the CPU's results."""

import numpy as np
import pytest
from PIL import Image

import collage
import scoring
from carriers.backend.device import cuda_obstacle
from tests.gpu.jobs import LOOKS
from tests.pictures import mean_difference

pytestmark = pytest.mark.skipif(cuda_obstacle() is not None, reason="needs a CUDA device")


def test_the_network_agrees_with_its_export(photos):
    on_gpu, on_cpu = (scoring.analyse_many(photos * 5, device=device) for device in ("cuda", "cpu"))
    for found, expected in zip(on_gpu, on_cpu, strict=True):
        assert np.abs(found.importance - expected.importance).mean() < 0.01
        assert found.faces == pytest.approx(expected.faces, abs=2)
        assert found.loss_curve == pytest.approx(expected.loss_curve, abs=0.02)


def test_a_photos_scores_do_not_depend_on_its_batch(photos):
    alone, together = scoring.analyse(photos[0], device="cuda"), scoring.analyse_many(photos * 5, device="cuda")
    assert all(np.array_equal(alone.importance, found.importance) for found in together[:: len(photos)])


@pytest.mark.parametrize("look", LOOKS)
def test_a_page_drawn_on_the_gpu_is_the_cpus(photos, look):
    translucent = Image.fromarray(np.dstack([photos[1], photos[1][..., 0]]))
    given = collage.score([*photos, translucent, *(photo[::-1].copy() for photo in photos)], device="cpu").photos
    found, expected = (collage.make(given, (1500, 1000), **LOOKS[look], device=device) for device in ("cuda", "cpu"))
    assert [cell.carrier for cell in found.cells] == [cell.carrier for cell in expected.cells]
    assert mean_difference(found.image, expected.image) < 0.5
