"""The network on a real GPU, beside its export on the CPU."""

import numpy as np
import pytest

import scoring
from carriers.backend.device import cuda_obstacle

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
