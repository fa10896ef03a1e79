"""Work on many photos at once."""

import threading
from collections.abc import Callable, Iterable, Iterator
from types import ModuleType
from typing import Any, TypeVar

import numpy as np

from carriers.backend.threads import CORES, spread

Result = TypeVar("Result")
CPU_WORKERS = min(CORES, 8)
GPU_WORKERS = 16

_own = threading.local()


def each(work: Callable[..., Result], *arguments: Iterable[Any], xp: ModuleType = np) -> Iterator[Result]:
    """Like `map`, on threads. On a GPU each thread queues on a stream of its own, so that photos share the device."""

    def on_own_stream(*values: Any) -> Result:
        with _stream_of_thread(xp) as stream:
            result = work(*values)
            stream.synchronize()
        return result

    if xp is np:
        return spread(CPU_WORKERS, work, *arguments)
    xp.cuda.get_current_stream().synchronize()  # the threads may use what the caller has queued
    return spread(GPU_WORKERS, on_own_stream, *arguments)


def _stream_of_thread(xp: ModuleType) -> Any:
    """It lasts, since CuPy pools memory by stream. It does not wait for the default stream, where the network runs."""
    if not hasattr(_own, "stream"):
        _own.stream = xp.cuda.Stream(non_blocking=True)
    return _own.stream
