"""Read and check the jobs of a batch."""

import json
import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import Any, Literal

from collage import output
from collage.api import checked_options
from collage.errors import CollageError
from collage.options import CollageOptions, with_template_file
from collage.sources import EarlierCollage, expand, in_natural_order, is_clutter, is_collage, sparing
from scoring.tables import read_table, read_text

MOST_JOBS = 200_000
Entry = tuple[int, Mapping[str, Any] | str]  # a line's number, and its fields or why they cannot be read


@dataclass(frozen=True)
class Job:
    """All paths are absolute, so that any worker that shares the disk can run it."""

    line: int
    photos: list[Path]
    output: Path
    options: CollageOptions
    background_photo: Path | None

    @property
    def outputs(self) -> list[Path]:
        """The files that it writes if every photo is readable."""
        count = min(len(self.photos), self.options.pick or math.inf)
        pages = math.ceil(count / (self.options.per_page or math.inf))
        return output.numbered(self.output, 1 if self.output.suffix.lower() == ".pdf" else max(1, pages))

    @property
    def inputs(self) -> list[Path]:
        return [*self.photos, *filter(None, [self.background_photo])]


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

    def __str__(self) -> str:
        if self.status == "failed":
            return " ".join(f"failed: line {self.line}, {self.output or 'no output'}: {self.error}".split())
        skipped = "".join(f"; skipped {photo}" for photo in self.skipped)
        return f"{self.status}: {self.output}, {self.seconds:.2f} s, damage {self.damage:.3f}{skipped}"


def read_entries(path: Path) -> list[Entry]:
    if path.is_dir():
        raise CollageError(f"{path} is a folder. Give a job file, or add --each-folder.")
    try:
        entries = list(_csv_entries(path) if path.suffix.lower() in (".csv", ".tsv") else _json_entries(path))
    except ValueError as error:
        raise CollageError(str(error)) from error
    if not entries:
        raise CollageError(f"{path.name} has no jobs.")
    return entries


def folder_jobs(parent: Path, destination: Path | None = None, extension: str = "jpg") -> list[dict[str, Any]]:
    """Return a job for each subfolder. Its output has the subfolder's name, and by default lies beside it."""
    kind, destination = output.kind_of(extension), destination or parent
    folders = [path for path in parent.glob("*") if path.is_dir() and not is_clutter(path.name)]
    if not (folders := [path for path in folders if path.resolve() != destination.resolve()]):
        raise CollageError(f"{parent} has no subfolders.")
    return [{"photos": [path], "output": destination / f"{path.name}.{kind}"} for path in in_natural_order(folders)]


def checked_jobs(entries: Iterable[Entry], folder: Path, defaults: Mapping[str, Any]) -> list[Job | JobResult]:
    """Turn each entry into a job, or into its failure. Only two jobs with one output stop the whole batch."""
    if len(entries := list(entries)) > MOST_JOBS:
        raise CollageError(f"A batch takes at most {MOST_JOBS} jobs.")
    defaults = with_template_file(dict(defaults))
    checked_options(defaults)
    found = [_job(line, fields, folder.resolve(), defaults) for line, fields in entries]
    jobs, writers = [job for job in found if isinstance(job, Job)], dict[str, Job]()
    for job in jobs:
        for path in job.outputs:
            if (other := writers.setdefault(_identity(path), job)) is not job:
                raise CollageError(
                    f"The jobs of lines {other.line} and {job.line} both write {path}. Nothing was made."
                )
    spoilt: dict[int, str] = {}
    for reader in jobs:
        for path in reader.inputs:
            if writer := writers.get(_identity(path)):
                if os.path.exists(path) and not is_collage(path):
                    spoilt[writer.line] = f"It would overwrite {path}, one of the input photos of line {reader.line}."
                else:
                    spoilt[reader.line] = (
                        f"Its photo {path} is the output of line {writer.line}. Run it in a later batch."
                    )
    return [JobResult(j.line, str(j.output), "failed", error=spoilt[j.line]) if j.line in spoilt else j for j in found]


def _identity(path: Path) -> str:
    return os.path.realpath(path).casefold()  # some disks ignore letter case


def _job(line: int, given: Mapping[str, Any] | str, folder: Path, defaults: Mapping[str, Any]) -> Job | JobResult:
    if not isinstance(given, Mapping):
        return JobResult(line, "", "failed", error=given if isinstance(given, str) else "A job must be an object.")
    fields = {re.sub(r"[-\s]+", "_", str(name).strip().lower()): value for name, value in given.items()}
    fields = {name: value for name, value in fields.items() if value is not None}
    named = fields.pop("output", "")
    try:
        target, photos = folder / _path("output", named), fields.pop("photos", "")
        sources = expand(
            [_path("photos", name) for name in (photos if isinstance(photos, list | tuple) else [photos])], folder
        )
        photos = [source for source in sparing(sources, target) if not isinstance(source, EarlierCollage)]
        background = folder / _path("background_photo", name) if (name := fields.pop("background_photo", "")) else None
        inherited = {
            **defaults,
            **({"layout": "auto", "template": ""} if fields.keys() & {"layout", "template"} else {}),
        }
        options = checked_options(inherited | with_template_file(fields, folder))
        output.kind_of(target.suffix, options.full_size)
    except (CollageError, OSError, UnicodeError) as error:
        return JobResult(line, str(named), "failed", error=str(error))
    return Job(line, photos, target, options, background)


def _path(field: str, value: Any) -> Path:
    if isinstance(value, os.PathLike):
        return Path(value)
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise CollageError(f"The job's {field} must be a path, not {value!r}." if value else f"The job has no {field}.")
    return Path(os.path.expanduser(value.strip().replace("\\", "/")))


def _json_entries(path: Path) -> Iterator[Entry]:
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            try:
                fields = json.loads(line)
            except (ValueError, RecursionError) as error:
                yield number, f"This line is not one JSON object: {error}."
            else:
                yield number, fields if isinstance(fields, dict) else "This line is not one JSON object."


def _csv_entries(path: Path) -> Iterator[Entry]:
    names, rows = read_table(path)
    if "output" not in names:
        raise ValueError(f"The first line of {path.name} must name the columns, among them photos and output.")
    for number, row in rows.items():
        fields: dict[str, Any] = {"photos": []}
        for name, cell in zip_longest(names, row, fillvalue=""):
            if re.fullmatch(r"photos?[\s_]*\d*", name):
                fields["photos"] += filter(
                    str.strip, [cell] if os.path.exists(path.parent / cell) else re.split(r"[|;\n]", cell)
                )
            elif cell:
                fields[name] = cell
        yield number, f"{fields['']!r} is in a column that has no name." if "" in fields else fields
