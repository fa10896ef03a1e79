"""Run the backbone and everything trained on top of it."""

import functools
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as F

from carriers.device import Device
from scoring.backbone import Backbone
from scoring.faces import face_map, find_faces, has_small_faces
from scoring.fusion import OBJECT, Fusion
from scoring.heads import Heads
from scoring.network_input import CLOSER, network_input
from scoring.ranker import Ranker
from scoring.semantics import Semantics
from scoring.vocabulary import CHANNELS, MAP_SIDE
from scoring.weights import BACKBONE, ModelError, find_backbone, find_heads

BATCH = {"cpu": 1, "cuda": 64}  # on a CPU a batch is no quicker, and falls out of the cache
_loading = threading.Lock()


class Model(nn.Module):
    """All that is trained, as stored in the heads file."""

    def __init__(self) -> None:
        super().__init__()
        self.heads, self.semantics, self.fusion, self.ranker = Heads(), Semantics(), Fusion(), Ranker()

    @classmethod
    def load(cls, path: Path) -> "Model":
        model = cls()
        try:
            model.load_state_dict(load_file(path))
        except (SafetensorError, RuntimeError) as error:
            raise ModelError(f"{path} is not a heads file that this version's training command wrote.") from error
        return model


class Description(NamedTuple):
    """What one backbone pass says of a photo."""

    components: np.ndarray  # (CHANNELS, MAP_SIDE, MAP_SIDE) in [0, 1]
    colours: np.ndarray  # (3, MAP_SIDE, MAP_SIDE) in [0, 1]
    faces: np.ndarray  # (n, 4): x, y, width, height in fractions
    features: np.ndarray  # of the mean patch
    actions: np.ndarray
    scenes: np.ndarray


class Network:
    def __init__(self, backbone: Backbone, model: Model) -> None:
        self.backbone, self.model = backbone, model.eval().to(backbone.device)

    @torch.inference_mode()
    def describe(self, images: Sequence[np.ndarray]) -> list[Description]:
        """Take RGB images. Those in which small faces show get a second pass, at a higher resolution, for faces."""
        found: dict[int, Description] = {}
        for indices, batch in self._batches({index: network_input(image) for index, image in enumerate(images)}):
            found.update(zip(indices, self._describe(batch), strict=True))
        crowds = [index for index, seen in found.items() if has_small_faces(seen.faces, images[index].shape)]
        for indices, batch in self._batches({index: network_input(images[index], CLOSER) for index in crowds}):
            logits = self.model.heads(self.backbone(batch).float())
            for index, confidence, boxes in zip(indices, *_to_host(logits.faces.sigmoid(), logits.boxes), strict=True):
                found[index] = found[index]._replace(faces=find_faces(confidence, boxes))
        for description in found.values():
            description.components[CHANNELS.index("faces")] = face_map(description.faces, MAP_SIDE)
        return [found[index] for index in range(len(images))]

    @torch.inference_mode()
    def fuse(self, descriptions: Sequence[Description]) -> tuple[np.ndarray, np.ndarray]:
        """Return each photo's importance map, peaking at 1, and the probability that it is object-oriented."""
        inputs = [(seen.components, seen.features, seen.colours) for seen in descriptions]
        components, features, colours = map(self._stack, zip(*inputs, strict=True))
        importance = self.model.fusion(components, features, colours)
        kinds = self.model.fusion.kinds(components, features).softmax(1)
        return (importance / importance.amax((1, 2), keepdim=True)).cpu().numpy(), kinds[:, OBJECT].cpu().numpy()

    @torch.inference_mode()
    def rank(self, features: Sequence[np.ndarray], cues: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Return the attributes' probabilities, the predicted damage and each carrier's selection score."""
        ranker = self.model.ranker
        ranking = ranker(self._stack(features), self._stack(cues))
        return _to_host(
            ranker.probabilities(ranking.attributes), ranking.damage, ranker.selectors(ranking.representation)
        )

    def _batches(self, inputs: dict[int, np.ndarray]) -> Iterator[tuple[list[int], np.ndarray]]:
        by_shape = defaultdict(list)
        for index, pixels in inputs.items():
            by_shape[pixels.shape].append(index)
        step = BATCH[self.backbone.device.type]
        for indices in by_shape.values():
            for start in range(0, len(indices), step):
                yield indices[start : start + step], np.stack([inputs[i] for i in indices[start : start + step]])

    def _describe(self, batch: np.ndarray) -> Iterator[Description]:
        features = self.backbone(batch).float()
        logits = self.model.heads(features)
        readings = self.model.semantics(features, logits.bodies.sigmoid())
        gaze = (logits.gaze - logits.gaze.amax((1, 2), keepdim=True)).exp()
        regions = torch.stack([gaze, logits.objects.sigmoid(), logits.bodies.sigmoid(), logits.faces.sigmoid()], 1)
        components = torch.cat([F.interpolate(maps, MAP_SIDE, mode="bilinear") for maps in (regions, readings.maps)], 1)
        outputs = components, regions[:, 3], logits.boxes, features.mean((2, 3)), readings.actions, readings.scenes
        for pixels, maps, confidence, boxes, *rest in zip(batch, *_to_host(*outputs), strict=True):
            colours = cv2.resize(pixels, (MAP_SIDE, MAP_SIDE), interpolation=cv2.INTER_AREA).transpose(2, 0, 1)
            yield Description(maps, colours / np.float32(255), find_faces(confidence, boxes), *rest)

    def _stack(self, arrays: Sequence[np.ndarray]) -> Tensor:
        return torch.from_numpy(np.stack(arrays)).to(self.backbone.device)


def _to_host(*tensors: Tensor) -> list[np.ndarray]:
    return [tensor.cpu().numpy() for tensor in tensors]  # waits for the device


def load_network(device: Device = "auto", model_dir: Path | None = None) -> Network:
    """Return the network, loading it only the first time."""
    if device == "auto":
        device = "cuda" if torch.cuda.is_available() else "cpu"
    elif device == "cuda" and not torch.cuda.is_available():
        raise ModelError("Device 'cuda' cannot be used: torch finds no CUDA device.")
    with _loading:
        return _load(device, find_backbone(model_dir), find_heads())


@functools.cache
def _load(device: str, checkpoint: Path, heads: Path) -> Network:
    try:
        backbone = Backbone(checkpoint, torch.device(device))
    except (SafetensorError, KeyError) as error:
        raise ModelError(f"{checkpoint} is not a whole checkpoint of {BACKBONE}: {error}") from error
    return Network(backbone, Model.load(heads))
