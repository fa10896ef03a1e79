"""Choose the best and most varied photos of an album."""

from collections.abc import Collection, Sequence

import numpy as np

from collage.photos.album import ScoredPhoto, Skipped

# These were chosen by judgement, not fitted.
# Cosines between looks: about 0.99 for a photo and its crop to 95%, and over 0.93 for one unrelated pair in 1,000.
DUPLICATE, ALIKE = 0.97, 0.93
BLURRED = 0.6  # sharpness below this
MOST_PAIRS = 3  # of look-alikes, for each photo


def similarities(photos: Sequence[ScoredPhoto]) -> np.ndarray:
    looks = np.array([photo.analysis.look for photo in photos], np.float32)
    return looks @ looks.T


def alike_pairs(photos: Sequence[ScoredPhoto]) -> np.ndarray:
    """Return the pairs, by place in the list, that should not lie side by side."""
    similar = np.triu(similarities(photos), 1)
    pairs = np.argwhere(similar > ALIKE)
    return pairs[np.argsort(-similar[*pairs.T], kind="stable")[: MOST_PAIRS * len(photos)]]


def pick(
    photos: Sequence[ScoredPhoto], count: int, required: Collection[int]
) -> tuple[list[ScoredPhoto], list[Skipped]]:
    """Return `count` photos in their order, and why each other one is left out. `required` lists photos' indices.

    Each turn takes the photo whose quality and whose difference from those already taken are greatest together.
    """
    similar, qualities = similarities(photos), np.array([quality(photo) for photo in photos])
    taken = np.array([photo.index in required for photo in photos])
    nearest = similar[taken].max(0, initial=0)
    while taken.sum() < min(count, len(photos)):
        best = np.where(taken, -np.inf, qualities - nearest - 3 * (nearest > DUPLICATE)).argmax()
        taken[best], nearest = True, np.maximum(nearest, similar[best])
    left_out = []
    for at in np.flatnonzero(~taken).tolist():
        photo, twin = photos[at], photos[int(np.where(taken, similar[at], -1).argmax())]
        reason = "the others are better or more varied"
        if photo.analysis.sharpness < BLURRED:
            reason = "blurred"
        elif nearest[at] > DUPLICATE:
            reason = f"nearly the same as {twin.name}"
        left_out.append(Skipped(photo.index, photo.name, reason))
    return [photo for photo, kept in zip(photos, taken, strict=True) if kept], left_out


def quality(photo: ScoredPhoto) -> float:
    analysis = photo.analysis
    resolution = min(1.0, max(analysis.size) / 1500)
    return (
        0.3 * analysis.sharpness + 0.2 * resolution + 0.1 * bool(len(analysis.faces)) - (analysis.sharpness < BLURRED)
    )
