"""Turn the face head's per-cell guesses into boxes."""

import numpy as np

from carriers.backend.maps import cell_overlaps

CONFIDENT = 0.57
SMALL = 0.1  # height, as a share of the long side, below which faces are often missed
SAME_FACE = 0.45  # overlap, as a share of the smaller box


def find_faces(confidence: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """Merge overlapping guesses by a weighted vote. Return (n, 4) x, y, width, height in fractions, surest first."""
    rows, columns = confidence.shape
    plausible = confidence > 0.8 * CONFIDENT
    scores, corners = confidence[plausible], boxes[plausible]
    faces = []
    while len(scores) and scores.max() > CONFIDENT:
        best = corners[scores.argmax()]
        common = (np.minimum(corners[:, 2:], best[2:]) - np.maximum(corners[:, :2], best[:2])).clip(0).prod(1)
        areas = (corners[:, 2:] - corners[:, :2]).prod(1)
        same = common >= SAME_FACE * np.minimum(areas, areas[scores.argmax()])
        faces.append(np.average(corners[same], axis=0, weights=(scores**4 * common)[same]))
        scores, corners = scores[~same], corners[~same]
    found = np.clip(np.reshape(faces, (-1, 4)) / (columns, rows, columns, rows), 0, 1)
    return np.hstack([found[:, :2], found[:, 2:] - found[:, :2]])


def has_small_faces(faces: np.ndarray, shape: tuple[int, ...]) -> bool:
    """Tell whether several faces are small, so that a photo of this array shape probably has more."""
    return bool((faces[:, 3] * shape[0] < SMALL * max(shape[:2])).sum() >= 2)


def face_map(faces: np.ndarray, side: int) -> np.ndarray:
    """Draw boxes, given in fractions, on a square map."""
    down = cell_overlaps(faces[:, 1], faces[:, 1] + faces[:, 3], side)
    return np.minimum(down.T @ cell_overlaps(faces[:, 0], faces[:, 0] + faces[:, 2], side), 1)
