"""Run the network on whichever engine the device has."""

import functools
import threading
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from carriers.backend import Device
from scoring.errors import ModelError
from scoring.runtime.boxes import box_map, merged_boxes
from scoring.runtime.engines import engine_for, torch_obstacle
from scoring.runtime.gathering import Engine, Gathering
from scoring.runtime.identity import weights_digest
from scoring.runtime.preprocessing import CLOSER, network_input
from scoring.runtime.weights import WEIGHTS, find_model
from scoring.vocabulary import CHANNELS, DENSE, MAP_SIDE

SURE_FACE, SURE_HEAD, SURE_ANIMAL = 0.45, 0.5, 0.4  # at the first, 90% of the faces found in validation photos are real
SMALL = 0.1  # height, as a share of the long side, below which faces are often missed
SOURCES = [DENSE.index({"bodies": "person", "faces": "person"}.get(name, name)) for name in CHANNELS]
_loading = threading.Lock()


class Description(NamedTuple):
    """What the backbone and its heads say of a photo. Boxes are left, top, right and bottom, in fractions."""

    components: np.ndarray  # (CHANNELS, MAP_SIDE, MAP_SIDE) in [0, 1]
    colours: np.ndarray  # (3, MAP_SIDE, MAP_SIDE) in [0, 1]
    faces: np.ndarray
    heads: np.ndarray  # of people
    animal_heads: np.ndarray
    body_boxes: np.ndarray  # (MAP_SIDE, MAP_SIDE, 4): of the person or animal that each cell would be part of
    features: np.ndarray
    look: np.ndarray
    actions: np.ndarray
    scenes: np.ndarray


class Network:
    """It takes one photo at a time, from any number of threads."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def describe(self, image: np.ndarray) -> Description:
        """Take an RGB image. If small faces show, it gets a second pass, at a higher resolution, for faces."""
        seen = self._describe(network_input(image))
        if _has_small_faces(seen.faces, image.shape):
            closer = self._describe(network_input(image, CLOSER))
            seen = seen._replace(faces=closer.faces, heads=closer.heads)
        seen.components[CHANNELS.index("faces")] = box_map(seen.faces, MAP_SIDE)
        return seen

    def fuse(self, seen: Description) -> tuple[np.ndarray, float]:
        """Return the importance map, peaking at 1, and the probability that the photo is object-oriented."""
        importance, object_oriented = self._run("fuse", seen.components, seen.features, seen.colours)
        return importance, float(object_oriented)

    def rank(self, features: np.ndarray, cues: np.ndarray) -> list[np.ndarray]:
        """Return the attributes' probabilities, the predicted damage and each carrier's selection score."""
        return self._run("rank", features, cues)

    def _describe(self, pixels: np.ndarray) -> Description:
        return _description(pixels, *self._run("describe", pixels))

    def _run(self, stage: str, *arrays: np.ndarray) -> list[np.ndarray]:
        return [output[0] for output in self._engine(stage, *(np.ascontiguousarray(array[None]) for array in arrays))]


def _description(
    pixels: np.ndarray, maps: np.ndarray, scores: np.ndarray, boxes: np.ndarray, *whole: np.ndarray
) -> Description:
    square, (rows, columns) = (MAP_SIDE, MAP_SIDE), scores.shape[1:]
    face_boxes, head_boxes, body_boxes = boxes
    return Description(
        maps[SOURCES],
        cv2.resize(pixels, square, interpolation=cv2.INTER_AREA).transpose(2, 0, 1) / np.float32(255),
        merged_boxes(scores[0], face_boxes, SURE_FACE),
        merged_boxes(scores[1], head_boxes, SURE_HEAD),
        merged_boxes(scores[2], head_boxes, SURE_ANIMAL),
        np.clip(
            cv2.resize(body_boxes, square, interpolation=cv2.INTER_NEAREST_EXACT) / (columns, rows, columns, rows), 0, 1
        ),
        *whole,
    )


def _has_small_faces(faces: np.ndarray, shape: tuple[int, ...]) -> bool:
    """Tell whether any face is small, so that a photo of this array shape probably has more."""
    return bool(((faces[:, 3] - faces[:, 1]) * shape[0] < SMALL * max(shape[:2])).any())


def load_network(device: Device = "auto", model_dir: Path | None = None) -> Network:
    """Return the network, loading it only the first time."""
    folder = find_model(model_dir)
    with _loading:
        return _load(engine_for(device), folder, weights_digest(folder))


@functools.lru_cache(maxsize=4)
def _load(engine: str, folder: Path, digest: str) -> Network:
    """The digest is an argument so that a folder that was trained again is loaded again."""
    if engine == "cpu":
        from scoring.runtime.exported import Exported

        return Network(Exported(folder))
    obstacle = torch_obstacle()
    if obstacle:
        raise ModelError(f"Device 'cuda' cannot be used: {obstacle}.")
    from scoring.nets.model import Model

    return Network(Gathering(Model.load(folder / WEIGHTS).cuda().run))
