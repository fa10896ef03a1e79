"""The stages of training that follow the backbone: the two papers' fusion and retargetability networks."""

from functools import cached_property

import joblib
import numpy as np
import torch
from tqdm import tqdm

from carriers.backend.threads import CORES
from carriers.measure.curve import crop_curve
from scoring.analysis import content_of, in_bytes
from scoring.cues import ranker_cues
from scoring.nets.fusion import Fusion
from scoring.nets.model import Model
from scoring.runtime.network import Description, Network
from scoring.subjects import find_subjects
from scoring.training import attributes, damage_labels, datasets, fit_fusion
from scoring.training.datasets import Split
from scoring.training.fit_ranker import Table, calibrate, fit_ranker
from scoring.training.stages import Stages, example_of
from scoring.training.views import Example

# These stages take every nth photo of these sets.
STRIDES = {
    "osie": 1,
    "eyecrowd": 4,
    "ecssd": 4,
    "duts": 12,
    "pets": 8,
    "fddb": 8,
    "coco": 3,
    "stanford-background": 8,
    "scenes": 4,
    "icdar2015": 1,
}


class Pipeline(Stages):
    """The validation split calibrates the attributes. The test split is there for benchmarks only."""

    def train(self) -> Model:
        model = self.model
        model.ranker = fit_ranker(self.table("train"), self.seed)
        calibrate(model.ranker, self.table("validation"))
        return model

    @cached_property
    def model(self) -> Model:
        """The network, with all but its ranker trained."""
        model = self._without_fusion()
        model.fusion = self.fusion
        return model.eval()

    @cached_property
    def fusion(self) -> Fusion:
        return self.kept(
            f"fusion-{self.steps}", lambda: fit_fusion.fit_fusion(self.fusion_examples("train"), self.seed)
        )

    def described(self, split: Split) -> tuple[list[Example], list[Description]]:
        samples = [
            sample for name, stride in STRIDES.items() for sample in datasets.load(self.data, name, split)[::stride]
        ]
        examples = list(map(example_of, samples))
        images = [example.image for example in examples]
        return examples, self.kept(
            f"descriptions-{self.steps}-{split}", lambda: describe(self._without_fusion(), images)
        )

    def fusion_examples(self, split: Split) -> fit_fusion.Examples:
        return fit_fusion.make_examples(*self.described(split))

    def table(self, split: Split) -> Table:
        examples, described = self.described(split)
        damage, measures = self._labels(split)
        inputs = ranker_inputs(self.model, [example.image for example in examples], described)
        labels = attributes.to_labels(measures, self._labels("train")[1])
        return Table(*inputs, torch.from_numpy(damage), torch.from_numpy(labels))

    def _without_fusion(self) -> Model:
        model = Model()
        model.backbone, model.heads = self.student["backbone"], self.student["heads"]  # type: ignore[assignment]
        return model.eval()

    def _labels(self, split: Split) -> tuple[np.ndarray, np.ndarray]:
        def run_carriers() -> list[tuple[np.ndarray, np.ndarray]]:
            jobs, network = [], Network(self.model.run)
            for index, (example, seen) in enumerate(zip(*self.described(split), strict=True)):
                importance, object_oriented = network.fuse(seen)
                jobs.append(joblib.delayed(damage_labels.label)(example, index, seen, importance, object_oriented))
            return joblib.Parallel(CORES)(tqdm(jobs, desc="Running carriers", unit="photo", disable=None))

        damage, measures = zip(*self.kept(f"carriers-{self.steps}-{split}", run_carriers), strict=True)
        return np.stack(damage), np.stack(measures)


def describe(model: Model, images: list[np.ndarray]) -> list[Description]:
    return [Network(model.run).describe(image) for image in tqdm(images, desc="Describing", unit="photo", disable=None)]


def ranker_inputs(
    model: Model, images: list[np.ndarray], described: list[Description]
) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the features and cues, from the network's own maps, just as when a user's photo is scored."""
    cues = []
    for image, seen in zip(images, described, strict=True):
        importance, object_oriented = Network(model.run).fuse(seen)
        size, channels = (image.shape[1], image.shape[0]), in_bytes(seen.components)
        content = content_of(image, size, importance, channels, find_subjects(seen), object_oriented)
        cues.append(ranker_cues(content, crop_curve(content)))
    return torch.from_numpy(np.stack([seen.features for seen in described])), torch.from_numpy(np.stack(cues))
