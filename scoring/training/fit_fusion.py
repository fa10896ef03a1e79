"""The fusion network's targets, and its three stages of training."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from carriers.backend.maps import resize_map
from scoring.nets.fusion import OBJECT, SCENE, Fusion, mix, shares_for
from scoring.runtime.boxes import box_map
from scoring.runtime.network import Description
from scoring.training.datasets import Sample
from scoring.training.views import Example
from scoring.vocabulary import CHANNELS, MAP_SIDE

UNKNOWN = -100  # cross-entropy ignores this class
STAGES = ((700, 1e-2), (250, 1e-3), (80, 5e-4))  # steps and learning rate
BATCH = 16
SCENE_LEANING = 1.0  # log odds; on validation photos it gains 0.02 of gaze CC, and loses 0.25% more of a subject
MAP_WEIGHT = 100.0  # of the mean squared error, beside the classifier's loss


class Examples(NamedTuple):
    components: Tensor
    features: Tensor
    colours: Tensor
    targets: Tensor
    weights: Tensor  # of each target: by how much of it comes from people
    kinds: Tensor


def labelled_components(example: Example, description: Description) -> np.ndarray:
    """Return the predicted components, with people's labels in place of those that have any."""
    labels, components = example.labels, description.components.copy()
    for index, name in enumerate(CHANNELS):
        source = "person" if name == "bodies" else name
        if labels.trust.get(source) == 1:
            values = box_map(labels.boxes[name], MAP_SIDE) if name == "faces" else labels.map(source)
            components[index] = resize_map(values, (MAP_SIDE, MAP_SIDE))
    return components


def kind_of(sample: Sample) -> int:
    """A salient-object photo or a single portrait is object-oriented. The other sets show many subjects, or none."""
    if sample.object_mask is not None or (sample.faces is not None and len(sample.faces) == 1):
        return OBJECT
    return SCENE if sample.things is None else UNKNOWN


def target(example: Example, description: Description) -> np.ndarray:
    shares = shares_for(OBJECT if kind_of(example.sample) == OBJECT else SCENE)
    return mix(torch.from_numpy(labelled_components(example, description))[None], shares)[0, 0].numpy()


def make_examples(labelled: list[Example], descriptions: list[Description]) -> Examples:
    samples = [example.sample for example in labelled]
    return Examples(
        _stack(description.components for description in descriptions),
        _stack(description.features for description in descriptions),
        _stack(description.colours for description in descriptions),
        _stack(map(target, labelled, descriptions)),
        torch.tensor(
            [
                1.0 if sample.fixations is not None else 0.3 if sample.object_mask or sample.things else 0.1
                for sample in samples
            ]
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
    fusion.classify.bias.data[SCENE] += SCENE_LEANING
    return fusion.eval()


def _stack(arrays: Iterable[np.ndarray]) -> Tensor:
    return torch.from_numpy(np.stack(list(arrays)))
