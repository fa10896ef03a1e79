"""The whole network, and the stages that run it: arrays in, arrays out."""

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
from scoring.vocabulary import DENSE, MAP_SIDE


class Model(nn.Module):
    """Its methods are the stages. A GPU runs them, and a CPU their export."""

    def __init__(self) -> None:
        super().__init__()
        self.backbone, self.heads, self.fusion, self.ranker = Backbone(), Heads(), Fusion(), Ranker()

    @classmethod
    def load(cls, path: Path) -> "Model":
        model = cls()
        try:
            model.load_state_dict(load_file(path))
        except (SafetensorError, RuntimeError) as error:
            raise ModelError(f"{path} is not a file that this version's training command wrote.") from error
        return model.eval()

    @torch.inference_mode()
    def run(self, stage: str, *arrays: np.ndarray) -> list[np.ndarray]:
        device = self.ranker.calibration.device
        stages = {"describe": self.describe, "fuse": self.fuse, "rank": self.rank}
        outputs = stages[stage](*(torch.from_numpy(array).to(device) for array in arrays))  # type: ignore[operator]
        return [tensor.cpu().numpy() for tensor in outputs]  # waits for the device

    def describe(self, images: Tensor) -> tuple[Tensor, ...]:
        """Return the maps of `DENSE`; each cell's scores and boxes; the features, look, actions and scenes."""
        cells, features = self.backbone(images)
        dense, whole = self.heads(cells, features)
        gaze, others = dense.maps[:, :1], dense.maps[:, 1:].sigmoid()
        maps = torch.cat([(gaze - gaze.amax((2, 3), keepdim=True)).exp(), others], 1)
        actions = whole.actions.softmax(1) * maps[:, DENSE.index("person")].amax((1, 2))[:, None]
        square = F.interpolate(maps, (MAP_SIDE, MAP_SIDE), mode="bilinear")
        return (
            square,
            dense.scores.sigmoid(),
            dense.boxes,
            features,
            F.normalize(whole.look),
            actions,
            whole.scenes.softmax(1),
        )

    def fuse(self, components: Tensor, features: Tensor, colours: Tensor) -> tuple[Tensor, Tensor]:
        importance = self.fusion(components, features, colours)
        kinds = self.fusion.kinds(components, features).softmax(1)
        return importance / importance.amax((1, 2), keepdim=True), kinds[:, OBJECT]

    def rank(self, features: Tensor, cues: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        ranker = self.ranker
        ranking = ranker(features, cues)
        return ranker.probabilities(ranking.attributes), ranking.damage, ranker.selectors(ranking.representation)
