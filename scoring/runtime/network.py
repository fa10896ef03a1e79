"""Run the backbone and everything trained on top of it, on whichever engine the device has."""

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
from scoring.runtime.engines import engine_for, torch_obstacle
from scoring.runtime.faces import face_map, find_faces, has_small_faces
from scoring.runtime.identity import network_identity
from scoring.runtime.preprocessing import CLOSER, in_patches, network_input
from scoring.runtime.weights import find_backbone, find_heads
from scoring.vocabulary import CHANNELS, MAP_SIDE, PATCH

Engine = Callable[..., list[np.ndarray]]  # takes the name of a method of `model.Stages`, and its arrays
BATCH = {"cpu": 1, "cuda": 16}  # on a CPU a batch is no quicker, and falls out of the cache
_loading = threading.Lock()


class Description(NamedTuple):
    """What one backbone pass says of a photo."""

    components: np.ndarray  # (CHANNELS, MAP_SIDE, MAP_SIDE) in [0, 1]
    colours: np.ndarray  # (3, MAP_SIDE, MAP_SIDE) in [0, 1]
    faces: np.ndarray  # (n, 4): x, y, width, height in fractions
    features: np.ndarray  # of the mean patch
    actions: np.ndarray
    scenes: np.ndarray


class Network:
    def __init__(self, engine: Engine) -> None:
        self._run = engine
        self._positions = functools.cache(lambda *grid: engine("positions", np.zeros(grid, np.float32))[0])

    def describe(self, images: Sequence[np.ndarray]) -> list[Description]:
        """Take RGB images. Those in which small faces show get a second pass, at a higher resolution, for faces."""
        found = dict(self._describe({index: network_input(image) for index, image in enumerate(images)}))
        crowds = [index for index, seen in found.items() if has_small_faces(seen.faces, images[index].shape)]
        for index, closer in self._describe({index: network_input(images[index], CLOSER) for index in crowds}):
            found[index] = found[index]._replace(faces=closer.faces)
        for description in found.values():
            description.components[CHANNELS.index("faces")] = face_map(description.faces, MAP_SIDE)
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
        for (height, width), indices in by_shape.items():
            batch = np.stack([inputs[index] for index in indices])
            outputs = self._run("describe", in_patches(batch), self._positions(height // PATCH, width // PATCH))
            for index, pixels, maps, confidence, boxes, *rest in zip(indices, batch, *outputs, strict=True):
                colours = cv2.resize(pixels, (MAP_SIDE, MAP_SIDE), interpolation=cv2.INTER_AREA).transpose(2, 0, 1)
                yield index, Description(maps, colours / np.float32(255), find_faces(confidence, boxes), *rest)


def batch_size(device: Device = "auto") -> int:
    """Return how many photos the network takes at once."""
    return BATCH[engine_for(device)]


def load_network(device: Device = "auto", model_dir: Path | None = None) -> Network:
    """Return the network, loading it only the first time and when its files have changed."""
    with _loading:
        checkpoint, heads = find_backbone(model_dir), find_heads()
        return _load(engine_for(device), checkpoint, heads, network_identity(checkpoint, heads))


@functools.lru_cache(maxsize=4)
def _load(engine: str, checkpoint: Path, heads: Path, identity: str) -> Network:
    if engine == "cuda":
        obstacle = torch_obstacle()
        if obstacle:
            raise ModelError(f"Device 'cuda' cannot be used: {obstacle}.")
        from scoring.nets.model import Stages

        return Network(Stages.load(checkpoint, heads, engine))
    from scoring.runtime.exported import load_exported

    return Network(load_exported(checkpoint, heads))
