"""Choose between NumPy and CuPy, and move arrays between them."""

import ctypes
import functools
import importlib
import importlib.util
import logging
import os
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np

from carriers.backend import Device

Array: TypeAlias = Any  # a NumPy or CuPy array
LARGE_STEP = 1_000_000  # values; with fewer, a step of a search is over before a GPU has been told of it
NO_EXTRA = "CuPy and numba-cuda are not both installed (install the 'gpu' extra)"
NO_DRIVER = "no CUDA driver was found"

logger = logging.getLogger(__name__)


def on_gpu(array: object) -> bool:
    return hasattr(array, "__cuda_array_interface__")


def namespace(array: Array) -> ModuleType:
    """Return the library that owns this array."""
    return importlib.import_module("cupy") if on_gpu(array) else np


def to_host(array: Array) -> np.ndarray:
    """Return a NumPy array, waiting for the device if need be."""
    return array.get() if on_gpu(array) else np.asarray(array)


def device_namespace(device: Device) -> ModuleType:
    """Return CuPy for "cuda", NumPy for "cpu", and for "auto" CuPy if it can be used."""
    if device not in ("auto", "cpu", "cuda"):
        raise ValueError(f"Unknown device {device!r}. Choose auto, cpu or cuda.")
    if device == "cpu":
        return np
    obstacle = cuda_obstacle()
    if obstacle is None:
        return importlib.import_module("cupy")
    if device == "cuda":
        raise ValueError(f"Device 'cuda' cannot be used: {obstacle}.")
    if obstacle not in (NO_EXTRA, NO_DRIVER):  # without those, nobody expects a GPU
        _tell_once(obstacle)
    return np


def for_step(array: np.ndarray, device: Device) -> Array:
    """Return the array where a search should work on it: on the device if it is large, or else on the host."""
    return device_namespace(device).asarray(array) if array.size >= LARGE_STEP else array


def has_cuda_driver() -> bool:
    """Without one there is no need to ask CuPy or torch, which are slow to import."""
    try:
        ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    except OSError:
        return False
    return True


@functools.cache
def cuda_obstacle() -> str | None:
    """Say why carriers cannot run on a GPU here, or return None if they can."""
    if not (importlib.util.find_spec("cupy") and importlib.util.find_spec("numba_cuda")):
        return NO_EXTRA
    if not has_cuda_driver():
        return NO_DRIVER
    try:
        cupy = importlib.import_module("cupy")
        found = cupy.cuda.runtime.getDeviceCount()
    except Exception as error:  # a broken installation fails in many ways
        return f"CuPy cannot reach a CUDA device ({error})"
    if not found:
        return "no CUDA device was found"
    from carriers.backend.probe import try_cupy  # which imports this module

    return try_cupy(cupy)


@functools.cache
def _tell_once(obstacle: str) -> None:
    logger.warning("Fitting photos on the CPU, because %s.", obstacle)
