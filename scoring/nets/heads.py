"""Small convolutional heads on the backbone's patch features."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from scoring.nets.backbone import FEATURES

UPSCALE = 2  # output cells along each side of a patch
CHANNELS = 96


class Logits(NamedTuple):
    """Maps of shape (batch, rows, columns); `boxes` has a last axis of left, top, right, bottom, in cells."""

    gaze: Tensor
    objects: Tensor
    bodies: Tensor
    faces: Tensor
    boxes: Tensor


class Tower(nn.Module):
    """Project the features, mix each with its neighbours and the whole photo, and emit sub-patch maps."""

    def __init__(self, outputs: int, dilations: tuple[int, ...]) -> None:
        super().__init__()
        self.project = nn.Conv2d(FEATURES, CHANNELS, 1)
        self.context = nn.Conv2d(CHANNELS, CHANNELS, 1)
        self.mix = nn.ModuleList(nn.Conv2d(CHANNELS, CHANNELS, 3, padding=step, dilation=step) for step in dilations)
        self.drop = nn.Dropout2d(0.1)
        self.emit = nn.Conv2d(CHANNELS, outputs * UPSCALE**2, 1)

    def forward(self, features: Tensor) -> Tensor:
        hidden = self.drop(nn.functional.gelu(self.project(features)))
        hidden = hidden + self.context(hidden.mean((2, 3), keepdim=True))
        for layer in self.mix:
            hidden = hidden + self.drop(nn.functional.gelu(layer(hidden)))
        return nn.functional.pixel_shuffle(self.emit(hidden), UPSCALE).float()


class Heads(nn.Module):
    """Gaze, salient objects, human bodies and face boxes, from one backbone pass."""

    def __init__(self) -> None:
        super().__init__()
        self.regions = Tower(3, dilations=(1, 3))
        self.faces = Tower(5, dilations=(1, 1, 2))

    def forward(self, features: Tensor) -> Logits:
        gaze, objects, bodies = self.regions(features).unbind(1)
        face, *box = self.faces(features).unbind(1)
        rows, columns = face.shape[1:]
        size = torch.stack(box[2:], -1).add(1.5).clamp(max=5).exp()
        centre = cell_centres(rows, columns, face.device) + torch.stack(box[:2], -1) * size / 4
        return Logits(gaze, objects, bodies, face - 4, torch.cat([centre - size / 2, centre + size / 2], -1))


def cell_centres(rows: int, columns: int, device: torch.device | None = None) -> Tensor:
    """Return the (x, y) centre of every output cell, shape (rows, columns, 2)."""
    x, y = torch.arange(columns, device=device), torch.arange(rows, device=device)
    return torch.stack(torch.meshgrid(x, y, indexing="xy"), -1) + 0.5
