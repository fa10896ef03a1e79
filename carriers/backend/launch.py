"""Write a loop once and run it compiled, on CPU threads or as a CUDA kernel.

A kernel's first two parameters are ``part`` and ``parts``: the work is split into that many independent parts, which
are threads on a CPU and blocks on a GPU. Within a part:

- ``block(part)`` is its index;
- ``for x in lanes(n)`` shares a loop among the block's threads, or leaves it to the CPU's vector units;
- ``barrier()`` waits for the block's other threads.

Kernels keep to integers and float32, since most cards are many times slower in float64.
"""

import functools
from collections.abc import Callable
from typing import Any

from carriers.backend.compiling import compiled, helper
from carriers.backend.device import Array, namespace, on_gpu
from carriers.backend.stopping import check_stop
from carriers.backend.threads import CORES, spread

GPU_LANES = 256
GPU_BLOCKS = 1024
WORTH_A_THREAD = 200_000  # output values
LARGEST_PART = 10_000_000  # output values; work can be stopped only between parts

lanes = range


@helper
def block(part: int) -> int:
    return part


@helper
def barrier() -> None:
    pass


def parts_for(output: Array) -> int:
    """Return how many parts to split the rows of this array into."""
    rounds = 1 + output.size // (CORES * LARGEST_PART)
    on_cpu = rounds * min(CORES, 1 + output.size // WORTH_A_THREAD)
    return min(len(output), GPU_BLOCKS if on_gpu(output) else on_cpu)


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
        list(spread(CORES, lambda part: self._cpu(part, parts, *arguments), range(parts)))

    def on_cuda(self, parts: int, *arguments: Any, stream: int = 0) -> None:
        from carriers.backend import numba_gpu

        self._cuda[parts, GPU_LANES, numba_gpu.stream_at(stream)](0, parts, *arguments)

    @functools.cached_property
    def _cuda(self) -> Any:
        from carriers.backend import numba_gpu

        return numba_gpu.jit(self.body)
