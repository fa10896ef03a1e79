"""A collage on the server, which is the one truth. Each step is a plan on disk, and undo goes back through them."""

import itertools
import threading
from dataclasses import replace
from datetime import datetime
from typing import Any

import cachetools

from collage.apps.web.work import File, Record, Upload, Work
from collage.errors import CollageError
from collage.photos import dates
from collage.photos.album import ScoredPhoto
from collage.photos.photo import Photo
from collage.project import plan_format, plans
from collage.project.editor import Editor
from collage.project.history import STEPS
from collage.project.project import Project

MOST_SIDECARS = 5_000


class CollageRecord(Record):
    revision: int = 0  # counts every change, undo included
    steps: list[int] = []  # the revisions that have a plan
    at: int = -1  # the place in those of the present one
    tab: str = ""  # the browser tab that made the latest changes,
    since: int = 0  # and the revision from which it made them all
    waiting: list[Upload] = []
    dates: dict[str, datetime] = {}  # from Takeout's sidecars, by their names
    notices: list[str] = []  # of the latest uploads, until they are dismissed
    page: int | None = None  # the id of the page that was shown last
    has_samples: bool = False
    title: str = ""
    photos: int = 0


class SavedCollage(Work[CollageRecord]):
    record_type = CollageRecord

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._project: Project | None = None
        self._shuffling = threading.Lock()
        self._shuffled: tuple[tuple[Project, int], Project] | None = None
        self._pictures: dict[File, Photo] = {}
        self.drawn = cachetools.LRUCache[Any, Any](64)  # pictures and alternatives, which `pictures.remembered` keeps

    @property
    def project(self) -> Project | None:
        with self.lock:
            if self._project is None and self.record.steps:
                self._project = self._load(self.record.steps[self.record.at])
            return self._project

    def editor(self, page: int | None) -> Editor:
        """Return an editor that is turned to the page of this id or, if that is gone, to the first."""
        project = self.project
        if project is None:
            raise CollageError("Add some photos first.")
        editor, ids = Editor(project), [each.id for each in project.pages]
        editor.page = ids.index(page) if page in ids else 0
        return editor

    def shuffled(self, page: int | None) -> Project:
        """Return the project with a page shuffled and planned. The browser asks for that ahead of the click."""
        editor = self.editor(page)
        asked = editor.project, editor.page
        with self._shuffling:
            if self._shuffled is None or self._shuffled[0] != asked:
                editor.shuffle()
                editor.project.warnings_at(editor.project.design, editor.page)  # plans the page, and keeps that
                self._shuffled = asked, editor.project
            return self._shuffled[1]

    def on_receiving(self, upload: Upload) -> dict[str, object]:
        return {"waiting": [*self.record.waiting, upload]}

    def note_sidecar(self, name: str, text: bytes) -> None:
        taken = dates.in_sidecar(text)
        with self.lock:
            if taken and len(self.record.dates) < MOST_SIDECARS:
                self.commit(dates=self.record.dates | {name: taken})

    def step(self, project: Project, tab: str, key: str, **changes: object) -> None:
        """Make a project the present one. It is on disk before anybody sees it."""
        record = self.record
        text = plans.to_json(project.to_plan(warps=False), lambda photo: (photo.name, photo.digest())).encode()
        self.locker.store.check_room(len(text))
        with self.writing():
            self.locker.write(self.name_of(f"steps/{record.revision + 1}.json"), text)
        steps = [*record.steps[: record.at + 1][-STEPS:], record.revision + 1]
        self._show(project, tab, key, steps=steps, at=len(steps) - 1, **changes)
        for dropped in set(record.steps) - set(steps):
            (self.folder / "steps" / f"{dropped}.json").unlink(missing_ok=True)

    def go(self, by: int, tab: str, key: str) -> None:
        """Undo, or redo."""
        at, editor = self.record.at + by, self.editor(None)
        if 0 <= at < len(self.record.steps):
            editor.adopt(self._load(self.record.steps[at]))  # which gives no id out twice
            self._show(editor.project, tab, key, at=at)

    def picture(self, file: File) -> Photo:
        """Return a photo that is not scored, such as a logo."""
        return self._pictures.setdefault(file, self.locker.photo(file.digest, file.name, file.turn))

    def project_of(self, plan: plan_format.Plan) -> Project:
        def file(stored: plan_format.File) -> File:
            return File(digest=stored.sha256, name=stored.path, turn=stored.turn)

        scored = self.scored(list(map(file, plan.photos.values())))
        faults = [str(photo) for photo in scored if not isinstance(photo, ScoredPhoto)]
        if faults:
            raise CollageError("\n".join(["The collage has photos that cannot be read.", *faults[:20]]))
        photos = {id: replace(photo, index=id) for id, photo in zip(plan.photos, scored, strict=True)}
        for id, stored in plan.photos.items():
            photos[id].original.taken_by_sidecar = stored.taken  # type: ignore[union-attr]
        background, logo = (self.picture(file(each)) if each else None for each in (plan.background, plan.logo))
        return Project.of(plan, photos, background, logo, self.machine)  # type: ignore[arg-type]

    def _load(self, revision: int) -> Project:
        return self.project_of(plan_format.parse((self.folder / "steps" / f"{revision}.json").read_bytes()))

    def _show(self, project: Project, tab: str, key: str, **changes: object) -> None:
        record, names = self.record, (photo.name.rpartition("/")[2] for photo in project.photos.values())
        title = project.design.title.partition("\n")[0] or ", ".join(itertools.islice(names, 2))
        since = record.since if tab == record.tab else record.revision
        summary = {"title": title, "photos": len(project.photos)}
        self.commit(key, revision=record.revision + 1, tab=tab, since=since, **summary, **changes)
        self._project = project
