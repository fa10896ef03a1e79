"""The work behind each endpoint. Each function checks what it can at once, and returns what a worker thread runs."""

import json
import math
from collections import Counter
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import collage
from collage.api import checked_options
from collage.apps.http import forms
from collage.apps.limits import check_canvas
from collage.errors import CollageError
from collage.lab import report
from collage.options import MachineOptions
from collage.photos.album import Progress, Skipped
from collage.project import plans
from collage.render.encoding import MEDIA_TYPES, kind_of

MOST_NAMED = 20  # photos in a header
MOST_HEADER_BYTES = 3500  # of warnings


class Answer(NamedTuple):
    content: bytes
    media_type: str = "application/json"
    headers: dict[str, str] | None = None


Task = Callable[[Progress], Answer]


def make(form: forms.CollageForm, machine: MachineOptions) -> Task:
    wanted = checked_options(form.options)
    count = min(len(form.photos), wanted.pick or math.inf)
    check_canvas(wanted.full_size, wanted.pages or math.ceil(count / (wanted.per_page or count)))
    kind, photos = kind_of(form.format, wanted.full_size, wanted.profile), list(map(forms.take, form.photos))
    uploads: dict[str, Any] = {"background_photo": form.background_photo, "logo": form.logo, "shape": form.shape}
    pictures = {name: forms.take(file) for name, file in uploads.items() if file and not isinstance(file, str)}

    def run(progress: Progress) -> Answer:
        project = collage.arrange(photos, progress=progress, **dict(machine), **dict(wanted) | pictures)
        _check_readable(project.skipped, form)
        check_canvas(wanted.full_size, len(project.pages))
        passed_over = {"X-Skipped": project.skipped, "X-Left-Out": project.left_out}
        headers = {
            name: json.dumps([str(p)[:150] for p in found[:MOST_NAMED]]) for name, found in passed_over.items() if found
        }
        headers |= _warning_headers(project.warnings)
        if form.result == "plan":
            plan = plans.to_json(
                project.to_plan(), lambda photo: (PurePosixPath(photo.name).name[:255], photo.digest())
            )
            return Answer(plan.encode(), headers=headers)
        zipped = len(project.pages) > 1 and kind != "pdf"
        return Answer(project.encode(kind, progress), "application/zip" if zipped else MEDIA_TYPES[kind], headers)

    return run


def score(form: forms.ScoreForm, machine: MachineOptions) -> Task:
    photos = list(map(forms.take, form.photos))

    def run(progress: Progress) -> Answer:
        scores = collage.score(photos, progress=progress, **dict(machine))
        _check_readable(scores.skipped, form)
        return _json(
            {"photos": list(map(report.score_record, scores.photos)), "skipped": list(map(str, scores.skipped))}
        )

    return run


def retarget(form: forms.RetargetForm, machine: MachineOptions) -> Task:
    check_canvas(form.size)
    kind, photo = kind_of(form.format, form.size), forms.take(form.photo)
    masks: dict[str, Any] = {
        name: forms.take(file).source for name in ("protect", "remove") if (file := getattr(form, name))
    }

    def run(progress: Progress) -> Answer:
        fitted = collage.retarget(photo, form.size, form.carrier, dpi=form.dpi, **masks, **dict(machine))
        headers = {"X-Carrier": fitted.carrier, "X-Damage": f"{fitted.damage.total:.4f}"}
        return Answer(fitted.encode(kind), MEDIA_TYPES[kind], headers)

    return run


def assess(form: forms.AssessForm, machine: MachineOptions) -> Task:
    source, results = forms.take(form.source), list(map(forms.take, form.results))

    def run(progress: Progress) -> Answer:
        damages = collage.assess_damage(source, results, **dict(machine))
        return _json([report.damage_record(photo.name, damage) for photo, damage in zip(results, damages, strict=True)])

    return run


def _warning_headers(warnings: list[collage.CollageWarning]) -> dict[str, str]:
    """Proxies refuse long headers, so the kinds take turns in the room that there is."""
    seen, turns = Counter[str](), []
    for warning in warnings:
        turns.append(seen[warning.kind])
        seen[warning.kind] += 1
    records: list[dict[str, Any]] = []
    for _, warning in sorted(zip(turns, warnings, strict=True), key=lambda pair: pair[0]):
        record = {"kind": warning.kind, "photo": warning.photo, "page": warning.page, "message": str(warning)[:300]}
        if len(json.dumps([*records, record])) > MOST_HEADER_BYTES:
            break
        records.append(record)
    return {"X-Warnings": json.dumps(records), "X-Warning-Count": str(len(warnings))} if warnings else {}


def _check_readable(skipped: list[Skipped], form: forms.ScoreForm) -> None:
    if skipped and not form.skip_unreadable:
        raise CollageError("\n".join(["Bad photos. Remove these, or send skip_unreadable=true:", *map(str, skipped)]))


def _json(value: Any) -> Answer:
    return Answer(json.dumps(value).encode())
