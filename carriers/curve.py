"""A photo's loss curve: the damage that it would take at each change of shape."""

import numpy as np

from carriers.crop import window_costs
from carriers.device import Array, to_host
from carriers.guide import Guide
from carriers.scale import squeeze_costs

# Sizes of the log of (new aspect ratio / old one), closest together where layouts need precision.
_CHANGES = 2.5 * np.linspace(0, 1, 25) ** 2
LOG_CHANGES = np.concatenate([-_CHANGES[:0:-1], _CHANGES])
GENTLE_SQUEEZES = np.linspace(0, 0.08, 9)
POSITIONS = 41


def loss_curve(guide: Guide) -> np.ndarray:
    """Return the damage at each of `LOG_CHANGES` of the best crop combined with the best gentle squeeze."""
    narrower, wider = _narrowing_losses(guide), _narrowing_losses(guide.transposed)
    return np.tanh(np.concatenate([to_host(narrower)[:0:-1], to_host(wider)]))  # waits for the device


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
