"""Turn the heads' guesses, one for each cell, into boxes. All are left, top, right and bottom, in fractions."""

import numpy as np

from carriers.backend.maps import cell_overlaps

SAME = 0.45  # overlap, as a share of the smaller box, at which two guesses are of one thing


def merged_boxes(confidence: np.ndarray, boxes: np.ndarray, threshold: float) -> np.ndarray:
    """Merge overlapping guesses, given in cells, by a weighted vote. Return (n, 4), the surest first."""
    rows, columns = confidence.shape
    plausible = confidence > 0.8 * threshold
    scores, corners = confidence[plausible], boxes[plausible]
    found = []
    while len(scores) and scores.max() > threshold:
        common, sizes = shared_areas(corners, corners[scores.argmax()]), areas(corners)
        same = common >= SAME * np.minimum(sizes, sizes[scores.argmax()])
        weights = (scores**4 * common)[same]
        found.append(weights @ corners[same] / weights.sum())
        scores, corners = scores[~same], corners[~same]
    return np.clip(np.reshape(found, (-1, 4)) / (columns, rows, columns, rows), 0, 1)


def box_map(boxes: np.ndarray, side: int) -> np.ndarray:
    """Draw boxes on a square map."""
    down, across = cell_overlaps(boxes[:, 1], boxes[:, 3], side), cell_overlaps(boxes[:, 0], boxes[:, 2], side)
    return np.minimum(down.T @ across, 1).astype(np.float32)


def overlaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the intersection over the union. The two arrays are broadcast."""
    common = shared_areas(first, second)
    return common / np.maximum(areas(first) + areas(second) - common, 1e-9)


def areas(boxes: np.ndarray) -> np.ndarray:
    return (boxes[..., 2] - boxes[..., 0]) * (boxes[..., 3] - boxes[..., 1])


def shared_areas(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The two arrays are broadcast."""
    sides = (np.minimum(first[..., 2:], second[..., 2:]) - np.maximum(first[..., :2], second[..., :2])).clip(0)
    return sides[..., 0] * sides[..., 1]
