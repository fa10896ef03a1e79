"""Find the photos that a folder or an upload holds twice: as copies, in two formats, or as an original and its edit."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import PurePath

import cv2
import numpy as np

from collage.photos.album import ScoredPhoto, Skipped

# What Google Photos and editors add to an edit's name, in some of their languages. An iPhone makes IMG_1 into IMG_E1.
_EDITED = re.compile(
    r"[-_ ](edited|edit|bearbeitet|modifié|editado|modificato|bewerkt|redigerad|edytowane|編集済み)(?=$|\(\d+\)$)"
    r"|(?<=^img_)e(?=\d+$)"
)
SAME_LOOK = 0.97  # the cosine between looks that `picking` takes for a duplicate
SAME_PIXELS = 8  # levels by which two encodings of one picture may differ in any cell of a coarse grid
LEAST_MATCHES = 20  # of corners that agree on one transform; 230 unrelated pairs had at most 12
MOST_OF_A_NAME = 20  # each is compared with the others


def without_twins(
    photos: Sequence[ScoredPhoto], may_go: Callable[[ScoredPhoto], bool], present: Iterable[ScoredPhoto] = ()
) -> tuple[list[ScoredPhoto], list[Skipped]]:
    """Return the photos to use, in order, and the twins of those that are left out.

    Of twins, any that is `present` already or may not go stays. Otherwise an edit does, or else the largest.
    """
    if not any(map(may_go, photos)):
        return list(photos), []
    by_digest: dict[str, ScoredPhoto] = {}
    by_name: dict[str, list[ScoredPhoto]] = defaultdict(list)
    left_out: dict[int, Skipped] = {}
    staying = [*present, *(photo for photo in photos if not may_go(photo))]
    for at, photo in enumerate([*staying, *sorted(filter(may_go, photos), key=_reluctance)]):
        digest, namesakes = photo.original.digest(), by_name[_EDITED.sub("", _stem(photo))]
        same_shots = (other for other in namesakes[-MOST_OF_A_NAME:] if _are_one_shot(photo, other))
        twin = None if at < len(staying) else by_digest.get(digest) or next(same_shots, None)
        by_digest.setdefault(digest, twin or photo)
        if twin:
            left_out[id(photo)] = Skipped(photo.index, photo.name, f"the same photo as {twin.name}")
        else:
            namesakes.append(photo)
    kept = [photo for photo in photos if id(photo) not in left_out]
    return kept, sorted(left_out.values(), key=lambda twin: twin.index)


def _stem(photo: ScoredPhoto) -> str:
    return unicodedata.normalize("NFC", PurePath(photo.name).stem).lower()


def _is_edit(photo: ScoredPhoto) -> bool:
    return bool(_EDITED.search(_stem(photo)))


def _reluctance(photo: ScoredPhoto) -> tuple[int, ...]:
    is_jpeg = photo.name.lower().endswith((".jpg", ".jpeg"))
    return not _is_edit(photo), -math.prod(photo.analysis.size), not is_jpeg, len(_stem(photo))


def _are_one_shot(first: ScoredPhoto, second: ScoredPhoto) -> bool:
    """Names alone do not tell, since every camera counts from 1."""
    looks_the_same = bool(first.analysis.look.astype(np.float32) @ second.analysis.look > SAME_LOOK)
    if _is_edit(first) != _is_edit(second):
        are_neighbours = PurePath(first.name).parent == PurePath(second.name).parent
        return looks_the_same or (are_neighbours and _matching_corners(first, second) >= LEAST_MATCHES)
    if looks_the_same and first.original.taken and first.original.taken == second.original.taken:
        return True  # the tones of a camera's HEIF differ from its JPEG's
    is_one_shape = math.isclose(first.analysis.aspect, second.analysis.aspect, rel_tol=0.02)
    return is_one_shape and np.abs(_coarse(first) - _coarse(second)).max() <= SAME_PIXELS


def _coarse(photo: ScoredPhoto) -> np.ndarray:
    return cv2.resize(photo.original.small_copy().rgb, (16, 16), interpolation=cv2.INTER_AREA).astype(int)


def _matching_corners(first: ScoredPhoto, second: ScoredPhoto) -> int:
    """Corners outlast a crop, a turn and a change of colour."""
    finder, found = cv2.ORB.create(1500, fastThreshold=7), []
    for photo in first, second:
        corners, descriptors = finder.detectAndCompute(photo.original.small_copy().rgb, None)
        if len(corners) < LEAST_MATCHES:
            return 0
        found.append((np.array([corner.pt for corner in corners]), descriptors))
    (points, descriptors), (other_points, other_descriptors) = found
    matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(descriptors, other_descriptors)
    if len(matches) < LEAST_MATCHES:
        return 0
    here, there = points[[match.queryIdx for match in matches]], other_points[[match.trainIdx for match in matches]]
    return int(cv2.estimateAffinePartial2D(here, there)[1].sum())
