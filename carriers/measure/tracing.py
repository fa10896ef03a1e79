"""Find a photo's straight lines and curved edges, on the CPU. Points are in fractions of the photo."""

import cv2
import numpy as np

SHORTEST_LINE = 0.08  # of the long side
POINTS = 16  # along each line or edge group
SPACING = 3  # pixels between an edge group's points


def find_lines(grey: np.ndarray) -> np.ndarray:
    """Return evenly spaced points along each long straight edge, (n, POINTS, 2)."""
    found = cv2.createLineSegmentDetector().detect(grey)[0] if min(grey.shape) >= 16 else None
    ends = np.zeros((0, 2, 2)) if found is None else found.reshape(-1, 2, 2) + 0.5
    ends = ends[np.hypot(*(ends[:, 1] - ends[:, 0]).T) >= SHORTEST_LINE * max(grey.shape)]
    return np.linspace(ends[:, 0], ends[:, 1], POINTS, axis=1) / grey.shape[::-1]


def find_edge_groups(grey: np.ndarray) -> np.ndarray:
    """Return stretches of equal length along the outlines of things, (n, POINTS, 2)."""
    edges = cv2.Canny(cv2.GaussianBlur(grey, (0, 0), 1.2), 40, 100)
    chains = [chain[::SPACING, 0] for chain in cv2.findContours(edges, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]]
    groups = [chain[: len(chain) // POINTS * POINTS] for chain in chains]
    return (np.vstack([np.zeros((0, 2)), *groups]).reshape(-1, POINTS, 2) + 0.5) / grey.shape[::-1]
