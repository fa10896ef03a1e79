"""The harm of framing as no photographer would: a sliver of a person, a body with no head, half a sign."""

from collections.abc import Callable

import numpy as np

from carriers.measure.content import Content, Room

# Each is the harm by the share that is shown, and then its weight. Lettering and room were tuned on validation photos.
LETTERING = ((0.0, 0.05, 0.85, 1.0), (0.0, 1.0, 1.0, 0.0)), 0.6
SLIVER = ((0.0, 0.04, 0.3, 0.6), (0.0, 1.0, 1.0, 0.0)), 0.08
HEADLESS = ((0.02, 0.25), (0.0, 1.0)), 0.3
MAIN_CUT = ((0.9, 1.0), (1.0, 0.0)), 0.08
CRAMPED = ((0.6, 0.85, 1.0), (1.0, 0.25, 0.0)), 0.15
FULL_LETTERING, FULL_BODY = 0.008, 0.04  # shares of the photo below which they count in proportion

Curve = tuple[tuple[tuple[float, ...], tuple[float, ...]], float]


def framing_damage(
    content: Content,
    boxes_shown: Callable[[np.ndarray], np.ndarray],
    masks_shown: Callable[[np.ndarray], np.ndarray],
    room: Room,
) -> np.ndarray:
    """Sum the harm to the subjects, which run along the last axis of what the two functions return.

    `room` is the width and height of the window on offer. A main subject too large for it is not held to being whole.
    """
    subjects = content.subjects
    groups = subjects.lettering, subjects.bodies_heads, subjects.main, subjects.room
    if not sum(map(len, groups)):
        return np.zeros(())
    shown, ends = boxes_shown(np.vstack(groups)), np.cumsum([len(group) for group in groups]).tolist()
    lettering, heads, main, around = (shown[..., start:end] for start, end in zip([0, *ends], ends, strict=False))
    harm = _harm(LETTERING, lettering) @ _weights(_areas(subjects.lettering) / FULL_LETTERING, 1.5)
    harm = harm + _harm(CRAMPED, around) @ _weights(_areas(subjects.room) / FULL_LETTERING, 2)
    if len(subjects.main):
        width, height = (subjects.main[0, 2:] - subjects.main[0, :2]).tolist()
        harm = harm + (_harm(MAIN_CUT, main) * (width <= room[0]) * (height <= room[1])).sum(-1)
    if len(subjects.bodies):
        bodies = masks_shown(subjects.bodies)
        headless = _harm(HEADLESS, np.maximum(bodies - heads, 0)) * np.maximum(1 - 2 * heads, 0)
        sliver = _harm(SLIVER, bodies) * (1 - heads)
        harm = harm + (headless + sliver) @ _weights(subjects.bodies.mean((1, 2)) / FULL_BODY, 2)
    return harm


def _harm(curve: Curve, shown: np.ndarray) -> np.ndarray:
    (shares, harms), weight = curve
    return weight * np.interp(shown, shares, harms)


def _areas(boxes: np.ndarray) -> np.ndarray:
    return (boxes[:, 2:] - boxes[:, :2]).prod(1)


def _weights(sizes: np.ndarray, most: float) -> np.ndarray:
    """Each counts up to 1, and all of them together up to `most`."""
    weights = np.minimum(sizes, 1)
    return weights / max(weights.sum() / most, 1)
