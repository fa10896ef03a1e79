"""The work behind each endpoint. Each function checks what it can at once, and returns what a worker thread runs."""

import io
import json
import math
import zipfile
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import collage
from collage.api import checked_options
from collage.apps.http import forms, loads
from collage.apps.limits import check_canvas, check_canvases
from collage.apps.shortages import shortage_behind
from collage.crops.fitting import Crop, Fitter
from collage.crops.naming import label_of
from collage.errors import CollageError
from collage.lab import report
from collage.options import Design, MachineOptions
from collage.photos.album import Progress, Skipped, score_one
from collage.project import plans
from collage.project.archives import add_file
from collage.project.saving import write_pictures
from collage.render.encoding import MEDIA_TYPES, kind_of

MOST_NAMED = 20  # photos in a header
MOST_HEADER_BYTES = 3500  # of warnings


class Answer(NamedTuple):
    content: bytes
    media_type: str = "application/json"
    headers: dict[str, str] | None = None


class Task(NamedTuple):
    """Large work waits for other large work, so that small work need not."""

    run: Callable[[Progress], Answer]
    is_large: bool = False


def make(form: forms.CollageForm, machine: MachineOptions) -> Task:
    wanted = checked_options(form.options)
    count = min(len(form.photos), wanted.pick or math.inf)
    pages = wanted.pages or math.ceil(count / (wanted.per_page or count))
    check_canvas(wanted.full_size, pages)
    kind, photos = kind_of(form.format, wanted.full_size, wanted.profile), forms.collage_photos(form)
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
        if form.result == "plan":
            plan = plans.to_json(
                project.to_plan(), lambda photo: (PurePosixPath(photo.name).name[:255], photo.digest())
            )
            return Answer(plan.encode(), headers=headers | _warning_headers(project.warnings))
        return _drawn(project, project.design, kind, progress, headers)

    is_open_ended = wanted.book or wanted.repeat  # its pages or its cells are not yet counted
    drawn_pixels = pages * math.prod(wanted.full_size)
    is_large = loads.is_large([*photos, *pictures.values()], drawn_pixels, pages, len(wanted.texts))
    return Task(run, is_large or is_open_ended)


def render(form: forms.RenderForm, machine: MachineOptions) -> Task:
    stored = _uploaded_plan(form)
    pages = stored.plan.pages
    design, _ = stored.plan.design.resized(form.size, form.dpi, stored.plan.exact_lengths)
    design = design.changed(**form.model_dump(include={"profile", "crop_marks", "quality"}, exclude_none=True))
    check_canvas(design.full_size, len(pages))
    kind = kind_of(form.format, design.full_size, design.profile)

    def run(progress: Progress) -> Answer:
        return _drawn(collage.Project.from_plan(stored, machine, progress), design, kind, progress, {})

    photos = [photo for photo in (*stored.photos.values(), stored.background, stored.logo) if photo]
    texts = sum(len(page.text_items) for page in pages)
    return Task(run, loads.is_large(photos, len(pages) * math.prod(design.full_size), len(pages), texts))


def score(form: forms.ScoreForm, machine: MachineOptions) -> Task:
    photos = list(map(forms.take, form.photos))

    def run(progress: Progress) -> Answer:
        scores = collage.score(photos, progress=progress, **dict(machine))
        _check_readable(scores.skipped, form)
        return _json(
            {"photos": list(map(report.score_record, scores.photos)), "skipped": list(map(str, scores.skipped))}
        )

    return Task(run, loads.is_large(photos))


def retarget(form: forms.RetargetForm, machine: MachineOptions) -> Task:
    photo, is_drawn = forms.take(form.photo), form.result == "image"
    masks = {name: forms.take(file).source for name in ("protect", "remove") if (file := getattr(form, name))}

    def run(progress: Progress) -> Answer:
        fitter = Fitter(score_one(photo, machine), form, machine.device, masks, {})
        sizes = [size.for_photo(fitter.photo.analysis.size) for size in form.size]
        check_canvases(sizes)
        crops = list(map(fitter.plan, form.size))
        return _drawn_crops(fitter, crops, form.format) if is_drawn else _json([crop.record() for crop in crops])

    check_canvases([size.at_least for size in form.size])
    for size in form.size:
        kind_of(form.format, size.at_least)
    drawn_pixels = sum(math.prod(size.for_photo(loads.size_of(photo))) for size in form.size) if is_drawn else 0
    return Task(run, loads.is_large([photo], drawn_pixels, len(form.size)))


def assess(form: forms.AssessForm, machine: MachineOptions) -> Task:
    if len(form.results) > loads.MOST_RESULTS:
        raise CollageError(f"Bad results. This server assesses at most {loads.MOST_RESULTS} in one request.")
    source, results = forms.take(form.source), list(map(forms.take, form.results))

    def run(progress: Progress) -> Answer:
        damages = collage.assess_damage(source, results, **dict(machine))
        return _json([report.damage_record(photo.name, damage) for photo, damage in zip(results, damages, strict=True)])

    return Task(run, loads.is_large([source, *results]) or len(results) > loads.SMALL_RESULTS)


def _uploaded_plan(form: forms.RenderForm) -> plans.PlanWithPhotos:
    plan = forms.spooled(form.plan)
    if zipfile.is_zipfile(plan.path):
        with plan.path.open("rb") as file:
            return plans.read_bundle(file, plan.spool.keep, forms.MOST_BYTES)
    uploads = [forms.spooled(file) for file in (*form.photos, form.background_photo, form.logo) if file]
    return plans.read_by_hash(plan.path.read_bytes(), {upload.digest(): upload.path for upload in uploads})


def _drawn(project: collage.Project, design: Design, kind: str, progress: Progress, headers: dict[str, str]) -> Answer:
    file = io.BytesIO()
    written = write_pictures(project, kind, file, progress, design)
    media_type = "application/zip" if written == "zip" else MEDIA_TYPES[kind]
    return Answer(file.getvalue(), media_type, headers | _warning_headers(project.warnings_at(design)))


def _drawn_crops(fitter: Fitter, crops: list[Crop], kind: str) -> Answer:
    """Return one picture, or an archive of several with their rectangles."""
    if len(crops) == 1:
        [crop] = crops
        headers = {"X-Carrier": crop.carrier, "X-Damage": f"{crop.damage.total:.4f}", "X-Box": json.dumps(crop.box)}
        return Answer(fitter.draw(crop).encode(kind), MEDIA_TYPES[kind], headers)
    named = [replace(crop, file=Path(f"{label_of(crop.asked)}.{kind}")) for crop in crops]
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for crop in named:
            add_file(archive, str(crop.file), fitter.draw(crop).encode(kind))
        add_file(archive, "crops.json", json.dumps([crop.record() for crop in named]))
    return Answer(file.getvalue(), "application/zip")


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
    """A photo that the server lacked the means to read is never passed over."""
    error = CollageError("\n".join(["Bad photos. Remove these, or send skip_unreadable=true:", *map(str, skipped)]))
    if skipped and (shortage_behind(error) or not form.skip_unreadable):
        raise error


def _json(value: Any) -> Answer:
    return Answer(json.dumps(value).encode())
