"""Recover the warp behind any tool's retargeted image, from pixels alone. Runs on the CPU.

Keypoint matches suggest several explanations of the result: a few rigid pieces, and one smooth deformation. Optical
flow refines the deformation, and each part of the result takes the simplest explanation that reproduces it.
The source first takes on the result's colours, so that an edit of tone or colour changes nothing.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from carriers.measure.recolouring import recoloured
from carriers.render.resample import resize
from carriers.sizes import Size, fit_within
from carriers.warps import FieldWarp

SIDE = 560  # of the source while matching
SQUEEZES = (1.0, 0.72, 0.5)  # keypoints survive only a mild change of shape, so the source is searched at several
PIECES = 5
FEWEST_MATCHES = 8
DEFORMATION_PENALTY = 0.5  # grey levels by which a deformation must beat a rigid piece
PADDING_ERROR = 6.0  # what it costs to explain a region as padding beyond the source's edge
CUT = 4.0  # pixels that neighbours must be out of step by, to have a cut between them
RIM = 4  # pixels along the result's border, where tools leave lines and flow is unsure
FILLING = ((7, 1.0), (25, 0.1), (75, 0.02))  # sides of neighbourhoods, and their weights
SMALLEST_PIECE = 25  # pixels across
MOST_MATCHES = 1000  # that a smooth field is fitted to
UNEXPLAINED = 28.0  # grey levels of error, over a whole neighbourhood, at which a region is not from the source


def recover_warp(source: np.ndarray, result: np.ndarray) -> FieldWarp:
    """Return where each part of `result` comes from in `source`, NaN where nowhere. Both are RGB uint8."""
    source, result = _comparable(source, result)
    here, there = _keypoint_matches(source, result)
    shape, source_size = result.shape[:2], np.array(source.shape[1::-1])
    related = len(here) >= FEWEST_MATCHES
    stretched = (_pixels(shape) + 0.5) * source_size / shape[::-1] - 0.5
    rigid = [*_rigid_pieces(here, there, shape), stretched]
    starts = [stretched, rigid[0], _smooth_field(here, there, shape)] if related else [stretched]
    toned = recoloured(source, result, here, there) if related else source
    deformed = [_follow_flow(toned, result, start) for start in starts]

    def explained(toned: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        pieces, _ = _best_of(toned, result, rigid, 0)
        return _best_of(toned, result, [pieces, *deformed], DEFORMATION_PENALTY)

    points, errors = explained(toned)
    if related:  # keypoints lie only in detail, and now the colours of flat areas are matched too
        inside = ~_beyond(source, points)
        points, errors = explained(recoloured(source, result, _pixels(shape)[inside], points[inside]))
    points[(errors > UNEXPLAINED) | _beyond(source, points)] = np.nan
    return FieldWarp((points + 0.5) / source_size, (1 / source_size[0], 1 / source_size[1]), CUT)


def _best_of(
    source: np.ndarray, result: np.ndarray, fields: list[np.ndarray], penalty: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return each pixel's place in the source and its error, by the best field. All but the first pay the penalty."""
    errors = np.stack([_error(source, result, field) for field in fields])
    errors[1:] += penalty
    chosen = _choose(errors)[None]
    return np.take_along_axis(np.stack(fields), chosen[..., None], 0)[0], np.take_along_axis(errors, chosen, 0)[0]


