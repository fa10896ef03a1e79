"""Write a loop once and run it compiled, on CPU threads or as a CUDA kernel.

A kernel's first two parameters are ``part`` and ``parts``: the work is split into that many independent parts, which
are threads on a CPU and blocks on a GPU. Within a part:

- ``block(part)`` is its index;
- ``for x in lanes(n)`` shares a loop among the block's threads, or leaves it to the CPU's vector units;
- ``barrier()`` waits for the block's other threads;
- ``accumulate(array, index, value)`` adds where several threads may add at once.

Helpers marked with `helper` must be in their kernel's file, since numba's cache notices no change elsewhere.
"""

import functools
import logging
from collections.abc import Callable
from contextlib import suppress
from types import FunctionType
from typing import Any

import numba
from numba.core import event

from carriers.backend.device import Array, namespace, on_gpu
from carriers.backend.stopping import check_stop
from carriers.backend.threads import CORES, spread

GPU_LANES = 256
GPU_BLOCKS = 1024
WORTH_A_THREAD = 200_000  # output values
LARGEST_PART = 10_000_000  # output values; work can be stopped only between parts

logger = logging.getLogger(__name__)
helper: Callable[[Callable[..., Any]], Any] = numba.njit(inline="always")
lanes = range


@helper
def block(part: int) -> int:
    return part


@helper
def barrier() -> None:
    pass


@helper
def accumulate(array: Array, index: tuple[int, ...], value: float) -> None:
    array[index] += value


def parts_for(output: Array) -> int:
    """Return how many parts to split the rows of this array into."""
    rounds = 1 + output.size // (CORES * LARGEST_PART)
    on_cpu = rounds * min(CORES, 1 + output.size // WORTH_A_THREAD)
    return min(len(output), GPU_BLOCKS if on_gpu(output) else on_cpu)


class _FirstCompilation(event.Listener):
    told = False

    def on_start(self, happening: Any) -> None:
        if not self.told and happening.data["dispatcher"].py_func.__module__.startswith(("carriers.", "collage.")):
            self.told = True
            logger.info("Compiling loops for this processor. This happens once for each, and takes a few seconds.")

    def on_end(self, happening: Any) -> None:
        pass


event.register("numba:compile", _FirstCompilation())


def compiled(body: Callable[..., Any], **options: Any) -> Any:
    """Compile for the CPU on first use, and keep the result on disk if any folder can be written."""
    function = numba.njit(nogil=True, error_model="numpy", **options)(body)
    with suppress(RuntimeError):
        function.enable_caching()
    return function


class Kernel:
    """Decorator. Call the result as ``kernel(parts, array, ...)``; it runs where that first array lives."""

    def __init__(self, body: Callable[..., None]) -> None:
        self.body = body
        self._cpu = compiled(body, fastmath={"reassoc", "contract"})

    def __call__(self, parts: int, *arguments: Any) -> None:
        check_stop()
        if on_gpu(arguments[0]):
            self.on_cuda(parts, *arguments, stream=namespace(arguments[0]).cuda.get_current_stream().ptr)
        else:
            self.on_cpu(parts, *arguments)

    def on_cpu(self, parts: int, *arguments: Any) -> None:
        if parts == 1:
            self._cpu(0, 1, *arguments)
        else:
            list(spread(CORES, lambda part: self._cpu(part, parts, *arguments), range(parts)))

    def on_cuda(self, parts: int, *arguments: Any, stream: int = 0) -> None:
        from numba import cuda

        self._cuda[parts, GPU_LANES, cuda.external_stream(stream) if stream else 0](0, parts, *arguments)

    @functools.cached_property
    def _cuda(self) -> Any:
        from numba import cuda

        cuda.config.CUDA_LOW_OCCUPANCY_WARNINGS = False  # serial algorithms use one block on purpose
        return cuda.jit(for_cuda(self.body))


def for_cuda(function: Any) -> FunctionType:
    """Return a copy of a kernel or helper in which the primitives and helpers are CUDA device functions."""
    from numba import cuda

    from carriers.backend import cuda_primitives

    scope = dict(function.__globals__)
    for name in function.__code__.co_names:
        if name in cuda_primitives.__all__:
            scope[name] = getattr(cuda_primitives, name)
        elif hasattr(scope.get(name), "py_func"):
            scope[name] = cuda.jit(device=True, inline="always")(for_cuda(scope[name].py_func))
    return FunctionType(function.__code__, scope, function.__name__)
