"""What a worker does. Each process keeps its model and its most recent photos."""

import functools
import os
import time
from pathlib import Path

from collage import output
from collage.album import Scored, Skipped, sort_out
from collage.api import arrange
from collage.batching.jobs import Job, JobResult
from collage.errors import CollageError
from collage.options import ScoreOptions
from collage.photo import Photo
from scoring import Analysis

Stamp = tuple[str, int, int]  # a file's path, size and time of last change


def stamp_of(path: str | Path) -> Stamp:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return str(path), -1, -1
    return str(path), status.st_size, status.st_mtime_ns


def analyse(stamp: Stamp, machine: ScoreOptions) -> Analysis | Skipped:
    scored, skipped = sort_out([_photo(stamp)], machine)
    return scored[0].analysis if scored else skipped[0]


def run(job: Job, stamps: list[Stamp], machine: ScoreOptions, *analyses: Analysis | Skipped) -> JobResult:
    start = time.perf_counter()
    photos = [
        found if isinstance(found, Skipped) else Scored(0, stamp[0], found, _photo(stamp))
        for stamp, found in zip(stamps, analyses, strict=True)
    ]
    try:
        job.output.parent.mkdir(parents=True, exist_ok=True)
        output.check_writable(job.output, job.inputs)
        background = job.background_photo and _photo(stamp_of(job.background_photo))
        project = arrange(photos, background_photo=background, **dict(machine), **dict(job.options))
        files = project.save(job.output)
    except (CollageError, OSError) as error:
        return JobResult(job.line, str(job.output), "failed", time.perf_counter() - start, error=str(error))
    damage = project.mean_damage()
    passed_over = list(map(str, project.skipped + project.left_out))
    seconds = time.perf_counter() - start
    return JobResult(job.line, str(job.output), "made", seconds, damage, None, list(map(str, files)), passed_over)


def forget_photos() -> None:
    _photo.cache_clear()


@functools.lru_cache(maxsize=2048)
def _photo(stamp: Stamp) -> Photo:
    return Photo(Path(stamp[0]), stamp[0])
