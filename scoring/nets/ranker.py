"""The retargetability network of Tang et al. 2020: one arm of the siamese pair, since both share their weights."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from scoring.vocabulary import ATTRIBUTES, CUES, FEATURES, HALF, KEPT_SHARES, RANKED_CARRIERS

SPECIFIC, SHARED, HIDDEN = 16, 8, 64
SHAPES = (2, len(KEPT_SHARES))


class RankerOutput(NamedTuple):
    attributes: Tensor  # margins: above 0 means present
    damage: Tensor  # (batch, long or short side, KEPT_SHARES, RANKED_CARRIERS)
    representation: Tensor

    @property
    def retargetability(self) -> Tensor:
        """One minus the damage of the best carrier at half the long side."""
        return 1 - self.damage[:, 0, HALF].amin(1)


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
        self.hidden = nn.Linear(count * SHARED + CUES, HIDDEN)
        self.corrections = nn.Linear(HIDDEN, 2 * len(KEPT_SHARES) * len(RANKED_CARRIERS))
        self.calibration = nn.Parameter(torch.ones(2, count), requires_grad=False)  # margins to log odds: slope, offset
        self.selectors = nn.Linear(HIDDEN, len(RANKED_CARRIERS)).requires_grad_(False)  # one linear SVM a carrier

    def forward(self, features: Tensor, cues: Tensor) -> RankerOutput:
        """Take the backbone's features and `retargetability.ranker_cues`, which start with the exact crop costs."""
        specific = self.drop(self.specific(self.drop(self.standardise(features))).relu())
        shared = self.shared(specific[..., None]).tanh()
        representation = self.hidden(
            torch.cat([0.3 * self.drop(shared[..., 0]), self.standardise_cues(cues)], 1)
        ).relu()
        cropping = cues[:, : 2 * len(KEPT_SHARES)].view(-1, *SHAPES, 1).clamp(0.005, 0.995)
        damage = (cropping.logit() + self.corrections(representation).view(-1, *SHAPES, len(RANKED_CARRIERS))).sigmoid()
        return RankerOutput(self.margins(shared)[..., 0], damage, representation)

    def probabilities(self, margins: Tensor) -> Tensor:
        return (margins * self.calibration[0] + self.calibration[1]).sigmoid()

    def sharing_norm(self) -> Tensor:
        """The l2,1 norm of the weights between the hidden layers, each weight grouped across the attributes."""
        return self.shared.weight.view(len(ATTRIBUTES), -1).norm(dim=0).sum()
