"""Everything that the layout and the carriers need to know about a photo."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from carriers.curve import LOG_CHANGES, loss_curve
from carriers.device import Array, Device
from carriers.fitted import check_image
from carriers.guide import Guide
from carriers.warps import Size
from scoring.fusion import fuse
from scoring.network_input import network_input

if TYPE_CHECKING:
    from scoring.network import Prediction


@dataclass(frozen=True)
class Analysis:
    """A scored photo. Maps are float32 in [0, 1] and cover the whole photo at a low resolution."""

    size: Size
    faces: np.ndarray  # (n, 4): x, y, width, height in pixels
    importance: np.ndarray = field(repr=False)
    gaze: np.ndarray = field(repr=False)
    objects: np.ndarray = field(repr=False)
    bodies: np.ndarray = field(repr=False)
    loss_curve: np.ndarray = field(repr=False)  # damage at each of `carriers.curve.LOG_CHANGES`

    @property
    def aspect(self) -> float:
        return self.size[0] / self.size[1]

    def loss(self, aspect: float) -> float:
        """Return the damage, in [0, 1], expected in a cell of this width over height."""
        return float(np.interp(math.log(aspect / self.aspect), LOG_CHANGES, self.loss_curve))

    @property
    def retargetability(self) -> float:
        """One minus the damage expected when the long side is halved."""
        return 1 - self.loss(self.aspect / 2 if self.aspect >= 1 else self.aspect * 2)

    def guide(self, image: Array, *, protect: Array | None = None, remove: Array | None = None) -> Guide:
        """Pair this analysis with the photo's pixels, at any resolution, for a carrier."""
        return Guide(
            image, self.importance, faces=self.faces, bodies=self.bodies, protect=protect, remove=remove, size=self.size
        )


def analyse(image: np.ndarray, *, device: Device = "auto", model_dir: Path | None = None) -> Analysis:
    """Score one photo.

    Parameters
    ----------
    image : (height, width, 3) uint8, RGB and upright.
    device : "auto", "cpu" or "cuda".
    model_dir : a folder holding the backbone's ``model.safetensors``. By default it comes from huggingface.co.
    """
    return analyse_many([image], device=device, model_dir=model_dir)[0]


def analyse_many(
    images: Sequence[np.ndarray],
    sizes: Sequence[Size] | None = None,
    *,
    device: Device = "auto",
    model_dir: Path | None = None,
) -> list[Analysis]:
    """Score photos in batches. Give their true `sizes` if the images are reduced copies."""
    inputs = [network_input(check_image(image)) for image in images]
    if not inputs:
        return []
    from scoring.network import load_network  # importing torch takes seconds, which cached analyses are spared

    predictions = load_network(device, model_dir).predict(inputs)
    sizes = sizes or [(image.shape[1], image.shape[0]) for image in images]
    return [_complete(*photo) for photo in zip(inputs, sizes, predictions, strict=True)]


def _complete(thumbnail: np.ndarray, size: Size, prediction: "Prediction") -> Analysis:
    gaze, objects, bodies, faces = prediction
    importance, boxes = fuse(gaze, objects, bodies, faces), faces * (size * 2)
    curve = loss_curve(Guide(thumbnail, importance, faces=boxes, bodies=bodies, size=size))
    return Analysis(size, boxes, importance, gaze, objects, bodies, curve)
