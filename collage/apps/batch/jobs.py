"""Check the jobs of a batch."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from collage.api import checked_options
from collage.apps.batch.job_files import Entry
from collage.errors import CollageError
from collage.options import CollageOptions, styles
from collage.options.checked import Checked
from collage.photos.option_files import PICTURES, with_files
from collage.photos.sources import expand, in_natural_order, is_clutter
from collage.project import destinations
from collage.project.saving import Target, page_count
from collage.render import encoding

MOST_JOBS = 200_000
MOST_SHOWN = 10  # warnings in a line for people; the result itself has all


class Permissions(Checked):
    """The fields of a job that are not options of its collage."""

    skip_unreadable: bool = False
    overwrite: bool = False


@dataclass(frozen=True)
class BatchJob:
    """All paths are absolute, so that any worker that shares the disk can run it.

    It fails without the photos `required`. `neighbours` are other jobs' files that are named like its pages.
    """

    line: int
    photos: list[Path]
    output: Path
    options: CollageOptions
    pictures: dict[str, Path]  # by the name of their option
    option_files: list[Path]
    required: frozenset[Path]
    overwrite: bool
    neighbours: tuple[Path, ...] = ()

    @property
    def outputs(self) -> list[Path]:
        """Every file that it could write. Skipped photos shorten a book, which may change its pages' names."""
        fewest, most = page_count(len(self.required), self.options), page_count(len(self.photos), self.options)
        fewest = 1 if self.options.book and not self.options.pages else fewest
        # A book's names include those of all shorter ones whose numbers have as many digits.
        counts = [count for count in (1, 9, 99, 999) if fewest <= count < most] + [most]
        return [path for count in counts for path in destinations.page_paths(self.output, count)]

    @property
    def inputs(self) -> list[Path]:
        return [*self.photos, *self.pictures.values(), *self.option_files]

    @property
    def target(self) -> Target:
        return Target(self.output, overwrite=self.overwrite, spared=[*self.inputs, *self.neighbours])

    def failure(self, error: str) -> "JobResult":
        return JobResult(self.line, str(self.output), "failed", error=error)


@dataclass(frozen=True)
class JobResult:
    """`line` counts from 1, `seconds` is the time spent on laying out, drawing and writing, and `damage` a mean."""

    line: int
    output: str
    status: Literal["made", "unchanged", "failed"]
    seconds: float = 0.0
    damage: float | None = None
    error: str | None = None
    files: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        if self.status == "failed":
            return " ".join(f"failed: line {self.line}, {self.output or 'no output'}: {self.error}".split())
        skipped = "".join(f"; skipped {photo}" for photo in self.skipped)
        warnings = "".join(f"; warning: {warning}" for warning in self.warnings[:MOST_SHOWN])
        more = f"; {len(self.warnings) - MOST_SHOWN} more warnings" * (len(self.warnings) > MOST_SHOWN)
        return f"{self.status}: {self.output}, {self.seconds:.2f} s, damage {self.damage:.3f}{skipped}{warnings}{more}"


def folder_jobs(parent: Path, destination: Path | None = None, extension: str = "jpg") -> list[dict[str, Any]]:
    """Return a job for each subfolder. Its output has the subfolder's name, and by default lies beside it."""
    kind, destination = encoding.kind_of(extension), destination or parent
    folders = [path for path in parent.glob("*") if path.is_dir() and not is_clutter(path.name)]
    folders = [path for path in folders if path.resolve() != destination.resolve()]
    if not folders:
        raise CollageError(f"{parent} has no subfolders.")
    return [{"photos": [path], "output": destination / f"{path.name}.{kind}"} for path in in_natural_order(folders)]


def checked_jobs(entries: Iterable[Entry], folder: Path, defaults: Mapping[str, Any]) -> list[BatchJob | JobResult]:
    """Turn each entry into a job, or into its failure. Only two jobs with one output stop the whole batch."""
    entries = list(entries)
    if len(entries) > MOST_JOBS:
        raise CollageError(f"A batch takes at most {MOST_JOBS} jobs.")
    defaults, default_files = with_files(defaults)
    _options({name: value for name, value in defaults.items() if name not in PICTURES})
    found: list[BatchJob | JobResult] = []
    inputs: dict[int, list[Path]] = {}  # by line; those of a job that is wrong in another way are spared too
    for line, fields in entries:
        job, inputs[line] = _job(line, fields, folder.resolve(), defaults, default_files)
        found.append(job)
    jobs = [job for job in found if isinstance(job, BatchJob)]
    faults, neighbours = _clashes(jobs, inputs), _neighbours(jobs, inputs)
    results: list[BatchJob | JobResult] = [job for job in found if isinstance(job, JobResult)]
    for job in jobs:
        fault = faults.get(job.line)
        results.append(job.failure(fault) if fault else replace(job, neighbours=neighbours.get(job.line, ())))
    return sorted(results, key=lambda job: job.line)


