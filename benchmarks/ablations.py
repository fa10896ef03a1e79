"""The two networks beside their ablations: ``python -m benchmarks.ablations KIT``. Uses training's cached stages."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
import typer
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

import carriers
import scoring
from benchmarks.common import Kit, print_machine, print_table
from benchmarks.saliency import fixation_map, similarities
from carriers.backend.maps import resize_map
from carriers.sizes import halved
from scoring.runtime.boxes import box_map
from scoring.training.__main__ import DEFAULT_CACHE
from scoring.training.fit_fusion import fit_fusion
from scoring.training.fit_ranker import Weights, fit_ranker
from scoring.training.pipeline import Pipeline
from scoring.training.views import Example
from scoring.vocabulary import (
    AS_LABELLED,
    ATTRIBUTES,
    CHANNELS,
    HALF,
    MAP_SIDE,
    PARSING,
    SINGLE_MAPS,
)

GOOD = 0.75  # AUC is for telling the photos that score above this
RANKERS = {
    "the full network": Weights(),
    "no attributes": Weights(attributes=0, sharing=0),
    "no l2,1": Weights(sharing=0),
    "no relative loss": Weights(relative=0),
    "plain regression": Weights(attributes=0, sharing=0, relative=0),
}


def importance_variants(pipeline: Pipeline, split: str) -> Iterator[tuple[str, torch.Tensor]]:
    """Each variant that needs it is trained afresh."""
    training, (components, features, colours, *_) = pipeline.fusion_examples("train"), pipeline.fusion_examples(split)
    yield "the full network", pipeline.fusion(components, features, colours)
    yield "hard fusion", pipeline.fusion(components, features, colours, hard=True)
    yield "no classification guidance", fit_fusion(training, pipeline.seed, guided=False)(components, features, colours)
    yield "no CRF", fit_fusion(training, pipeline.seed, stages=2)(components, features, None)
    without = {name: (name,) for name in SINGLE_MAPS} | {"bodies": ("bodies", "person")}
    without["parsing"] = tuple(name for name in PARSING if name != "person")
    for name, channels in without.items():
        kept = torch.tensor([channel not in channels for channel in CHANNELS])[:, None, None]
        network = fit_fusion(training._replace(components=training.components * kept), pipeline.seed)
        yield f"without {name}", network(components * kept, features, colours)


def lift(maps: np.ndarray, masks: dict[int, np.ndarray]) -> float:
    """Return how much denser the importance is on a mask than over its photo: the geometric mean over photos."""
    ratios = [np.average(maps[at], weights=mask) / maps[at].mean() for at, mask in masks.items() if mask.sum() > 2]
    return float(np.exp(np.mean(np.log(ratios))))


def scene_kept(example: Example, importance: np.ndarray) -> float:
    """Return the probability that the network gives to a photo's true scene, in its most important half."""
    half = carriers.retarget(example.image, halved(example.image.shape[1::-1]), importance, "crop").image
    return scoring.analyse(half).scenes[example.sample.category]


def importance_rows(pipeline: Pipeline, split: str) -> Iterator[list[str]]:
    examples = dict(enumerate(pipeline.described(split)[0]))

    def masks(name: str, *sets: str) -> dict[int, np.ndarray]:
        chosen = {at: each.labels for at, each in examples.items() if each.sample.dataset in sets}
        if name == "faces":
            return {at: box_map(labels.boxes[name], MAP_SIDE) for at, labels in chosen.items()}
        return {at: resize_map(labels.map(name), (MAP_SIDE, MAP_SIDE)) for at, labels in chosen.items()}

    gaze = {at: fixation_map(e.sample.fixations, e.aspect) for at, e in examples.items() if e.sample.dataset == "osie"}
    lifted = [
        masks("person", "coco"),
        masks("faces", "fddb"),
        masks("animal", "coco", "pets"),
        masks("action", "coco"),
        masks("text", "icdar2015"),
    ]
    for name, found in importance_variants(pipeline, split):
        maps = found.detach().numpy()
        looked = np.mean([similarities(maps[at], true)["CC"] for at, true in gaze.items()])
        whole = np.mean(
            [
                np.corrcoef(maps[at].ravel(), mask.ravel())[0, 1]
                for at, mask in masks("objects", "ecssd", "duts").items()
            ]
        )
        scene = np.mean([scene_kept(e, maps[at]) for at, e in examples.items() if e.sample.dataset == "scenes"])
        yield [name, f"{looked:.3f}", f"{whole:.3f}", *(f"{lift(maps, each):.2f}" for each in lifted), f"{scene:.3f}"]


def print_ranker_tables(pipeline: Pipeline, split: str) -> None:
    table = pipeline.table(split)
    rankers = {name: fit_ranker(pipeline.table("train"), pipeline.seed, weights) for name, weights in RANKERS.items()}
    rankings = {name: ranker.requires_grad_(False)(table.features, table.cues) for name, ranker in rankers.items()}
    known, true = table.damage.isfinite(), table.retargetability
    cropping = table.cues[..., :1].expand_as(table.damage)
    rows = []
    for name, damage in (
        {name: found.damage for name, found in rankings.items()} | {"exact crop cost": cropping}
    ).items():
        score = 1 - damage[:, 0, HALF, :AS_LABELLED].amin(1)
        errors = (score - true).square().mean().sqrt(), (damage - table.damage)[known].square().mean().sqrt()
        rows.append(
            [
                name,
                *(
                    f"{x:.3f}"
                    for x in (errors[0], spearmanr(score, true)[0], roc_auc_score(true > GOOD, score), errors[1])
                ),
            ]
        )
    print_table([f"{len(true)} photos", "RMSE", "Spearman", "AUC", "RMSE, all shapes and carriers"], rows)

    full = rankings["the full network"]
    aucs = [f"{roc_auc_score(*pair):.2f}" for pair in zip(table.attributes.T, full.attributes.T, strict=True)]
    print_table(["attribute", "AUC"], zip(ATTRIBUTES, aucs, strict=True))


def main(kit: Kit, split: str = "test", cache: Path = DEFAULT_CACHE) -> None:
    print_machine()
    pipeline = Pipeline(kit / "data", cache, torch.device("cpu"))
    print_ranker_tables(pipeline, split)
    header = ["importance", "gaze CC", "objects CC", "people", "faces", "animals", "held", "lettering", "scene kept"]
    print_table(header, importance_rows(pipeline, split))


if __name__ == "__main__":
    typer.run(main)
