"""The addresses behind the collage page."""

import os
import secrets
from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, Request, Response
from fastapi.responses import FileResponse
from starlette.concurrency import run_in_threadpool

from carriers.methods.registry import CHOOSERS, NAMES
from collage.apps.web import actions, intake, looks, pictures
from collage.apps.web.actions import Action
from collage.apps.web.receiving import Announced, receive
from collage.apps.web.routing import LASTING, desk_of, locker_of
from collage.apps.web.saved_collage import SavedCollage
from collage.apps.web.state import in_plain_words, state_of, why_refused
from collage.apps.web.store import KEPT_FOR, RECORD, Gone
from collage.errors import CollageError
from collage.options import styles
from collage.options.directions import MOST_ZOOM
from collage.options.shapes import SHAPES
from collage.options.text import TYPEFACES
from collage.photos.dates import MOST_SIDECAR_BYTES
from collage.photos.sources import MOST_PHOTOS
from collage.project import plans
from collage.project.saving import write_pictures
from collage.render.encoding import kind_of
from scoring import ModelError

MOST_WAITING = 2 * MOST_PHOTOS  # files, of which some may be videos and the like
STALE = "This collage was changed in another tab, so that was not done. It is up to date now: try again."
CHOICES = {
    "kinds": list(looks.KINDS),
    "styles": list(styles.built_in()),
    "shapes": list(SHAPES),
    "fonts": TYPEFACES,
    "carriers": [*CHOOSERS, *NAMES],
    "mostZoom": MOST_ZOOM,
    "days": KEPT_FOR // 86_400,
}

router = APIRouter()


def _saved(request: Request, id: str) -> SavedCollage:
    return desk_of(request).collage(locker_of(request), id)


Saved = Annotated[SavedCollage, Depends(_saved)]


@router.get("/collages")
def list_collages(request: Request) -> dict[str, Any]:
    desk, locker, found = desk_of(request), locker_of(request), []
    with locker.lock:
        for id in desk.collage_ids(locker):
            record, changed = locker.read(f"work/{id}/{RECORD}"), (locker.folder / "work" / id / RECORD).stat().st_mtime
            if record["steps"] or record["waiting"]:
                summary = {name: record[name] for name in ("title", "photos", "revision")}
                found.append(summary | {"id": id, "changed": changed, "waiting": len(record["waiting"])})
    return {"collages": found, "choices": CHOICES}


@router.post("/collages")
def new_collage(request: Request) -> dict[str, str]:
    return {"id": desk_of(request).new_collage(locker_of(request)).id}


@router.delete("/collages/{id}")
def discard(request: Request, id: str) -> None:
    desk, locker = desk_of(request), locker_of(request)
    if id in desk.collage_ids(locker):
        desk.discard(locker, id)


@router.put("/collages/{id}/uploads")
async def upload(request: Request, saved: Saved, announced: Announced) -> None:
    """A photo is scored as soon as it has arrived, while the next ones travel."""
    if announced.role not in intake.ROLES:
        raise CollageError("A collage has no use for such a file.")
    if len(saved.record.waiting) >= MOST_WAITING:
        raise CollageError(f"A collage takes up to {MOST_PHOTOS:,} photos.")
    is_small = 0 < int(request.headers.get("content-length", 0)) <= MOST_SIDECAR_BYTES
    if is_small and announced.name.lower().endswith(".json"):
        return await run_in_threadpool(saved.note_sidecar, announced.name, await request.body())
    found = await receive(request, saved, announced)
    if found and found.role in ("photos", "replace"):
        await run_in_threadpool(saved.scored, [found.file])


@router.post("/collages/{id}/actions")
def act(saved: Saved, action: Action) -> dict[str, Any]:
    """Answer with the collage as it then is, and the reason if the action was refused."""
    with saved.lock:
        page, refusal = saved.record.page if action.page is None else action.page, ""
        try:
            if action.key not in saved.record.keys:
                page = _do(saved, action, page)
        except Gone:
            raise
        except (ValueError, TypeError, ModelError) as error:
            refusal = why_refused(error)
        return state_of(saved, page) | {"refusal": refusal}


