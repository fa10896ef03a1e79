"""Computed labels for the retargetability network: run the carriers, and measure their damage."""

import numpy as np

from carriers.measure.content import Content
from carriers.render.resample import resize
from carriers.retargeting import plan
from carriers.sizes import fit_within
from scoring.retargetability import content_of
from scoring.training.attributes import measure_attributes
from scoring.training.datasets import Sample
from scoring.vocabulary import HALF, KEPT_SHARES, RANKED_CARRIERS

SIDE = 256
QUICK = ("crop", "aad")  # run at all six shapes; the slower carriers at half the long side, and at one other in turn


def label(
    sample: Sample, index: int, importance: np.ndarray, components: np.ndarray, faces: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the damage (side, KEPT_SHARES, RANKED_CARRIERS), NaN where not run, and the attributes' measures."""
    image = sample.image()
    size = fit_within((image.shape[1], image.shape[0]), SIDE)
    content = content_of(resize(image, size), size, importance, components, faces)
    damage = np.full((2, len(KEPT_SHARES), len(RANKED_CARRIERS)), np.nan, np.float32)
    for turn, (side, share) in enumerate(np.ndindex(damage.shape[:2])):
        in_full = (side, share) == (0, HALF) or turn == index % (2 * len(KEPT_SHARES))
        for carrier in RANKED_CARRIERS if in_full else QUICK:
            damage[side, share, RANKED_CARRIERS.index(carrier)] = plan(
                content, cut(content, side, KEPT_SHARES[share]), carrier
            )[2].total
    return damage, measure_attributes(sample, content, components)


def cut(content: Content, side: int, share: float) -> tuple[int, int]:
    """Return the photo's size with its long side (0) or its short side (1) cut to a share."""
    width, height = content.size
    narrower = (width >= height) == (side == 0)
    return (max(1, round(width * share)), height) if narrower else (width, max(1, round(height * share)))
