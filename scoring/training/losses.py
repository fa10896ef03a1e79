"""The losses of the dense heads, which the teacher and the network share."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F
from torchvision.ops import generalized_box_iou_loss, sigmoid_focal_loss

from scoring.nets.heads import BOXES, Dense
from scoring.training.views import Targets
from scoring.vocabulary import DENSE

# By judgement: what crops depend on weighs most. Small things such as text need more, for their few cells.
MAP_WEIGHTS = {"gaze": 0, "objects": 3, "text": 10, "action": 6, "person": 3, "animal": 3}
GAZE_WEIGHT, OTHER_MAPS = 2.5, 0.6
BOX_OF = [BOXES.index(name) for name in ("faces", "heads", "heads")]  # for each of `DETECTED`


def stacked(views: list[Targets], device: torch.device) -> dict[str, Tensor]:
    return {name: torch.from_numpy(np.stack([view[name] for view in views])).to(device) for name in views[0]}


def dense_losses(found: Dense, targets: dict[str, Tensor]) -> dict[str, Tensor]:
    """Return each loss, as a mean over the batch. What is not known adds nothing."""
    gaze, trust = DENSE.index("gaze"), targets["maps_trust"]
    looked = targets["maps"][:, gaze].flatten(1)
    looked = looked / looked.sum(1, keepdim=True).clamp(min=1e-6)
    divergence = F.kl_div(found.maps[:, gaze].flatten(1).log_softmax(1), looked, reduction="none").sum(1)
    errors = F.binary_cross_entropy_with_logits(found.maps, targets["maps"], reduction="none").mean((2, 3))
    weights = trust.new_tensor([MAP_WEIGHTS.get(name, OTHER_MAPS) for name in DENSE])

    positive = targets["scores"] * targets["scores_weight"]
    per_photo = targets["scores_weight"] / positive.sum((2, 3), keepdim=True).clamp(min=4).sqrt() / 3
    core, on_body = positive > 0, targets["bodies_weight"] > 0
    misfit = generalized_box_iou_loss(found.boxes[:, BOX_OF][core], targets["boxes"][core])
    body_misfit = generalized_box_iou_loss(found.boxes[:, BOXES.index("bodies")][on_body], targets["bodies"][on_body])
    body_weights = targets["bodies_weight"] / targets["bodies_weight"].sum((1, 2), keepdim=True).clamp(min=1)
    sums = {
        "gaze": GAZE_WEIGHT * (divergence * trust[:, gaze]).sum(),
        "maps": (errors * trust * weights).sum(),
        "scores": (sigmoid_focal_loss(found.scores, targets["scores"], alpha=-1) * per_photo).sum(),
        "boxes": 1.5 * (misfit * per_photo[core]).sum(),
        "bodies": (body_misfit * body_weights[on_body]).sum(),
    }
    return {name: value / len(trust) for name, value in sums.items()}
