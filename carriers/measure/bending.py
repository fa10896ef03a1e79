"""The harm to a photo's straight lines, and to the shape of its outlines."""

import math

import numpy as np

from carriers.backend.maps import bilinear
from carriers.measure.content import Content
from carriers.measure.footprint import Footprint
from carriers.sizes import Size

VISIBLE_BEND = 0.004  # root mean square departure from straight, as a share of the output's diagonal; by judgement


def bent_lines(content: Content, prints: Footprint, size: Size) -> np.ndarray:
    """Follow each line into the output, and see how far it strays from the best straight fit."""
    landed, seen = _followed(content.lines, prints)
    offsets = _centred(landed * size / math.hypot(*size), seen)
    xx, yy, xy = (offsets[..., 0] ** 2).sum(1), (offsets[..., 1] ** 2).sum(1), offsets.prod(-1).sum(1)
    stray = np.maximum((xx + yy - np.hypot(xx - yy, 2 * xy)) / 2, 0)  # the smaller eigenvalue
    lengths = np.sqrt(12 * (xx + yy))
    return 1 - np.exp(-(lengths * (1 - np.exp(-stray / VISIBLE_BEND**2))).sum())


def bent_edges(content: Content, prints: Footprint, size: Size) -> np.ndarray:
    """Return how far edge groups depart from their shape, over their size. An even squeeze is not counted here."""
    groups = content.edge_groups
    landed, seen = _followed(groups, prints)
    before, after = _centred(groups * content.size, seen), _centred(landed * size, seen)
    turned = before.swapaxes(1, 2)
    evenly = before @ np.linalg.solve(turned @ before + 1e-4 * np.eye(2), turned @ after)
    departures = np.sqrt(((after - evenly) ** 2).sum((1, 2)) / ((after**2).sum((1, 2)) + 1e-9))
    worth = bilinear(content.worth[..., None], groups[..., 0], groups[..., 1]).mean((1, 2))
    weights = np.sqrt(worth) * (seen.mean((1, 2)) >= 0.5)
    return weights @ departures / (weights.sum() + 1e-9)


def _followed(points: np.ndarray, prints: Footprint) -> tuple[np.ndarray, np.ndarray]:
    """Return where source points appear in the output, (n, points, 2), and whether they do, (n, points, 1)."""
    maps = np.concatenate([prints.landing, prints.shown[..., None], prints.shown[..., None] > 0.01], -1)
    read = bilinear(maps, points[..., 0], points[..., 1])
    inside = (np.abs(points - 0.5) < 0.495).all(-1, keepdims=True)
    return read[..., :2], (read[..., 2:3] > 0.5) & (read[..., 3:] > 0.999) & inside


def _centred(points: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Return the seen points' offsets from their mean, scaled so that their squares sum to the variance."""
    count = np.maximum(seen.sum(1, keepdims=True), 1)
    return (points - (points * seen).sum(1, keepdims=True) / count) * seen / count**0.5
