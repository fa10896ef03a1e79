"""Choose what runs the network: ONNX Runtime on the CPU, or torch on CUDA."""

import functools

from carriers.device import Device, has_cuda_driver


@functools.cache
def engine_for(device: Device) -> str:
    """Return "cpu" or "cuda"."""
    if device != "auto":
        return device
    if not has_cuda_driver():
        return "cpu"
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"
