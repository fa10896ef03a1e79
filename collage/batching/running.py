"""Run a batch: skip what is up to date, analyse each photo once, and let each job fail alone."""

import hashlib
import json
import os
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import asdict, replace
from itertools import chain
from pathlib import Path
from typing import Any

from carriers.device import Device
from carriers.launch import CORES
from collage import cache as store
from collage.album import Progress, no_progress
from collage.batching import work
from collage.batching.jobs import Job, JobResult, checked_jobs, read_entries
from collage.batching.pools import DaskPool, LocalPool
from collage.options import ScoreOptions
from scoring import ModelError

AHEAD = 3  # jobs submitted for each worker


def batch(
    jobs: str | os.PathLike[str] | Iterable[Mapping[str, Any]],
    *,
    defaults: Mapping[str, Any] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    cache: bool = True,
    device: Device = "auto",
    model_dir: Path | str | None = None,
    progress: Progress = no_progress,
    on_result: Callable[[JobResult], None] | None = None,
) -> list[JobResult]:
    """Make many collages, and return a result for each job, in order.

    Parameters
    ----------
    jobs : a .jsonl or .csv file, or dictionaries with "photos", "output" and any options of `arrange`.
    defaults : options for the jobs that do not give them.
    workers : jobs at once on this machine. By default, one a core.
    scheduler : the address of a Dask scheduler, to run there instead.
    force : whether to redo the jobs that are up to date too.
    on_result : called with each result as it comes.

    The others are those of `arrange`.
    """
    settings = {"cache": cache, "device": device, "model_dir": model_dir and Path(model_dir).absolute()}
    # A cluster's workers judge for themselves whether they have the device.
    machine = ScoreOptions.model_construct(**settings) if scheduler else ScoreOptions.checked(**settings)  # type: ignore[arg-type]
    if isinstance(jobs, str | os.PathLike):
        found = checked_jobs(read_entries(path := Path(jobs).expanduser()), path.parent, defaults or {})
    else:
        found = checked_jobs(enumerate(jobs, 1), Path(), defaults or {})
    found = [(not force and isinstance(job, Job) and _earlier_result(job)) or job for job in found]
    due, results = [job for job in found if isinstance(job, Job)], []
    progress("Making", 0, len(found))
    with closing(DaskPool(scheduler) if scheduler and due else LocalPool(workers or CORES)) as pool:
        for result in chain((job for job in found if isinstance(job, JobResult)), _run(due, pool, machine)):
            results.append(result)
            if on_result:
                on_result(result)
            progress("Making", len(results), len(found))
    work.forget_photos()
    return sorted(results, key=lambda result: result.line)


def _run(jobs: list[Job], pool: LocalPool | DaskPool, machine: ScoreOptions) -> Iterator[JobResult]:
    """An analysis is held from the first job that needs it to the last."""
    uses, waiting = Counter(path for job in jobs for path in job.photos), deque(jobs)
    analyses: dict[Path, tuple[work.Stamp, Any]] = {}
    running: dict[Any, tuple[Job, str]] = {}
    while waiting or running:
        for _ in range(min(len(waiting), AHEAD * pool.workers - len(running))):
            job = waiting.popleft()
            for path in job.photos:
                if path not in analyses:
                    analyses[path] = (stamp := work.stamp_of(path)), pool.submit(work.analyse, stamp, machine)
            stamps, futures = ([analyses[path][part] for path in job.photos] for part in (0, 1))
            running[pool.submit(work.run, job, stamps, machine, *futures)] = job, _fingerprint(job, stamps)
            uses.subtract(job.photos)
            for path in {path for path in job.photos if not uses[path]}:
                del analyses[path]
        for future in pool.first_done(list(running)):
            yield _outcome(future, *running.pop(future))


def _outcome(future: Any, job: Job, fingerprint: str) -> JobResult:
    try:
        result: JobResult = future.result()
    except ModelError:
        raise  # every job would fail alike
    except Exception as error:
        return JobResult(job.line, str(job.output), "failed", error=f"{type(error).__name__}: {error}")
    if result.status == "made":
        record = fingerprint, list(map(work.stamp_of, result.files)), asdict(result)
        store.write("batches", ascii(job.output), json.dumps(record).encode())
    return result


def _earlier_result(job: Job) -> JobResult | None:
    """Return the result of an earlier run, if neither the job, nor its photos, nor its output have changed since."""
    record = store.read("batches", ascii(job.output), json.loads)
    if record and record[0] == _fingerprint(job, list(map(work.stamp_of, job.photos))):
        result = JobResult(**record[2])
        if record[1] == [list(work.stamp_of(file)) for file in result.files]:
            return replace(result, line=job.line, status="unchanged", seconds=0.0)
    return None


def _fingerprint(job: Job, stamps: list[work.Stamp]) -> str:
    background = job.background_photo and work.stamp_of(job.background_photo)
    return hashlib.sha256(ascii((job.options, stamps, background)).encode()).hexdigest()
