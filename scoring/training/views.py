"""Turn a labelled photo into randomly framed network inputs with matching targets."""

from dataclasses import dataclass

import cv2
import numpy as np

from scoring.nets.heads import UPSCALE, cell_centres
from scoring.runtime.preprocessing import input_size
from scoring.training.datasets import Sample
from scoring.vocabulary import PATCH

GAZE_BLUR = 0.025  # of the long side


@dataclass(frozen=True)
class Framing:
    """A window on the photo, in fractions of it. It may reach past the edges; a negative width mirrors."""

    origin: np.ndarray
    extent: np.ndarray

    def points(self, points: np.ndarray, size: tuple[int, int]) -> np.ndarray:
        return (points - self.origin) / self.extent * size

    def raster(self, image: np.ndarray, size: tuple[int, int], fill: tuple[int, ...] = (0,)) -> np.ndarray:
        whole = np.maximum(1, np.rint(np.array(size) / np.abs(self.extent))).astype(int)
        small = cv2.resize(image, whole.tolist(), interpolation=cv2.INTER_AREA)
        step = self.extent * whole / size
        start = self.origin * whole + step / 2 - 0.5
        matrix = np.array([[step[0], 0, start[0]], [0, step[1], start[1]]])
        return cv2.warpAffine(small, matrix, size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, borderValue=fill)


def draw_frame(sample: Sample, index: int, rng: np.random.Generator) -> Framing:
    """Views 0 and 1 are the whole photo and its mirror image; later ones zoom and shift."""
    extent = np.ones(2)
    if index >= 2:
        zoom = np.exp(rng.uniform(-0.35, 0))
        if sample.faces is not None and len(sample.faces):
            # Spread face sizes: step back from portraits and move into crowds.
            zoom = np.exp(rng.uniform(-0.2, 1.4) if sample.faces[:, 3].max() > 0.25 else rng.uniform(-1.1, 0))
        extent = zoom * np.exp(rng.uniform(-0.2, 0, 2))
    origin = rng.uniform(size=2) * (1 - extent)
    if index % 2:
        origin[0], extent[0] = origin[0] + extent[0], -extent[0]
    return Framing(origin, extent)


def make_view(sample: Sample, index: int, rng: np.random.Generator) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Return the network's input and the targets. A target that the photo has no labels for is all zero weight."""
    image, frame = sample.image(), draw_frame(sample, index, rng)
    photo_size = image.shape[1], image.shape[0]
    size = input_size(*np.abs(frame.extent) * photo_size)
    cells = size[0] // PATCH * UPSCALE, size[1] // PATCH * UPSCALE
    pixels = frame.raster(image, size, fill=tuple(rng.integers(0, 256, 3).tolist()))
    if index >= 2:
        pixels = (255 * (pixels / 255) ** np.exp(rng.uniform(-0.4, 0.6))).astype(np.uint8)

    targets = {"gaze": gaze_target(sample.fixations, frame, cells), **face_targets(sample.faces, frame, cells)}
    for name, mask in (("objects", sample.objects()), ("bodies", sample.outline("person", photo_size))):
        targets[name] = np.zeros(cells[::-1]) if mask is None else frame.raster(mask, cells) / 255
        targets[f"{name}_weight"] = np.full(cells[::-1], mask is not None)
    if sample.things is not None:  # away from people there is no face
        targets["faces_weight"] = cv2.dilate(targets["bodies"], np.ones((3, 3))) == 0
    return pixels, {name: target.astype(np.float32) for name, target in targets.items()}


def gaze_target(fixations: np.ndarray | None, frame: Framing, cells: tuple[int, int]) -> np.ndarray:
    """Return a blurred histogram of fixations that sums to 1, or zeros without any."""
    if fixations is None:
        return np.zeros(cells[::-1])
    offsets = cell_centres(cells[1], cells[0]).numpy()[:, :, None] - frame.points(fixations, cells)
    density = np.exp(-0.5 * (offsets**2).sum(-1) / (GAZE_BLUR * max(cells)) ** 2).sum(-1)
    return density / max(density.sum(), 1e-6)


def face_targets(faces: np.ndarray | None, frame: Framing, cells: tuple[int, int]) -> dict[str, np.ndarray]:
    """Mark the middle of each face as positive, with its box; the rest of the face counts neither way."""
    centres = cell_centres(cells[1], cells[0]).numpy()
    positive, weight = np.zeros(cells[::-1]), np.full(cells[::-1], float(faces is not None))
    boxes = np.concatenate([centres - 1, centres + 1], -1)
    for face in [] if faces is None else sorted(faces, key=lambda face: -face[3]):
        middle, size = frame.points(face[:2] + face[2:] / 2, cells), face[2:] / np.abs(frame.extent) * cells
        offset = np.abs(centres - middle)
        weight[(offset < size * 0.4).all(-1) & (positive == 0)] = 0
        core = (offset <= np.maximum(size * 0.2, 0.5)).all(-1)
        if core.any() and size[1] >= 1:
            positive[core], weight[core] = 1, 2 / np.sqrt(core.sum())
            boxes[core] = *(middle - size / 2), *(middle + size / 2)
    return {"faces": positive, "faces_weight": weight, "boxes": boxes}
