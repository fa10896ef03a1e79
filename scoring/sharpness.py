"""How sharp a photo is where it is sharpest, so that a soft background does not count as blur."""

import cv2
import numpy as np

from carriers.sizes import fit_within

SIDE, TILES = 480, 6
FAINT = 2.0  # variance of the gradient below which a tile shows too little to tell


def sharpness(image: np.ndarray) -> float:
    """Return 0 to 1: the share of its gradients that a further blur takes away, along the worse axis."""
    size = fit_within((image.shape[1], image.shape[0]), SIDE)
    grey = cv2.resize(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), size, interpolation=cv2.INTER_AREA).astype(np.float32)
    found = []
    for across in True, False:
        gradient = cv2.Sobel(grey, -1, int(across), int(not across), ksize=1)
        softer = cv2.blur(gradient, (5, 1) if across else (1, 5))
        before, after = (cv2.resize(g * g, (TILES, TILES), interpolation=cv2.INTER_AREA) for g in (gradient, softer))
        found.append(np.percentile((before - after) / (before + FAINT), 90))
    return float(np.clip(min(found) / 0.7, 0, 1))
