"""Run the backbone and heads over photos, in batches."""

import functools
import threading
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from carriers.device import Device
from scoring.backbone import Backbone
from scoring.faces import find_faces
from scoring.heads import Heads
from scoring.weights import BACKBONE, HEADS, ModelError, find_backbone

BATCH = {"cpu": 2, "cuda": 64}  # a larger batch falls out of a CPU's cache
_loading = threading.Lock()


class Prediction(NamedTuple):
    """Maps over the whole photo in [0, 1], and face boxes (x, y, width, height) as fractions of it."""

    gaze: np.ndarray
    objects: np.ndarray
    bodies: np.ndarray
    faces: np.ndarray


class Network:
    def __init__(self, checkpoint: Path, device: torch.device) -> None:
        try:
            self.backbone = Backbone(checkpoint, device)
        except (SafetensorError, KeyError) as error:
            raise ModelError(f"{checkpoint} is not a whole checkpoint of {BACKBONE}: {error}") from error
        self.heads = Heads().eval().to(device, self.backbone.dtype, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.heads.load_state_dict(load_file(HEADS))

    @torch.inference_mode()
    def predict(self, inputs: Sequence[np.ndarray]) -> list[Prediction]:
        """Take results of `network_input`. Those of one shape share a batch."""
        by_shape = defaultdict(list)
        for index, pixels in enumerate(inputs):
            by_shape[pixels.shape].append(index)
        found: dict[int, Prediction] = {}
        step = BATCH[self.backbone.device.type]
        for indices in by_shape.values():
            for start in range(0, len(indices), step):
                batch = indices[start : start + step]
                found.update(zip(batch, self._predict(np.stack([inputs[index] for index in batch])), strict=True))
        return [found[index] for index in range(len(inputs))]

    def _predict(self, batch: np.ndarray) -> list[Prediction]:
        logits = self.heads(self.backbone(batch))
        gaze = (logits.gaze - logits.gaze.amax((1, 2), keepdim=True)).exp()
        outputs = gaze, logits.objects.sigmoid(), logits.bodies.sigmoid(), logits.faces.sigmoid(), logits.boxes
        per_photo = zip(*(output.cpu().numpy() for output in outputs), strict=True)  # waits for the device
        return [Prediction(*photo[:3], faces=find_faces(*photo[3:])) for photo in per_photo]  # type: ignore[misc]


def load_network(device: Device = "auto", model_dir: Path | None = None) -> Network:
    """Return the network, loading it only the first time."""
    if device == "auto":
        device = "cuda" if torch.cuda.is_available() else "cpu"
    elif device == "cuda" and not torch.cuda.is_available():
        raise ModelError("Device 'cuda' cannot be used: torch finds no CUDA device.")
    with _loading:
        return _load(device, find_backbone(model_dir))


@functools.cache
def _load(device: str, checkpoint: Path) -> Network:
    return Network(checkpoint, torch.device(device))
