"""Turn a labelled photo into a randomly framed network input with matching targets."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from carriers.backend.maps import cell_overlaps
from carriers.sizes import Size
from scoring.training.datasets import Sample
from scoring.training.labels import MAPS, SIDE, Labels
from scoring.training.lettering import with_lettering
from scoring.vocabulary import DENSE, DETECTED

LETTERED = 0.16  # share of the views that get made-up lettering
CORE = 0.22  # of a box's size, either side of its middle: the cells that are to find it
Targets = dict[str, np.ndarray]


class Example(NamedTuple):
    sample: Sample
    image: np.ndarray
    labels: Labels

    @property
    def aspect(self) -> float:
        return self.image.shape[1] / self.image.shape[0]


@dataclass(frozen=True)
class Framing:
    """A window on the photo, in fractions of it. It may reach past the edges; a negative width mirrors."""

    origin: np.ndarray
    extent: np.ndarray

    def picture(self, image: np.ndarray, size: Size, fill: list[int]) -> np.ndarray:
        whole = np.maximum(1, np.rint(np.array(size) / np.abs(self.extent))).astype(int)
        small = cv2.resize(
            image, whole.tolist(), interpolation=cv2.INTER_AREA if whole[0] < image.shape[1] else cv2.INTER_LINEAR
        )
        step = self.extent * whole / size
        start = self.origin * whole + step / 2 - 0.5
        matrix = np.array([[step[0], 0, start[0]], [0, step[1], start[1]]])
        return cv2.warpAffine(small, matrix, size, flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP, borderValue=fill)

    def maps(self, maps: np.ndarray, cells: Size) -> np.ndarray:
        """Return the mean of each of the labels' maps in each cell of the view."""
        across, down = (self._means(axis, cells[axis]) for axis in (0, 1))
        return down @ (maps / np.float32(255)) @ across.T

    def boxes(self, boxes: np.ndarray, cells: Size) -> np.ndarray:
        ends = (boxes.reshape(-1, 2, 2) - self.origin) / self.extent * cells
        return np.hstack([ends.min(1), ends.max(1)])

    def _means(self, axis: int, count: int) -> np.ndarray:
        middles = self.origin[axis] + self.extent[axis] * (np.arange(count) + 0.5) / count
        width = max(abs(self.extent[axis]) / count, 1 / SIDE)
        return (cell_overlaps(middles - width / 2, middles + width / 2, SIDE) / (width * SIDE)).astype(np.float32)


def random_framing(example: Example, aspect: float, rng: np.random.Generator) -> Framing:
    """Show most of the photo, but step back from portraits and move in on crowds and street text, to spread sizes."""
    zoom, dataset = rng.uniform(-0.4, 0.08), example.sample.dataset
    if dataset in ("fddb", "pets") and rng.random() < 0.45:
        zoom = rng.uniform(0, 1.2 if dataset == "fddb" else 0.8)
    elif dataset in ("eyecrowd", "icdar2015"):
        zoom = rng.uniform(-1.2, 0) if dataset == "eyecrowd" else rng.uniform(-1.7, -0.6)
    elif dataset == "osie":
        zoom /= 2
    stretch = aspect / example.aspect * np.exp(rng.uniform(-0.12, 0.12))
    extent = np.exp(zoom) * np.array([min(1, stretch), min(1, 1 / stretch)])
    extent = np.minimum(extent, 1) if zoom < 0.08 else extent
    origin, text = rng.uniform(size=2) * (1 - extent), example.sample.text
    if text is not None and len(text):
        origin = np.clip(rng.choice(text).reshape(4, 2).mean(0) - extent * rng.uniform(0.2, 0.8, 2), 0, 1 - extent)
    if rng.random() < 0.5:
        origin[0], extent[0] = origin[0] + extent[0], -extent[0]
    return Framing(origin, extent)


