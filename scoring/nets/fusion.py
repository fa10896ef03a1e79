"""The classification-guided fusion network of Liu et al. 2018: component maps in, one importance map out."""

import torch
from torch import Tensor, nn

from scoring.nets.crf import CrfRnn
from scoring.vocabulary import CHANNELS, FEATURES

WIDTH = 24
# The share of each map in a photo of one dominant subject, which should stay whole, and in a scene with many or none,
# where gaze tells what matters. Training targets mix labels in these shares, and the two branches start from them.
# They were chosen by judgement, not fitted.
OBJECT, SCENE = 0, 1
MAP_WEIGHTS = (
    {
        "gaze": 0.08,
        "objects": 0.76,
        "bodies": 0.02,
        "animal": 0.02,
        "action": 0.05,
        "text": 0.04,
        "classification": 0.03,
    },
    {"gaze": 0.82, "objects": 0.03, "bodies": 0.02, "faces": 0.02, "action": 0.04, "text": 0.04, "scene": 0.03},
)
FAINT = 0.08  # a map whose mean is below this gets less than its share, so that noise is not amplified
FAINT_OF = {"gaze": 1e-6, "text": 0.02, "action": 0.02}  # these are small by nature


def shares_for(kind: int) -> Tensor:
    return torch.tensor([MAP_WEIGHTS[kind].get(name, 0.0) for name in CHANNELS])


def mix(components: Tensor, shares: Tensor) -> Tensor:
    """Return a weighted sum of the channels, each first scaled to the same total. It peaks at 1."""
    faint = components.new_tensor([FAINT_OF.get(name, FAINT) for name in CHANNELS])
    mixed = (components * (shares / components.mean((2, 3)).maximum(faint))[..., None, None]).sum(1, keepdim=True)
    return mixed / mixed.amax((2, 3), keepdim=True).clamp(min=1e-6)


class Branch(nn.Module):
    """A regression branch: an inception block corrects a learned mix of the components, and a CRF smooths that."""

    def __init__(self, kind: int) -> None:
        super().__init__()
        self.log_shares = nn.Parameter(shares_for(kind).clamp(min=0.001).log())
        self.paths = nn.ModuleList(
            nn.Conv2d(WIDTH, 8, size, padding="same", dilation=step) for size, step in ((1, 1), (3, 1), (3, 3))
        )
        self.correct = nn.Conv2d(3 * 8, 1, 1)
        nn.init.zeros_(self.correct.weight)
        self.correct.bias = nn.Parameter(torch.zeros(1))
        self.crf = CrfRnn()

    def forward(self, components: Tensor, hidden: Tensor, colours: Tensor | None) -> Tensor:
        start = (0.001 + 0.95 * mix(components, self.log_shares.softmax(0))).logit()
        unary = start + self.correct(torch.cat([path(hidden) for path in self.paths], 1).relu())
        return unary.sigmoid() if colours is None else (unary.sigmoid() + self.crf(unary, colours)) / 2


class Fusion(nn.Module):
    """A classifier weighs an object branch against a scene branch. Without `guided` there is one branch."""

    def __init__(self, *, guided: bool = True) -> None:
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(len(CHANNELS), WIDTH, 1), nn.ReLU())
        self.classify = nn.Linear(WIDTH + FEATURES, 2)
        self.branches = nn.ModuleList(Branch(kind) for kind in ((OBJECT, SCENE) if guided else (SCENE,)))

    def kinds(self, components: Tensor, features: Tensor) -> Tensor:
        """Return the logits of being object-oriented and scene-oriented. `features` are the backbone's."""
        return self.classify(torch.cat([self.stem(components).mean((2, 3)), features / 4], 1))

    def forward(self, components: Tensor, features: Tensor, colours: Tensor | None, *, hard: bool = False) -> Tensor:
        """Return the importance, (batch, rows, columns). Without `colours` the CRF is skipped."""
        hidden = self.stem(components)
        maps = torch.cat([branch(components, hidden, colours) for branch in self.branches], 1)
        if len(self.branches) == 1:
            return maps[:, 0]
        confidence = self.kinds(components, features).softmax(1)
        # A whole subject covers far more than a few points of gaze, so the branches are weighed at equal totals.
        weights = (confidence.round() if hard else confidence) / maps.mean((2, 3)).detach()
        return (maps * (weights / weights.sum(1, keepdim=True))[..., None, None]).sum(1)
