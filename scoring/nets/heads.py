"""The heads on the backbone: dense maps, boxes, and what a whole photo shows."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torchvision.ops import Conv2dNormActivation

from scoring.nets.backbone import WIDTH
from scoring.vocabulary import ACTIONS, DENSE, DETECTED, FEATURES, LOOK, SCENES

BOXES = ("faces", "heads", "bodies")  # each cell guesses the box of the face, head, and person or animal that it is on
BOX_OUTPUTS = len(DETECTED) + 4 * len(BOXES)
USUAL_LOG_REACH = (0.7, 1.0, 2.0)  # from a cell to the side of each kind of box, in cells: where training starts
RARE = 3.5  # the negated logit at which all but gaze start


class Dense(NamedTuple):
    """Logits for `DENSE` and `DETECTED`, each (batch, channels, rows, columns), and `BOXES` in cells.

    `boxes` is (batch, BOXES, rows, columns, 4): left, top, right and bottom.
    """

    maps: Tensor
    scores: Tensor
    boxes: Tensor

    @classmethod
    def of(cls, maps: Tensor, detections: Tensor) -> "Dense":
        """Decode the last layers' outputs."""
        scores, reaches = detections.float().split([len(DETECTED), 4 * len(BOXES)], 1)
        reaches = reaches.unflatten(1, (len(BOXES), 4)).permute(0, 1, 3, 4, 2)
        reaches = (reaches + reaches.new_tensor(USUAL_LOG_REACH)[:, None, None, None]).clamp(max=5).exp()
        centres = cell_centres(maps.shape[2], maps.shape[3], maps.device)
        return cls(
            maps.float() - RARE, scores - RARE, torch.cat([centres - reaches[..., :2], centres + reaches[..., 2:]], -1)
        )


class Whole(NamedTuple):
    """Logits for `ACTIONS` and `SCENES`, and a vector that is similar for similar photos."""

    actions: Tensor
    scenes: Tensor
    look: Tensor


class Heads(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.context = nn.Linear(FEATURES, WIDTH)
        self.regions = nn.Sequential(Conv2dNormActivation(WIDTH, WIDTH, dilation=2), nn.Conv2d(WIDTH, len(DENSE), 1))
        self.detections = nn.Sequential(Conv2dNormActivation(WIDTH, WIDTH), nn.Conv2d(WIDTH, BOX_OUTPUTS, 1))
        self.whole = nn.Linear(FEATURES, len(ACTIONS) + len(SCENES) + LOOK)

    def forward(self, cells: Tensor, features: Tensor) -> tuple[Dense, Whole]:
        hidden = (cells + self.context(features)[..., None, None]).relu()
        whole = self.whole(features).float().split([len(ACTIONS), len(SCENES), LOOK], 1)
        return Dense.of(self.regions(hidden), self.detections(hidden)), Whole(*whole)


def cell_centres(rows: int, columns: int, device: torch.device | None = None) -> Tensor:
    """Return the (x, y) centre of every output cell, shape (rows, columns, 2)."""
    x, y = torch.arange(columns, device=device), torch.arange(rows, device=device)
    return torch.stack(torch.meshgrid(x, y, indexing="xy"), -1) + 0.5
