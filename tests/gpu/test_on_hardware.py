"""The carriers on a real GPU. These need no model, no OR-Tools and no Streamlit."""

import numpy as np
import pytest

import carriers
from carriers.backend.batch import each
from carriers.backend.device import LARGE_STEP, cuda_obstacle, device_namespace
from tests.gpu.jobs import JOBS, run
from tests.pictures import clouds, mean_difference

pytestmark = pytest.mark.skipif(cuda_obstacle() is not None, reason="needs a CUDA device")


@pytest.mark.parametrize("job", JOBS)
def test_the_gpu_agrees_with_the_cpu(job):
    found, expected = run(job, "cuda"), run(job, "cpu")
    assert found.damage.total == pytest.approx(expected.damage.total, abs=0.01)
    assert mean_difference(found.image, expected.image) < 1


@pytest.mark.parametrize("width", [1300, 1500])
def test_removing_and_repeating_seams_on_the_device_gives_the_cpus_pixels(width):
    image = clouds(1400, 800)
    assert image[..., 0].size >= LARGE_STEP
    found, expected = (
        carriers.retarget(image, (width, 800), np.ones((2, 2)), exact=True, device=d) for d in ("cuda", "cpu")
    )
    assert np.array_equal(found.image, expected.image)


def test_a_batch_on_many_streams_gives_what_single_jobs_give():
    together = list(each(lambda job: run(job, "cuda"), JOBS, xp=device_namespace("cuda")))
    for job, found in zip(JOBS, together, strict=True):
        assert mean_difference(found.image, run(job, "cuda").image) < 1
