"""Run tasks on a Dask cluster, and notice when it has gone."""

import concurrent.futures
import logging
import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

from collage.errors import CollageError

ANSWERING = 15  # seconds that the scheduler may take to answer
WITHOUT_WORKERS = 30  # seconds; long enough for Dask to restart a worker
LOOKING = 1  # seconds between looks at the cluster

logger = logging.getLogger(__name__)


class ClusterGone(CollageError):
    def __init__(self, address: str, fault: str) -> None:
        super().__init__(
            f"The Dask scheduler at {address} {fault}. What was made so far stays: run the batch again to go on."
        )


class DaskPool:
    """A cluster whose workers see the same files. Its scheduler runs a dead worker's tasks again."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError as error:
            raise CollageError("Running on a cluster needs Dask: install the 'dask' extra.") from error
        try:
            self._client = distributed.Client(address, timeout=ANSWERING, set_as_default=False)
        except (OSError, ValueError) as error:
            raise CollageError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
        self._address = address
        self._empty_since: float | None = None

    @property
    def workers(self) -> int:
        return max(1, self._threads())

    def submit(self, task: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return self._client.submit(task, *arguments, pure=False)
        except Exception:
            self._threads()
            raise

    def first_done(self, futures: Collection[Any]) -> Collection[Any]:
        import distributed

        return [self._watched(lambda: next(distributed.as_completed(futures, loop=self._client.loop)))]

    def result(self, future: Any) -> Any:
        return self._watched(future.result)

    def on_each_machine(self, task: Callable[..., Any], *arguments: Any) -> list[Any]:
        while not self._threads():
            time.sleep(LOOKING)
        return list(self._watched(lambda: self._client.run(task, *arguments)).values())

    def close(self) -> None:
        with suppress(OSError):  # a scheduler that has gone does not answer
            self._client.close(timeout=LOOKING)

    def _watched(self, call: Callable[[], Any]) -> Any:
        """Make a call that Dask would let wait for ever, and look at the cluster meanwhile."""
        outcome = concurrent.futures.Future[Any]()

        def run() -> None:
            try:
                outcome.set_result(call())
            except BaseException as error:
                outcome.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        while not concurrent.futures.wait([outcome], LOOKING).done:
            self._threads()
        if outcome.exception():
            self._threads()  # losing the scheduler fails every task, which is no fault of their jobs
        return outcome.result()

    def _threads(self) -> int:
        """Count the workers' threads, or raise `ClusterGone`."""
        try:
            threads: int = sum(self._client.nthreads(callback_timeout=ANSWERING).values())
        except Exception as error:  # which one depends on how far Dask has come in closing
            raise ClusterGone(self._address, "no longer answers") from error
        if threads:
            self._empty_since = None
        elif self._empty_since is None:
            logger.warning("The cluster has no workers. Waiting %s seconds for one.", WITHOUT_WORKERS)
            self._empty_since = time.monotonic()
        elif time.monotonic() - self._empty_since > WITHOUT_WORKERS:
            raise ClusterGone(self._address, f"has had no workers for {WITHOUT_WORKERS} seconds")
        return threads
