"""Write the network's stages as ONNX files: ``python -m scoring.runtime.export CHECKPOINT HEADS FOLDER``."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn

from scoring.errors import ModelError
from scoring.nets.backbone import FEATURES, WIDTH
from scoring.nets.model import Stages
from scoring.vocabulary import CHANNELS, CUES, MAP_SIDE, PATCH


class _Stage(nn.Module):
    def __init__(self, model: nn.Module, method: Callable[..., tuple[Tensor, ...]]) -> None:
        super().__init__()
        self.model, self.method = model, method

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return self.method(*inputs)


def export(checkpoint: Path, heads: Path, folder: Path) -> None:
    stages = Stages.load(checkpoint, heads, "cpu", torch.float32)
    rows, columns, free = 16, 21, torch.export.Dim.DYNAMIC
    features = torch.zeros(1, FEATURES)
    examples: dict[str, list[tuple[Tensor, dict[int, Any] | None]]] = {
        "positions": [(torch.zeros(rows, columns), {0: free, 1: free})],
        "describe": [
            (torch.zeros(1, rows, PATCH, columns, PATCH, 3, dtype=torch.uint8), {1: free, 3: free}),
            (torch.zeros(1 + rows * columns, WIDTH), {0: free}),
        ],
        "fuse": [(values, None) for values in (_maps(len(CHANNELS)), features, _maps(3))],
        "rank": [(features, None), (torch.zeros(1, CUES), None)],
    }
    for name, inputs in examples.items():
        arrays, shapes = zip(*inputs, strict=True)
        stage, path = _Stage(stages.model, getattr(stages, name)).eval(), folder / f"{name}.onnx"
        with torch.no_grad():
            torch.onnx.export(
                stage, arrays, path, dynamic_shapes=(shapes,), dynamo=True, external_data=False, verbose=False
            )
    _quantise(folder / "describe.onnx")


def _maps(count: int) -> Tensor:
    return torch.zeros(1, count, MAP_SIDE, MAP_SIDE)


def _quantise(path: Path) -> None:
    """Store the matrices in 7 bits, which no x86 processor's 8-bit multiplication can overflow."""
    model = onnx.load(path)
    del model.graph.value_info[:]
    quantize_dynamic(model, path, op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True)


if __name__ == "__main__":
    try:
        export(*map(Path, sys.argv[1:]))
    except ModelError as error:
        sys.exit(str(error))
