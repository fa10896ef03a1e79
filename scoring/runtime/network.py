"""Run the network on whichever engine the device has."""

import functools
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from carriers.backend import Device
from scoring.errors import ModelError
from scoring.runtime.boxes import box_map, merged_boxes
from scoring.runtime.engines import engine_for, torch_obstacle
from scoring.runtime.identity import weights_digest
from scoring.runtime.preprocessing import CLOSER, network_input
from scoring.runtime.weights import WEIGHTS, find_model
from scoring.vocabulary import CHANNELS, DENSE, MAP_SIDE

Engine = Callable[..., list[np.ndarray]]  # takes the name of a stage of `Model`, and its arrays
BATCH = {"cpu": 1, "cuda": 16}  # on a CPU a batch is no quicker, and falls out of the cache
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
    def __init__(self, engine: Engine) -> None:
        self._run = engine

    def describe(self, images: Sequence[np.ndarray]) -> list[Description]:
        """Take RGB images. Those in which small faces show get a second pass, at a higher resolution, for faces."""
        found = dict(self._describe({index: network_input(image) for index, image in enumerate(images)}))
        crowds = [index for index, seen in found.items() if _has_small_faces(seen.faces, images[index].shape)]
        for index, closer in self._describe({index: network_input(images[index], CLOSER) for index in crowds}):
            found[index] = found[index]._replace(faces=closer.faces, heads=closer.heads)
        for description in found.values():
            description.components[CHANNELS.index("faces")] = box_map(description.faces, MAP_SIDE)
        return [found[index] for index in range(len(images))]

    def fuse(self, descriptions: Sequence[Description]) -> list[np.ndarray]:
        """Return each photo's importance map, peaking at 1, and the probability that it is object-oriented."""
        inputs = [(seen.components, seen.features, seen.colours) for seen in descriptions]
        return self._run("fuse", *map(np.stack, zip(*inputs, strict=True)))

    def rank(self, features: Sequence[np.ndarray], cues: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Return the attributes' probabilities, the predicted damage and each carrier's selection score."""
        return self._run("rank", np.stack(features), np.stack(cues))

    def _describe(self, inputs: dict[int, np.ndarray]) -> Iterator[tuple[int, Description]]:
        by_shape = defaultdict(list)
        for index, pixels in inputs.items():
            by_shape[pixels.shape[:2]].append(index)
        for indices in by_shape.values():
            batch = np.stack([inputs[index] for index in indices])
            for index, pixels, *outputs in zip(indices, batch, *self._run("describe", batch), strict=True):
                yield index, _description(pixels, *outputs)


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


def batch_size(device: Device = "auto") -> int:
    """Return how many photos the network takes at once."""
    return BATCH[engine_for(device)]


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

    return Network(Model.load(folder / WEIGHTS).cuda().run)