def make_view(example: Example, size: Size, stride: int, rng: np.random.Generator) -> tuple[np.ndarray, Targets]:
    """Return the network's input, and targets on a grid of cells that are `stride` pixels wide."""
    labels, cells = example.labels, (size[0] // stride, size[1] // stride)
    framing = random_framing(example, size[0] / size[1], rng)
    pixels = framing.picture(example.image, size, rng.integers(0, 256, 3).tolist())
    maps, trust = framing.maps(labels.maps, cells), np.array([labels.trust.get(name, 0) for name in DENSE], np.float32)
    covered = np.zeros(cells[::-1], np.float32)
    if "text" in labels.trust and example.sample.fixations is None and rng.random() < LETTERED:
        pixels, lines = with_lettering(pixels, rng)
        lines = cv2.resize(lines, cells, interpolation=cv2.INTER_AREA)
        maps[DENSE.index("text")] = np.maximum(maps[DENSE.index("text")], lines)
        trust *= 0.3  # the lettering hides some of the rest, and draws the eye
        trust[DENSE.index("gaze")], trust[DENSE.index("text")] = 0, 1
        covered = cv2.dilate(lines, np.ones((3, 3)))
    unsure = np.maximum(maps[len(DENSE) :], covered) > 0.3
    targets = {"maps": maps[: len(DENSE)], "maps_trust": trust} | _box_targets(labels, framing, cells, unsure, covered)
    targets |= _body_targets(labels, framing, cells, np.maximum(maps[MAPS.index("person")], maps[MAPS.index("animal")]))
    return _recoloured(pixels, rng), targets


def _recoloured(pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    gammas = np.exp(rng.uniform(-0.3, 0.45) + rng.normal(0, 0.05, 3))
    table = (255 * rng.uniform(0.8, 1) * np.linspace(0, 1, 256)[:, None, None] ** gammas).astype(np.uint8)
    pixels = cv2.LUT(pixels, table)
    return cv2.cvtColor(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB) if rng.random() < 0.06 else pixels


def _centres(cells: Size) -> np.ndarray:
    return np.stack(np.meshgrid(np.arange(cells[0]), np.arange(cells[1])), -1).astype(np.float32) + 0.5


def _box_targets(labels: Labels, framing: Framing, cells: Size, unsure: np.ndarray, covered: np.ndarray) -> Targets:
    """Mark the middle of each box as positive, with the box; the rest of it counts neither way."""
    centres, shape = _centres(cells), (len(DETECTED), cells[1], cells[0])
    scores, weights = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
    boxes = np.tile(np.concatenate([centres - 1, centres + 1], -1), (len(DETECTED), 1, 1, 1))
    for kind, name in enumerate(DETECTED):
        weights[kind] = labels.trust.get(name, 0) * ~unsure[kind]
        framed = framing.boxes(labels.boxes.get(name, np.zeros((0, 4))), cells)
        for box in sorted(framed, key=lambda box: box[1] - box[3]):
            shown = np.clip(box, 0, cells * 2)
            size, offset = shown[2:] - shown[:2], np.abs(centres - (shown[2:] + shown[:2]) / 2)
            weights[kind][(offset < size * 0.45).all(-1) & (scores[kind] == 0)] = 0
            core = (offset <= np.maximum(size * CORE, 0.5)).all(-1)
            if (
                core.any()
                and size[1] >= 1
                and size.prod() > 0.5 * (box[2:] - box[:2]).prod()
                and covered[core].mean() < 0.3
            ):
                scores[kind][core], boxes[kind][core] = 1, shown
                weights[kind][core] = labels.trust[name] * 2 / np.sqrt(core.sum())
    return {"scores": scores, "scores_weight": weights, "boxes": boxes}


def _body_targets(labels: Labels, framing: Framing, cells: Size, living: np.ndarray) -> Targets:
    """Give each cell of a person or an animal the smallest of their boxes that it is in."""
    centres, weights = _centres(cells), np.zeros(cells[::-1], np.float32)
    bodies = np.concatenate([centres - 1, centres + 1], -1)
    framed = np.clip(framing.boxes(labels.boxes.get("bodies", np.zeros((0, 4))), cells), 0, cells * 2)
    for box in sorted(framed, key=lambda box: -(box[2:] - box[:2]).prod()):
        inside = ((centres > box[:2]) & (centres < box[2:])).all(-1) & (living > 0.5)
        bodies[inside], weights[inside] = box, labels.trust["bodies"] / np.sqrt(max(inside.sum(), 1))
    return {"bodies": bodies, "bodies_weight": weights}
