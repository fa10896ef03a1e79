"""Choose what runs the network: ONNX Runtime on the CPU, or torch on CUDA."""

import functools
import importlib.util
import logging

import numpy as np

from carriers.backend import Device
from carriers.backend.device import has_cuda_driver
from carriers.backend.probe import disagreement

NO_DEVICE = "torch finds no CUDA device"

logger = logging.getLogger(__name__)


@functools.cache
def engine_for(device: Device) -> str:
    """Return "cpu" or "cuda"."""
    if device != "auto":
        return device
    obstacle = torch_obstacle()
    if obstacle not in (None, NO_DEVICE):
        logger.warning("Scoring photos on the CPU, because %s.", obstacle)
    return "cpu" if obstacle else "cuda"


@functools.cache
def torch_obstacle() -> str | None:
    """Say why the network cannot run on a GPU here, or return None if it can."""
    if not has_cuda_driver():
        return NO_DEVICE
    if not importlib.util.find_spec("torch"):
        return "torch is not installed (install the 'gpu' extra)"
    import torch

    if not torch.cuda.is_available():
        return NO_DEVICE
    return disagreement(lambda: _tiny_job("cuda"), _tiny_job("cpu"), 0.05)


def _tiny_job(device: str) -> np.ndarray:
    """Use each library that the network does: a convolution and a matrix product."""
    import torch

    values = torch.linspace(-1, 1, 8 * 64).reshape(1, 1, 8, 64).to(device)
    filtered = torch.nn.functional.conv2d(values, values[..., :3, :3] / 9, padding=1)
    return (filtered @ filtered.mT / 8).cpu().numpy()
