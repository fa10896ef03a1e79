"""Give an animal's head its due. The network knows where an animal is and where people look, but not its ears."""

import numpy as np

from carriers.backend.maps import blur, centres
from scoring.vocabulary import CHANNELS, MAP_SIDE

# Chosen on the validation photos of the Oxford-IIIT pets, for the most heads whole.
REACH = 0.35  # of a head from its eyes, over the side of a square as large as the animal
RISE = 0.18  # of the head's middle above the eyes, on the same scale
HEAD_WORTH = 4.0  # beside the whole of the rest of the photo


def with_head(importance: np.ndarray, components: np.ndarray, aspect: float) -> np.ndarray:
    """Add importance to the part of an animal that lies around the peak of gaze on it. The result peaks at 1."""
    gaze, objects, animal = (components[CHANNELS.index(name)] for name in ("gaze", "objects", "animal"))
    looked_at = gaze * (animal > 0.5)
    if looked_at.max() < 0.8:
        return importance
    body = np.maximum(animal, objects)
    row, column = np.unravel_index(looked_at.argmax(), looked_at.shape)
    side, at = np.sqrt(body.mean() * aspect), centres(MAP_SIDE, np)
    distance = np.hypot((at - at[column]) * aspect, at[:, None] - at[row] + RISE * side) / side
    head = np.minimum(2 * blur(body, 1), 1) / (1 + (distance / REACH) ** 8)
    weighted = importance + HEAD_WORTH * importance.sum() * head / head.sum()
    return (weighted / weighted.max()).astype(np.float32)
