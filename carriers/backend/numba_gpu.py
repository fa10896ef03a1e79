"""numba, set up for CUDA: what the primitives of `carriers.backend.launch` mean on a GPU."""

from contextlib import suppress
from types import FunctionType
from typing import Any

from numba import cuda

from carriers.backend.compiling import linked

cuda.config.CUDA_LOW_OCCUPANCY_WARNINGS = False  # a small picture has few rows, and carving is serial
inline = cuda.jit(device=True, inline="always")


@inline
def block(part: int) -> int:
    return cuda.blockIdx.x


@inline
def lanes(count: int) -> range:
    return range(cuda.threadIdx.x, count, cuda.blockDim.x)


@inline
def barrier() -> None:
    cuda.syncthreads()


def for_cuda(body: Any) -> FunctionType:
    """Return a copy of a kernel in which the primitives and helpers are device functions."""
    copy = linked(body, inline, {"block": block, "lanes": lanes, "barrier": barrier})
    copy.__qualname__ += "_cuda"  # which names its files in the cache, apart from the CPU's
    return copy


def jit(body: Any) -> Any:
    """The result is kept on disk, if any folder can be written."""
    with suppress(RuntimeError):
        return cuda.jit(for_cuda(body), cache=True)
    return cuda.jit(for_cuda(body))


def stream_at(pointer: int) -> Any:
    return cuda.external_stream(pointer) if pointer else 0
