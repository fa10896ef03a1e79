"""The layers and losses of the two papers, against slow versions of their equations."""

import itertools

import cv2
import numpy as np
import pytest
import torch

from carriers.measure.content import Content
from carriers.measure.curve import LOG_CHANGES
from scoring.nets.crf import ROUNDS, CrfRnn
from scoring.nets.fusion import Fusion
from scoring.nets.ranker import Ranker
from scoring.retargetability import predicted_curve
from scoring.training.attributes import measure_attributes
from scoring.training.datasets import Sample
from scoring.training.fit_ranker import MARGIN, SIMILAR, Table, Weights, loss, relative_loss
from scoring.vocabulary import ATTRIBUTES, CHANNELS, CUES, FEATURES
from tests.pictures import clouds, noise


@torch.no_grad()
def test_the_crf_matches_a_cell_by_cell_mean_field():
    torch.manual_seed(0)
    crf, unary, colours = CrfRnn(), torch.randn(6, 7), torch.rand(3, 6, 7) / 3
    in_colour, in_distance = crf.log_sharpness.exp()
    belief = unary.sigmoid()
    for _ in range(ROUNDS):
        updated = torch.empty_like(belief)
        for y, x in np.ndindex(6, 7):
            sums = torch.zeros(2, 2)
            for dy, dx in itertools.product(range(-2, 3), repeat=2):
                j, i = min(max(y + dy, 0), 5), min(max(x + dx, 0), 6)
                near = (-in_distance * (dy * dy + dx * dx)).exp()
                alike = near * (-in_colour * (colours[:, j, i] - colours[:, y, x]).square().sum()).exp()
                sums += torch.outer(torch.stack([alike, near]), torch.tensor([belief[j, i], 1]))
            pull = crf.strengths @ (sums[:, 0] / sums[:, 1] - unary[y, x].sigmoid())
            updated[y, x] = (unary[y, x] + 2 * pull).sigmoid()
        belief = updated
    assert torch.allclose(crf(unary[None, None], colours[None])[0, 0], belief, atol=1e-5)


@torch.no_grad()
def test_soft_fusion_weighs_the_branches_and_hard_fusion_picks_one():
    torch.manual_seed(0)
    fusion, components, features = Fusion(), torch.rand(1, len(CHANNELS), 9, 9), torch.randn(1, FEATURES)
    fusion.branches[1].correct.bias += 1
    branches = [branch(components, fusion.stem(components), None)[:, 0] for branch in fusion.branches]
    confidence = fusion.kinds(components, features).softmax(1)[0]
    soft = fusion(components, features, None)
    expected = sum(weight * branch / branch.sum() for weight, branch in zip(confidence, branches, strict=True))
    assert torch.allclose(soft / soft.sum(), expected)
    assert torch.equal(fusion(components, features, None, hard=True), branches[confidence.argmax()])


def test_the_relative_loss_matches_the_papers_cases():
    predicted, true = torch.rand(2, 12, generator=torch.Generator().manual_seed(0)) / 4
    total = 0
    for i, j in itertools.product(range(12), repeat=2):
        high, low = (i, j) if true[i] > true[j] else (j, i)
        gap = predicted[high] - predicted[low]
        total += max(0, MARGIN - gap) if true[high] - true[low] > SIMILAR else gap**2 / 2
    assert relative_loss(predicted, true) == pytest.approx(total / 144)


@torch.no_grad()
def test_the_attribute_loss_is_a_squared_hinge_that_skips_unknown_labels():
    ranker = Ranker().eval()
    table = Table(torch.zeros(1, FEATURES), torch.zeros(1, 2, 3, CUES), torch.zeros(1, 2, 3, 5), torch.zeros(1, 14))
    table.attributes[0, :3] = torch.tensor([1, 1, -1])
    margins = torch.tensor([[2.0, 0.5, 1.0, *[9.0] * 11]])
    ranking = ranker(table.features, table.cues)._replace(attributes=margins)
    assert loss(ranker, ranking, table, Weights(1, 0, 0, 0)) == pytest.approx((0 + 0.25 + 4) / 2)


def test_a_predicted_curve_follows_the_prediction_but_never_exceeds_the_crop():
    exact = np.abs(LOG_CHANGES) / 3
    damage = np.ones((2, 3, 5))
    damage[0, 1] = 0.01, 0.01, 0.01, 0.01, 0.18  # only the last, a crop by people's labels, shapes the curve
    for aspect, halved in (1.5, np.log(0.5)), (0.7, np.log(2)):
        curve = predicted_curve(exact, damage, aspect)
        assert np.interp([halved, -halved], LOG_CHANGES, curve) == pytest.approx([0.18, np.log(2) / 3], abs=0.01)
        assert (curve <= exact + 1e-9).all()


def drawn(*lines):
    image = np.full((200, 256, 3), 200, np.uint8)
    for start, end in lines:
        cv2.line(image, start, end, (0, 0, 0), 2, cv2.LINE_AA)
    return image


PICTURES = {
    "perspective": drawn(*(((128 + (x - 128) // 5, 72), (x, 199)) for x in range(-100, 380, 60))),
    "diagonal": drawn(*(((x, 0), (x + 200, 199)) for x in range(-160, 240, 27))),
    "geometry": drawn(((30, 20), (30, 180)), ((90, 30), (90, 170)), ((40, 10), (240, 10)), ((100, 150), (250, 150))),
    "symmetry": np.hstack([clouds(128, 200), clouds(128, 200)[:, ::-1]]),
    "texture": noise(256, 200),
    "patterns": np.tile(noise(16, 20) // 4, (10, 16, 1)),
}


@pytest.mark.parametrize("attribute", ["perspective", "diagonal", "geometry", "texture"])
def test_a_measured_attribute_peaks_on_a_picture_of_it(attribute):
    assert max(PICTURES, key=lambda name: measured(PICTURES[name], attribute)) == attribute


@pytest.mark.parametrize("attribute", ["symmetry", "patterns"])
def test_regularity_is_told_from_chance(attribute):
    by_chance = max(measured(image, attribute) for image in (clouds(256, 200), noise(256, 200)))
    assert measured(PICTURES[attribute], attribute) > by_chance + 0.5


def measured(image, attribute):
    values = measure_attributes(Sample(None), Content(image), np.zeros((len(CHANNELS), 40, 40)))
    return values[ATTRIBUTES.index(attribute)]
