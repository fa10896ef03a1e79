"""A crop for a cell of any outline: it closes in until the subject fills the cell, as far as the pixels allow."""

import math

import numpy as np

from carriers.measure.content import Content
from carriers.measure.windows import window_costs
from carriers.sizes import Size
from carriers.warps import AxisWarp, Warp

# These were chosen on validation photos of DUTS, for the largest subjects that stay in view.
ZOOMS = (1.0, 1.12, 1.25, 1.42, 1.62, 1.85, 2.1)
MOST_ENLARGEMENT = 1.3  # by judgement, more starts to look soft
SUBJECT_WORTH, OTHER_WORTH = 1.6, 0.5  # of all the subjects, and of the photo's importance beside that
FILLING, FULL = 0.7, 0.5  # the gain for a cell that is all subject, and the share past which more gains nothing
POSITIONS = 7  # each way, first over the whole photo and then around the best


def plan(content: Content, size: Size) -> Warp:
    largest, (worth, area) = content.largest_window(size), subject_worth(content)
    enlargement = size[0] / (largest[0] * content.size[0])

    def best(zoom: float, lefts: np.ndarray, tops: np.ndarray) -> tuple[float, float, np.ndarray, np.ndarray]:
        width, height = largest[0] / zoom, largest[1] / zoom
        lefts, tops = np.clip(lefts, 0, 1 - width), np.clip(tops, 0, 1 - height)
        costs = window_costs(content, lefts, lefts + width, tops, tops + height, worth)
        row, column = divmod(int(costs.argmin()), len(lefts))
        gain = float(filling_gain(area / (width * height * max(content.visibility.area, 1e-3))))
        return float(costs[row, column]) - gain, zoom, lefts[column], tops[row]

    def spread(zoom: float, axis: int) -> np.ndarray:
        return np.linspace(0, 1 - largest[axis] / zoom, POSITIONS)

    def refined(zoom: float, left: np.ndarray, top: np.ndarray) -> tuple[float, float, np.ndarray, np.ndarray]:
        across, down = ((spread(zoom, axis) - spread(zoom, axis).mean()) / (POSITIONS - 2) for axis in (0, 1))
        return best(zoom, left + across, top + down)

    zooms = [zoom for zoom in ZOOMS if zoom == 1 or (area and zoom * enlargement <= MOST_ENLARGEMENT)]
    coarse = sorted((best(zoom, spread(zoom, 0), spread(zoom, 1)) for zoom in zooms), key=lambda found: found[0])
    _, zoom, left, top = min((refined(*found[1:]) for found in coarse[:3]), key=lambda found: found[0])
    return AxisWarp.of_window(
        (float(left), float(top), float(left) + largest[0] / zoom, float(top) + largest[1] / zoom)
    )


def subject_worth(content: Content) -> tuple[np.ndarray, float]:
    """Return the cost of losing each cell, with every part of a subject counting. Also return the subjects' area."""
    subjects = np.clip((content.rigid_things - 0.2) / 0.5, 0, 1)
    area = float(subjects.mean())
    sureness = math.tanh(area / 0.02) ** 2
    worth = (1 - sureness * (1 - OTHER_WORTH)) * content.worth
    return worth + sureness * SUBJECT_WORTH * subjects / (subjects.sum() + 1e-9), area * (sureness > 0.5)


def filling_gain(share: np.ndarray | float) -> np.ndarray:
    """Return what it is worth that subjects fill this share of a cell."""
    return FILLING * np.minimum(share, FULL)
