import cv2
import numpy as np
import pytest

from carriers.render.turning import turn


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize(("channels", "sampling"), [(3, cv2.INTER_CUBIC), (4, cv2.INTER_LINEAR)])
def test_turning_agrees_with_opencv(seed, channels, sampling):
    rng = np.random.default_rng(seed)
    width, height = rng.integers(1, 60, 2)
    noise = rng.integers(0, 256, (height, width, channels + 1), np.uint8)
    pixels, cover = np.split(cv2.blur(noise, (3, 3)), [channels], 2)
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(-180, 180), 1)
    matrix[:, 2] += 15
    turned, covered = turn(pixels, cover[..., 0], cv2.invertAffineTransform(matrix), (90, 80))
    expected = cv2.warpAffine(pixels, matrix, (90, 80), flags=sampling, borderMode=cv2.BORDER_REPLICATE)
    assert covered.any() and np.abs(turned - expected.astype(int))[covered > 0].max() <= 2
    assert np.abs(covered - cv2.warpAffine(cover, matrix, (90, 80)).astype(int)).max() <= 4  # its steps may be 1/32
