"""Find a photo's separate subjects in the network's maps: heads, people, animals, main objects and lettering."""

from typing import NamedTuple

import cv2
import numpy as np

from carriers.measure.content import with_headroom
from carriers.measure.subjects import Subjects
from scoring.runtime.boxes import areas, box_map, overlaps, shared_areas
from scoring.runtime.network import Description
from scoring.vocabulary import CHANNELS, MAP_SIDE

KINDS = ("person", "animal", "object")
# The margins and thresholds for ears and text were chosen on validation photos, and the rest by judgement.
MOST_BODIES, MOST_BLOCKS, SMALLEST = 10, 12, 6  # the last in cells
SAME_BODY = 0.45  # overlap of two cells' boxes
SURE_TEXT, FAINT_TEXT = 0.45, 0.25  # a block has some of the first, and reaches as far as the second
TEXT_MARGIN = 0.012  # of the photo: half a cell, by which a block's ends are unsure
EARS = 0.08  # added around an animal's head, in head sizes, for the tips that its box misses
ROOM, LEAD = 0.15, 0.4  # around a head, and further on the side that it faces, in head sizes
MAIN_ROOM = 0.04  # of the photo, around the main subject
FINER = 4  # maps are enlarged this much before their edges are read


class Subject(NamedTuple):
    """A person, an animal or a main object. `box` is x, y, width and height in pixels; `mask` covers the photo."""

    kind: str
    box: np.ndarray
    mask: np.ndarray


class Found(NamedTuple):
    """Boxes are left, top, right and bottom, in fractions."""

    faces: np.ndarray
    heads: np.ndarray  # one for each face, and then the others
    is_animal: np.ndarray  # for each head; animals' come last
    facing: np.ndarray  # for each head, from -1 (to the left) to 1
    kinds: np.ndarray  # for each subject, an index into `KINDS`; the largest object is the first of the objects
    boxes: np.ndarray
    masks: np.ndarray  # (subjects, MAP_SIDE, MAP_SIDE) bool
    lettering: np.ndarray

    def for_carriers(self, has_main: bool) -> Subjects:
        living = self.kinds != KINDS.index("object")
        main = self.boxes[~living][: int(has_main)]
        extents = np.tile(self.heads[:, 2:] - self.heads[:, :2], 2)
        lead = LEAD * np.outer(np.minimum(self.facing, 0), (1, 0, 0, 0)) + LEAD * np.outer(
            np.maximum(self.facing, 0), (0, 0, 1, 0)
        )
        room = np.vstack([self.heads + extents * (ROOM * _OUTWARDS + lead), main + MAIN_ROOM * _OUTWARDS]).clip(0, 1)
        heads = _heads_of(self.boxes[living], self.heads)
        return Subjects(
            self.heads,
            self.masks[living].astype(np.float32),
            heads,
            self.lettering,
            main,
            room,
            int(self.is_animal.sum()),
        )


_OUTWARDS = np.array([-1, -1, 1, 1])


def find_subjects(seen: Description) -> Found:
    person, animal, objects, gaze, text = (
        seen.components[CHANNELS.index(name)] for name in ("person", "animal", "objects", "gaze", "text")
    )
    boxes, masks = _bodies(np.maximum(person, animal), seen.body_boxes)
    kinds = [int(animal[mask].sum() > person[mask].sum()) for mask in masks]
    things = _regions(objects, 0.7, 0.4)[:3]
    things = things[areas(things) > 0.01]
    masks += [(objects > 0.4) & (box_map(box[None], MAP_SIDE) > 0) for box in things]
    faces, human_heads, animal_heads = _faces_and_heads(seen, person, animal)
    heads = np.vstack([human_heads, animal_heads])
    return Found(
        faces,
        heads,
        np.arange(len(heads)) >= len(human_heads),
        _facing(heads, gaze, boxes[np.equal(kinds, 1)]),
        np.array(kinds + [KINDS.index("object")] * len(things), np.uint8),
        np.vstack([boxes, things]),
        np.array(masks, bool).reshape(-1, MAP_SIDE, MAP_SIDE),
        (_regions(text, SURE_TEXT, FAINT_TEXT)[:MOST_BLOCKS] + TEXT_MARGIN * _OUTWARDS).clip(0, 1),
    )