def _comparable(source: np.ndarray, result: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Bring both to a working size at which the result just fits within the source."""
    size = np.array(source.shape[1::-1]) * SIDE / max(source.shape[:2])
    result_size = np.array(result.shape[1::-1])
    fitted = result_size * (size / result_size).min()
    return resize(source, _at_least_32(size)), resize(result, _at_least_32(fitted))


def _at_least_32(size: np.ndarray) -> Size:
    return max(32, round(size[0])), max(32, round(size[1]))


def _pixels(shape: tuple[int, ...]) -> np.ndarray:
    return np.stack(np.meshgrid(np.arange(shape[1]), np.arange(shape[0])), -1).astype(np.float32)


def _keypoint_matches(source: np.ndarray, result: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return matching (x, y) points in the result and in the source."""
    sift = cv2.SIFT.create(2500, contrastThreshold=0.01, enable_precise_upscale=True)
    points, descriptors = sift.detectAndCompute(result, None)
    narrower = result.shape[1] / result.shape[0] < source.shape[1] / source.shape[0]
    matches = []
    for squeeze in SQUEEZES:
        scale = np.array((squeeze, 1) if narrower else (1, squeeze))
        squeezed = cv2.resize(source, None, fx=scale[0], fy=scale[1], interpolation=cv2.INTER_AREA)
        candidates, theirs = sift.detectAndCompute(squeezed, None)
        if len(points) and len(candidates) >= 2:
            for best, second in cv2.BFMatcher().knnMatch(descriptors, theirs, 2):
                if best.distance < 0.7 * second.distance:
                    matches.append(
                        (*points[best.queryIdx].pt, *(np.add(candidates[best.trainIdx].pt, 0.5) / scale - 0.5))
                    )
    here, there = np.hsplit(np.array(matches, np.float32).reshape(-1, 4), 2)
    if len(here) < FEWEST_MATCHES:
        return here, there
    neighbours = np.argpartition(((here[:, None] - here) ** 2).sum(-1), FEWEST_MATCHES - 1)[:, :FEWEST_MATCHES]
    moves = there - here
    agrees = np.abs(moves - np.median(moves[neighbours], 1)).max(1) < 0.04 * SIDE
    return here[agrees], there[agrees]


def _rigid_pieces(here: np.ndarray, there: np.ndarray, shape: tuple[int, ...]) -> Iterator[np.ndarray]:
    """Yield the affine maps that the most matches agree on, largest first."""
    for _ in range(PIECES):
        if len(here) < FEWEST_MATCHES:
            return
        matrix, agrees = cv2.estimateAffine2D(here, there, ransacReprojThreshold=1.0)
        if matrix is None or agrees.sum() < FEWEST_MATCHES:
            return
        yield cv2.transform(_pixels(shape), matrix)
        here, there = here[agrees[:, 0] == 0], there[agrees[:, 0] == 0]


def _smooth_field(here: np.ndarray, there: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """Interpolate the matches by moving least squares: an affine fit at each place, to the matches near it."""
    coarse, stride = fit_within((shape[1], shape[0]), 40), 1 + len(here) // MOST_MATCHES
    here, there = here[::stride], there[::stride]
    places = ((_pixels(coarse[::-1]) + 0.5) * shape[::-1] / coarse - 0.5).reshape(-1, 1, 2)
    offsets = (here - places) / SIDE
    weights = 1 / ((offsets**2).sum(-1, keepdims=True) + 0.02**2) ** 2
    design = np.concatenate([np.ones_like(weights), offsets], -1)
    weighted = (design * weights / weights.sum(1, keepdims=True)).transpose(0, 2, 1)
    moves = np.linalg.solve(weighted @ design + np.diag([0, 2e-4, 2e-4]), weighted @ (there - here))[:, 0]
    return _pixels(shape) + cv2.resize(moves.reshape(*coarse[::-1], 2), shape[::-1], interpolation=cv2.INTER_CUBIC)


def _follow_flow(source: np.ndarray, result: np.ndarray, field: np.ndarray) -> np.ndarray:
    """Repeatedly draw the source through the field, and correct the field by the flow from the result to that."""
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    grey_source, grey = (cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in (source, result))
    pixels = _pixels(grey.shape)
    moves = (field - pixels).astype(np.float32)
    slopes = np.dstack([cv2.Sobel(grey, cv2.CV_32F, *order) for order in ((1, 0), (0, 1))]) / 8
    evidence = np.pad(np.tanh(np.abs(slopes) / 4)[RIM:-RIM, RIM:-RIM] ** 2, ((RIM, RIM), (RIM, RIM), (0, 0))) + 1e-4
    for smoothing in 6, 4, 3, 2:
        correction = flow.calc(grey, _look_up(grey_source, pixels + moves), None)  # type: ignore[call-overload]
        correction = _filled_in(correction, evidence)
        moves = cv2.GaussianBlur(correction + _look_up(moves, pixels + correction), (0, 0), smoothing)
    return pixels + moves


def _filled_in(flow: np.ndarray, evidence: np.ndarray) -> np.ndarray:
    """Flow is known only across edges. Elsewhere, take it from the nearest places that have some."""
    sums, weights = (
        sum(share * cv2.blur(cv2.blur(values, (side, side)), (side, side)) for side, share in FILLING)
        for values in (flow * evidence, evidence)
    )
    return np.asarray(sums / weights)


def _look_up(values: np.ndarray, field: np.ndarray) -> np.ndarray:
    return cv2.remap(values, field.astype(np.float32), None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _error(source: np.ndarray, result: np.ndarray, field: np.ndarray) -> np.ndarray:
    """Return how far, in grey levels averaged over a neighbourhood, the field is from reproducing the result."""
    difference = cv2.GaussianBlur(_look_up(source, field).astype(np.float32) - result, (0, 0), 1.2)
    return cv2.GaussianBlur(np.where(_beyond(source, field), PADDING_ERROR, np.abs(difference).mean(-1)), (0, 0), 5)


def _beyond(source: np.ndarray, field: np.ndarray) -> np.ndarray:
    return np.abs(field - np.clip(field, 0, np.array(source.shape[1::-1]) - 1)).max(-1) > 0.01 * SIDE


def _choose(errors: np.ndarray) -> np.ndarray:
    """Pick an explanation for each pixel. Flat areas fit any, so they follow their surroundings and the whole."""
    excess = np.minimum(errors - errors.min(0), 8).astype(np.float32)
    around = np.stack([cv2.blur(cv2.blur(layer, (61, 61)), (61, 61)) for layer in excess])
    costs = np.maximum(excess - 1, 0) + around + excess.mean((1, 2), keepdims=True)
    chosen, patch = costs.argmin(0), np.ones((SMALLEST_PIECE, SMALLEST_PIECE), np.uint8)
    pieces = np.stack([(chosen == index).astype(np.uint8) for index in range(len(costs))])
    cores = [cv2.erode(piece, patch, borderValue=0) for piece in pieces]  # a speck or a thin strip is a mismatch
    near = np.stack([cv2.dilate(core, patch, iterations=2) * (core.sum() > patch.size) for core in cores]) > 0
    near[pieces.sum((1, 2)).argmax()] |= ~near.any(0)
    return np.where(near, costs, np.inf).argmin(0)
