"""The addresses behind the Rate page, and the study that it keeps."""

import functools
import io
import secrets
from typing import Annotated, Any, Literal

from fastapi import Depends, Request, Response
from pydantic import BaseModel, Field

from collage.apps.web import pictures
from collage.apps.web.routing import LASTING, desk_of, locker_of, opener, router_with_uploads
from collage.apps.web.state import in_plain_words
from collage.apps.web.work import File, Record, Upload, Work, file_of
from collage.errors import CollageError
from collage.lab import rating
from collage.lab.rating import Entry, Study
from collage.photos.album import ScoredPhoto
from collage.photos.samples import sample_photos
from scoring.vocabulary import ATTRIBUTES, GRADES, RANKED_CARRIERS

MOST_PHOTOS, MOST_ENTRIES = 2_000, 100_000
Share = Annotated[float, Field(ge=0, le=1)]


class StudyRecord(Record):
    seed: str = Field(default_factory=lambda: secrets.token_hex(8))  # of the blind pairs
    photos: dict[str, File] = {}  # by digest
    entries: list[Entry] = []
    rater: str = ""
    photo: str = ""


class SavedStudy(Work[StudyRecord]):
    record_type = StudyRecord

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.regions = functools.lru_cache(4)(lambda digest: rating.superpixels(self.photo(digest)))

    @property
    def study(self) -> Study:
        return Study(self.record.entries)

    def on_receiving(self, upload: Upload) -> dict[str, object]:
        self.scored_one(upload.file)  # refuses a file that is no photo
        return self.with_photos([upload.file])

    def with_photos(self, files: list[File]) -> dict[str, object]:
        photos = self.record.photos | {file.digest: file for file in files if file.digest not in self.record.photos}
        if len(photos) > MOST_PHOTOS:
            raise CollageError(f"A study takes up to {MOST_PHOTOS:,} photos. Export it, and start another.")
        return {"photos": photos}

    def photo(self, digest: str) -> ScoredPhoto:
        found = self.scored([self.record.photos[digest]])[0] if digest in self.record.photos else None
        if not isinstance(found, ScoredPhoto):
            raise CollageError("That photo is not in the study.")
        return found

    def pair(self, rater: str, digest: str, round: int) -> list[str]:
        return rating.blind_pair(f"{self.record.seed} {rater} {digest} {round}")


class Said(BaseModel):
    """Each names its rater and its photo. A vote names its `round` too, so that no pair is judged twice."""

    kind: Literal["look", "take", "samples", "collage", "grade", "attribute", "vote", "mark", "undo"]
    key: str = Field(max_length=60)
    rater: str | None = Field(None, max_length=60)
    photo: str = ""
    result: int = Field(0, ge=0, lt=len(RANKED_CARRIERS))
    value: str = ""
    on: bool = True
    round: int = 0
    point: tuple[Share, Share] = (0, 0)


router = router_with_uploads(SavedStudy, "study")
Saved = Annotated[SavedStudy, Depends(opener(SavedStudy, "study"))]


@router.delete("")
def discard(request: Request) -> None:
    desk_of(request).discard(locker_of(request), "study")


@router.post("/actions")
def act(request: Request, saved: Saved, said: Said) -> dict[str, Any]:
    with saved.lock:
        name, refusal = saved.record.rater if said.rater is None else said.rater, ""
        try:
            if said.key not in saved.record.keys:
                changes = {"rater": name, "photo": said.photo or saved.record.photo}
                changes |= _changes(request, saved, said, saved.study.spelling_of(name))  # type: ignore[arg-type]
                if saved.record.photos or "photos" in changes or name:
                    saved.commit(said.key, **changes)
        except CollageError as error:
            refusal = in_plain_words(error)
        return _state(saved) | {"refusal": refusal, "hasCollage": bool(desk_of(request).collage_ids(saved.locker))}