def _faces_and_heads(
    seen: Description, person: np.ndarray, animal: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return faces, people's heads in that order, and animals'. Where two kinds coincide, the maps say which it is."""

    def is_animal(boxes: np.ndarray) -> np.ndarray:
        return np.array([(box_map(box[None], MAP_SIDE) * (animal - person)).sum() > 0 for box in boxes], bool)

    def coincide(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
        smaller = np.minimum(areas(boxes)[:, None], areas(others))
        return (shared_areas(boxes[:, None], others) > 0.6 * smaller).any(1)

    animals = seen.animal_heads[
        is_animal(seen.animal_heads) | ~coincide(seen.animal_heads, np.vstack([seen.faces, seen.heads]))
    ]
    faces, unpaired = (
        boxes[~coincide(boxes, animals) | ~is_animal(boxes)] if len(animals) else boxes
        for boxes in (seen.faces, seen.heads)
    )
    heads = with_headroom(faces)
    if len(unpaired) and len(faces):
        fits = overlaps(heads[:, None], unpaired)
        best, paired = unpaired[fits.argmax(1)], fits.max(1) > 0.4
        around = np.hstack([np.minimum(best, faces)[:, :2], np.maximum(best, faces)[:, 2:]])
        heads, unpaired = np.where(paired[:, None], around, heads), unpaired[~coincide(unpaired, faces)]
    animals = (animals + EARS * _OUTWARDS * np.tile(animals[:, 2:] - animals[:, :2], 2)).clip(0, 1)
    return faces, np.vstack([heads, unpaired]), animals


def _bodies(living: np.ndarray, guesses: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
    """Group the cells of people and animals by the boxes that they guess, the largest group first."""
    rows, columns = np.nonzero(living > 0.5)
    boxes, free = guesses[rows, columns], np.ones(len(rows), bool)
    found: list[np.ndarray] = []
    seeds = boxes[:: 1 + len(boxes) // 48]
    agreeing = overlaps(seeds[:, None], boxes) > SAME_BODY
    while len(found) < MOST_BODIES and free.any():
        group = agreeing[(agreeing & free).sum(1).argmax()] & free
        if group.sum() < SMALLEST:
            break
        box, free = np.median(boxes[group], 0), free & ~group
        if group.sum() > 0.15 * areas(box) * MAP_SIDE**2 and not any(
            overlaps(box, other) > SAME_BODY for other in found
        ):
            found.append(box)
    if not found:
        return np.zeros((0, 4)), []
    fits = overlaps(boxes[:, None], np.array(found))
    owners = np.full(living.shape, -1)
    owners[rows, columns] = np.where(fits.max(1) > 0.1, fits.argmax(1), -1)
    kept = [at for at in range(len(found)) if (owners == at).any()]
    return np.array(found)[kept], [owners == at for at in kept]


def _regions(values: np.ndarray, sure: float, faint: float) -> np.ndarray:
    """Return the box of each connected region above `faint` that is anywhere above `sure`, the largest first."""
    if values.max() <= sure:
        return np.zeros((0, 4))
    fine = cv2.resize(values, None, fx=FINER, fy=FINER, interpolation=cv2.INTER_LINEAR)
    _, labels, stats, _ = cv2.connectedComponentsWithStats((fine > faint).astype(np.uint8))
    stats = stats[np.unique(labels[fine > sure])]
    stats = stats[np.argsort(-stats[:, cv2.CC_STAT_AREA], kind="stable")]
    return np.hstack([stats[:, :2], stats[:, :2] + stats[:, 2:4]]) / len(fine)


def _facing(heads: np.ndarray, gaze: np.ndarray, animals: np.ndarray) -> np.ndarray:
    """People look at eyes and nose, which lie on the side that a head faces. An animal faces away from its body."""
    facing, across = np.zeros(len(heads)), (np.arange(MAP_SIDE) + 0.5) / MAP_SIDE
    for at, head in enumerate(heads[:MOST_BODIES]):
        middle, width = (head[0] + head[2]) / 2, max(head[2] - head[0], 1e-3)
        looks = (gaze**2 * box_map(head[None], MAP_SIDE)).sum(0)
        facing[at] = 6 * looks @ (across - middle) / (looks.sum() * width + 1e-9)
        for body in animals[shared_areas(head, animals) > 0.7 * areas(head)][:1]:
            facing[at] += (middle - (body[0] + body[2]) / 2) / width
    return facing.clip(-1, 1)


def _heads_of(bodies: np.ndarray, heads: np.ndarray) -> np.ndarray:
    """Return the largest head that lies mostly in each body's box or, where none does, that box itself."""
    if not len(heads):
        return bodies
    inside = shared_areas(bodies[:, None], heads) > 0.6 * areas(heads)
    return np.where(inside.any(1)[:, None], heads[(inside * areas(heads)).argmax(1)], bodies)
