"""MobileNetV3-large (Howard et al. 2019) under a feature pyramid (Lin et al. 2017), both from torchvision."""

import torch
from torch import Tensor, nn
from torchvision.models import mobilenet_v3_large
from torchvision.ops import FeaturePyramidNetwork

from scoring.vocabulary import FEATURES

WIDTH = 64
TAPS = {6: 40, 12: 112, 16: FEATURES}  # the last layer at strides 8, 16 and 32, and its channels
IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_STD = (0.229, 0.224, 0.225)


def fastest_dtype(device: torch.device) -> torch.dtype:
    """Use bfloat16 only where the hardware multiplies it natively; emulation is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def normalised(images: Tensor) -> Tensor:
    """Take (batch, height, width, 3) uint8 to (batch, 3, height, width), as networks trained on ImageNet expect."""
    values = images.permute(0, 3, 1, 2).float() / 255  # ONNX Runtime is slow to broadcast along a last axis of three
    mean, deviation = values.new_tensor([IMAGENET_MEAN, IMAGENET_STD])[..., None, None]
    return (values - mean) / deviation


class Backbone(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = mobilenet_v3_large(norm_layer=nn.BatchNorm2d).features
        self.pyramid = FeaturePyramidNetwork(list(TAPS.values()), WIDTH, norm_layer=nn.BatchNorm2d)

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """Return features at an eighth of the images' size, and the mean of the last layer."""
        hidden, tapped = normalised(images), {}
        for index, layer in enumerate(self.layers):
            hidden = layer(hidden)
            if index in TAPS:
                tapped[str(index)] = hidden
        return self.pyramid(tapped)[str(min(TAPS))], hidden.mean((2, 3))
