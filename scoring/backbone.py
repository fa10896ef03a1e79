"""DINOv2-small (Oquab et al. 2023), for inference only.

The few lines here load the published checkpoint without the seconds that importing a model zoo costs.
"""

from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional as F

from scoring.network_input import PATCH

WIDTH = 384
ATTENTION_HEADS = 6
TAPS = (3, 7, 11)  # blocks whose output feeds the heads: early ones locate, late ones recognise
FEATURES = WIDTH * len(TAPS)
IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_STD = (0.229, 0.224, 0.225)


def fastest_dtype(device: torch.device) -> torch.dtype:
    """Use bfloat16 only where the hardware multiplies it natively; emulation is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


class Backbone:
    """The frozen transformer: photos in, patch features out."""

    def __init__(self, checkpoint: Path, device: torch.device, dtype: torch.dtype | None = None) -> None:
        self.device, self.dtype = device, dtype or fastest_dtype(device)
        weights = load_file(checkpoint, device=str(device))
        self._class_token = weights["embeddings.cls_token"][0]
        self._trained_positions = weights["embeddings.position_embeddings"][0]
        self._positions: dict[tuple[int, int], Tensor] = {}
        self._patches = self._layer(weights, "embeddings.patch_embeddings.projection")
        self._blocks = [self._block(weights, f"encoder.layer.{index}") for index in range(TAPS[-1] + 1)]
        self._mean = 255 * torch.tensor(IMAGENET_MEAN, device=device)
        self._std = 255 * torch.tensor(IMAGENET_STD, device=device)

    @torch.no_grad()
    def __call__(self, images: np.ndarray) -> Tensor:
        """Map (batch, height, width, 3) uint8, sides multiples of 14, to (batch, FEATURES, rows, columns)."""
        batch, rows, columns = len(images), images.shape[1] // PATCH, images.shape[2] // PATCH
        pixels = (torch.from_numpy(images).to(self.device) - self._mean) / self._std
        patches = pixels.to(self.dtype).view(batch, rows, PATCH, columns, PATCH, 3).permute(0, 1, 3, 5, 2, 4)
        tokens = F.linear(patches.reshape(batch, rows * columns, -1), *self._patches)
        tokens = F.pad(tokens, (0, 0, 1, 0)) + self._position_tokens(rows, columns)
        tapped = []
        for index, block in enumerate(self._blocks):
            tokens = _run_block(tokens, block)
            if index in TAPS:
                tapped.append(F.layer_norm(tokens[:, 1:], (WIDTH,)))
        return torch.cat(tapped, dim=2).view(batch, rows, columns, FEATURES).permute(0, 3, 1, 2)

    def _position_tokens(self, rows: int, columns: int) -> Tensor:
        """Position embeddings resampled to this grid, with the class token added to the first."""
        if (rows, columns) not in self._positions:
            side = round((len(self._trained_positions) - 1) ** 0.5)
            square = self._trained_positions[1:].T.reshape(1, WIDTH, side, side)
            grid = F.interpolate(square, (rows, columns), mode="bicubic").reshape(WIDTH, -1).T
            first = self._class_token + self._trained_positions[:1]
            self._positions[rows, columns] = torch.cat([first, grid]).to(self.dtype)
        return self._positions[rows, columns]

    def _layer(self, weights: dict[str, Tensor], name: str, gain: Tensor | None = None) -> list[Tensor]:
        weight, bias = weights[f"{name}.weight"], weights[f"{name}.bias"]
        if gain is not None:
            weight, bias = weight * gain[:, None], bias * gain
        return [weight.flatten(1).to(self.dtype) if weight.ndim > 1 else weight.to(self.dtype), bias.to(self.dtype)]

    def _block(self, weights: dict[str, Tensor], name: str) -> dict[str, list[Tensor]]:
        """One block's layers, with query, key and value joined and the layer scales folded in."""
        parts = [self._layer(weights, f"{name}.attention.attention.{part}") for part in ("query", "key", "value")]
        return {
            "norm1": self._layer(weights, f"{name}.norm1"),
            "qkv": [torch.cat(tensors) for tensors in zip(*parts, strict=True)],
            "mix": self._layer(weights, f"{name}.attention.output.dense", weights[f"{name}.layer_scale1.lambda1"]),
            "norm2": self._layer(weights, f"{name}.norm2"),
            "expand": self._layer(weights, f"{name}.mlp.fc1"),
            "contract": self._layer(weights, f"{name}.mlp.fc2", weights[f"{name}.layer_scale2.lambda1"]),
        }


def _run_block(tokens: Tensor, block: dict[str, list[Tensor]]) -> Tensor:
    batch, length, _ = tokens.shape
    qkv = F.linear(_normalise(tokens, *block["norm1"]), *block["qkv"])
    query, key, value = qkv.view(batch, length, 3, ATTENTION_HEADS, -1).permute(2, 0, 3, 1, 4)
    attended = F.scaled_dot_product_attention(query, key, value).transpose(1, 2).reshape(batch, length, WIDTH)
    tokens = F.linear(attended, *block["mix"]).add_(tokens)
    hidden = F.gelu(F.linear(_normalise(tokens, *block["norm2"]), *block["expand"]))
    return F.linear(hidden, *block["contract"]).add_(tokens)


def _normalise(tokens: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return F.layer_norm(tokens, (WIDTH,), weight, bias, eps=1e-6)
