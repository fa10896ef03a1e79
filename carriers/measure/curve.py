"""A photo's loss curve: the damage that it would take at each change of shape."""

import numpy as np

from carriers.measure.content import Content
from carriers.measure.damage import FACE_COST, SUBJECT_SQUEEZE, squeezed_face_harm
from carriers.measure.footprint import RUINOUS_SQUEEZE
from carriers.measure.people import span_of_faces, span_of_heads
from carriers.measure.windows import window_costs

# Sizes of the log of (new aspect ratio / old one), closest together where layouts need precision.
_CHANGES = 2.5 * np.linspace(0, 1, 25) ** 2
LOG_CHANGES = np.concatenate([-_CHANGES[:0:-1], _CHANGES])
GENTLE_SQUEEZES = np.linspace(0, SUBJECT_SQUEEZE, 5)
POSITIONS = 41
FILL_HARM = 0.25  # of having any fill at all, beside its area: enough that a mosaic would sooner crop a landscape


def loss_curve(content: Content) -> np.ndarray:
    """Return the damage at each of `LOG_CHANGES`: that of a crop or, where the main faces need it, of fill."""
    return np.maximum(crop_curve(content), fill_curve(content))


def crop_curve(content: Content) -> np.ndarray:
    """Return the damage at each of `LOG_CHANGES` of the best crop combined with the best gentle squeeze."""
    narrower, wider = _cutting_losses(content, 0), _cutting_losses(content, 1)
    return np.tanh(np.concatenate([narrower[:0:-1], wider]))


def fill_curve(content: Content) -> np.ndarray:
    """Return the harm of the fill that keeps every main face in at each of `LOG_CHANGES`, and 0 where a crop does."""
    faces, heads = span_of_faces(content, room=(0, 0)), span_of_heads(content)
    if faces is None or heads is None:
        return np.zeros(len(LOG_CHANGES))
    cut_axis = (LOG_CHANGES > 0).astype(int)
    kept = np.exp(-np.abs(LOG_CHANGES))
    needed, shown = np.subtract(faces[2:], faces[:2])[cut_axis], np.subtract(heads[2:], heads[:2])[cut_axis]
    return np.where(kept < needed * (1 - SUBJECT_SQUEEZE), np.tanh(FILL_HARM + 1 - kept / shown), 0)


def _cutting_losses(content: Content, axis: int) -> np.ndarray:
    """Return the least damage, before it saturates, of shortening the photo along an axis by each of `_CHANGES`."""
    extents = np.exp(-_CHANGES)[:, None]
    starts = (1 - extents) * np.linspace(0, 1, POSITIONS)
    cut, whole = (starts.ravel(), (starts + extents).ravel()), (np.zeros(1), np.ones(1))
    costs = window_costs(content, *cut, *whole) if axis == 0 else window_costs(content, *whole, *cut)
    cropping = costs.reshape(starts.shape).min(1)
    mixed = np.interp(np.maximum(_CHANGES[:, None] - GENTLE_SQUEEZES, 0), _CHANGES, cropping)
    return (mixed + _squeeze_costs(content, GENTLE_SQUEEZES)).min(1)


def _squeeze_costs(content: Content, squeezes: np.ndarray) -> np.ndarray:
    """Return the damage, before it saturates, of changing the log of the whole photo's aspect ratio by each amount."""
    spoilt = 1 - np.exp(-((squeezes / RUINOUS_SQUEEZE) ** 2))
    return content.rigidity.sum() * spoilt + FACE_COST * content.face_weights.sum() * squeezed_face_harm(squeezes)
