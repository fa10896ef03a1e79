"""Train the siamese retargetability network, then calibrate its attributes and fit the carriers' SVMs."""

from typing import NamedTuple

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC
from torch import Tensor

from scoring.nets.ranker import Ranker, RankerOutput
from scoring.vocabulary import AS_LABELLED, HALF, RANKED_CARRIERS

STEPS, BATCH = 2400, 64
SIMILAR = 0.03  # scores closer than this make an unordered pair
MARGIN = 0.05
EDIT_COST = 0.005  # added to all but a crop, which so wins a tie
SVM_C = 1.0


class Table(NamedTuple):
    """One row a photo. Unknown damage is NaN, and an unknown attribute 0."""

    features: Tensor
    cues: Tensor
    damage: Tensor
    attributes: Tensor

    def rows(self, which: Tensor) -> "Table":
        return Table(*(column[which] for column in self))

    @property
    def at_half(self) -> Tensor:
        """Each carrier's damage at half the long side; infinite where unknown."""
        return self.damage[:, 0, HALF, :AS_LABELLED].nan_to_num(torch.inf)

    @property
    def retargetability(self) -> Tensor:
        return 1 - self.at_half.amin(1)


class Weights(NamedTuple):
    """Of the terms of the loss. Setting one to zero gives an ablation."""

    attributes: float = 0.1
    sharing: float = 0.0005
    relative: float = 0.5
    regression: float = 10.0


def relative_loss(predicted: Tensor, true: Tensor) -> Tensor:
    """Average, over all pairs, a hinge on the order of unlike photos and a squared gap between like ones."""
    gap, true_gap = predicted[:, None] - predicted, true[:, None] - true
    return torch.where(true_gap.abs() > SIMILAR, (MARGIN - gap * true_gap.sign()).relu(), gap**2 / 2).mean()


def loss(ranker: Ranker, ranking: RankerOutput, table: Table, weights: Weights) -> Tensor:
    known = table.damage.isfinite()
    hinge = (1 - table.attributes * ranking.attributes).relu().square() * table.attributes.abs() / 2
    return (
        weights.attributes * hinge.sum(1).mean()
        + weights.sharing * ranker.sharing_norm()
        + weights.relative * relative_loss(ranking.retargetability, table.retargetability)
        + weights.regression * (ranking.damage[known] - table.damage[known]).square().mean()
    )


def fit_ranker(table: Table, seed: int, weights: Weights = Weights(), start: Ranker | None = None) -> Ranker:  # noqa: B008
    """Train a new network, or go on from `start`, keeping its input statistics."""
    torch.manual_seed(seed)
    ranker = (start or Ranker()).train()
    if start:
        ranker.standardise.eval()
        ranker.standardise_cues.eval()
    optimiser = torch.optim.AdamW([weight for weight in ranker.parameters() if weight.requires_grad], weight_decay=0.5)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-4 if start else 2e-3, total_steps=STEPS, pct_start=0.1)
    for _ in range(STEPS):
        batch = table.rows(torch.randint(len(table.cues), (BATCH,)))
        optimiser.zero_grad()
        loss(ranker, ranker(batch.features, batch.cues), batch, weights).backward()
        optimiser.step()
        schedule.step()
    _fit_selectors(ranker.eval(), table)
    return ranker


@torch.no_grad()
def calibrate(ranker: Ranker, held_out: Table) -> None:
    """Fit each attribute's map from margin to probability (Platt scaling)."""
    margins = ranker(held_out.features, held_out.cues).attributes
    for index, labels in enumerate(held_out.attributes.T):
        if len(labels.unique()) > 1:
            model = LogisticRegression().fit(margins[:, index, None].numpy(), labels.numpy())
            ranker.calibration[:, index] = torch.tensor([model.coef_.item(), model.intercept_.item()])


@torch.no_grad()
def _fit_selectors(ranker: Ranker, table: Table) -> None:
    """Fit one SVM a carrier, on the learned representation at every shape: is this carrier the best?

    Each example weighs as much as a wrong answer would cost.
    """
    damage = table.damage[..., :AS_LABELLED].flatten(0, 2).numpy()
    compared = np.isfinite(damage).sum(1) >= np.isfinite(damage).sum(1).max()
    representation = ranker(table.features, table.cues).representation.flatten(0, 2).numpy()[compared]
    costs = np.nan_to_num(damage[compared], nan=1) + EDIT_COST * np.not_equal(RANKED_CARRIERS, "crop")
    for index in range(len(RANKED_CARRIERS)):
        lead = np.delete(costs, index, 1).min(1) - costs[:, index]
        if (lead > 0).any() and (lead < 0).any():
            model = LinearSVC(C=SVM_C, random_state=0).fit(representation, lead > 0, np.abs(lead) / np.abs(lead).mean())
            ranker.selectors.weight[index] = torch.tensor(model.coef_[0])
            ranker.selectors.bias[index] = model.intercept_.item()
        else:
            ranker.selectors.weight[index], ranker.selectors.bias[index] = 0, 1 if (lead > 0).any() else -1
