"""Where tasks run. In both pools, a future among a task's arguments is replaced by its result."""

import concurrent.futures
import threading
from collections.abc import Callable, Collection
from typing import Any

from collage.apps.batch.cluster import DaskPool
from scoring import atomic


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

    def result(self, future: Any) -> Any:
        return future.result()

    def on_each_machine(self, task: Callable[..., Any], *arguments: Any) -> list[Any]:
        return [task(*arguments)]

    def close(self) -> None:
        """Do not wait for jobs that are still running, as after Ctrl-C. They will write nothing."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        atomic.abandon(self._started)

    def _note_thread(self) -> None:
        self._started.append(threading.current_thread())


Pool = LocalPool | DaskPool
