"""All that is known of a training photo, from people or from teachers, in one form."""

from dataclasses import dataclass, field
from typing import Any

import cv2
import numpy as np
from PIL import Image

from scoring.runtime.boxes import box_map
from scoring.training.datasets import THING_OF, Sample, draw_polygons
from scoring.vocabulary import DENSE, DETECTED, STUFF, THINGS

SIDE = 64  # cells each way of every map
GAZE_BLUR = 0.025  # of the long side
# Added to a face's left, top, right and bottom, in face sizes, to take in hair and ears. Each set has its own boxes.
HAIR = {"fddb": (-0.12, -0.16, 0.12, 0.03), "eyecrowd": (-0.15, -0.3, 0.15, 0.05)}
HELD = {"vehicle", "accessory", "sports gear", "tableware", "food", "electronics", "household object"}
RIDDEN = {"horse", "elephant"}
UNSURE = tuple(f"unsure {name}" for name in DETECTED)  # maps of where a box may be missing, which count neither way
MAPS = DENSE + UNSURE


@dataclass
class Labels:
    """`maps` are uint8, (MAPS, SIDE, SIDE). Boxes are left, top, right and bottom, in fractions of the photo.

    `trust` weighs each map and kind of box in the loss. What it does not list is not known.
    """

    maps: np.ndarray = field(default_factory=lambda: np.zeros((len(MAPS), SIDE, SIDE), np.uint8))
    boxes: dict[str, np.ndarray] = field(default_factory=dict)
    trust: dict[str, float] = field(default_factory=dict)
    whole: dict[str, np.ndarray] = field(default_factory=dict)  # the probabilities of actions and scenes, and the look

    def map(self, name: str) -> np.ndarray:
        return self.maps[MAPS.index(name)] / np.float32(255)

    def set_map(self, name: str, values: np.ndarray, trust: float = 1.0) -> None:
        """Take values in [0, 1] at any resolution."""
        shrinking = min(values.shape) > SIDE
        resized = cv2.resize(
            values.astype(np.float32), (SIDE, SIDE), interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR
        )
        self.maps[MAPS.index(name)], self.trust[name] = np.rint(255 * resized.clip(0, 1)), trust

    def set_boxes(self, name: str, boxes: Any, trust: float = 1.0) -> None:
        self.boxes[name], self.trust[name] = np.reshape(boxes, (-1, 4)).astype(np.float32), trust


def human_labels(sample: Sample, aspect: float) -> Labels:
    """Return what people labelled, and what follows from that by a rule."""
    labels, mask = Labels(), sample.objects()
    if sample.fixations is not None:
        labels.set_map("gaze", gaze_map(sample.fixations, aspect))
    if mask is not None:
        labels.set_map("objects", mask / 255)
    if sample.faces is not None:
        faces = corners(sample.faces)
        labels.set_boxes("faces", faces)
        labels.set_boxes("heads", faces + np.tile(sample.faces[:, 2:], 2) * HAIR[sample.dataset])
        labels.set_boxes("animal_heads", [])
    if sample.dataset == "pets":
        _pet(labels, sample)
    if sample.things is not None:
        _things(labels, sample, aspect)
    if sample.stuff_mask is not None:
        _stuff(labels, np.array(Image.open(sample.stuff_mask)))
    if sample.text is not None:
        labels.set_map("text", draw_polygons(sample.text, (4 * SIDE, 4 * SIDE)) / 255)
    return labels


def gaze_map(fixations: np.ndarray, aspect: float) -> np.ndarray:
    """Return blurred fixations, peaking at 1."""
    blur = GAZE_BLUR * SIDE * np.array([max(1, 1 / aspect), max(1, aspect)])
    across, down = np.exp(-0.5 * ((np.arange(SIDE) + 0.5 - SIDE * fixations.T[..., None]) / blur[:, None, None]) ** 2)
    density = down.T @ across
    return density / max(density.max(), 1e-9)


def corners(boxes: Any) -> np.ndarray:
    """Take x, y, width and height to left, top, right and bottom."""
    boxes = np.reshape(boxes, (-1, 4))
    return np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])


