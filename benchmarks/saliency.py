"""The MIT saliency benchmark's measures, between a map and blurred fixations."""

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter

WIDTH = 160
BLUR = 0.03  # of the width


def fixation_map(fixations: np.ndarray, aspect: float) -> np.ndarray:
    shape = round(WIDTH / aspect), WIDTH
    return gaussian_filter(np.histogram2d(*fixations.T[::-1], shape, [(0, 1), (0, 1)])[0], BLUR * WIDTH)


def similarities(found: np.ndarray, true: np.ndarray) -> dict[str, float]:
    """EMD is in sixteenths of the width. MAE is between maps that peak at 1, and the rest between distributions."""
    found = cv2.resize(found, true.shape[::-1]).astype(float) + 1e-12
    p, q = found / found.sum(), true / true.sum()
    return {
        "EMD": cv2.EMD(_signature(p), _signature(q), cv2.DIST_L2)[0],
        "CC": np.corrcoef(p.ravel(), q.ravel())[0, 1],
        "KL": (q * np.log(q / p + 1e-12)).sum(),
        "SIM": np.minimum(p, q).sum(),
        "MAE": np.abs(found / found.max() - true / true.max()).mean(),
    }


def _signature(values: np.ndarray) -> np.ndarray:
    small = cv2.resize(values, (16, round(16 * len(values) / WIDTH)), interpolation=cv2.INTER_AREA)
    return np.column_stack([small.ravel() / small.sum(), *np.indices(small.shape).reshape(2, -1)]).astype(np.float32)
