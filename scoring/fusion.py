"""Fuse the heads' maps into one importance map."""

import numpy as np

from carriers.maps import cell_overlaps

# Each map's share of the importance. Gaze finds what people look at; the others make the whole subject count.
GAZE, OBJECTS, BODIES, FACES = 0.8, 0.12, 0.03, 0.05
FAINT = 0.08  # a map whose mean is below this gets less than its share, so that noise is not amplified


def fuse(gaze: np.ndarray, objects: np.ndarray, bodies: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """Return a float32 map that peaks at 1. `faces` are (x, y, width, height) in fractions."""
    down = cell_overlaps(faces[:, 1], faces[:, 1] + faces[:, 3], gaze.shape[0])
    across = cell_overlaps(faces[:, 0], faces[:, 0] + faces[:, 2], gaze.shape[1])
    face_map = np.minimum(down.T @ across, 1)
    fused = GAZE * gaze / gaze.mean()
    for share, values in ((OBJECTS, objects), (BODIES, bodies), (FACES, face_map)):
        fused = fused + share * values / max(values.mean(), FAINT)
    return (fused / fused.max()).astype(np.float32)
