"""Train the linear read-outs for text, parsing, ImageNet classes, actions and scenes."""

from collections import defaultdict

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn
from torch.nn import functional as F
from tqdm import tqdm

from scoring.nets.backbone import Backbone
from scoring.nets.heads import Heads
from scoring.nets.semantics import Semantics, person_regions, pool
from scoring.runtime.preprocessing import network_input
from scoring.training.datasets import Sample
from scoring.training.patch_labels import patch_views
from scoring.training.teacher import Distiller
from scoring.vocabulary import ACTIONS, SCENES

SETS = ("coco", "stanford-background", "icdar2015", "actions", "scenes", "ecssd")
STEPS, BATCH = 1500, 1024


@torch.no_grad()
def fit_semantics(samples: list[Sample], backbone: Backbone, heads: Heads, seed: int) -> Semantics:
    torch.manual_seed(seed)
    rng, distiller, heads = np.random.default_rng(seed), Distiller(backbone), heads.eval().cpu()
    patches, labels, pooled = [], [], defaultdict(list)
    for sample in tqdm(samples, desc="Semantic features", unit="photo", disable=None):
        for index, (pixels, known) in enumerate(
            list(patch_views(sample, rng)) or [(network_input(sample.image()), None)]
        ):
            features = backbone(pixels[None]).float().cpu()
            flat = features.flatten(2).mT
            if index == 0:
                distiller.show(pixels, features[0])
            if known is not None:
                patches.append(flat[0].half())
                labels.append(torch.from_numpy(known).flatten(0, 1))
            elif sample.dataset == "actions":
                people = person_regions(heads(features).bodies.sigmoid())
                pooled["actions"].append((pool(flat, people)[0], ACTIONS.index(str(sample.category))))
            elif sample.dataset == "scenes":
                pooled["scenes"].append((flat[0].mean(0), SCENES.index(str(sample.category))))

    semantics = Semantics()
    _assign(semantics.classes, *distiller.solve())
    _fit_classifier(semantics.actions, pooled["actions"])
    _fit_classifier(semantics.scenes, pooled["scenes"])
    _fit_patches(semantics.patches, torch.cat(patches), torch.cat(labels))
    return semantics


def _assign(layer: nn.Linear, weight: Tensor, bias: Tensor) -> None:
    layer.load_state_dict({"weight": weight, "bias": bias})


def _fit_classifier(layer: nn.Linear, examples: list[tuple[Tensor, int]]) -> None:
    features, classes = zip(*examples, strict=True)
    model = LogisticRegression(C=0.05, max_iter=500).fit(torch.stack(features).numpy(), classes)
    _assign(layer, torch.tensor(model.coef_), torch.tensor(model.intercept_))


@torch.enable_grad()
def _fit_patches(layer: nn.Linear, patches: Tensor, labels: Tensor) -> None:
    _assign(layer, torch.zeros_like(layer.weight), torch.full_like(layer.bias, -3))
    optimiser = torch.optim.AdamW(layer.parameters(), weight_decay=0.3)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=STEPS, pct_start=0.1)
    for _ in range(STEPS):
        batch = torch.randint(len(patches), (BATCH,))
        known = labels[batch].isfinite()
        loss = F.binary_cross_entropy_with_logits(layer(patches[batch].float())[known], labels[batch][known])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
