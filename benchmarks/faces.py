"""Match found faces with labelled ones."""

import numpy as np
from scipy.optimize import linear_sum_assignment

LARGE_ENOUGH = 0.05  # height, as a share of the photo's long side
SAME = 0.3  # intersection over union; the two sets draw their boxes differently, and a crop needs no finer fit


def large_enough(faces: np.ndarray, height: float) -> np.ndarray:
    return faces[:, 3] * height >= LARGE_ENOUGH


def match(true: np.ndarray, found: np.ndarray, height: float) -> tuple[np.ndarray, np.ndarray]:
    """Say which large labelled faces were found, and which large found ones are real. Boxes are in fractions.

    `height` is the photo's, as a share of its long side. Each face matches at most one other.
    """
    starts = np.maximum(true[:, None, :2], found[:, :2])
    ends = np.minimum((true[:, :2] + true[:, 2:])[:, None], found[:, :2] + found[:, 2:])
    common = (ends - starts).clip(0).prod(-1)
    overlap = common / (true[:, 2:].prod(1)[:, None] + found[:, 2:].prod(1) - common)
    rows, columns = linear_sum_assignment(overlap >= SAME, maximize=True)
    same = overlap[rows, columns] >= SAME
    hit, real = np.isin(np.arange(len(true)), rows[same]), np.isin(np.arange(len(found)), columns[same])
    return hit[large_enough(true, height)], real[large_enough(found, height)]
