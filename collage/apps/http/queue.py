"""A bounded queue of work, and the jobs whose results wait to be fetched."""

import asyncio
import logging
import secrets
from collections.abc import Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Literal

from fastapi import HTTPException
from pydantic import BaseModel

from carriers.backend.batch import CPU_WORKERS
from collage.apps.http.tasks import Answer, Task
from collage.errors import CollageError
from collage.photos.album import no_progress
from scoring import ModelError

PLACES = 32  # requests and jobs that are arriving, waiting or running
KEPT_SECONDS = 3600.0
MOST_KEPT_BYTES, MOST_KEPT_JOBS = 1_000_000_000, 10_000
RETRY = {"Retry-After": "2"}

logger = logging.getLogger(__name__)


class JobStatus(BaseModel):
    id: str
    state: Literal["queued", "running", "done", "failed", "cancelled"] = "queued"
    stage: str = ""
    done: int = 0
    total: int = 0
    error: str | None = None


class Queue:
    """Its methods run on the server's event loop, so they need no lock."""

    def __init__(self) -> None:
        self.taken = 0
        self.jobs: dict[str, JobStatus] = {}
        self.answers: dict[str, Answer] = {}
        self._futures: dict[str, asyncio.Future[Answer]] = {}
        self._threads = ThreadPoolExecutor(CPU_WORKERS)

    @contextmanager
    def reserve(self) -> Iterator[None]:
        if self.length >= PLACES:
            raise HTTPException(429, f"The queue's {PLACES} places are taken. Try again shortly.", RETRY)
        self.taken += 1
        try:
            yield
        finally:
            self.taken -= 1

    @property
    def length(self) -> int:
        return self.taken + len(self._futures)

    async def run(self, task: Task) -> Answer:
        return await asyncio.wrap_future(self._threads.submit(task, no_progress))

    def submit(self, task: Task) -> JobStatus:
        if len(self.jobs) >= MOST_KEPT_JOBS or sum(len(a.content) for a in self.answers.values()) > MOST_KEPT_BYTES:
            raise HTTPException(503, "Too many results are waiting. Fetch and delete some, or try later.", RETRY)
        job = JobStatus(id=secrets.token_urlsafe(16))

        def progress(stage: str, done: int, total: int) -> None:
            if job.id not in self.jobs:
                raise CancelledError
            job.state, job.stage, job.done, job.total = "running", stage, done, total

        self.jobs[job.id] = job
        self._futures[job.id] = future = asyncio.wrap_future(self._threads.submit(task, progress))
        future.add_done_callback(lambda future: self._finish(job, future))
        return job

    def job(self, id: str) -> JobStatus:
        if id not in self.jobs:
            raise HTTPException(404, "There is no such job. It may have expired or been deleted.")
        return self.jobs[id]

    def forget(self, id: str) -> None:
        """Drop a job and its result. One that is running stops at its next step."""
        self.jobs.pop(id, None)
        self.answers.pop(id, None)
        future = self._futures.get(id)
        if future:
            future.cancel()

    def _finish(self, job: JobStatus, future: asyncio.Future[Answer]) -> None:
        del self._futures[job.id]
        if future.cancelled() or job.id not in self.jobs:
            return
        error = future.exception()
        if error is None:
            self.answers[job.id], job.state = future.result(), "done"
        elif isinstance(error, CollageError | ModelError):
            job.state, job.error = "failed", str(error)
        else:
            logger.error("Job %s failed", job.id, exc_info=error)
            job.state, job.error = "failed", "The server met an error, which is in its log."
        future.get_loop().call_later(KEPT_SECONDS, self.forget, job.id)
