"""The stages of training, each cached on disk until its data, its code or an earlier stage changes."""

import hashlib
import inspect
import logging
import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import torch
from tqdm import tqdm

import carriers
from carriers.backend.launch import CORES
from carriers.measure.curve import crop_curve
from scoring import retargetability
from scoring.nets import backbone, crf, fusion, heads, semantics
from scoring.nets.model import Model, Stages
from scoring.runtime import faces, network, preprocessing
from scoring.runtime.engines import engine_for
from scoring.runtime.network import Description, Network
from scoring.runtime.weights import find_backbone
from scoring.training import (
    attributes,
    damage_labels,
    datasets,
    fit_fusion,
    fit_heads,
    fit_semantics,
    patch_labels,
    teacher,
    views,
)
from scoring.training.datasets import Sample, Split
from scoring.training.features import Shard, extract
from scoring.training.fit_ranker import Table, calibrate, fit_ranker

VIEWS_PER_PHOTO = {"osie": 5, "eyecrowd": 8, "ecssd": 3, "fddb": 5, "coco": 3}
# The later stages take every nth photo of these sets.
STRIDES = {"osie": 1, "eyecrowd": 2, "ecssd": 2, "fddb": 2, "coco": 4, "stanford-background": 4, "scenes": 4}
SPLITS: tuple[Split, ...] = ("train", "validation", "test")

logger = logging.getLogger(__name__)


class Pipeline:
    """Nothing is fitted on the test split; it is described and labelled only so that benchmarks can report on it."""

    def __init__(self, data: Path, cache: Path, *, epochs: int = 10, seed: int = 0) -> None:
        self.data, self.cache, self.epochs, self.seed = data, cache, epochs, seed
        device = torch.device(engine_for("auto"))
        self.backbone = backbone.Backbone(find_backbone(), device)
        files = [
            (path.name, path.stat().st_size) for name in datasets.SETS for path in sorted((data / name).rglob("*.*"))
        ]
        self.keys = {"features": _key((files, seed, VIEWS_PER_PHOTO), backbone, preprocessing, datasets, views)}
        self.keys["heads"] = _key((self.keys["features"], epochs), heads, fit_heads)
        self.keys["semantics"] = _key(self.keys["heads"], semantics, fit_semantics, patch_labels, teacher)
        self.keys["descriptions"] = _key((self.keys["semantics"], STRIDES), network, faces, inspect.getmodule(Stages))
        self.keys["fusion"] = _key(self.keys["descriptions"], fusion, crf, fit_fusion)
        planners = [path.read_bytes() for path in sorted(Path(carriers.__file__).parent.rglob("*.py"))]
        self.keys["labels"] = _key((self.keys["fusion"], planners), damage_labels, attributes)

    def train(self) -> Model:
        model = self._model()
        model.fusion = self.fusion
        model.ranker = fit_ranker(self.table("train"), self.seed)
        calibrate(model.ranker, self.table("validation"))
        return model

    @cached_property
    def samples(self) -> list[Sample]:
        return [
            sample
            for split in SPLITS
            for name, stride in STRIDES.items()
            for sample in datasets.load(self.data, name, split)[::stride]
        ]

    def in_split(self, split: Split) -> torch.Tensor:
        return torch.tensor([datasets.split_of(sample.path.name) == split for sample in self.samples])

    @cached_property
    def descriptions(self) -> list[Description]:
        return self._stage("descriptions", lambda: describe(self._network(self._model()), self.samples))

    @cached_property
    def examples(self) -> fit_fusion.Examples:
        return fit_fusion.make_examples(self.samples, self.descriptions)

    def examples_in(self, split: Split) -> fit_fusion.Examples:
        return fit_fusion.Examples(*(column[self.in_split(split)] for column in self.examples))

    @cached_property
    def fusion(self) -> Any:
        return self._stage("fusion", lambda: fit_fusion.fit_fusion(self.examples_in("train"), self.seed))

    def table(self, split: Split) -> Table:
        return self._table.rows(self.in_split(split))

    @cached_property
    def _table(self) -> Table:
        damage, measures = map(np.stack, zip(*self._stage("labels", self._label), strict=True))
        model = Model()
        model.fusion = self.fusion
        inputs = ranker_inputs(self._network(model), self.samples, self.descriptions)
        labels = attributes.to_labels(measures, self.in_split("train").numpy())
        return Table(*inputs, torch.from_numpy(damage), torch.from_numpy(labels))

    def _label(self) -> list[tuple[np.ndarray, np.ndarray]]:
        def job(index: int) -> Any:
            sample, seen = self.samples[index], self.descriptions[index]
            components, boxes = fit_fusion.labelled_components(sample, seen), sample.faces
            importance = self.examples.targets[index].numpy()
            return joblib.delayed(damage_labels.label)(
                sample, index, importance, components, seen.faces if boxes is None else boxes
            )

        indices = tqdm(range(len(self.samples)), desc="Running carriers", unit="photo", disable=None)
        return joblib.Parallel(CORES)(map(job, indices))

    def _network(self, model: Model) -> Network:
        return Network(Stages(self.backbone, model))

    def _model(self) -> Model:
        """Return a model with its heads and semantics trained."""
        model = Model()
        model.heads = self._stage("heads", self._fit_heads)
        samples = [sample for name in fit_semantics.SETS for sample in datasets.load(self.data, name, "train")]
        model.semantics = self._stage(
            "semantics", lambda: fit_semantics.fit_semantics(samples, self.backbone, model.heads, self.seed)
        )
        return model

    def _fit_heads(self) -> Any:
        def shards(split: Split) -> list[Shard]:
            found = []
            for name, count in VIEWS_PER_PHOTO.items():
                folder = self.cache / f"features-{self.keys['features']}" / f"{name}-{split}"
                samples = datasets.load(self.data, name, split)
                found += extract(samples, count if split == "train" else 1, self.backbone, folder, self.seed)
            return found

        settings = {"epochs": self.epochs, "seed": self.seed, "device": self.backbone.device}
        return fit_heads.fit(shards("train"), shards("validation"), **settings).cpu()  # type: ignore[arg-type]

    def _stage(self, name: str, compute: Callable[[], Any]) -> Any:
        path = self.cache / f"{name}-{self.keys[name]}.joblib"
        if not path.exists():
            start = time.monotonic()
            self.cache.mkdir(parents=True, exist_ok=True)
            joblib.dump(compute(), draft := path.with_suffix(".part"))
            draft.replace(path)
            logger.info("Finished the stage %s, and any that it needed, in %.0f s.", name, time.monotonic() - start)
        return joblib.load(path)


def describe(net: Network, samples: list[Sample]) -> list[Description]:
    progress = tqdm(samples, desc="Describing", unit="photo", disable=None)
    return [net.describe([preprocessing.reduced(sample.image())])[0] for sample in progress]


def ranker_inputs(
    net: Network, samples: list[Sample], described: list[Description]
) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the features and cues, from the network's own maps, just as when a user's photo is scored."""
    cues = []
    for sample, seen in zip(samples, described, strict=True):
        image = sample.image()
        size = image.shape[1], image.shape[0]
        content = retargetability.content_of(image, size, net.fuse([seen])[0][0], seen.components, seen.faces)
        cues.append(retargetability.ranker_cues(content, crop_curve(content)))
    return torch.from_numpy(np.stack([seen.features for seen in described])), torch.from_numpy(np.stack(cues))


def _key(settings: object, *modules: Any) -> str:
    return hashlib.sha256(repr((settings, list(map(inspect.getsource, modules)))).encode()).hexdigest()[:10]
