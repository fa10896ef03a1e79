"""The damage of many crops at once, in closed form."""

import numpy as np

from carriers.backend.maps import interval_sums
from carriers.measure.content import Content
from carriers.measure.damage import FACE_COST, face_damage, remnant_harm
from carriers.measure.framing import framing_damage


def window_costs(
    content: Content,
    lefts: np.ndarray,
    rights: np.ndarray,
    tops: np.ndarray,
    bottoms: np.ndarray,
    worth: np.ndarray | None = None,
) -> np.ndarray:
    """Return the damage, before it saturates, of each pairing of a vertical with a horizontal extent.

    This is `damage.measure` in closed form, for all crops at once. The shape is (len(tops), len(lefts)).
    `worth` is a map to use in place of the content's own.
    """
    visibility = content.visibility
    mask, worth = visibility.mask, content.worth if worth is None else worth
    # Where the columns and the rows of the visibility mask fall in the photo, for each extent.
    across = lefts[:, None] + (rights - lefts)[:, None] * visibility.edges(0)
    down = tops[:, None] + (bottoms - tops)[:, None] * visibility.edges(1)

    def shown(boxes: np.ndarray) -> np.ndarray:
        rows, columns = _overlaps(down, boxes[:, 1], boxes[:, 3]), _overlaps(across, boxes[:, 0], boxes[:, 2])
        return (rows @ mask @ columns.swapaxes(1, 2)).transpose(1, 2, 0)

    def inside(maps: np.ndarray) -> np.ndarray:
        """Sum each of a stack of maps over what is seen. The axis with fewer extents goes first, to leave less."""
        passes = [(down, 1), (across, 2)] if len(tops) <= len(lefts) else [(across, 2), (down, 1)]
        for edges, axis in passes:
            maps = interval_sums(maps, edges[:, :-1].ravel(), edges[:, 1:].ravel(), axis)
        cells = maps.reshape(len(maps), len(tops), len(mask), len(lefts), -1)
        return (cells * mask[:, None]).sum((2, 4)).transpose(1, 2, 0)

    def masks_shown(masks: np.ndarray) -> np.ndarray:
        return inside(masks) / masks.sum((1, 2))

    room = (across[:, -1] - across[:, 0])[:, None], (down[:, -1] - down[:, 0])[:, None, None]
    faces = face_damage(content, shown(content.faces), shown(content.heads), room)
    costs = np.maximum(worth.sum() - inside(worth[None])[..., 0], 0) + FACE_COST * faces
    costs = costs + framing_damage(content, shown, masks_shown, room)
    return costs if content.remove is None else costs + remnant_harm(inside(content.unwanted[None])[..., 0])


def _overlaps(edges: np.ndarray, lows: np.ndarray, highs: np.ndarray) -> np.ndarray:
    """Return the share of each interval that lies between neighbouring edges: (intervals, len(edges), strips)."""
    passed = (edges - lows[:, None, None]) / (highs - lows)[:, None, None]
    return np.diff(np.clip(passed, 0, 1), axis=2)
