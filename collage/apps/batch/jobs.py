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
from collage.apps.batch.shared_files import Options, SharedFiles
from collage.errors import CollageError
from collage.options import CollageOptions, styles
from collage.options.checked import Checked
from collage.photos.option_files import PICTURES
from collage.photos.sources import FoundFile, expand, in_natural_order, is_clutter
from collage.project import destinations, plans
from collage.project.saving import Target, page_count
from collage.render import encoding

MOST_JOBS = 200_000
MOST_SHOWN = 10  # warnings in a line for people; the result itself has all


class Switches(Checked):
    """The fields of a job that are not options of its collage."""

    skip_unreadable: bool = False
    overwrite: bool = False
    save_plans: bool = False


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
    plan: Path | None = None
    neighbours: tuple[Path, ...] = ()

    @property
    def plans(self) -> list[Path]:
        return [self.plan] if self.plan else []

    @property
    def outputs(self) -> list[Path]:
        """Every file that it could write. Skipped photos shorten a book, which may change its pages' names."""
        fewest, most = page_count(len(self.required), self.options), page_count(len(self.photos), self.options)
        fewest = 1 if self.options.book and not self.options.pages else fewest
        # A book's names include those of all shorter ones whose numbers have as many digits.
        counts = [count for count in (1, 9, 99, 999) if fewest <= count < most] + [most]
        return [path for count in counts for path in destinations.page_paths(self.output, count)] + self.plans

    @property
    def inputs(self) -> list[Path]:
        return [*self.photos, *self.pictures.values(), *self.option_files]

    @property
    def target(self) -> Target:
        return Target(self.output, self.plan, self.overwrite, spared=[*self.inputs, *self.neighbours])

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
        more = f"; {len(self.warnings) - MOST_SHOWN} more warnings" if len(self.warnings) > MOST_SHOWN else ""
        return f"{self.status}: {self.output}, {self.seconds:.2f} s, damage {self.damage:.3f}{skipped}{warnings}{more}"


def folder_jobs(parent: Path, destination: Path | None = None, extension: str = "jpg") -> list[dict[str, Any]]:
    """Return a job for each subfolder. Its output has the subfolder's name, and by default lies beside it."""
    kind, destination = encoding.kind_of(extension), destination or parent
    folders = [path for path in parent.glob("*") if path.is_dir() and not is_clutter(path.name)]
    folders = [path for path in folders if path.resolve() != destination.resolve()]
    if not folders:
        raise CollageError(f"{parent} has no subfolders.")
    return [{"photos": [path], "output": destination / f"{path.name}.{kind}"} for path in in_natural_order(folders)]


def checked_jobs(
    entries: Iterable[Entry], job_file: Path | None, defaults: Mapping[str, Any]
) -> list[BatchJob | JobResult]:
    """Turn each entry into a job, or into its failure. Only two jobs with one output stop the whole batch."""
    entries = list(entries)
    if len(entries) > MOST_JOBS:
        raise CollageError(f"A batch takes at most {MOST_JOBS} jobs.")
    shared, fallback = SharedFiles((job_file.parent if job_file else Path()).resolve()), _Defaults(defaults, job_file)
    found: list[BatchJob | JobResult] = []
    inputs: dict[int, list[Path]] = {}  # by line; those of a job that is wrong in another way are spared too
    for line, fields in entries:
        job, inputs[line] = _job(line, fields, shared, fallback)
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


class _Defaults:
    """The options for the jobs that do not give them. Their paths start from the working folder."""

    def __init__(self, given: Mapping[str, Any], job_file: Path | None) -> None:
        shared = SharedFiles(Path())
        self._with_style, self._files = shared.options(given)
        self._without_style, _ = shared.options({**given, "style": ""})
        self._files += [job_file.absolute()] if job_file else []
        _options({name: value for name, value in self._with_style.items() if name not in PICTURES})

    def under(self, fields: Mapping[str, Any], shared: SharedFiles) -> Options:
        """A job's own style takes the place of the default one, rather than mixing with it."""
        options, files = shared.options(fields)
        base = self._without_style if fields.get("style") else self._with_style
        return styles.overridden(base, options), files + self._files


def _job(
    line: int, given: Mapping[str, Any] | str, shared: SharedFiles, defaults: _Defaults
) -> tuple[BatchJob | JobResult, list[Path]]:
    """Return the job or its failure, and the files that it names as inputs."""
    if not isinstance(given, Mapping):
        return JobResult(line, "", "failed", error=given if isinstance(given, str) else "A job must be an object."), []
    fields = {styles.option_name(str(name)): value for name, value in given.items()}
    fields = {name: value for name, value in fields.items() if value is not None}
    output_name, plan_name = fields.pop("output", ""), fields.pop("save_plan", "")
    folder, inputs = shared.folder, list[Path]()
    try:
        photos, named = _photos(fields.pop("photos", ""), folder)
        inputs += photos
        fields |= {name: folder / _path(name, fields[name]) for name in PICTURES if fields.get(name)}
        inputs += [fields[name] for name in PICTURES if fields.get(name)]
        target = folder / _path("output", output_name)
        fields, files = defaults.under(fields, shared)
        pictures = {name: Path(fields.pop(name)).expanduser().absolute() for name in PICTURES if name in fields}
        inputs += [*pictures.values(), *files]
        options, switches = _options(fields)
        encoding.kind_of(target.suffix, options.full_size, options.profile)
        plan = target.with_suffix(".json") if switches.save_plans else None
        if plan_name:
            plan = folder / _path("save_plan", plan_name)
            plans.check_name(plan)
    except (CollageError, OSError, UnicodeError) as error:
        return JobResult(line, str(output_name), "failed", error=str(error)), inputs
    required = frozenset(() if switches.skip_unreadable else named)
    return BatchJob(line, photos, target, options, pictures, files, required, switches.overwrite, plan), inputs


def _photos(field: Any, folder: Path) -> tuple[list[Path], set[Path]]:
    """Return a job's files, and those of them that it names itself rather than by a folder or a pattern."""
    names = [_path("photos", name) for name in (field if isinstance(field, list | tuple) else [field])]
    photos = [source for source in expand(names, folder) if isinstance(source, Path)]  # leaves out earlier collages
    return photos, {photo for photo in photos if not isinstance(photo, FoundFile)}


def _options(fields: Mapping[str, Any]) -> tuple[CollageOptions, Switches]:
    options = dict(fields)
    switches = {name: options.pop(name) for name in Switches.model_fields if name in options}
    return checked_options(options), Switches.checked(**switches)


def _path(field: str, value: Any) -> Path:
    if isinstance(value, os.PathLike):
        return Path(value)
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise CollageError(f"The job's {field} must be a path, not {value!r}." if value else f"The job has no {field}.")
    return Path(os.path.expanduser(value.strip().replace("\\", "/")))
