"""Everything that the layout and the carriers need to know about a photo."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from carriers.backend import Device
from carriers.backend.device import Array
from carriers.backend.maps import resize_map
from carriers.backend.threads import CORES, spread
from carriers.measure.content import Content
from carriers.measure.curve import LOG_CHANGES, crop_curve, fill_curve
from carriers.retargeting import check_image
from carriers.sizes import Size, halved
from scoring import retargetability
from scoring.cues import ranker_cues
from scoring.runtime.network import Network, load_network
from scoring.runtime.preprocessing import reduced
from scoring.sharpness import sharpness
from scoring.subjects import KINDS, Found, Subject, find_subjects
from scoring.vocabulary import (
    ACTIONS,
    AS_LABELLED,
    ATTRIBUTES,
    CHANNELS,
    HALF,
    RANKED_CARRIERS,
    SCENES,
    SINGLE_MAPS,
    STUFF,
    THINGS,
)

RIGID_CHANNELS = ("objects", "animal", "person", "vehicle")  # what people notice to be out of shape


@dataclass(frozen=True)
class Analysis:
    """A scored photo. Maps are in [0, 1] and cover the whole photo at a low resolution."""

    size: Size
    object_oriented: float  # the probability that it shows a subject rather than a scene
    sharpness: float  # of its sharpest parts, from 0 (blurred) to 1
    found: Found = field(repr=False)  # its subjects, in fractions; the properties below have them in pixels
    look: np.ndarray = field(repr=False)  # a unit vector: similar photos have similar ones
    importance: np.ndarray = field(repr=False)
    loss_curve: np.ndarray = field(repr=False)  # damage at each of `carriers.measure.curve.LOG_CHANGES`
    predicted_damage: np.ndarray = field(repr=False)  # (long or short side, `KEPT_SHARES`, `RANKED_CARRIERS`)
    selection: np.ndarray = field(repr=False)  # the SVMs' values, likewise
    channels: np.ndarray = field(repr=False)  # uint8, one map for each of `CHANNELS`
    scores: np.ndarray = field(repr=False)  # one for each of `ATTRIBUTES`, `ACTIONS` and `SCENES`

    @property
    def aspect(self) -> float:
        return self.size[0] / self.size[1]

    @property
    def faces(self) -> np.ndarray:
        """People's faces, (n, 4): x, y, width and height in pixels."""
        return _in_pixels(self.found.faces, self.size)

    @property
    def heads(self) -> np.ndarray:
        """People's heads with their hair, from any side, and animals' with their ears. Those of `faces` come first."""
        return _in_pixels(self.found.heads, self.size)

    @property
    def lettering(self) -> np.ndarray:
        """Blocks of writing, as boxes like `faces`."""
        return _in_pixels(self.found.lettering, self.size)

    @property
    def subjects(self) -> list[Subject]:
        """Each person and animal, and then the main objects, which may be those same ones."""
        kinds, boxes = [KINDS[kind] for kind in self.found.kinds], _in_pixels(self.found.boxes, self.size)
        return [Subject(*parts) for parts in zip(kinds, boxes, self.found.masks, strict=True)]

    @property
    def retargetability(self) -> float:
        """One minus the damage that the best of four carriers is predicted to do when the long side is halved.

        It promises no more than the loss curve, which is checked against the exact cost of cropping.
        """
        width, height = halved(self.size)
        return 1 - max(float(self.predicted_damage[0, HALF].min()), self.loss(width / height))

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
        """The four carriers, the likeliest to be the best at half the long side first."""
        return [RANKED_CARRIERS[at] for at in np.argsort(-self.selection[0, HALF], kind="stable")]

    def best_carrier(self, aspect: float) -> str:
        """Return the one of the four that the SVMs choose for a result of this width over height."""
        return retargetability.selected_carrier(self.selection, self.aspect, aspect)

    def content(self, image: Array, **more: Any) -> Content:
        """Pair this analysis with the photo's pixels, at any resolution, and any of a `Content`'s masks."""
        seen = self.importance, self.channels, self.found, self.object_oriented
        return content_of(image, self.size, *seen, suggest=self.best_carrier, **more)

    def _channel(self, name: str) -> np.ndarray:
        return self.channels[CHANNELS.index(name)] / np.float32(255)

    def _scores(self, names: tuple[str, ...]) -> dict[str, float]:
        every = dict(zip(ATTRIBUTES + ACTIONS + SCENES, self.scores.tolist(), strict=True))
        return {name: every[name] for name in names}


def analyse(image: np.ndarray, *, device: Device = "auto", model_dir: Path | None = None) -> Analysis:
    """Score one photo.

    Parameters
    ----------
    image : (height, width, 3) uint8, RGB and upright.
    device : "auto", "cpu" or "cuda".
    model_dir : a folder that training wrote, in place of the network that comes with the package.
    """
    return analyse_many([image], device=device, model_dir=model_dir)[0]


def analyse_many(
    images: Sequence[np.ndarray],
    sizes: Sequence[Size] | None = None,
    *,
    opacities: Sequence[np.ndarray | None] | None = None,
    device: Device = "auto",
    model_dir: Path | None = None,
) -> list[Analysis]:
    """Score photos on all cores. Give their true `sizes` if the images are reduced copies.

    `opacities` are their uint8 alpha channels, if any. What is transparent does not matter.
    """
    images = list(map(check_image, images))
    sizes = sizes or [(image.shape[1], image.shape[0]) for image in images]
    analysed = functools.partial(_analyse, load_network(device, model_dir))
    return list(spread(CORES, analysed, images, sizes, opacities or [None] * len(images)))


def content_of(
    image: Array,
    size: Size,
    importance: np.ndarray,
    channels: np.ndarray,
    found: Found,
    object_oriented: float,
    **more: Any,
) -> Content:
    """Gather what a carrier needs. `channels` are uint8, and `more` goes to `Content`."""
    return Content(
        image,
        importance,
        faces=_in_pixels(found.faces, size),
        subjects=found.for_carriers(has_main=object_oriented > 0.5),
        bodies=channels[CHANNELS.index("bodies")] / np.float32(255),
        objects=channels[[CHANNELS.index(name) for name in RIGID_CHANNELS]].max(0) / np.float32(255),
        size=size,
        **more,
    )


def in_bytes(components: np.ndarray) -> np.ndarray:
    return np.rint(255 * components).astype(np.uint8)


def _in_pixels(boxes: np.ndarray, size: Size) -> np.ndarray:
    return np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]]) * (size * 2)


def _analyse(network: Network, image: np.ndarray, size: Size, alpha: np.ndarray | None) -> Analysis:
    image = reduced(image)
    seen = network.describe(image)
    importance, object_oriented = network.fuse(seen)
    if alpha is not None and alpha.any():  # white on clear shows the network nothing, so all that is opaque counts
        importance = (importance + 0.1) * resize_map(alpha, importance.shape[::-1])
        importance /= importance.max()
    found, channels = find_subjects(seen), in_bytes(seen.components)
    content = content_of(image, size, importance, channels, found, object_oriented)
    curve = crop_curve(content)
    attributes, damage, selection = network.rank(seen.features, ranker_cues(content, curve))
    return Analysis(
        size=size,
        object_oriented=object_oriented,
        sharpness=sharpness(image),
        found=found,
        look=seen.look.astype(np.float16),
        importance=importance,
        loss_curve=np.maximum(retargetability.predicted_curve(curve, damage, content.aspect), fill_curve(content)),
        predicted_damage=damage[..., :AS_LABELLED],
        selection=selection,
        channels=channels,
        scores=np.concatenate([attributes, seen.actions, seen.scenes]),
    )
