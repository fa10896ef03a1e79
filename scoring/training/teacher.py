"""The main teacher: small heads on DINOv2, fitted to people's labels. It carries those over to every other photo."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import cv2
import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn
from torch.nn import functional as F
from tqdm import tqdm

from carriers.sizes import Size
from scoring.nets.heads import BOX_OUTPUTS, Dense
from scoring.training.dinov2 import FEATURES, PATCH, Dinov2
from scoring.training.losses import dense_losses, stacked
from scoring.training.views import Example, make_view
from scoring.vocabulary import ACTIONS, DENSE, SCENES

SIZES = ((280, 210), (238, 238), (210, 280))
UPSCALE, WIDTH = 2, 96  # output cells along each side of a patch; the towers' channels
VIEWS = {"osie": 3, "eyecrowd": 4, "fddb": 0.7, "pets": 1.5, "coco": 3, "duts": 0.15, "ecssd": 0.5}  # of each photo
VIEWS |= {"stanford-background": 1.5, "icdar2015": 3}
EPOCHS, BATCH = 7, 16


class Tower(nn.Module):
    """Project the features, mix each with its neighbours and the whole photo, and emit maps finer than the patches."""

    def __init__(self, outputs: int, dilations: tuple[int, ...]) -> None:
        super().__init__()
        self.project = nn.Conv2d(FEATURES, WIDTH, 1)
        self.context = nn.Conv2d(WIDTH, WIDTH, 1)
        self.mix = nn.ModuleList(nn.Conv2d(WIDTH, WIDTH, 3, padding=step, dilation=step) for step in dilations)
        self.drop = nn.Dropout2d(0.1)
        self.emit = nn.Conv2d(WIDTH, outputs * UPSCALE**2, 1)

    def forward(self, features: Tensor) -> Tensor:
        hidden = self.drop(F.gelu(self.project(features)))
        hidden = hidden + self.context(hidden.mean((2, 3), keepdim=True))
        for layer in self.mix:
            hidden = hidden + self.drop(F.gelu(layer(hidden)))
        return F.pixel_shuffle(self.emit(hidden), UPSCALE)


class Teacher(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.regions, self.detections = Tower(len(DENSE), (1, 3)), Tower(BOX_OUTPUTS, (1, 1, 2))
        self.actions, self.scenes = nn.Linear(FEATURES, len(ACTIONS)), nn.Linear(FEATURES, len(SCENES))

    def forward(self, features: Tensor) -> Dense:
        with torch.autocast(features.device.type, torch.bfloat16, enabled=features.dtype == torch.bfloat16):
            maps, detections = self.regions(features), self.detections(features)
        return Dense.of(maps, detections)


def fit_teacher(examples: Sequence[Example], dinov2: Dinov2, seed: int) -> Teacher:
    torch.manual_seed(seed)
    rng, teacher = np.random.default_rng(seed), Teacher().to(dinov2.device)
    for layer, dataset, names in (teacher.actions, "actions", ACTIONS), (teacher.scenes, "scenes", SCENES):
        _fit_classifier(layer, [example for example in examples if example.sample.dataset == dataset], names, dinov2)
    by_size: dict[Size, list[Example]] = defaultdict(list)
    for example in examples:
        count = int(VIEWS.get(example.sample.dataset, 0) + rng.random())
        by_size[nearest_size(example.aspect, SIZES)] += [example] * count
    views = {size: list(_views(chosen, size, dinov2, rng)) for size, chosen in by_size.items()}
    optimiser = torch.optim.AdamW(teacher.parameters(), weight_decay=0.1)
    batches = [batch for _ in range(EPOCHS) for batch in _batches(list(views.values()), rng)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, total_steps=len(batches), pct_start=0.1)
    for batch in tqdm(batches, desc="Fitting the teacher", disable=None):
        features = torch.stack([features for features, _ in batch]).to(dinov2.device).permute(0, 3, 1, 2)
        losses = dense_losses(teacher(features), stacked([targets for _, targets in batch], dinov2.device))
        optimiser.zero_grad()
        torch.stack(list(losses.values())).sum().backward()
        torch.nn.utils.clip_grad_norm_(teacher.parameters(), 2)
        optimiser.step()
        schedule.step()
    return teacher.eval().cpu()


def nearest_size(aspect: float, sizes: Sequence[Size]) -> Size:
    return min(sizes, key=lambda size: abs(math.log(size[0] / size[1] / aspect)))


def whole_photos(
    examples: Sequence[Example], sizes: Sequence[Size], task: str
) -> Iterator[tuple[list[Example], np.ndarray]]:
    """Yield batches of photos, each stretched to the nearest of these sizes."""
    groups = {size: [each for each in examples if nearest_size(each.aspect, sizes) == size] for size in sizes}
    batches = [(size, group[at : at + 4]) for size, group in groups.items() for at in range(0, len(group), 4)]
    for size, batch in tqdm(batches, desc=task, disable=None):
        yield batch, np.stack([cv2.resize(each.image, size, interpolation=cv2.INTER_AREA) for each in batch])


def _views(
    examples: list[Example], size: Size, dinov2: Dinov2, rng: np.random.Generator
) -> Iterator[tuple[Tensor, dict[str, np.ndarray]]]:
    for at in tqdm(range(0, len(examples), 4), desc="The teacher's features", disable=None):
        pixels, targets = zip(
            *(make_view(each, size, PATCH // UPSCALE, rng) for each in examples[at : at + 4]), strict=True
        )
        yield from zip(dinov2(np.stack(pixels)).permute(0, 2, 3, 1).cpu(), targets, strict=True)


def _batches(groups: list[list], rng: np.random.Generator) -> list[list]:
    """Shuffle the views, keeping each batch to one shape."""
    batches = []
    for views in groups:
        order = rng.permutation(len(views))
        batches += [[views[index] for index in order[start : start + BATCH]] for start in range(0, len(views), BATCH)]
    return [batches[index] for index in rng.permutation(len(batches))]


def _fit_classifier(layer: nn.Linear, examples: list[Example], names: tuple[str, ...], dinov2: Dinov2) -> None:
    means, classes = [], []
    for batch, pixels in whole_photos(examples, SIZES, "The teacher's classes"):
        means += list(dinov2(pixels).float().mean((2, 3)).cpu().numpy())
        classes += [names.index(str(each.sample.category)) for each in batch]
    model = LogisticRegression(C=0.05, max_iter=500).fit(means, classes)
    layer.load_state_dict({"weight": torch.tensor(model.coef_), "bias": torch.tensor(model.intercept_)})