def _clashes(jobs: list[BatchJob], inputs: dict[int, list[Path]]) -> dict[int, str]:
    """Return, by line, why a job may not run beside the others."""
    writers: dict[str, int] = {}
    for job in jobs:
        for path in job.outputs:
            other = writers.setdefault(destinations.identity(path), job.line)
            if other != job.line:
                raise CollageError(f"The jobs of lines {other} and {job.line} both write {path}. Nothing was made.")
    faults: dict[int, str] = {}
    for reader, paths in inputs.items():
        for path in paths:
            writer = writers.get(destinations.identity(path))
            if writer and os.path.exists(path):
                faults[writer] = f"It would overwrite {path}, one of the input photos of line {reader}."
            elif writer:
                faults[reader] = f"Its photo {path} is the output of line {writer}. Run it in a later batch."
    return faults


def _neighbours(jobs: list[BatchJob], inputs: dict[int, list[Path]]) -> dict[int, tuple[Path, ...]]:
    """Return, by the line of each book, the other jobs' files that it might take for its leftover pages."""
    books = {destinations.identity(job.output): job.line for job in jobs if job.options.is_paged}
    if not books:
        return {}
    found: dict[int, set[Path]] = defaultdict(set)
    for line, paths in [*inputs.items(), *((job.line, job.outputs) for job in jobs)]:
        for path in paths:
            name = destinations.identity(path)
            for book in {name, re.sub(r"-\d+(\.\w+)$", r"\1", name)} & books.keys():
                if books[book] != line:
                    found[books[book]].add(path)
    return {line: tuple(paths) for line, paths in found.items()}


def _job(
    line: int, given: Mapping[str, Any] | str, folder: Path, defaults: Mapping[str, Any], default_files: list[Path]
) -> tuple[BatchJob | JobResult, list[Path]]:
    """Return the job or its failure, and the files that it names as inputs."""
    if not isinstance(given, Mapping):
        return JobResult(line, "", "failed", error=given if isinstance(given, str) else "A job must be an object."), []
    fields = {styles.option_name(str(name)): value for name, value in given.items()}
    fields = {name: value for name, value in fields.items() if value is not None}
    output_name, inputs = fields.pop("output", ""), list[Path]()
    try:
        photos, named = _photos(fields.pop("photos", ""), folder)
        inputs += photos
        fields |= {name: folder / _path(name, fields[name]) for name in PICTURES if fields.get(name)}
        inputs += [fields[name] for name in PICTURES if fields.get(name)]
        target = folder / _path("output", output_name)
        fields, files = with_files(fields, folder)
        fields, files = styles.overridden(defaults, fields), files + default_files
        pictures = {name: Path(fields.pop(name)).absolute() for name in PICTURES if name in fields}
        inputs += [*pictures.values(), *files]
        options, may = _options(fields)
        encoding.kind_of(target.suffix, options.full_size)
    except (CollageError, OSError, UnicodeError) as error:
        return JobResult(line, str(output_name), "failed", error=str(error)), inputs
    required = frozenset(() if may.skip_unreadable else named)
    return BatchJob(line, photos, target, options, pictures, files, required, may.overwrite), inputs


def _photos(field: Any, folder: Path) -> tuple[list[Path], set[Path]]:
    """Return a job's files, and those of them that it names itself rather than by a folder or a pattern."""
    names = [_path("photos", name) for name in (field if isinstance(field, list | tuple) else [field])]
    photos = [source for source in expand(names, folder) if isinstance(source, Path)]  # earlier collages are not
    return photos, {folder / os.path.expanduser(name) for name in names} & set(photos)


def _options(fields: Mapping[str, Any]) -> tuple[CollageOptions, Permissions]:
    options = dict(fields)
    permissions = {name: options.pop(name) for name in Permissions.model_fields if name in options}
    return checked_options(options), Permissions.checked(**permissions)


def _path(field: str, value: Any) -> Path:
    if isinstance(value, os.PathLike):
        return Path(value)
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise CollageError(f"The job's {field} must be a path, not {value!r}." if value else f"The job has no {field}.")
    return Path(os.path.expanduser(value.strip().replace("\\", "/")))
