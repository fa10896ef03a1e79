"""Give a photo the colours of an edited version of it, so that the two can be compared by geometry alone."""

import cv2
import numpy as np

MOST_SAMPLES = 6000
KNEES = np.array([0.15, 0.3, 0.5, 0.7, 0.85], np.float32)  # levels at which the tone curves may bend
TYPICAL_ERROR = 0.02  # samples that are further off count less: they are probably mismatched
INERTIA = 1e-5  # keeps colours that no sample shows near what they were


def recoloured(source: np.ndarray, result: np.ndarray, here: np.ndarray, there: np.ndarray) -> np.ndarray:
    """Fit a mix of channels with a tone curve for each, and apply it to `source`. Both images are RGB uint8.

    `here` and `there` are matching (x, y) pixels in the result and in the source.
    """
    stride = 1 + len(here) // MOST_SAMPLES
    before, after = _colours_at(source, there[::stride]), _colours_at(result, here[::stride])
    terms = _terms(before).astype(np.float64)
    inertia = INERTIA * len(terms) * np.eye(terms.shape[1])
    mixes = []
    for old, new in zip(before.T, after.T, strict=True):
        unclipped = (new > 0.01) & (new < 0.98)
        weights = unclipped.astype(float)
        for _ in range(6):
            mix = np.linalg.solve((terms.T * weights) @ terms + inertia, (terms.T * weights) @ (new - old))
            errors = np.clip(old + terms @ mix, 0, 1) - new
            weights = (unclipped | (np.abs(errors) > TYPICAL_ERROR)) / (1 + (errors / TYPICAL_ERROR) ** 2)
        mixes.append(mix)
    colours = source / np.float32(255)
    changed = colours + _terms(colours) @ np.array(mixes, np.float32).T
    return np.rint(255 * changed.clip(0, 1)).astype(np.uint8)


def _colours_at(image: np.ndarray, points: np.ndarray) -> np.ndarray:
    x, y = np.clip(np.rint(points), 0, np.subtract(image.shape[1::-1], 1)).astype(int).T
    return cv2.GaussianBlur(image, (0, 0), 1.5)[y, x] / np.float32(255)


def _terms(colours: np.ndarray) -> np.ndarray:
    bends = np.maximum(colours[..., None] - KNEES, 0).reshape(*colours.shape[:-1], -1)
    return np.concatenate([np.ones_like(colours[..., :1]), colours, bends], -1)