def _changes(request: Request, saved: SavedStudy, said: Said, rater: str) -> dict[str, object]:
    entries = saved.record.entries
    match said.kind:
        case "look" | "take":
            return {}
        case "samples":
            return saved.with_photos(saved.keep_samples(sample_photos()))
        case "collage":
            latest = desk_of(request).latest_collage(saved.locker)
            files = [file_of(photo) for photo in latest.editor(None).project.photos.values()] if latest else []
            return saved.with_photos(files) | {"digests": saved.record.digests | {file.digest for file in files}}
        case "undo":
            own = [at for at, entry in enumerate(entries) if entry.rater == rater]
            if not own:
                return {}
            last = own[-1]
            return {"entries": entries[:last] + entries[last + 1 :], "photo": entries[last].photo}
    if len(entries) >= MOST_ENTRIES:
        raise CollageError("The study is full. Export it, and start another.")
    saved.photo(said.photo)  # refuses one that is not in the study
    entry = _entry(saved, said, rater)
    return {"entries": [*entries, entry]} if entry else {}


def _entry(saved: SavedStudy, said: Said, rater: str) -> Entry | None:
    study, photo = saved.study, said.photo
    if said.kind == "grade" and said.value in GRADES:
        return Entry("grade", rater, photo, (RANKED_CARRIERS[said.result], said.value))
    if said.kind == "attribute" and said.value in ATTRIBUTES:
        ticked = set(study.attributes(rater, photo)) - {said.value} | ({said.value} if said.on else set())
        return Entry("attributes", rater, photo, tuple(name for name in ATTRIBUTES if name in ticked))
    if said.kind == "vote" and said.round == len(study.by(rater, photo, "vote", "tie")):
        pair = saved.pair(rater, photo, said.round)
        winner_first = pair[::-1] if said.value == "B" else pair
        return Entry("tie" if said.value == "same" else "vote", rater, photo, tuple(winner_first))
    return Entry("mark", rater, photo, said.point) if said.kind == "mark" else None


def _state(saved: SavedStudy) -> dict[str, Any]:
    record, study = saved.record, saved.study
    rater = study.spelling_of(record.rater)
    photo = record.photo if record.photo in record.photos else next(iter(record.photos), "")
    own = [entry for entry in record.entries if entry.rater == rater]
    grades, touched = study.grades(rater, photo), {entry.photo for entry in own}
    return {
        "rater": record.rater,
        "photo": photo,
        "photos": [{"id": id, "name": file.name, "done": id in touched} for id, file in record.photos.items()],
        "grades": [grades.get(carrier) for carrier in RANKED_CARRIERS],
        "attributes": study.attributes(rater, photo),
        "round": len(study.by(rater, photo, "vote", "tie")),
        "marks": str(hash(tuple(study.by(rater, photo, "mark")))),  # gives their picture a new address when they change
        "canUndo": bool(own),
        "tally": list(study.tally().items()),
        "choices": {"grades": list(GRADES), "attributes": ATTRIBUTES},
    }


@router.get("/photos/{digest}")
def picture(saved: Saved, digest: str, show: str = "source", rater: str = "", at: int = 0, round: int = 0) -> Response:
    """No address names a carrier, so that rating stays blind."""
    photo, rater = saved.photo(digest), saved.study.spelling_of(rater)
    if show == "marks":
        regions = saved.regions(digest)
        image = rating.marked_picture(photo, regions, saved.study.marks(rater, digest, regions))
    elif show in ("pair", "result"):
        names = saved.pair(rater, digest, round) if show == "pair" else RANKED_CARRIERS
        image = rating.halved_by(photo, names[at % len(names)])
    else:
        image = rating.small(photo)
    data, kind = pictures.encoded(image)
    return Response(data, media_type=kind, headers=LASTING if show in ("source", "result") else None)


@router.get("/export")
def export(saved: Saved) -> Response:
    saved.study.export(file := io.BytesIO(), saved.photo)
    headers = {"Content-Disposition": 'attachment; filename="ratings.zip"'}
    return Response(file.getvalue(), media_type="application/zip", headers=headers)
