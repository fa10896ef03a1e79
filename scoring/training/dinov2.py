"""DINOv2-small (Oquab et al. 2023), which the teacher reads. It is frozen.

The few lines here load the published checkpoint and run it faster on a CPU than its reference implementation.
"""

import functools
from typing import NamedTuple

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional as F

from scoring.nets.backbone import IMAGENET_MEAN, IMAGENET_STD, fastest_dtype

NAME = "facebook/dinov2-small"
PATCH = 14
WIDTH = 384
ATTENTION_HEADS = 6
TAPS = (3, 7, 11)  # blocks whose output feeds the heads: early ones locate, late ones recognise
FEATURES = WIDTH * len(TAPS)


class Dinov2:
    """The frozen transformer: photos in, patch features out."""

    def __init__(self, device: torch.device, dtype: torch.dtype | None = None) -> None:
        self.device, self.dtype = device, dtype or fastest_dtype(device)
        weights = load_file(hf_hub_download(NAME, "model.safetensors"), device=str(device))
        self._class_token = weights["embeddings.cls_token"][0]
        self._trained_positions = weights["embeddings.position_embeddings"][0]
        self._cached_positions = functools.cache(self.position_tokens)
        projection = "embeddings.patch_embeddings.projection"
        self._patches = Linear(weights[f"{projection}.weight"], weights[f"{projection}.bias"], self.dtype)
        self._blocks = [self._block(weights, f"encoder.layer.{index}") for index in range(TAPS[-1] + 1)]
        self._mean = 255 * torch.tensor(IMAGENET_MEAN, device=device)
        self._std = 255 * torch.tensor(IMAGENET_STD, device=device)

    @torch.no_grad()
    def __call__(self, images: np.ndarray) -> Tensor:
        """Map (batch, height, width, 3) uint8, sides multiples of 14, to (batch, FEATURES, rows, columns)."""
        patches = torch.from_numpy(images).to(self.device).unflatten(1, (-1, PATCH)).unflatten(3, (-1, PATCH))
        return self.features(patches, self._cached_positions(patches.shape[1], patches.shape[3]))

    def features(self, images: Tensor, positions: Tensor) -> Tensor:
        """Take (batch, rows, PATCH, columns, PATCH, 3) images, and their grid's position tokens."""
        batch, rows, _, columns = images.shape[:4]
        patches = ((images - self._mean) / self._std).to(self.dtype).permute(0, 1, 3, 5, 2, 4)
        tokens = self._patches(patches.reshape(batch, rows * columns, 3 * PATCH**2))
        tokens = F.pad(tokens, (0, 0, 1, 0)) + positions.to(self.dtype)
        tapped = []
        for index, block in enumerate(self._blocks):
            tokens = block(tokens)
            if index in TAPS:
                tapped.append(F.layer_norm(tokens[:, 1:], (WIDTH,)))
        return torch.cat(tapped, dim=2).view(batch, rows, columns, FEATURES).permute(0, 3, 1, 2)

    def position_tokens(self, rows: int, columns: int) -> Tensor:
        """Position embeddings resampled to this grid, with the class token added to the first."""
        side = round((len(self._trained_positions) - 1) ** 0.5)
        square = self._trained_positions[1:].T.reshape(1, WIDTH, side, side)
        grid = F.interpolate(square, (rows, columns), mode="bicubic").reshape(WIDTH, -1).T
        return torch.cat([self._class_token + self._trained_positions[:1], grid])

    def _block(self, weights: dict[str, Tensor], name: str) -> "Block":
        """Build one block, with query, key and value joined and the layer scales folded in."""

        def pair(layer: str) -> tuple[Tensor, Tensor]:
            return weights[f"{name}.{layer}.weight"], weights[f"{name}.{layer}.bias"]

        def scaled(layer: str, scale: str) -> Linear:
            (weight, bias), gain = pair(layer), weights[f"{name}.{scale}.lambda1"]
            return Linear(weight * gain[:, None], bias * gain, self.dtype)

        parts = zip(*(pair(f"attention.attention.{part}") for part in ("query", "key", "value")), strict=True)
        weight, bias = (torch.cat([query * (WIDTH / ATTENTION_HEADS) ** -0.5, *rest]) for query, *rest in parts)
        return Block(
            [[tensor.to(self.dtype) for tensor in pair(norm)] for norm in ("norm1", "norm2")],
            Linear(weight, bias, self.dtype),
            scaled("attention.output.dense", "layer_scale1"),
            Linear(*pair("mlp.fc1"), self.dtype),
            scaled("mlp.fc2", "layer_scale2"),
        )


class Linear:
    """A frozen linear layer."""

    def __init__(self, weight: Tensor, bias: Tensor, dtype: torch.dtype) -> None:
        self.weight, self.bias = weight.flatten(1).to(dtype), bias.to(dtype)

    def __call__(self, tokens: Tensor) -> Tensor:
        return F.linear(tokens, self.weight, self.bias)


class Block(NamedTuple):
    norms: list[list[Tensor]]
    qkv: Linear
    mix: Linear
    expand: Linear
    contract: Linear

    def __call__(self, tokens: Tensor) -> Tensor:
        batch, length, _ = tokens.shape
        qkv = self.qkv(_normalise(tokens, *self.norms[0]))
        query, key, value = qkv.view(batch, length, 3, ATTENTION_HEADS, -1).permute(2, 0, 3, 1, 4)
        if tokens.is_cpu:  # fused attention is slower there
            attended = (query @ key.mT).softmax(-1) @ value
        else:
            attended = F.scaled_dot_product_attention(query, key, value, scale=1)
        tokens = self.mix(attended.transpose(1, 2).reshape(batch, length, WIDTH)).add_(tokens)
        return self.contract(F.gelu(self.expand(_normalise(tokens, *self.norms[1])))).add_(tokens)


def _normalise(tokens: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return F.layer_norm(tokens, (WIDTH,), weight, bias, eps=1e-6)
