"""Exact geometry for the retargetability network to read: where the content lies, and what each cut would cost."""

import numpy as np

from carriers.backend.maps import cell_overlaps
from carriers.measure.content import GRID, Content
from carriers.measure.curve import LOG_CHANGES
from carriers.measure.footprint import RUINOUS_SQUEEZE
from carriers.methods import aad
from scoring.retargetability import log_changes
from scoring.vocabulary import KEPT_SHARES

KEPT = np.array(KEPT_SHARES)
CELLS = 16  # each way, for the estimate of a warp
EASINGS = (0.0, 0.12, 0.25, 0.45)  # by which squeezing might lessen the change that is left to a crop


def ranker_cues(content: Content, crop_curve: np.ndarray) -> np.ndarray:
    """Return (long or short side, `KEPT_SHARES`, `CUES`). The first cue is the exact cost of a crop."""
    maps = np.stack([content.worth, content.rigidity, content.detail, content.stiffness, content.face_mask])
    maps = maps.reshape(len(maps), CELLS, GRID // CELLS, CELLS, -1).sum((2, 4))
    people = np.log1p(len(content.faces)), content.face_weights.sum(), content.bodies.mean()
    photo = *people, content.detail.mean(), abs(np.log(content.aspect)), len(content.subjects.lettering) > 0
    sides = []
    for changes in log_changes(content.aspect):
        narrower = changes[0] < 0
        cropping = [
            np.interp(np.sign(changes) * (abs(changes) - ease).clip(0), LOG_CHANGES, crop_curve) for ease in EASINGS
        ]
        turned = maps if narrower else maps.swapaxes(1, 2)
        cues = [*cropping, *_strip_cues(turned), *_warp_cues(turned), *_span_cues(content, int(not narrower))]
        sides.append(np.stack(np.broadcast_arrays(*cues, KEPT, narrower, *photo), -1))
    return np.array(sides, np.float32)


def _strip_cues(maps: np.ndarray) -> list[np.ndarray]:
    """Return what the best window loses, and what the cheapest strips hold, of the worth, rigidity and detail."""
    cues = []
    for values in maps[:3]:
        columns = values.sum(0) / max(values.sum(), 1e-6)
        running, counts = np.append(0, columns.cumsum()), np.rint(KEPT * CELLS).astype(int)
        cues.append(np.array([1 - (running[count:] - running[:-count]).max() for count in counts]))
        cues.append(np.sort(columns).cumsum()[CELLS - 1 - counts])
    return cues


def _warp_cues(maps: np.ndarray) -> list[np.ndarray]:
    """Estimate an axis-aligned warp by one solve without bounds. Return what it spoils, and how it squeezes."""
    worth, rigidity, _, stiffness, faces = maps
    hessian, _ = aad.quadratic(stiffness / stiffness.mean(), "asap", aad.SMOOTHING / 4)
    sums = np.kron(np.eye(2), np.ones((1, CELLS)))
    system = np.block([[hessian, sums.T], [sums, np.zeros((2, 2))]])
    totals = np.vstack([np.zeros((2 * CELLS, len(KEPT))), CELLS * KEPT, np.full(len(KEPT), CELLS)])
    scales = np.linalg.solve(system, totals)[:-2].T.clip(0.05)
    squeezes = np.abs(np.log(scales[:, None, :CELLS] / scales[:, CELLS:, None]))
    spoilt = 1 - np.exp(-((squeezes / RUINOUS_SQUEEZE) ** 2))
    means = [(spoilt * weights).sum((1, 2)) / max(weights.sum(), 1e-6) for weights in (worth, rigidity, faces)]
    crushed = (scales[:, :CELLS] < aad.CROPPED_BELOW * scales[:, :CELLS].max(1, keepdims=True)).mean(1)
    return [*means, crushed, scales[:, :CELLS].max(1), scales[:, CELLS:].max(1)]


def _span_cues(content: Content, axis: int) -> list[np.ndarray]:
    """Return how the heads, and all subjects, fit the side that is cut: their span, their width, and their height."""
    cues = []
    for boxes in content.heads, np.vstack([content.heads, content.subjects.main, content.subjects.lettering]):
        along, across = (cell_overlaps(boxes[:, at], boxes[:, at + 2], GRID).sum(0) > 0 for at in (axis, 1 - axis))
        span = np.ptp(np.flatnonzero(along)) / GRID if along.any() else 0
        cues += [np.tanh(3 * (span / KEPT - 1)), np.tanh(3 * (along.mean() / KEPT - 1)), across.mean()]
    return cues
