"""Run the frozen backbone once over every training view, and keep the features on disk."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from tqdm import tqdm

from scoring.nets.backbone import Backbone
from scoring.training.datasets import Sample
from scoring.training.views import make_view

Shard = dict[str, Tensor]  # views of one shape, stacked: "features" and each target


def extract(samples: list[Sample], views: int, backbone: Backbone, folder: Path, seed: int) -> list[Shard]:
    """Return the shards for these samples, computing them unless `folder` already holds them."""
    finished = folder / "finished"
    if not finished.exists():
        folder.mkdir(parents=True, exist_ok=True)
        rng = np.random.default_rng(seed)
        by_shape = defaultdict(list)
        for sample in tqdm(samples, desc=f"Features of {folder.name}", unit="photo", disable=None):
            for index in range(views):
                pixels, targets = make_view(sample, index, rng)
                view = {name: torch.from_numpy(target) for name, target in targets.items()}
                view["features"] = backbone(pixels[None])[0].permute(1, 2, 0).to("cpu", torch.bfloat16)
                by_shape[pixels.shape[:2]].append(view)
        for (height, width), group in by_shape.items():
            shard = {name: torch.stack([view[name] for view in group]) for name in group[0]}
            save_file(shard, folder / f"{width}x{height}.safetensors")
        finished.touch()
    return [load_file(path) for path in sorted(folder.glob("*.safetensors"))]
