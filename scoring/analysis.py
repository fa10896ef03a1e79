"""Everything that the layout and the carriers need to know about a photo."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from carriers.curve import LOG_CHANGES, loss_curve
from carriers.device import Array, Device
from carriers.fitted import check_image
from carriers.guide import Guide
from carriers.warps import Size
from scoring import outlook
from scoring.network_input import reduced
from scoring.vocabulary import ACTIONS, ATTRIBUTES, CARRIERS, CHANNELS, HALF, SCENES, SINGLE_MAPS, STUFF, THINGS

CHUNK = 64


@dataclass(frozen=True)
class Analysis:
    """A scored photo. Maps are in [0, 1] and cover the whole photo at a low resolution."""

    size: Size
    faces: np.ndarray  # (n, 4): x, y, width, height in pixels
    object_oriented: float  # the probability that it shows a subject rather than a scene
    importance: np.ndarray = field(repr=False)
    loss_curve: np.ndarray = field(repr=False)  # damage at each of `carriers.curve.LOG_CHANGES`
    predicted_damage: np.ndarray = field(repr=False)  # (long or short side, `SHARES`, `CARRIERS`)
    channels: np.ndarray = field(repr=False)  # uint8, one map for each of `CHANNELS`
    scores: np.ndarray = field(repr=False)  # one for each of `ATTRIBUTES`, `CARRIERS`, `ACTIONS` and `SCENES`

    @property
    def aspect(self) -> float:
        return self.size[0] / self.size[1]

    @property
    def retargetability(self) -> float:
        """One minus the damage that the best of four carriers is predicted to do when the long side is halved."""
        return 1 - float(self.predicted_damage[0, HALF].min())

    def loss(self, aspect: float) -> float:
        """Return the damage, in [0, 1], expected in a cell of this width over height."""
        return float(np.interp(math.log(aspect / self.aspect), LOG_CHANGES, self.loss_curve))

    @property
    def components(self) -> dict[str, np.ndarray]:
        """The maps that the importance is fused from. Parsing appears as "things" and "stuff"."""
        parsing = self.parsing
        kinds = {"things": THINGS, "stuff": STUFF}
        joined = {kind: np.max([parsing[name] for name in names], 0) for kind, names in kinds.items()}
        return {name: self._channel(name) for name in SINGLE_MAPS} | joined

    @property
    def parsing(self) -> dict[str, np.ndarray]:
        """A map for each class of thing and stuff."""
        return {name: self._channel(name) for name in THINGS + STUFF}

    @property
    def attributes(self) -> dict[str, float]:
        return self._scores(ATTRIBUTES)

    @property
    def actions(self) -> dict[str, float]:
        return self._scores(ACTIONS)

    @property
    def scenes(self) -> dict[str, float]:
        return self._scores(SCENES)

    @property
    def suggested_carriers(self) -> list[str]:
        """The four carriers, the likeliest to be the best first."""
        scores = self._scores(CARRIERS)
        return sorted(scores, key=lambda name: -scores[name])

    def guide(self, image: Array, *, protect: Array | None = None, remove: Array | None = None) -> Guide:
        """Pair this analysis with the photo's pixels, at any resolution, for a carrier."""
        return Guide(
            image,
            self.importance,
            faces=self.faces,
            bodies=self._channel("bodies"),
            protect=protect,
            remove=remove,
            size=self.size,
            suggested=self.suggested_carriers,
        )

    def _channel(self, name: str) -> np.ndarray:
        return self.channels[CHANNELS.index(name)] / np.float32(255)

    def _scores(self, names: tuple[str, ...]) -> dict[str, float]:
        every = dict(zip(ATTRIBUTES + CARRIERS + ACTIONS + SCENES, self.scores.tolist(), strict=True))
        return {name: every[name] for name in names}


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
    images = list(map(check_image, images))
    sizes = sizes or [(image.shape[1], image.shape[0]) for image in images]
    chunks = (slice(start, start + CHUNK) for start in range(0, len(images), CHUNK))
    return [found for chunk in chunks for found in _analyse(images[chunk], sizes[chunk], device, model_dir)]


def _analyse(images: list[np.ndarray], sizes: Sequence[Size], device: Device, model_dir: Path | None) -> list[Analysis]:
    from scoring.network import load_network  # importing torch takes seconds, which cached analyses are spared

    network, images = load_network(device, model_dir), list(map(reduced, images))
    described = network.describe(images)
    importance, object_oriented = network.fuse(described)
    guides = [
        outlook.guide_for(image, size, values, seen.components, seen.faces)
        for image, size, values, seen in zip(images, sizes, importance, described, strict=True)
    ]
    curves = list(map(loss_curve, guides))
    cues = list(map(outlook.cues, guides, curves))
    attributes, damage, selection = network.rank([seen.features for seen in described], cues)
    return [
        Analysis(
            size=sizes[index],
            faces=seen.faces * (sizes[index] * 2),
            object_oriented=float(object_oriented[index]),
            importance=importance[index],
            loss_curve=outlook.predicted_curve(curves[index], damage[index], guides[index].aspect),
            predicted_damage=damage[index],
            channels=np.rint(255 * seen.components).astype(np.uint8),
            scores=np.concatenate([attributes[index], selection[index], seen.actions, seen.scenes]),
        )
        for index, seen in enumerate(described)
    ]
