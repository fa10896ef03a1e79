"""The fusion network's targets, and its three stages of training."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from carriers.backend.maps import resize_map
from scoring.nets.fusion import OBJECT, SCENE, Fusion, mix, shares_for
from scoring.runtime.faces import face_map
from scoring.runtime.network import Description
from scoring.training.datasets import Sample
from scoring.training.patch_labels import WHOLE
from scoring.training.views import gaze_target
from scoring.vocabulary import CHANNELS, MAP_SIDE

UNKNOWN = -100  # cross-entropy ignores this class
STAGES = ((700, 1e-2), (250, 1e-3), (80, 5e-4))  # steps and learning rate
BATCH = 16
MAP_WEIGHT = 100.0  # of the mean squared error, beside the classifier's loss


class Examples(NamedTuple):
    components: Tensor
    features: Tensor
    colours: Tensor
    targets: Tensor
    weights: Tensor  # of each target: by how much of it comes from people
    kinds: Tensor


def human_maps(sample: Sample) -> dict[str, np.ndarray]:
    """Return the components that people labelled for this photo."""
    square = MAP_SIDE, MAP_SIDE
    human = {}
    if sample.fixations is not None:
        human["gaze"] = gaze_target(sample.fixations, WHOLE, square)
    if sample.faces is not None:
        human["faces"] = face_map(sample.faces, MAP_SIDE)
    for name, mask in ("objects", sample.objects()), ("bodies", sample.outline("person", (320, 320))):
        if mask is not None:
            human[name] = resize_map(mask, square) / 255
    return human


def labelled_components(sample: Sample, description: Description) -> np.ndarray:
    """Return the predicted components, with people's labels in place of those that have any."""
    human = human_maps(sample)
    maps = [human.get(name, found) for name, found in zip(CHANNELS, description.components, strict=True)]
    return np.array(maps, np.float32)


def kind_of(sample: Sample) -> int:
    """A salient-object photo or a single portrait is object-oriented. The other sets show many subjects, or none."""
    if sample.object_mask is not None or (sample.faces is not None and len(sample.faces) == 1):
        return OBJECT
    return SCENE if sample.things is None else UNKNOWN


def target(sample: Sample, description: Description) -> np.ndarray:
    shares = shares_for(OBJECT if kind_of(sample) == OBJECT else SCENE)
    return mix(torch.from_numpy(labelled_components(sample, description))[None], shares)[0, 0].numpy()


def make_examples(samples: list[Sample], descriptions: list[Description]) -> Examples:
    return Examples(
        _stack(description.components for description in descriptions),
        _stack(description.features for description in descriptions),
        _stack(description.colours for description in descriptions),
        _stack(map(target, samples, descriptions)),
        torch.tensor(
            [1.0 if sample.fixations is not None else 0.3 if sample.object_mask else 0.1 for sample in samples]
        ),
        torch.tensor(list(map(kind_of, samples))),
    )


def fit_fusion(examples: Examples, seed: int, *, guided: bool = True, stages: int = 3) -> Fusion:
    """Train the classifier, then the regression branches with it, then all of it with the CRF."""
    torch.manual_seed(seed)
    fusion = Fusion(guided=guided)
    balance = 1 / torch.bincount(examples.kinds[examples.kinds != UNKNOWN], minlength=2).clamp(min=1)
    for stage, (steps, rate) in enumerate(STAGES[:stages], 1):
        optimiser = torch.optim.Adam(fusion.parameters())
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=steps, pct_start=0.1)
        for step in range(steps if guided or stage > 1 else 0):
            batch = torch.randint(len(examples.kinds), (BATCH,))
            components, features, colours, targets, weights, kinds = (column[batch] for column in examples)
            if step % 2:
                components, colours, targets = components.flip(-1), colours.flip(-1), targets.flip(-1)
            wrong = F.cross_entropy(fusion.kinds(components, features), kinds, balance, reduction="sum")
            loss = guided * wrong / (BATCH * balance.mean())
            if stage > 1:
                errors = (fusion(components, features, colours if stage == 3 else None) - targets).square().mean((1, 2))
                loss = loss + MAP_WEIGHT * (errors * weights).mean() / examples.weights.mean()
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
    return fusion.eval()


def _stack(arrays: Iterable[np.ndarray]) -> Tensor:
    return torch.from_numpy(np.stack(list(arrays)))
