"""The people whom a default result must keep in view."""

import numpy as np

from carriers.measure.content import Content
from carriers.warps import Window

# Chosen on the validation photos of OSIE, FDDB and EyeCrowd, for the most faces whole with the least fill.
DISTANT = 0.055  # of the photo's long side: a smaller face is a bystander's
BEHIND = 0.5  # of the largest face: so is a face smaller than this
UNNOTICED = 0.35  # so is one whose size times its importance is less than this share of the greatest
CROWD = 16  # more faces than this are a crowd, which any crop may cut through
NEARLY_FITS = 0.88  # share of a lone face that is enough, if no crop holds it all


def main_faces(content: Content) -> np.ndarray:
    """Return the indices of the faces that the photo is of. An animal's head counts as one."""
    faces = content.faces
    indices = np.arange(len(faces))
    is_human, is_animal = indices < content.face_count, indices >= len(faces) - content.subjects.animal_heads
    sizes = ((faces[:, 2:] - faces[:, :2]) * content.size).max(1) / max(content.size) * (is_human | is_animal)
    noticed = sizes * content.box_means(content.importance, content.faces)
    main = np.zeros(len(faces), bool)
    for kind, rivals in (is_human, is_human), (is_animal, is_human | is_animal):  # no animal makes a person a bystander
        near = sizes >= max(DISTANT, BEHIND * sizes[rivals].max(initial=0))
        main |= kind & near & (noticed >= UNNOTICED * noticed[rivals].max(initial=0))
    return indices[:0] if content.face_count > CROWD else indices[main]


def span_of_faces(content: Content, room: tuple[float, float]) -> Window | None:
    """Return the box that a crop must hold: the main heads, or a lone person's face: most of one that is too large."""
    main = main_faces(content)
    faces = content.faces[main]
    if len(faces) > 1:
        faces = content.heads[main]
    elif len(faces) == 1 and main[0] < content.face_count:
        extent = faces[0, 2:] - faces[0, :2]
        across, down = np.where(extent > room, extent * (1 - NEARLY_FITS), 0)
        faces = np.add(faces, (across / 2, down, -across / 2, 0))  # a forehead may be cut, but never a chin
    return _around(content, faces)


def span_of_heads(content: Content) -> Window | None:
    """Return the box around every main face with its hair and ears."""
    return _around(content, content.heads[main_faces(content)])


def _around(content: Content, boxes: np.ndarray) -> Window | None:
    """Keeping the faces must not push out what the user has protected, so the box takes that in too."""
    if not len(boxes):
        return None
    if content.protect is not None:
        rows, columns = np.flatnonzero(content.protect.any(1)), np.flatnonzero(content.protect.any(0))
        corners = np.divide([columns[0], rows[0], columns[-1] + 1, rows[-1] + 1], content.protect.shape[::-1] * 2)
        boxes = np.vstack([boxes, corners])
    left, top = boxes[:, :2].min(0).tolist()
    right, bottom = boxes[:, 2:].max(0).tolist()
    return left, top, right, bottom
