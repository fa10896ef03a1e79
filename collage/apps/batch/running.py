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
from typing import Any, Unpack

from carriers.backend.threads import CORES
from collage.apps.batch import work
from collage.apps.batch.cluster import ClusterGone, DaskPool
from collage.apps.batch.job_files import read_entries
from collage.apps.batch.jobs import BatchJob, JobResult, checked_jobs
from collage.apps.batch.pools import LocalPool, Pool
from collage.errors import CollageError
from collage.options import MachineKeywords, MachineOptions
from collage.photos import cache as store
from collage.photos.album import Progress, no_progress
from collage.photos.sources import is_other_media
from collage.photos.stamps import Stamp, stamp_of
from collage.project import destinations
from collage.project.saving import likely_page_count
from scoring import ModelError

AHEAD = 3  # jobs submitted for each worker


def batch(
    jobs: str | os.PathLike[str] | Iterable[Mapping[str, Any]],
    *,
    defaults: Mapping[str, Any] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    force: bool = False,
    skip_unreadable: bool = False,
    overwrite: bool = False,
    save_plans: bool = False,
    progress: Progress = no_progress,
    on_result: Callable[[JobResult], None] | None = None,
    **machine: Unpack[MachineKeywords],
) -> list[JobResult]:
    """Make many collages, and return a result for each job, in order.

    Parameters
    ----------
    jobs : a file of JSON or a table, or dictionaries with "photos", "output", perhaps "save_plan", and any options
        of `arrange`.
    defaults : options for the jobs that do not give them.
    workers : jobs at once on this machine. By default, one a core.
    scheduler : the address of a Dask scheduler, to run there instead.
    force : whether to redo the jobs that are up to date too.
    skip_unreadable : whether to make a job's collage even if a photo that it names cannot be read.
    overwrite : whether to replace files that this program did not write.
    save_plans : whether to write a .json plan beside each output. A job may give this and the last two itself.
    on_result : called with each result as it comes.

    The others are those of `arrange`.
    """
    model_dir = machine.get("model_dir")
    if model_dir:
        machine["model_dir"] = Path(model_dir).absolute()
    # A cluster's workers judge for themselves whether they have the device.
    options = MachineOptions.model_construct(**machine) if scheduler else MachineOptions.checked(**machine)
    switches = {"skip_unreadable": skip_unreadable, "overwrite": overwrite, "save_plans": save_plans}
    defaults = {**switches, **(defaults or {})}
    if isinstance(jobs, str | os.PathLike):
        path = Path(jobs).expanduser()
        found = checked_jobs(read_entries(path), path, defaults)
    else:
        found = checked_jobs(enumerate(jobs, 1), None, defaults)
    valid = [job for job in found if isinstance(job, BatchJob)]
    failed = [job for job in found if isinstance(job, JobResult)]
    results = []
    progress("Making", 0, len(found))
    with closing(DaskPool(scheduler) if scheduler and valid else LocalPool(workers or CORES)) as pool:
        try:
            for result in chain(failed, _run(valid, pool, options, force)):
                results.append(result)
                if on_result:
                    on_result(result)
                progress("Making", len(results), len(found))
        finally:
            work.forget_photos()
    return sorted(results, key=lambda result: result.line)


def _run(jobs: list[BatchJob], pool: Pool, machine: MachineOptions, force: bool) -> Iterator[JobResult]:
    """Answer the jobs that are up to date or that may not write their files, and then make the others."""
    if not jobs:
        return
    machines = sorted(set(pool.on_each_machine(work.describe_machine, machine)))
    due = []
    for job in jobs:
        earlier = None if force else _earlier_result(job, machines)
        result = earlier or _refusal(job)
        if result:
            yield result
        else:
            due.append(job)
    yield from _make(due, pool, machine, machines)


def _make(jobs: list[BatchJob], pool: Pool, machine: MachineOptions, machines: list[str]) -> Iterator[JobResult]:
    """A photo is held from the first job that needs it to the last."""
    uses, waiting = Counter(path for job in jobs for path in job.photos), deque(jobs)
    analyses: dict[Path, tuple[Stamp, Any]] = {}
    running: dict[Any, tuple[BatchJob, str]] = {}
    while waiting or running:
        for _ in range(min(len(waiting), AHEAD * pool.workers - len(running))):
            job = waiting.popleft()
            for path in job.photos:
                if path not in analyses:
                    stamp = stamp_of(path)
                    analyses[path] = stamp, pool.submit(work.analyse, stamp, machine)
            stamps = [analyses[path][0] for path in job.photos]
            futures = [analyses[path][1] for path in job.photos]
            fingerprint = _fingerprint(job, stamps, machines)
            uses.subtract(job.photos)
            last_uses = [analyses.pop(path)[0] for path in set(job.photos) if not uses[path]]
            running[pool.submit(work.run, job, stamps, last_uses, machine, *futures)] = job, fingerprint
        for future in pool.first_done(list(running)):
            yield _outcome(pool, future, *running.pop(future))


def _refusal(job: BatchJob) -> JobResult | None:
    paths = job.target.paths(likely_page_count(job.photos, job.options))
    try:
        destinations.check_replaceable(paths, job.inputs, overwrite=job.overwrite)
    except CollageError as error:
        return job.failure(str(error))
    return None


def _outcome(pool: Pool, future: Any, job: BatchJob, fingerprint: str) -> JobResult:
    try:
        outcome: work.Outcome = pool.result(future)
    except (ModelError, ClusterGone):
        raise  # every job would fail alike
    except Exception as error:
        return job.failure(f"{type(error).__name__}: {error}")
    if outcome.complete:
        record = fingerprint, list(map(stamp_of, outcome.result.files)), asdict(outcome.result)
        store.write("batches", ascii(job.output), json.dumps(record).encode())
    return outcome.result


def _earlier_result(job: BatchJob, machines: list[str]) -> JobResult | None:
    """Return the result of an earlier run, if the job, its photos, its output, the model and the font are as then."""
    record = store.read("batches", ascii(job.output), json.loads)
    if record and record[0] == _fingerprint(job, list(map(stamp_of, job.photos)), machines):
        result = JobResult(**record[2])
        if record[1] == [list(stamp_of(file)) for file in result.files]:
            return replace(result, line=job.line, status="unchanged", seconds=0.0)
    return None


def _fingerprint(job: BatchJob, stamps: list[Stamp], machines: list[str]) -> str:
    pictures = {name: stamp_of(path) for name, path in job.pictures.items()}
    needed_non_photo = any(map(is_other_media, job.required))  # a named video fails the job once it may not be skipped
    facts = ascii((job.options.model_dump(), stamps, pictures, machines, needed_non_photo))
    return hashlib.sha256((facts + ascii(str(job.plan)) if job.plan else facts).encode()).hexdigest()
