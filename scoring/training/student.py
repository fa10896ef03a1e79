"""Train the backbone and its heads, end to end, on people's labels and the teachers'."""

import logging
import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as F

from carriers.sizes import Size
from scoring.nets.backbone import Backbone, fastest_dtype
from scoring.nets.heads import Heads, Whole
from scoring.training.losses import dense_losses, stacked
from scoring.training.teacher import nearest_size
from scoring.training.views import Example, make_view

START = "timm/mobilenetv3_large_100.ra_in1k"
STRIDE, BATCH = 8, 16
SMALL_SIZES = ((256, 192), (224, 224), (192, 256))
FULL_SIZES = ((320, 240), (272, 272), (240, 320))
FULL_FROM = 0.72  # share of the steps after which views have the size that photos are scored at
BACKBONE_RATE, HEADS_RATE, WARMING = 5e-4, 4e-3, 0.04
# Each set's share of the views. By judgement: the scarce human labels of gaze, faces and heads are shown most often.
MIX = {"duts": 24, "osie": 13, "fddb": 15, "eyecrowd": 10, "coco": 11, "pets": 9, "ecssd": 4, "actions": 6}
MIX |= {"scenes": 3, "stanford-background": 3, "icdar2015": 2}
SAVED_EVERY = 200  # steps

logger = logging.getLogger(__name__)


def fit_student(
    examples: Sequence[Example], steps: int, seed: int, device: torch.device, checkpoint: Path
) -> nn.ModuleDict:
    """Return the trained "backbone" and "heads". If `checkpoint` exists, go on from there to the same result."""
    torch.manual_seed(seed)
    student = nn.ModuleDict({"backbone": _pretrained_backbone(), "heads": Heads()}).to(
        device, memory_format=torch.channels_last
    )  # type: ignore[call-overload]
    pretrained = list(student.backbone.layers.parameters())
    fresh = [*student.backbone.pyramid.parameters(), *student.heads.parameters()]
    optimiser = torch.optim.AdamW([{"params": pretrained}, {"params": fresh}], weight_decay=0.03, fused=True)
    first, chances, totals = 0, _chances(examples), Counter[str]()
    if checkpoint.exists():
        first, weights, moments = torch.load(checkpoint, device)
        student.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    for step in range(first, steps):
        for group, rate in zip(optimiser.param_groups, (BACKBONE_RATE, HEADS_RATE), strict=True):
            group["lr"] = rate * _pace((step + 0.5) / steps)
        sizes = FULL_SIZES if step >= FULL_FROM * steps else SMALL_SIZES
        losses = _losses(student, *_batch(examples, chances, sizes, np.random.default_rng([seed, step]), device))
        optimiser.zero_grad()
        torch.stack(list(losses.values())).sum().backward()
        torch.nn.utils.clip_grad_norm_(student.parameters(), 5, foreach=True)
        optimiser.step()
        totals.update({name: loss.item() / SAVED_EVERY for name, loss in losses.items()})
        if (step + 1) % SAVED_EVERY == 0:
            logger.info("Step %d of %d: %s", step + 1, steps, {name: round(loss, 3) for name, loss in totals.items()})
            totals.clear()
            torch.save((step + 1, student.state_dict(), optimiser.state_dict()), checkpoint.with_suffix(".part"))
            checkpoint.with_suffix(".part").replace(checkpoint)
    return student.eval().cpu()


def _pretrained_backbone() -> Backbone:
    """The published file has timm's names, and sorts them; its layers are torchvision's, in the same order."""
    import timm

    backbone, published = Backbone(), timm.create_model("mobilenetv3_large_100")
    published.load_state_dict(load_file(hf_hub_download(START, "model.safetensors")))
    backbone.layers.load_state_dict(
        dict(zip(backbone.layers.state_dict(), published.state_dict().values(), strict=False))
    )
    return backbone


def _pace(progress: float) -> float:
    return min(progress / WARMING, 1) * (0.01 + 0.99 * math.cos(math.pi / 2 * progress**1.3) ** 2)


def _chances(examples: Sequence[Example]) -> np.ndarray:
    """Return the chance of drawing each photo for each shape of view, (shapes, photos)."""
    counts = Counter(example.sample.dataset for example in examples)
    shares = np.array([MIX[example.sample.dataset] / counts[example.sample.dataset] for example in examples])
    shapes = np.array([FULL_SIZES.index(nearest_size(example.aspect, FULL_SIZES)) for example in examples])
    # A batch must mix the sets whatever its shape, for steady statistics, so any photo may be cut to any shape.
    chances = shares * np.where(shapes == np.arange(len(FULL_SIZES))[:, None], 1, 0.12)
    return chances / chances.sum()


def _batch(
    examples: Sequence[Example],
    chances: np.ndarray,
    sizes: Sequence[Size],
    rng: np.random.Generator,
    device: torch.device,
) -> tuple[Tensor, dict[str, Tensor]]:
    shape = rng.choice(len(sizes), p=chances.sum(1))
    chosen = [examples[at] for at in rng.choice(len(examples), BATCH, p=chances[shape] / chances[shape].sum())]
    views = [make_view(example, sizes[shape], STRIDE, rng) for example in chosen]
    targets = [view[1] | example.labels.whole for view, example in zip(views, chosen, strict=True)]
    return torch.from_numpy(np.stack([view[0] for view in views])).to(device), stacked(targets, device)


def _losses(student: nn.ModuleDict, images: Tensor, targets: dict[str, Tensor]) -> dict[str, Tensor]:
    with torch.autocast(images.device.type, torch.bfloat16, enabled=fastest_dtype(images.device) == torch.bfloat16):
        dense, whole = student["heads"](*student["backbone"](images))
    return dense_losses(dense, targets) | _whole_losses(whole, targets)


def _whole_losses(found: Whole, targets: dict[str, Tensor]) -> dict[str, Tensor]:
    classes = F.cross_entropy(found.actions, targets["actions"]) + F.cross_entropy(found.scenes, targets["scenes"])
    return {"classes": 0.25 * classes, "look": 2 * (1 - F.cosine_similarity(found.look, targets["look"])).mean()}
