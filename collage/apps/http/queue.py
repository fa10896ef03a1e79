"""A bounded queue of work that can be stopped, and the jobs whose results wait to be fetched."""

import asyncio
import secrets
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from dataclasses import dataclass
from typing import Literal

from fastapi import HTTPException
from pydantic import BaseModel

from carriers.backend.batch import CPU_WORKERS
from carriers.backend.stopping import Stopped, check_stop, stopped_by
from collage.apps.http.refusals import refusal_for
from collage.apps.http.tasks import Answer, Task
from collage.photos.album import Progress, no_progress

PLACES, LARGE_PLACES = 32, 24  # for requests and jobs that have arrived whole, and wait or run
MOST_SECONDS = 900.0  # that one of them may run
KEPT_SECONDS = 3600.0
MOST_KEPT_BYTES, MOST_KEPT_JOBS = 1_000_000_000, 10_000
RETRY = {"Retry-After": "2"}


class JobStatus(BaseModel):
    id: str
    state: Literal["queued", "running", "done", "failed", "cancelled"] = "queued"
    stage: str = ""
    done: int = 0
    total: int = 0
    error: str | None = None


class Work:
    """A task that waits for a thread or runs on one. `ended` has its answer, or its refusal, once it has let go."""

    def __init__(self, task: Task, progress: Progress, threads: ThreadPoolExecutor) -> None:
        self.is_large = task.is_large
        self._flag = threading.Event()
        self._future = threads.submit(self._run, task, progress)
        self.ended = asyncio.create_task(self._outcome())

    def stop(self) -> None:
        self._flag.set()
        self._future.cancel()

    def _run(self, task: Task, progress: Progress) -> Answer | HTTPException:
        def checked_progress(stage: str, done: int, total: int) -> None:
            check_stop()
            progress(stage, done, total)

        limit = threading.Timer(MOST_SECONDS, self._flag.set)
        limit.daemon = True
        limit.start()
        try:
            with stopped_by(self._flag):
                return task.run(checked_progress)
        except Stopped:  # for any other reason, nobody reads this
            return HTTPException(422, f"The work passed this server's limit of {MOST_SECONDS:g} seconds. Split it up.")
        except Exception as error:
            return refusal_for(error)
        finally:
            limit.cancel()

    async def _outcome(self) -> Answer | HTTPException:
        future = asyncio.wrap_future(self._future)
        try:
            await asyncio.wait([future])
        finally:
            self.stop()  # the server may be shutting down
        return HTTPException(409, "The work was cancelled.") if future.cancelled() else future.result()


@dataclass
class Job:
    """It has its `work` until that ends, and then its `outcome`."""

    status: JobStatus
    work: Work | None
    outcome: Answer | HTTPException | None = None


class Queue:
    """Large and small work have threads of their own. The methods run on the server's event loop, so need no lock."""

    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._works: set[Work] = set()
        self._keepers: set[asyncio.Task[None]] = set()  # the loop holds tasks only weakly
        self._large_threads, self._small_threads = ThreadPoolExecutor(CPU_WORKERS), ThreadPoolExecutor(2 * CPU_WORKERS)

    @property
    def length(self) -> int:
        return len(self._works)

    @property
    def is_full(self) -> bool:
        return self.length >= PLACES

    def check_room(self, *, is_large: bool = False) -> None:
        if self.is_full:
            raise HTTPException(429, f"The queue's {PLACES} places are taken. Try again shortly.", RETRY)
        if is_large and sum(work.is_large for work in self._works) >= LARGE_PLACES:
            raise HTTPException(429, f"The {LARGE_PLACES} places for large work are taken. Try again shortly.", RETRY)

    async def run(self, task: Task, client_leaving: Callable[[], Awaitable[object]]) -> Answer | HTTPException:
        work = self._start(task, no_progress)
        leaving = asyncio.ensure_future(client_leaving())
        leaving.add_done_callback(lambda _: work.stop())
        try:
            return await work.ended
        finally:
            leaving.cancel()

    def submit(self, task: Task, cleanup: AsyncExitStack) -> JobStatus:
        """Start a job. It takes over what is in `cleanup`, until its work ends."""
        kept = sum(len(job.outcome.content) for job in self._jobs.values() if isinstance(job.outcome, Answer))
        if len(self._jobs) >= MOST_KEPT_JOBS or kept > MOST_KEPT_BYTES:
            raise HTTPException(503, "Too many results are waiting. Fetch and delete some, or try later.", RETRY)
        status = JobStatus(id=secrets.token_urlsafe(16))

        def progress(stage: str, done: int, total: int) -> None:
            status.state, status.stage, status.done, status.total = "running", stage, done, total

        work = self._start(task, progress)
        self._jobs[status.id] = job = Job(status, work)
        keeper = asyncio.create_task(self._keep_outcome(job, work, cleanup.pop_all()))
        self._keepers.add(keeper)
        keeper.add_done_callback(self._keepers.discard)
        return status

    def job(self, id: str) -> Job:
        if id not in self._jobs:
            raise HTTPException(404, "There is no such job. It may have expired or been deleted.")
        return self._jobs[id]

    def forget(self, id: str) -> None:
        """Drop a job and its result. One that is running keeps its place until it has stopped."""
        job = self._jobs.pop(id, None)
        if job and job.work:
            job.work.stop()

    def _start(self, task: Task, progress: Progress) -> Work:
        self.check_room(is_large=task.is_large)
        work = Work(task, progress, self._large_threads if task.is_large else self._small_threads)
        self._works.add(work)
        work.ended.add_done_callback(lambda _: self._works.discard(work))
        return work

    async def _keep_outcome(self, job: Job, work: Work, cleanup: AsyncExitStack) -> None:
        async with cleanup:
            outcome = await work.ended
        job.work, job.outcome = None, outcome
        if isinstance(outcome, Answer):
            job.status.state = "done"
        else:
            job.status.state, job.status.error = "failed", outcome.detail
        asyncio.get_running_loop().call_later(KEPT_SECONDS, self.forget, job.status.id)
