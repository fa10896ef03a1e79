"""The stages of training that label the photos and fit the backbone. Each is kept on disk once it has finished."""

import hashlib
import logging
import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import joblib
import torch
from torch import nn

from carriers.backend.batch import each
from carriers.sizes import fit_within
from scoring.training import datasets, teaching
from scoring.training.datasets import Sample
from scoring.training.dinov2 import Dinov2
from scoring.training.labels import Labels, human_labels
from scoring.training.student import fit_student
from scoring.training.teacher import Teacher, fit_teacher
from scoring.training.views import Example

VERSION = 1  # raise it with any change to the code that alters a finished stage
STEPS = 4600
LONG_SIDES = {"eyecrowd": 800, "icdar2015": 1000}  # at which photos are held in memory, where views move in on them
LONG_SIDE = 448
# The slower teachers label every nth photo of these sets.
DETECTED_STRIDES = {"osie": 1, "actions": 2, "fddb": 3, "duts": 6, "ecssd": 3}
CLASSIFIED_STRIDES = {"osie": 2, "duts": 4, "ecssd": 2, "coco": 2, "pets": 4, "fddb": 8, "scenes": 2, "actions": 6}

logger = logging.getLogger(__name__)


class Stages:
    """Only the training split is seen here."""

    def __init__(self, data: Path, cache: Path, device: torch.device, *, steps: int = STEPS, seed: int = 0) -> None:
        self.data, self.device, self.steps, self.seed = data, device, steps, seed
        files = [
            (path.name, path.stat().st_size) for name in datasets.SETS for path in sorted((data / name).rglob("*.*"))
        ]
        self.folder = cache / hashlib.sha256(repr((VERSION, files, seed)).encode()).hexdigest()[:10]

    def kept(self, name: str, compute: Callable[[], Any]) -> Any:
        """Return a stage's result, computing it only if it is not on disk."""
        path = self.folder / f"{name}.joblib"
        if not path.exists():
            start = time.monotonic()
            self.folder.mkdir(parents=True, exist_ok=True)
            joblib.dump(compute(), path.with_suffix(".part"))
            path.with_suffix(".part").replace(path)
            logger.info("Finished the stage %s, and any that it needed, in %.0f s.", name, time.monotonic() - start)
        return joblib.load(path)

    @cached_property
    def student(self) -> nn.ModuleDict:
        checkpoint = self.folder / f"checkpoint-{self.steps}.pt"
        return self.kept(
            f"student-{self.steps}", lambda: fit_student(self.taught, self.steps, self.seed, self.device, checkpoint)
        )

    @cached_property
    def teacher(self) -> Teacher:
        return self.kept("teacher", lambda: fit_teacher(self._examples, self._dinov2, self.seed))

    @cached_property
    def taught(self) -> list[Example]:
        """The training photos, with every label filled in."""
        examples = self._with_labels(self.kept("detections", self._detect))
        for example in examples:
            teaching.doubt_missing_heads(example.labels)
        return examples

    @cached_property
    def _examples(self) -> list[Example]:
        samples = [sample for name in datasets.SETS for sample in datasets.load(self.data, name, "train")]
        return list(each(example_of, samples))

    @cached_property
    def _dinov2(self) -> Dinov2:
        return Dinov2(self.device)

    def _teach(self) -> list[Labels]:
        teaching.teach(self._examples, self.teacher, self._dinov2)
        return [example.labels for example in self._examples]

    def _detect(self) -> list[Labels]:
        examples = self._with_labels(self.kept("labels", self._teach))
        teaching.teach_detections(every_nth(examples, DETECTED_STRIDES), self.device)
        teaching.teach_classification(every_nth(examples, CLASSIFIED_STRIDES), self.device)
        return [example.labels for example in examples]

    def _with_labels(self, labels: list[Labels]) -> list[Example]:
        return [example._replace(labels=own) for example, own in zip(self._examples, labels, strict=True)]


def example_of(sample: Sample) -> Example:
    image = sample.image()
    size = fit_within(image.shape[1::-1], LONG_SIDES.get(sample.dataset, LONG_SIDE))
    return Example(
        sample, cv2.resize(image, size, interpolation=cv2.INTER_AREA), human_labels(sample, size[0] / size[1])
    )


def every_nth(examples: list[Example], strides: dict[str, int]) -> list[Example]:
    by_set = {name: [example for example in examples if example.sample.dataset == name] for name in strides}
    return [example for name, stride in strides.items() for example in by_set[name][::stride]]
