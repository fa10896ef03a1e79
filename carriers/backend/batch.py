"""Work on many photos at once."""

from collections.abc import Callable, Iterable, Iterator
from types import ModuleType
from typing import Any, TypeVar

import numpy as np

from carriers.backend.threads import CORES, spread

Result = TypeVar("Result")
CPU_WORKERS = min(CORES, 8)
GPU_WORKERS = 16


def each(xp: ModuleType, work: Callable[..., Result], *arguments: Iterable[Any]) -> Iterator[Result]:
    """Like `map`, on threads. On a GPU each thread queues on a stream of its own, so that photos share the device."""

    def on_own_stream(*values: Any) -> Result:
        with xp.cuda.Stream.ptds as stream:
            result = work(*values)
            stream.synchronize()
        return result

    if xp is np:
        return spread(CPU_WORKERS, work, *arguments)
    xp.cuda.get_current_stream().synchronize()  # the threads may use what the caller has queued
    return spread(GPU_WORKERS, on_own_stream, *arguments)
