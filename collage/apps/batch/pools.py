"""Where tasks run. In both pools, a future among a task's arguments is replaced by its result."""

import concurrent.futures
import threading
from collections.abc import Callable, Collection
from typing import Any

from collage.errors import CollageError
from scoring import atomic

CONNECTING = 15  # seconds


class LocalPool:
    """Threads, which share one model and the decoded photos."""

    def __init__(self, workers: int) -> None:
        self.workers = workers
        self._started: list[threading.Thread] = []
        self._threads = concurrent.futures.ThreadPoolExecutor(workers, initializer=self._note_thread)

    def submit(self, task: Callable[..., Any], *arguments: Any) -> Any:
        """Tasks start in order, so one that waits here waits only for others that are running."""
        return self._threads.submit(
            lambda: task(*(x.result() if isinstance(x, concurrent.futures.Future) else x for x in arguments))
        )

    def first_done(self, futures: Collection[Any]) -> Collection[Any]:
        return concurrent.futures.wait(futures, return_when="FIRST_COMPLETED").done

    def on_each_machine(self, task: Callable[..., Any], *arguments: Any) -> list[Any]:
        return [task(*arguments)]

    def close(self) -> None:
        """Do not wait for jobs that are still running, as after Ctrl-C. They will write nothing."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        atomic.abandon(self._started)

    def _note_thread(self) -> None:
        self._started.append(threading.current_thread())


class DaskPool:
    """A cluster whose workers see the same files. Its scheduler runs a dead worker's tasks again."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError as error:
            raise CollageError("Running on a cluster needs Dask: install the 'dask' extra.") from error
        try:
            self._client = distributed.Client(address, timeout=CONNECTING, set_as_default=False)
        except (OSError, ValueError) as error:
            raise CollageError(f"Cannot reach a Dask scheduler at {address}: {error}") from error

    @property
    def workers(self) -> int:
        return max(1, sum(self._client.nthreads().values()))

    def submit(self, task: Callable[..., Any], *arguments: Any) -> Any:
        return self._client.submit(task, *arguments, pure=False)

    def first_done(self, futures: Collection[Any]) -> Collection[Any]:
        import distributed

        return [next(distributed.as_completed(futures, loop=self._client.loop))]

    def on_each_machine(self, task: Callable[..., Any], *arguments: Any) -> list[Any]:
        self._client.wait_for_workers(1)
        return list(self._client.run(task, *arguments).values())

    def close(self) -> None:
        self._client.close()
