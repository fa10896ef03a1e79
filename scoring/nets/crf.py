"""A conditional random field as a recurrent layer (Zheng et al. 2015), with two labels and a local window."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

WINDOW = 5
ROUNDS = 3


class CrfRnn(nn.Module):
    """Mean-field rounds in which each cell is drawn towards its neighbours, most to those of its own colour."""

    def __init__(self) -> None:
        super().__init__()
        self.strengths = nn.Parameter(torch.tensor([1.0, 0.3]))  # of the bilateral and of the spatial kernel
        self.log_sharpness = nn.Parameter(torch.tensor([3.5, -1.5]))  # in colour and in distance

    def forward(self, unary: Tensor, colours: Tensor) -> Tensor:
        """Take logits (batch, 1, rows, columns) and colours in [0, 1]; return the smoothed probabilities."""
        steps = torch.arange(WINDOW, device=unary.device) - WINDOW // 2
        colour_sharpness, distance_sharpness = self.log_sharpness.exp()
        near = (-distance_sharpness * (steps[:, None] ** 2 + steps**2)).exp().view(1, 1, -1, 1, 1)
        alike = near * (-colour_sharpness * (_neighbours(colours) - colours[:, :, None]).square().sum(1, True)).exp()
        kernel = self.strengths[0] * alike / alike.sum(2, keepdim=True) + self.strengths[1] * near / near.sum()
        # Messages are relative to the cell's own first belief, so that an even region stays as it is.
        belief = first = unary.sigmoid()
        for _ in range(ROUNDS):
            belief = (unary + 2 * ((kernel * _neighbours(belief)).sum(2) - self.strengths.sum() * first)).sigmoid()
        return belief


def _neighbours(maps: Tensor) -> Tensor:
    """Return (batch, channels, WINDOW ** 2, rows, columns). `F.unfold` would be exported as slow gathers."""
    (rows, columns), padded = maps.shape[2:], F.pad(maps, [WINDOW // 2] * 4, mode="replicate")
    across = torch.stack([padded[..., left : left + columns] for left in range(WINDOW)], 2)
    return torch.cat([across[..., top : top + rows, :] for top in range(WINDOW)], 2)