def _do(saved: SavedCollage, action: Action, page: int | None) -> int | None:
    """Return the id of the page to show."""
    record, tab, key = saved.record, action.tab, action.key
    has_seen_all = action.seen == record.revision or (tab == record.tab and action.seen >= record.since)
    if not (has_seen_all or action.kind in actions.BLIND):
        raise CollageError(STALE)
    match action.kind:
        case "look":
            saved.commit(page=page)
        case "dismiss":
            saved.commit(notices=[])
        case "drop":
            saved.commit(waiting=[])
        case "take":
            intake.take(saved, tab, key)
        case "samples" if not record.steps:
            intake.start_with_samples(saved, tab, key)
        case "undo" | "redo":
            saved.go(1 if action.kind == "redo" else -1, tab, key)
        case _:
            editor = saved.editor(page)
            if action.page not in (None, editor.current_page.id) and action.kind not in actions.BLIND:
                raise CollageError("That page is no longer there.")
            if action.kind == "shuffle":
                editor.adopt(saved.shuffled(page))
            elif action.kind == "adopt":
                name, found = pictures.alternatives(saved, editor)
                if name != action.value or not 0 <= (action.other or 0) < len(found):
                    raise CollageError("The page has changed since those layouts were found. Find some again.")
                editor.adopt_tiles(found[action.other or 0][0])
            else:
                actions.apply(editor, action)
            if editor.past:
                saved.step(editor.project, tab, key, page=editor.current_page.id)
            return editor.current_page.id
    return page


@router.get("/collages/{id}/pages/{page}")
def page_picture(saved: Saved, page: int, version: str, side: int) -> Response:
    editor = saved.editor(page)
    [now] = pictures.versions(editor.project, [editor.page])
    side = min(max(side, 16), pictures.PREVIEW_SIDE)
    data, kind = pictures.page_picture(saved, editor.project, editor.page, now, side)
    return Response(data, media_type=kind, headers=LASTING if now == version else None)


@router.post("/collages/{id}/pages/{page}/next-shuffle")
def prepare_shuffle(saved: Saved, page: int) -> None:
    with suppress(CollageError):  # the click will say why
        saved.shuffled(page)


@router.get("/collages/{id}/cover")
def cover(request: Request, id: str, revision: int) -> Response:
    """It is kept on disk, so that the start screen need not open every collage. `revision` only varies the address."""
    saved = _saved(request, id)
    name = f"cover-{saved.record.revision}"
    if not (saved.folder / name).exists():
        data, _ = pictures.encoded(saved.editor(None).project.preview(pictures.THUMBNAIL_SIDE).image[..., :3])
        with saved.writing():
            for older in saved.folder.glob("cover-*"):
                older.unlink()
            saved.locker.write(saved.name_of(name), data)
    return Response((saved.folder / name).read_bytes(), media_type="image/jpeg")


@router.get("/collages/{id}/looks/{group}/{name}")
def look(saved: Saved, group: str, name: str) -> Response:
    data, kind = pictures.encoded(looks.thumbnail(saved.editor(None).project, group, name))
    return Response(data, media_type=kind, headers=LASTING)


@router.get("/collages/{id}/pages/{page}/alternatives")
def alternatives(saved: Saved, page: int) -> dict[str, Any]:
    name, found = pictures.alternatives(saved, saved.editor(page))
    return {"name": name, "pictures": [picture for _, picture in found]}


@router.post("/collages/{id}/downloads")
def prepare_download(saved: Saved, kind: Annotated[str, Body(embed=True)]) -> dict[str, Any]:
    """Write the file first, so that a refusal is a message and not a broken download."""
    project = saved.editor(None).project
    is_bundle = kind == plans.BUNDLE[1:]
    kind = kind if is_bundle else kind_of(kind, project.design.full_size, project.design.profile)
    for older in saved.folder.glob("downloads/*"):
        with suppress(OSError):
            older.unlink()
    size = sum(photo.original.path.stat().st_size for photo in project.photos.values() if photo.original.path)
    saved.locker.store.check_room(size if is_bundle or project.is_book else 0)
    with saved.locker.draft() as (file, path):
        if is_bundle:
            plans.write_bundle(project.to_plan(), file)
        else:
            kind = write_pictures(project, kind, file)
        saved.locker.store.count(file.tell())
        file.close()
        name = f"{secrets.token_hex(8)}.{kind}"
        with saved.writing():
            os.replace(path, saved.locker.made(saved.name_of("downloads")) / name)
    return {"file": name, "warnings": [] if is_bundle else list(map(in_plain_words, project.warnings))}


@router.get("/collages/{id}/downloads/{name}")
def download(saved: Saved, name: str) -> Response:
    path = next((path for path in saved.folder.glob("downloads/*") if path.name == name), None)
    if path is None:
        raise Gone
    return FileResponse(path, filename=f"{'project' if path.suffix == plans.BUNDLE else 'collage'}{path.suffix}")
