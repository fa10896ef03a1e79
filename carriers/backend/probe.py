"""Try a tiny job on the GPU. A card can be listed by its driver and still have no kernels that run on it."""

from collections.abc import Callable
from types import ModuleType

import numpy as np

from carriers.backend.device import Array, to_host
from carriers.backend.launch import Kernel, block, lanes


def disagreement(on_gpu: Callable[[], np.ndarray], expected: np.ndarray, tolerance: float) -> str | None:
    """Say what went wrong with a job on the GPU, or return None if it gave the CPU's result."""
    try:
        found = on_gpu()
    except Exception as error:  # drivers, compilers and libraries share no base class
        first_line = str(error).strip().partition("\n")[0]
        return f"a trial job failed on the GPU ({type(error).__name__}: {first_line})"
    if not np.allclose(found, expected, rtol=0, atol=tolerance):
        return "a trial job gave a wrong result on the GPU"
    return None


def try_cupy(cupy: ModuleType) -> str | None:
    """Run CuPy's own kernels, its linear algebra and a kernel of numba-cuda."""
    values = np.linspace(0, 1, 64, dtype=np.float32).reshape(8, 8)

    def job() -> np.ndarray:
        array = _mixed(cupy.asarray(values))
        Kernel(_double)(len(array), array)
        return to_host(array)

    return disagreement(job, 2 * _mixed(values), 0.05)


def _mixed(values: Array) -> Array:
    return values @ values + values.sum(0)


def _double(part: int, parts: int, values: Array) -> None:
    for row in range(block(part), values.shape[0], parts):
        for column in lanes(values.shape[1]):
            values[row, column] *= 2
