"""Computed labels for the retargetability network: run the carriers, and measure their damage."""

import numpy as np

from carriers.measure.content import Content
from carriers.render.resample import resize
from carriers.retargeting import plan
from carriers.sizes import fit_within
from scoring.analysis import content_of, in_bytes
from scoring.nets.fusion import OBJECT
from scoring.subjects import Found
from scoring.training.attributes import measure_attributes
from scoring.training.fit_fusion import kind_of
from scoring.training.views import Example
from scoring.vocabulary import HALF, KEPT_SHARES, RANKED_CARRIERS

SIDE = 256
QUICK = (
    "crop",
    "aad",
)  # run at all six shapes; the slower carriers at half the long side, and for every other photo at one more


def label(
    example: Example, index: int, importance: np.ndarray, components: np.ndarray, found: Found
) -> tuple[np.ndarray, np.ndarray]:
    """Return the damage (side, KEPT_SHARES, RANKED_CARRIERS), NaN where not run, and the attributes' measures."""
    sample, size = example.sample, fit_within(example.image.shape[1::-1], SIDE)
    content = content_of(
        resize(example.image, size), size, importance, in_bytes(components), found, kind_of(sample) == OBJECT
    )
    damage = np.full((2, len(KEPT_SHARES), len(RANKED_CARRIERS)), np.nan, np.float32)
    for turn, (side, share) in enumerate(np.ndindex(damage.shape[:2])):
        in_full = (side, share) == (0, HALF) or turn == index % (4 * len(KEPT_SHARES))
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
