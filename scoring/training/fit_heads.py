"""The heads' losses and training loop."""

import logging
from collections import Counter, defaultdict

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F
from torchvision.ops import generalized_box_iou_loss, sigmoid_focal_loss

from scoring.nets.backbone import fastest_dtype
from scoring.nets.heads import Heads, Logits
from scoring.training.features import Shard

BATCH = 24
logger = logging.getLogger(__name__)


def losses(logits: Logits, targets: Shard) -> dict[str, Tensor]:
    """Return each head's loss, summed over the batch. Unlabelled views add nothing."""
    gaze = F.kl_div(logits.gaze.flatten(1).log_softmax(1), targets["gaze"].flatten(1), reduction="sum")
    parts = {"gaze": 2 * gaze}
    for name in ("objects", "bodies"):
        error = F.binary_cross_entropy_with_logits(getattr(logits, name), targets[name], reduction="none")
        parts[name] = 3 * (error * targets[f"{name}_weight"]).mean((1, 2)).sum()
    positive = targets["faces"] * targets["faces_weight"]
    per_photo = targets["faces_weight"] / positive.sum((1, 2), keepdim=True).clamp(min=4).sqrt() / 3
    parts["faces"] = (sigmoid_focal_loss(logits.faces, targets["faces"], alpha=-1) * per_photo).sum()
    core = positive > 0
    parts["boxes"] = (generalized_box_iou_loss(logits.boxes[core], targets["boxes"][core]) * per_photo[core]).sum()
    return parts


def fit(training: list[Shard], validation: list[Shard], *, epochs: int, seed: int, device: torch.device) -> Heads:
    """Train new heads, logging the validation losses after each epoch."""
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    heads = Heads().to(device)
    optimiser = torch.optim.AdamW(heads.parameters(), weight_decay=0.1)
    steps = epochs * len(_batches(training, rng))
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2e-3, total_steps=steps, pct_start=0.1)
    for epoch in range(epochs):
        heads.train()
        for batch in _batches(training, rng):
            optimiser.zero_grad()
            (torch.stack(list(_run(heads, batch, device).values())).sum() / BATCH).backward()
            torch.nn.utils.clip_grad_norm_(heads.parameters(), 2)
            optimiser.step()
            schedule.step()
        heads.eval()
        totals: Counter[str] = Counter()
        with torch.no_grad():
            for batch in _batches(validation, rng):
                totals.update({name: loss.item() for name, loss in _run(heads, batch, device).items()})
        logger.info("Epoch %d, validation: %s", epoch + 1, {name: round(loss, 1) for name, loss in totals.items()})
    return heads


def _batches(shards: list[Shard], rng: np.random.Generator) -> list[list[tuple[Shard, int]]]:
    """Shuffle the views of all sets together, keeping each batch to one shape."""
    by_shape: dict[torch.Size, list[tuple[Shard, int]]] = defaultdict(list)
    for shard in shards:
        by_shape[shard["gaze"].shape[1:]] += [(shard, index) for index in range(len(shard["gaze"]))]
    batches = []
    for views in by_shape.values():
        order = rng.permutation(len(views))
        batches += [[views[index] for index in order[start : start + BATCH]] for start in range(0, len(views), BATCH)]
    return [batches[index] for index in rng.permutation(len(batches))]


def _run(heads: Heads, views: list[tuple[Shard, int]], device: torch.device) -> dict[str, Tensor]:
    batch = {name: torch.stack([shard[name][index] for shard, index in views]).to(device) for name in views[0][0]}
    dtype = fastest_dtype(device)
    with torch.autocast(device.type, torch.bfloat16, enabled=dtype == torch.bfloat16):
        logits = heads(batch["features"].permute(0, 3, 1, 2).to(dtype))
    return losses(logits, batch)
