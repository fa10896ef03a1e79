"""What a worker does. Each process keeps its model and its most recent photos."""

import functools
import os
import time
from pathlib import Path
from typing import Any, NamedTuple

import scoring
from collage.api import arrange
from collage.apps.batch.jobs import BatchJob, JobResult
from collage.errors import CollageError
from collage.options import MachineOptions
from collage.photos.album import ScoredPhoto, Skipped, sort_out
from collage.photos.photo import Photo
from collage.photos.pixel_cache import PixelCache
from collage.photos.sources import FoundFile, is_other_media
from collage.photos.stamps import Stamp, stamp_of
from collage.project import destinations
from collage.text.fonts import FONT_VARIABLE


class SharedPhoto(Photo):
    """A photo that later jobs may draw too."""

    decoded_copies = PixelCache(1_000_000_000)  # the working copies of 110 photos of 12 MP


class Analysed(NamedTuple):
    """An analysis, and the digest of the bytes that it describes. Another worker may draw the photo."""

    analysis: scoring.Analysis
    digest: str


class Outcome(NamedTuple):
    """A job is `complete` if it was made and skipped nothing that may be a photo."""

    result: JobResult
    complete: bool = False


def describe_machine(machine: MachineOptions) -> str:
    """Return what decides a collage besides its job: this machine's model and font."""
    font = os.environ.get(FONT_VARIABLE)
    return ascii(
        (scoring.model_identity(machine.device, machine.model_dir), font and stamp_of(os.path.expanduser(font)))
    )


def analyse(stamp: Stamp, machine: MachineOptions) -> Analysed | Skipped:
    scored, skipped = sort_out([_photo(stamp)], machine)
    return Analysed(scored[0].analysis, scored[0].original.digest()) if scored else skipped[0]


def run(
    job: BatchJob, stamps: list[Stamp], last_uses: list[Stamp], machine: MachineOptions, *analyses: Analysed | Skipped
) -> Outcome:
    """Make a job, and free the pixels of `last_uses`, which no later job needs."""
    start = time.perf_counter()
    try:
        photos = list(map(_scored, job.photos, stamps, analyses))
        _check_readable(job, [photo for photo in photos if isinstance(photo, Skipped)])
        pictures: dict[str, Any] = {name: _photo(stamp_of(path)) for name, path in job.pictures.items()}
        project = arrange(photos, **pictures, **dict(machine), **dict(job.options))
        for path in job.output, *job.plans:
            destinations.make_folder(path.parent)
        [pages] = job.target.save([project], project.design)
        damage, warnings = project.mean_damage(), list(map(str, project.warnings))
    except (CollageError, OSError) as error:
        return Outcome(JobResult(job.line, str(job.output), "failed", time.perf_counter() - start, error=str(error)))
    finally:
        for stamp in last_uses:
            _photo(stamp).release()
    passed_over = list(map(str, project.skipped + project.left_out))
    seconds = time.perf_counter() - start
    files = [str(path) for path in (*pages, *job.plans)]
    result = JobResult(job.line, str(job.output), "made", seconds, damage, None, files, passed_over, warnings)
    return Outcome(result, all(is_other_media(Path(skipped.name)) for skipped in project.skipped))


def forget_photos() -> None:
    _photo.cache_clear()


def _scored(path: Path, stamp: Stamp, found: Analysed | Skipped) -> ScoredPhoto | Skipped:
    if isinstance(found, Skipped):
        return found
    photo = _photo(stamp)
    photo.expect(found.digest)
    return ScoredPhoto(0, stamp.path, found.analysis, photo, isinstance(path, FoundFile))


def _check_readable(job: BatchJob, skipped: list[Skipped]) -> None:
    faults = [str(photo) for photo in skipped if Path(photo.name) in job.required]
    if faults:
        raise CollageError("\n".join(["Bad photos. Mend or remove these, or set skip_unreadable:", *faults[:20]]))


@functools.lru_cache(maxsize=2048)
def _photo(stamp: Stamp) -> Photo:
    return SharedPhoto(Path(stamp.path), stamp.path)
