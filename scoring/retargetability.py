"""Between exact geometry and the retargetability network: its cues going in, and the loss curve coming out."""

import numpy as np

from carriers.measure.content import GRID, Content
from carriers.measure.curve import LOG_CHANGES
from scoring.vocabulary import KEPT_SHARES, RANKED_CARRIERS

LEAST_SHARE = 0.6  # of the exact crop cost that a prediction may promise


def log_changes(aspect: float) -> np.ndarray:
    """Return the change in log aspect ratio on cutting the long, then the short side to each of `KEPT_SHARES`."""
    return np.outer((1, -1) if aspect >= 1 else (-1, 1), np.log(KEPT_SHARES))


def ranker_cues(content: Content, crop_curve: np.ndarray) -> np.ndarray:
    """Summarise where the content lies: what a crop costs, and what the cheapest strips hold, wherever they are."""
    strips = [
        np.cumsum(np.sort(values.sum(axis)))[np.rint(GRID * (1 - np.array(KEPT_SHARES))).astype(int) - 1]
        for values in (content.worth, content.detail / max(content.detail.sum(), 1e-6))
        for axis in ((0, 1) if content.aspect >= 1 else (1, 0))
    ]
    people = np.log1p(len(content.faces)), content.face_mask.mean(), content.bodies.mean()
    rest = content.detail.mean(), abs(np.log(content.aspect)), content.aspect >= 1
    cropping = np.interp(log_changes(content.aspect).ravel(), LOG_CHANGES, crop_curve)
    return np.concatenate([cropping, *strips, people, rest]).astype(np.float32)


def predicted_curve(crop_curve: np.ndarray, damage: np.ndarray, aspect: float) -> np.ndarray:
    """Scale the exact curve to pass through the predicted damage of a crop, which is what `auto` can reach.

    The result never exceeds the exact curve. That curve also supplies the fine shape between the six predictions, such
    as the step where a face stops fitting.
    """
    changes = np.append(log_changes(aspect), 0)
    exact = np.interp(changes[:-1], LOG_CHANGES, crop_curve)
    predicted = damage[..., RANKED_CARRIERS.index("crop")].ravel()
    shares = np.append(np.clip(predicted / np.maximum(exact, 1e-6), LEAST_SHARE, 1), 1)
    order = np.argsort(changes)
    return crop_curve * np.interp(LOG_CHANGES, changes[order], shares[order])
