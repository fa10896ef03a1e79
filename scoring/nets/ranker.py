"""The retargetability network of Tang et al. 2020: one arm of the siamese pair, since both share their weights."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from scoring.vocabulary import AS_LABELLED, ATTRIBUTES, CUES, FEATURES, HALF, RANKED_CARRIERS

SPECIFIC, SHARED, HIDDEN = 16, 8, 64


class RankerOutput(NamedTuple):
    attributes: Tensor  # margins: above 0 means present
    damage: Tensor  # (batch, long or short side, KEPT_SHARES, RANKED_CARRIERS and then AS_LABELLED)
    representation: Tensor  # (batch, long or short side, KEPT_SHARES, HIDDEN)

    @property
    def retargetability(self) -> Tensor:
        """One minus the damage of the best carrier at half the long side."""
        return 1 - self.damage[:, 0, HALF, :AS_LABELLED].amin(1)


class Ranker(nn.Module):
    """A small network for each attribute; their last hidden layers together feed the damage head."""

    def __init__(self) -> None:
        super().__init__()
        count = len(ATTRIBUTES)
        self.standardise = nn.BatchNorm1d(FEATURES, affine=False)
        self.standardise_cues = nn.BatchNorm1d(CUES, affine=False)
        self.drop = nn.Dropout(0.3)
        self.specific = nn.Linear(FEATURES, count * SPECIFIC)
        self.shared = nn.Conv1d(count * SPECIFIC, count * SHARED, 1, groups=count)
        self.margins = nn.Conv1d(count * SHARED, count, 1, groups=count)
        self.from_attributes = nn.Linear(count * SHARED, HIDDEN, bias=False)
        self.from_cues = nn.Linear(CUES, HIDDEN)
        self.hidden = nn.Linear(HIDDEN, HIDDEN)
        self.corrections = nn.Linear(HIDDEN, AS_LABELLED + 1)
        self.calibration = nn.Parameter(torch.ones(2, count), requires_grad=False)  # margins to log odds: slope, offset
        self.selectors = nn.Linear(HIDDEN, len(RANKED_CARRIERS)).requires_grad_(False)  # one linear SVM a carrier

    def forward(self, features: Tensor, cues: Tensor) -> RankerOutput:
        """Take the backbone's features and `ranker_cues`. The same head judges each shape, by that shape's cues."""
        specific = self.drop(self.specific(self.drop(self.standardise(features))).relu())
        shared = self.shared(specific[..., None]).tanh()
        geometry = self.standardise_cues(cues.reshape(-1, CUES)).view(cues.shape)
        looks = self.from_attributes(0.3 * self.drop(shared[..., 0]))[:, None, None]
        representation = self.hidden((self.from_cues(geometry) + looks).relu()).relu()
        cropping = cues[..., :1].clamp(0.005, 0.995)
        damage = (cropping.logit() + self.corrections(representation)).sigmoid()
        return RankerOutput(self.margins(shared)[..., 0], damage, representation)

    def probabilities(self, margins: Tensor) -> Tensor:
        return (margins * self.calibration[0] + self.calibration[1]).sigmoid()

    def sharing_norm(self) -> Tensor:
        """The l2,1 norm of the weights between the hidden layers, each weight grouped across the attributes."""
        return self.shared.weight.view(len(ATTRIBUTES), -1).norm(dim=0).sum()
