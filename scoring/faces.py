"""Turn the face head's per-cell guesses into boxes."""

import numpy as np

CONFIDENT = 0.5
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