def is_held(name: str, box: np.ndarray, people: np.ndarray) -> bool:
    """Tell whether a thing of one of COCO's classes is held, ridden or played with: of such a kind, and by a person."""
    if (THING_OF.get(name) not in HELD and name not in RIDDEN) or name in ("car", "bus", "train", "truck", "airplane"):
        return False
    reach = 0.08 * (people[:, 2:] - people[:, :2]).max(1, keepdims=True)
    near = ((box[:2] < people[:, 2:] + reach) & (box[2:] > people[:, :2] - reach)).all(1)
    areas = (people[:, 2:] - people[:, :2]).prod(1)
    return bool((near & (areas > 0.01) & ((box[2:] - box[:2]).prod() < 4 * areas)).any())


def _pet(labels: Labels, sample: Sample) -> None:
    body = labels.map("objects")
    labels.set_map("animal", body)
    labels.set_map("text", 0 * body, 0.3)
    if body.max() > 0.5:
        labels.set_boxes("bodies", corners(cv2.boundingRect((body > 0.5).astype(np.uint8))) / SIDE)
    if sample.animal_heads is not None:
        labels.set_boxes("animal_heads", corners(sample.animal_heads))
        labels.set_boxes("faces", [], 0.5)
        labels.set_boxes("heads", [], 0.5)


def _things(labels: Labels, sample: Sample, aspect: float) -> None:
    things, size = sample.things or [], (4 * SIDE, 4 * SIDE)
    for thing in THINGS:
        labels.set_map(thing, np.asarray(sample.outline(thing, size)) / 255)
    outlined = [item for item in things if item.get("polygons")]
    people = [item for item in outlined if item["class"] == "person"]
    boxes = corners([item["box"] for item in people])
    held = [item for item in outlined if is_held(item["class"], corners(item["box"])[0], boxes)]
    labels.set_map("action", draw_polygons([part for item in held for part in item["polygons"]], size) / 255)
    labels.set_boxes(
        "bodies", corners([item["box"] for item in outlined if THING_OF[item["class"]] in ("person", "animal")])
    )
    heads = [_head_of(item["polygons"], aspect) for item in people]
    labels.set_boxes("heads", [head for head in heads if head is not None])
    headless = [part for item, head in zip(people, heads, strict=True) if head is None for part in item["polygons"]]
    crowds = corners([item["box"] for item in things if item["class"] == "person" and not item.get("polygons")])
    unsure = np.maximum(cv2.resize(draw_polygons(headless, size), (SIDE, SIDE)) / 255, box_map(crowds, SIDE))
    for name, where in ("heads", unsure), ("faces", labels.map("person")), ("animal_heads", labels.map("animal")):
        labels.set_map(f"unsure {name}", cv2.dilate(where.astype(np.float32), np.ones((3, 3))))
    labels.set_boxes("faces", [])
    labels.set_boxes("animal_heads", [])


def _head_of(polygons: list[list[float]], aspect: float) -> np.ndarray | None:
    """Find a head from any side in a person's outline: a round top, then a neck, then shoulders. None if unclear."""
    size = round(400 * aspect), 400
    body = draw_polygons(polygons, size) > 0
    rows = np.flatnonzero(body.any(1))
    if len(rows) < 40 or rows[0] < 2:
        return None
    widths = body[rows[0] : rows[-1] + 1].sum(1)
    widest = np.maximum.accumulate(widths)
    for neck in range(8, len(widths) // 2):
        is_waist = widths[neck] <= 0.88 * widest[neck] and widths[neck] <= widths[neck : neck + 4].min()
        if is_waist and 0.95 < neck / widest[neck] < 1.6 and widths[neck : 2 * neck].max() > 1.4 * widest[neck]:
            columns = np.flatnonzero(body[rows[0] : rows[0] + neck].any(0))
            if np.ptp(columns) < 1.3 * widest[neck]:
                return np.divide((columns[0], rows[0], columns[-1] + 1, rows[0] + 1.08 * neck), size * 2)
    return None


def _stuff(labels: Labels, classes: np.ndarray) -> None:
    for index, name in enumerate(STUFF):
        labels.set_map(name, classes == index)
    labels.set_map("text", np.zeros((SIDE, SIDE)), 0.5)
    for name in DETECTED:
        labels.set_boxes(name, [], 0.5)
        labels.set_map(f"unsure {name}", classes >= len(STUFF))
