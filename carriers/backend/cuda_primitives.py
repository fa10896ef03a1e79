"""What the primitives of `carriers.backend.launch` mean on a GPU."""

from numba import cuda

from carriers.backend.device import Array

__all__ = ["accumulate", "barrier", "block", "lanes"]


@cuda.jit(device=True, inline="always")
def block(part: int) -> int:
    return cuda.blockIdx.x


@cuda.jit(device=True, inline="always")
def lanes(count: int) -> range:
    return range(cuda.threadIdx.x, count, cuda.blockDim.x)


@cuda.jit(device=True, inline="always")
def barrier() -> None:
    cuda.syncthreads()


@cuda.jit(device=True, inline="always")
def accumulate(array: Array, index: tuple[int, ...], value: float) -> None:
    cuda.atomic.add(array, index, value)
