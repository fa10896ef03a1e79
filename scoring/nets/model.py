"""All that is trained, and the torch modules that run it: arrays in, arrays out."""

from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as F

from scoring.errors import ModelError
from scoring.nets.backbone import Backbone
from scoring.nets.fusion import OBJECT, Fusion
from scoring.nets.heads import Heads
from scoring.nets.ranker import Ranker
from scoring.nets.semantics import Semantics
from scoring.vocabulary import BACKBONE, MAP_SIDE


class Model(nn.Module):
    """As stored in the heads file."""

    def __init__(self) -> None:
        super().__init__()
        self.heads, self.semantics, self.fusion, self.ranker = Heads(), Semantics(), Fusion(), Ranker()

    @classmethod
    def load(cls, path: Path) -> "Model":
        model = cls()
        try:
            model.load_state_dict(load_file(path))
        except (SafetensorError, RuntimeError) as error:
            raise ModelError(f"{path} is not a heads file that this version's training command wrote.") from error
        return model


class Stages:
    """Calling it runs the method of that name. The CPU runs an export of the same methods."""

    def __init__(self, backbone: Backbone, model: Model) -> None:
        self.backbone, self.model = backbone, model.eval().to(backbone.device)

    @classmethod
    def load(cls, checkpoint: Path, heads: Path, device: str, dtype: torch.dtype | None = None) -> "Stages":
        try:
            backbone = Backbone(checkpoint, torch.device(device), dtype)
        except (SafetensorError, KeyError) as error:
            raise ModelError(f"{checkpoint} is not a whole checkpoint of {BACKBONE}: {error}") from error
        return cls(backbone, Model.load(heads))

    @torch.inference_mode()
    def __call__(self, stage: str, *arrays: np.ndarray) -> list[np.ndarray]:
        outputs = getattr(self, stage)(*(torch.from_numpy(array).to(self.backbone.device) for array in arrays))
        return [tensor.cpu().numpy() for tensor in outputs]  # waits for the device

    def positions(self, grid: Tensor) -> tuple[Tensor]:
        """Take any array with the shape of the patch grid."""
        return (self.backbone.position_tokens(*grid.shape).float(),)

    def describe(self, images: Tensor, positions: Tensor) -> tuple[Tensor, ...]:
        """Return the components, the faces' confidence and boxes, the mean patch, the actions and the scenes."""
        features = self.backbone.features(images, positions).float()
        logits = self.model.heads(features)
        readings = self.model.semantics(features, logits.bodies.sigmoid())
        gaze = (logits.gaze - logits.gaze.amax((1, 2), keepdim=True)).exp()
        regions = torch.stack([gaze, logits.objects.sigmoid(), logits.bodies.sigmoid(), logits.faces.sigmoid()], 1)
        components = torch.cat([F.interpolate(maps, MAP_SIDE, mode="bilinear") for maps in (regions, readings.maps)], 1)
        return components, regions[:, 3], logits.boxes, features.mean((2, 3)), readings.actions, readings.scenes

    def fuse(self, components: Tensor, features: Tensor, colours: Tensor) -> tuple[Tensor, Tensor]:
        importance = self.model.fusion(components, features, colours)
        kinds = self.model.fusion.kinds(components, features).softmax(1)
        return importance / importance.amax((1, 2), keepdim=True), kinds[:, OBJECT]

    def rank(self, features: Tensor, cues: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        ranker = self.model.ranker
        ranking = ranker(features, cues)
        return ranker.probabilities(ranking.attributes), ranking.damage, ranker.selectors(ranking.representation)
