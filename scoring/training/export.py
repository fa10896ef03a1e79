"""Write a trained network as a model folder: its weights, and each of its stages for ONNX Runtime."""

import copy
import logging
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from scoring.atomic import Drafts
from scoring.nets.model import Model
from scoring.runtime.weights import WEIGHTS
from scoring.vocabulary import CHANNELS, CUES, FEATURES, KEPT_SHARES, MAP_SIDE

SIGNATURE = {"software": "retarget-collage"}  # the metadata of the weights


class _Stage(nn.Module):
    def __init__(self, model: Model, method: Callable[..., tuple[Tensor, ...]]) -> None:
        super().__init__()
        self.model, self.method = model, method

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return self.method(*inputs)


def write_model(model: Model, folder: Path) -> None:
    """Large tensors are stored in half precision, and exported as they were stored, so that both engines agree."""
    model = copy.deepcopy(model).cpu().eval()
    weights = {
        name: (value.half() if value.numel() > 10_000 else value).contiguous()
        for name, value in model.state_dict().items()
    }
    model.load_state_dict(weights)
    free, features = torch.export.Dim.DYNAMIC, torch.zeros(1, FEATURES)
    maps, colours = torch.zeros(1, len(CHANNELS), MAP_SIDE, MAP_SIDE), torch.zeros(1, 3, MAP_SIDE, MAP_SIDE)
    files = {
        WEIGHTS: save(weights, SIGNATURE),
        "describe.onnx": _exported(
            model, model.describe, [torch.zeros(1, 240, 320, 3, dtype=torch.uint8)], [{1: free, 2: free}]
        ),
        "fuse.onnx": _exported(model, model.fuse, [maps, features, colours]),
        "rank.onnx": _exported(model, model.rank, [features, torch.zeros(1, 2, len(KEPT_SHARES), CUES)]),
    }
    folder.mkdir(exist_ok=True)
    with Drafts() as drafts:
        for name, data in files.items():
            drafts.write(folder / name, data)
        drafts.commit()


def is_model_folder(folder: Path) -> bool:
    """Tell whether training wrote the weights in a folder."""
    try:
        with safe_open(folder / WEIGHTS, "numpy") as file:
            return bool(file.metadata() == SIGNATURE)
    except (SafetensorError, OSError):
        return False


def _exported(model: Model, method: Callable[..., Any], inputs: list[Tensor], free: list[Any] | None = None) -> bytes:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        shapes = free and (tuple(free),)
        program = torch.onnx.export(
            _Stage(model, method).eval(), tuple(inputs), dynamic_shapes=shapes, dynamo=True, verbose=False
        )
    assert program
    exported: Any = program.model_proto
    graph = exported.graph
    for part in exported, graph, *graph.node, *graph.value_info, *graph.initializer, *graph.input, *graph.output:
        del part.metadata_props[:]  # stack traces, which name the folders of the machine that trained it
    return bytes(exported.SerializeToString())
