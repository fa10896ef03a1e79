"""Take waiting uploads into a collage. Each leaves the queue in the same write as the step that uses it."""

import itertools
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

import collage
from collage.apps.limits import check_canvas
from collage.apps.web.actions import item_of
from collage.apps.web.saved_collage import SavedCollage
from collage.apps.web.store import Full
from collage.apps.web.work import File, Upload, file_of
from collage.errors import CollageError
from collage.photos.album import ScoredPhoto
from collage.photos.dates import sidecars_of
from collage.photos.samples import sample_photos
from collage.photos.sources import MOST_PHOTOS, in_natural_order
from collage.photos.twins import without_twins
from collage.project import plan_format, plans
from collage.project.editor import Editor
from collage.project.project import Project

FIRST_LOOK = {"size": (3600, 2400), "gap": 20}
SAMPLE_LOOK = {"size": (1200, 720), "gap": 8}  # the samples are small
MOST_IN_A_MOSAIC = 150  # more photos than this start as a book
ROLES = ("photos", "replace", "project", "background_photo", "logo", "shape", "font", "profile")


def start_with_samples(saved: SavedCollage, tab: str, key: str) -> None:
    scored = saved.scored(saved.keep_samples(sample_photos()))
    saved.step(_arranged(saved, scored, SAMPLE_LOOK), tab, key, has_samples=True)


def take(saved: SavedCollage, tab: str, key: str) -> None:
    """Photos that cannot be added just now stay in the queue. Any other file that is refused is named, and dropped."""
    notices: list[str] = []
    # A project goes first, then the photos of each page together, then every other file by itself.
    in_order = sorted(saved.record.waiting, key=lambda upload: (upload.role != "project", upload.role != "photos"))
    for (role, _), group in itertools.groupby(in_order, lambda u: (u.role, u.page if u.role == "photos" else u.key)):
        uploads, project = list(group), None
        try:
            project = _with_photos(saved, uploads, notices) if role == "photos" else _with_file(saved, uploads[0])
        except Full:
            raise
        except CollageError as error:
            if role == "photos":
                raise
            notices.append(f"Could not use {uploads[0].file.name}. {error}")
        taken = {upload.key for upload in uploads}
        changes: dict[str, Any] = {"waiting": [each for each in saved.record.waiting if each.key not in taken]}
        if role in ("project", "photos", "replace") and project:
            changes["has_samples"] = False
        if project:
            saved.step(project, tab, "", notices=notices.copy(), **changes)
        else:
            saved.commit(notices=notices.copy(), **changes)
        if role == "project":  # its photos are kept one by one now
            saved.commit(digests=saved.record.digests - {uploads[0].file.digest})
            saved.locker.tidy()
    saved.commit(key)


def _with_photos(saved: SavedCollage, uploads: list[Upload], notices: list[str]) -> Project | None:
    project, is_replacing = saved.project, saved.record.has_samples
    there = set() if is_replacing or not project else set(map(file_of, project.photos.values()))
    in_order = sorted(in_natural_order(uploads, lambda upload: upload.file.name), key=lambda upload: upload.batch)
    files = list(dict.fromkeys(upload.file for upload in in_order))
    notices += [f"{file.name} is in the collage already." for file in files if file in there]
    found = saved.scored([file for file in files if file not in there])
    notices += [f"Left out {photo}." for photo in found if not isinstance(photo, ScoredPhoto)]
    scored = [photo for photo in found if isinstance(photo, ScoredPhoto)]
    scored, twins = without_twins(scored, lambda _: True, project.photos.values() if project and there else ())
    notices += [f"Left out {twin}." for twin in twins]
    for photo in scored:
        sidecars = (saved.record.dates.get(str(name)) for name in sidecars_of(PurePosixPath(photo.name)))
        photo.original.taken_by_sidecar = next(filter(None, sidecars), None)
    if len(scored) + len(there) > MOST_PHOTOS:
        raise CollageError(
            f"A collage takes up to {MOST_PHOTOS:,} photos, and these would make {len(scored) + len(there):,}."
        )
    if not scored:
        return None
    if project is None:
        return _arranged(saved, scored, FIRST_LOOK)
    editor = saved.editor(uploads[0].page)
    if is_replacing:
        editor.adopt(_instead_of_samples(saved, project, scored))
    else:
        editor.add(scored)
    return editor.project


def _instead_of_samples(saved: SavedCollage, samples: Project, scored: list[ScoredPhoto]) -> Project:
    """The look that was tried on the samples stays, if it suits these photos, but not their small canvas."""
    design = samples.design
    if design.size == SAMPLE_LOOK["size"]:
        design = samples.design_at(FIRST_LOOK["size"])  # type: ignore[arg-type]
    try:
        project = collage.arrange(scored, **dict(saved.machine), **dict(design))
    except CollageError:
        project = _arranged(saved, scored, FIRST_LOOK)
    return replace(project, background=samples.background, logo=samples.logo)


def _arranged(saved: SavedCollage, scored: list[Any], look: dict[str, Any]) -> Project:
    return collage.arrange(
        scored, **dict(saved.machine), **({"book": True} if len(scored) > MOST_IN_A_MOSAIC else look)
    )


def _with_file(saved: SavedCollage, upload: Upload) -> Project:
    if upload.role == "project":
        opened = _opened(saved, upload.file)
        editor = Editor(saved.project or opened)
        editor.adopt(opened)
        return editor.project
    editor = saved.editor(upload.page)
    if upload.role == "replace":
        editor.replace(item_of(editor, upload.item).photo_id, saved.scored([upload.file])[0])
    elif upload.role in ("font", "profile"):
        editor.restyle(**{upload.role: saved.locker.path_of(upload.file.digest).read_bytes()})
    else:
        editor.restyle(**{upload.role: saved.picture(upload.file)})
    return editor.project


def _opened(saved: SavedCollage, bundle: File) -> Project:
    """Unpack a project one photo at a time."""
    kept: set[str] = set()

    def keep(data: bytes) -> str:
        kept.add(digest := saved.locker.keep_bytes(data))
        return str(saved.locker.path_of(digest))

    with saved.locker.lock, saved.locker.path_of(bundle.digest).open("rb") as file:
        stored = plans.read_bundle(file, keep=keep)
        saved.commit(digests=saved.record.digests | kept)
    check_canvas(stored.plan.design.full_size)
    return saved.project_of(plan_format.parse(plans.to_json(stored, lambda each: (each.name, each.digest())).encode()))
