"""The training command."""

import hashlib
import inspect
import logging
from pathlib import Path
from typing import Annotated

import platformdirs
import torch
import typer
from safetensors.torch import save

from scoring import backbone, network_input
from scoring.training import datasets, views
from scoring.training.features import Shard, extract
from scoring.training.fit import fit
from scoring.weights import HEADS, find_backbone

VIEWS_PER_PHOTO = {"osie": 5, "eyecrowd": 8, "ecssd": 3, "fddb": 5, "coco": 3}


def train(
    data: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="Folder of the labelled sets.")],
    output: Annotated[Path, typer.Option(help="Where to write the weights.")] = HEADS,
    features: Annotated[Path | None, typer.Option(help="Folder for cached features, about 7 GB.")] = None,
    epochs: Annotated[int, typer.Option(min=1)] = 10,
    seed: int = 0,
) -> None:
    """Train the gaze, object, body and face heads on the training split."""
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    if missing := [name for name in datasets.TRAINING_SETS if not (data / name / "images").is_dir()]:
        raise typer.BadParameter(f"{data} has no images folder for: {', '.join(missing)}")
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network = backbone.Backbone(find_backbone(), device)
    cache = features or platformdirs.user_cache_path("retarget-collage") / "features"

    def shards(split: datasets.Split) -> list[Shard]:
        found = []
        for name in datasets.TRAINING_SETS:
            samples = datasets.load(data, name, split)
            count = VIEWS_PER_PHOTO[name] if split == "train" else 1
            folder = cache / f"{name}-{split}-{_fingerprint(data / name, count, seed)}"
            found += extract(samples, count, network, folder, seed)
        return found

    heads = fit(shards("train"), shards("validation"), epochs=epochs, seed=seed, device=device)
    output.write_bytes(save({name: weight.half().contiguous() for name, weight in heads.state_dict().items()}))


def _fingerprint(folder: Path, *settings: int) -> str:
    """Changes with the set's files and with the code that turns them into features."""
    files = [(path.name, path.stat().st_size, path.stat().st_mtime) for path in sorted(folder.rglob("*.*"))]
    code = [inspect.getsource(module) for module in (backbone, network_input, datasets, views)]
    return hashlib.sha256(repr((files, code, settings)).encode()).hexdigest()[:8]


if __name__ == "__main__":
    typer.run(train)
