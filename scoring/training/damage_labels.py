"""Computed labels for the retargetability network: run the carriers, and measure their damage."""

import numpy as np

from carriers.measure.content import Content
from carriers.render.resample import resize
from carriers.retargeting import plan
from carriers.sizes import fit_within
from scoring.analysis import content_of, in_bytes
from scoring.nets.fusion import OBJECT
from scoring.runtime.network import Description
from scoring.subjects import find_subjects
from scoring.training import fit_fusion
from scoring.training.attributes import measure_attributes
from scoring.training.views import Example
from scoring.vocabulary import AS_LABELLED, HALF, KEPT_SHARES, RANKED_CARRIERS

SIDE = 256
SHAPES = list(np.ndindex(2, len(KEPT_SHARES)))
OTHER_SHAPES = [shape for shape in SHAPES if shape != (0, HALF)]
QUICK = ("crop", "aad")  # run at all six shapes; the slower carriers at half the long side, and at one more


def label(
    example: Example, index: int, seen: Description, importance: np.ndarray, object_oriented: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the damage (side, KEPT_SHARES, carrier), NaN where not run, and the attributes' measures.

    The carriers see the photo through the network's own maps, as they will in use. The last column, `AS_LABELLED`,
    is a crop by people's labels.
    """
    size = fit_within(example.image.shape[1::-1], SIDE)
    image, found = resize(example.image, size), find_subjects(seen)
    content = content_of(image, size, importance, in_bytes(seen.components), found, object_oriented)
    components, is_object = fit_fusion.labelled_components(example, seen), fit_fusion.kind_of(example.sample) == OBJECT
    labelled = content_of(image, size, fit_fusion.target(example, seen), in_bytes(components), found, is_object)
    damage = np.full((2, len(KEPT_SHARES), AS_LABELLED + 1), np.nan, np.float32)
    for side, share in SHAPES:
        shape = cut(content, side, KEPT_SHARES[share])
        in_full = (side, share) in ((0, HALF), OTHER_SHAPES[index % len(OTHER_SHAPES)])
        for carrier in RANKED_CARRIERS if in_full else QUICK:
            damage[side, share, RANKED_CARRIERS.index(carrier)] = plan(content, shape, carrier)[2].total
        damage[side, share, AS_LABELLED] = plan(labelled, shape, "crop")[2].total
    return damage, measure_attributes(example.sample, labelled, components)


def cut(content: Content, side: int, share: float) -> tuple[int, int]:
    """Return the photo's size with its long side (0) or its short side (1) cut to a share."""
    width, height = content.size
    narrower = (width >= height) == (side == 0)
    return (max(1, round(width * share)), height) if narrower else (width, max(1, round(height * share)))
