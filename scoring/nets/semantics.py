"""The semantic components of Liu et al. 2018, as linear read-outs of the backbone's patch features."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from scoring.nets.backbone import FEATURES
from scoring.nets.heads import UPSCALE
from scoring.vocabulary import ACTIONS, IDLE_ACTIONS, PARSING, SCENES

IMAGENET_CLASSES = 1000


class Readings(NamedTuple):
    """`maps` is (batch, channels, rows, columns) in [0, 1]: text, classification, action, scene, then parsing."""

    maps: Tensor
    actions: Tensor  # probabilities, all near zero without a person
    scenes: Tensor


class Semantics(nn.Module):
    """A classifier is linear in the mean patch, so applying it to each patch gives its activation map."""

    def __init__(self) -> None:
        super().__init__()
        self.patches = nn.Linear(FEATURES, 1 + len(PARSING))  # text, then parsing
        self.classes = nn.Linear(FEATURES, IMAGENET_CLASSES)
        self.actions = nn.Linear(FEATURES, len(ACTIONS))
        self.scenes = nn.Linear(FEATURES, len(SCENES))

    def forward(self, features: Tensor, bodies: Tensor) -> Readings:
        """Take features (batch, FEATURES, rows, columns) and the heads' body map."""
        patches, people = features.flatten(2).mT, person_regions(bodies)
        mean = patches.mean(1)
        _, classification = _activation(self.classes, patches, self.classes(mean))
        scenes = self.scenes(mean).softmax(1)
        actions = self.actions(pool(patches, people)).softmax(1) * people.amax(1, keepdim=True)
        scene_confidence, scene = _activation(self.scenes, patches, scenes)
        action_confidence, action = _activation(self.actions, patches, actions[:, :-IDLE_ACTIONS])
        text, parsing = self.patches(patches).sigmoid().mT.split([1, len(PARSING)], 1)
        activations = classification, action * people * _sure(action_confidence), scene * _sure(scene_confidence)
        maps = torch.cat([text, torch.stack(activations, 1), parsing], 1)
        return Readings(maps.unflatten(2, features.shape[2:]), actions, scenes)


def person_regions(bodies: Tensor) -> Tensor:
    """Return, for each patch, whether it is on or beside a person: what they hold is part of the action."""
    return F.max_pool2d(F.avg_pool2d(bodies[:, None], UPSCALE), 3, 1, 1).flatten(1)


def pool(patches: Tensor, weights: Tensor) -> Tensor:
    weights = weights + 0.02
    return (weights[:, None] @ patches)[:, 0] / weights.sum(1, keepdim=True)


def _activation(classifier: nn.Linear, patches: Tensor, scores: Tensor) -> tuple[Tensor, Tensor]:
    """Return the best score, and how far each patch's evidence for that class rises above the photo's mean."""
    best, winner = scores.max(1, keepdim=True)
    evidence = (patches @ classifier.weight[winner].mT)[..., 0]
    evidence = (evidence - evidence.mean(1, keepdim=True)).relu()
    return best, evidence / evidence.amax(1, keepdim=True).clamp(min=1e-6)


def _sure(probability: Tensor) -> Tensor:
    return ((probability - 0.35) / 0.45).clamp(0, 1)
