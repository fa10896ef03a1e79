"""Distil an ImageNet classifier into a linear read-out of the backbone's patches."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from scoring.nets.backbone import FEATURES, IMAGENET_MEAN, IMAGENET_STD, Backbone
from scoring.nets.semantics import IMAGENET_CLASSES

TEACHER = "microsoft/resnet-50"
WHOLE_PHOTO = 4.0  # weight of a photo's mean beside each of its places
RIDGE = 0.05  # for each row


class Distiller:
    """Ridge regression from our features to the teacher's class scores at every place in every photo shown to it."""

    def __init__(self, backbone: Backbone) -> None:
        from transformers import AutoModelForImageClassification

        teacher = AutoModelForImageClassification.from_pretrained(TEACHER).eval()
        self.teacher = teacher.to(backbone.device, backbone.dtype, memory_format=torch.channels_last)
        self.gram = torch.zeros(FEATURES + 1, FEATURES + 1, dtype=torch.float64)
        self.moments = torch.zeros(FEATURES + 1, IMAGENET_CLASSES, dtype=torch.float64)
        self.rows = 0

    @torch.no_grad()
    def show(self, pixels: np.ndarray, features: Tensor) -> None:
        """Take a network input and its features, (FEATURES, rows, columns)."""
        image = torch.tensor((pixels / 255 - IMAGENET_MEAN) / IMAGENET_STD).permute(2, 0, 1)[None]
        places = self.teacher.resnet(image.to(self.teacher.device, self.teacher.dtype)).last_hidden_state[0]
        scores = self.teacher.classifier[-1](places.flatten(1).T).float().cpu()
        inputs = F.pad(F.adaptive_avg_pool2d(features, places.shape[1:]).flatten(1).T, (0, 1), value=1)
        inputs, scores = (torch.cat([rows, WHOLE_PHOTO * rows.mean(0, keepdim=True)]) for rows in (inputs, scores))
        self.gram += inputs.T @ inputs
        self.moments += inputs.T @ scores
        self.rows += len(inputs)

    def solve(self) -> tuple[Tensor, Tensor]:
        """Return the read-out's weight and bias."""
        solution = torch.linalg.solve(self.gram + RIDGE * self.rows * torch.eye(FEATURES + 1), self.moments)
        return solution[:-1].T, solution[-1]
