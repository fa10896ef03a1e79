"""The two networks beside their ablations: ``python -m benchmarks.ablations KIT``. Uses training's cached stages."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
import typer
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

from benchmarks.common import Kit, print_machine, print_table
from benchmarks.saliency import fixation_map, similarities
from scoring.nets.fusion import SCENE, mix, shares_for
from scoring.training.__main__ import DEFAULT_CACHE
from scoring.training.fit_fusion import fit_fusion, human_maps
from scoring.training.fit_ranker import Weights, fit_ranker
from scoring.training.pipeline import Pipeline
from scoring.vocabulary import ATTRIBUTES, CHANNELS, HALF, KEPT_SHARES, PARSING, RANKED_CARRIERS, SINGLE_MAPS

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
    training, (components, features, colours, *_) = pipeline.examples_in("train"), pipeline.examples_in(split)
    yield "the full network", pipeline.fusion(components, features, colours)
    yield "hard fusion", pipeline.fusion(components, features, colours, hard=True)
    yield "no classification guidance", fit_fusion(training, pipeline.seed, guided=False)(components, features, colours)
    yield "no CRF", fit_fusion(training, pipeline.seed, stages=2)(components, features, None)
    for name, channels in ({name: (name,) for name in SINGLE_MAPS} | {"parsing": PARSING}).items():
        kept = torch.tensor([channel not in channels for channel in CHANNELS])[:, None, None]
        network = fit_fusion(training._replace(components=training.components * kept), pipeline.seed)
        yield f"without {name}", network(components * kept, features, colours)
    yield "one fixed mix, no network", mix(components, shares_for(SCENE))[:, 0]
    averaged = components[:, [CHANNELS.index(name) for name in ("objects", "faces", "bodies")]]
    yield "Tang et al.: mean of saliency, faces and bodies", averaged.mean(1)


def importance_rows(pipeline: Pipeline, split: str) -> Iterator[list[str]]:
    samples = [sample for sample, chosen in zip(pipeline.samples, pipeline.in_split(split), strict=True) if chosen]
    gaze = {index: fixation_map(s.fixations, 4 / 3) for index, s in enumerate(samples) if s.dataset == "osie"}
    objects = {index: human_maps(s)["objects"] for index, s in enumerate(samples) if s.dataset == "ecssd"}
    for name, maps in importance_variants(pipeline, split):
        maps = maps.detach() / maps.detach().amax((1, 2), keepdim=True)
        found = np.mean([list(similarities(maps[index].numpy(), true).values()) for index, true in gaze.items()], 0)
        whole = [np.corrcoef(maps[index].ravel(), mask.ravel())[0, 1] for index, mask in objects.items()]
        yield [name, *(f"{value:.3f}" for value in found), f"{np.mean(whole):.3f}"]


def print_ranker_tables(pipeline: Pipeline, split: str) -> None:
    table = pipeline.table(split)
    rankers = {name: fit_ranker(pipeline.table("train"), pipeline.seed, weights) for name, weights in RANKERS.items()}
    rankings = {name: ranker.requires_grad_(False)(table.features, table.cues) for name, ranker in rankers.items()}
    known, true = table.damage.isfinite(), table.retargetability
    cropping = table.cues[:, : 2 * len(KEPT_SHARES)].view(-1, 2, len(KEPT_SHARES), 1).expand_as(table.damage)
    rows = []
    for name, damage in (
        {name: found.damage for name, found in rankings.items()} | {"exact crop cost": cropping}
    ).items():
        score = 1 - damage[:, 0, HALF].amin(1)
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
    order = rankers["the full network"].selectors(full.representation).argsort(1, descending=True)
    good, commonest = table.nearly_best.gather(1, order), pipeline.table("train").nearly_best.sum(0).argmax()
    choices = {
        "the SVMs' first choice": good[:, 0],
        "the better of their first two": good[:, :2].any(1),
        f"always the commonest, `{RANKED_CARRIERS[commonest]}`": table.nearly_best[:, commonest],
    }
    print_table(
        ["carrier", "best or within 0.02"], [[name, f"{hit.float().mean():.1%}"] for name, hit in choices.items()]
    )
    aucs = [f"{roc_auc_score(*pair):.2f}" for pair in zip(table.attributes.T, full.attributes.T, strict=True)]
    print_table(["attribute", "AUC"], zip(ATTRIBUTES, aucs, strict=True))


def main(kit: Kit, split: str = "test", cache: Path = DEFAULT_CACHE) -> None:
    print_machine()
    pipeline = Pipeline(kit / "data", cache)
    print_ranker_tables(pipeline, split)
    header = ["importance against OSIE gaze", "EMD ↓", "CC ↑", "KL ↓", "SIM ↑", "MAE ↓", "CC with ECSSD masks ↑"]
    print_table(header, importance_rows(pipeline, split))


if __name__ == "__main__":
    typer.run(main)
