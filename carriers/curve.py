"""A photo's loss curve: the damage that it would take at each change of shape."""

import numpy as np

from carriers.crop import window_costs
from carriers.device import Array, to_host
from carriers.gentle import SUBJECT_SQUEEZE
from carriers.guide import Guide
from carriers.people import span_of_faces, span_of_heads
from carriers.scale import squeeze_costs

# Sizes of the log of (new aspect ratio / old one), closest together where layouts need precision.
_CHANGES = 2.5 * np.linspace(0, 1, 25) ** 2
LOG_CHANGES = np.concatenate([-_CHANGES[:0:-1], _CHANGES])
GENTLE_SQUEEZES = np.linspace(0, SUBJECT_SQUEEZE, 5)
POSITIONS = 41
FILL_HARM = 0.25  # of having any fill at all, beside its area: enough that a mosaic would sooner crop a landscape


def loss_curve(guide: Guide) -> np.ndarray:
    """Return the damage at each of `LOG_CHANGES`: that of a crop or, where the main faces need it, of fill."""
    return np.maximum(crop_curve(guide), fill_curve(guide))


def crop_curve(guide: Guide) -> np.ndarray:
    """Return the damage at each of `LOG_CHANGES` of the best crop combined with the best gentle squeeze."""
    narrower, wider = _narrowing_losses(guide), _narrowing_losses(guide.transposed)
    return np.tanh(np.concatenate([to_host(narrower)[:0:-1], to_host(wider)]))  # waits for the device


def fill_curve(guide: Guide) -> np.ndarray:
    """Return the harm of the fill that keeps every main face in at each of `LOG_CHANGES`, and 0 where a crop does."""
    faces, heads = span_of_faces(guide, room=(0, 0)), span_of_heads(guide)
    if faces is None or heads is None:
        return np.zeros(len(LOG_CHANGES))
    cut_axis = (LOG_CHANGES > 0).astype(int)
    kept = np.exp(-np.abs(LOG_CHANGES))
    needed, shown = np.subtract(faces[2:], faces[:2])[cut_axis], np.subtract(heads[2:], heads[:2])[cut_axis]
    return np.where(kept < needed * (1 - SUBJECT_SQUEEZE), np.tanh(FILL_HARM + 1 - kept / shown), 0)


def _narrowing_losses(guide: Guide) -> Array:
    xp = guide.xp
    changes, squeezes = xp.asarray(_CHANGES), xp.asarray(GENTLE_SQUEEZES)
    widths = xp.exp(-changes)[:, None]
    lefts = (1 - widths) * xp.linspace(0, 1, POSITIONS)
    costs = window_costs(guide, lefts.ravel(), (lefts + widths).ravel(), xp.zeros(1), xp.ones(1))
    cropping = costs.reshape(lefts.shape).min(1)
    left_to_crop = xp.maximum(changes[:, None] - squeezes, 0)
    mixed = xp.interp(left_to_crop.ravel(), changes, cropping).reshape(left_to_crop.shape)
    return (mixed + squeeze_costs(guide, squeezes)).min(1)
