"""What the method lab keeps, and its downloads."""

from typing import Annotated, Any

from fastapi import Depends, Response

import collage
from carriers.sizes import Size, fit_within
from collage.apps.limits import check_canvas
from collage.apps.web.routing import opener, router_with_uploads
from collage.apps.web.work import File, Record, Upload, Work
from collage.errors import CollageError
from collage.lab.comparison import TILE_SIDE, Comparison
from collage.lab.report import damage_record
from collage.photos.album import Progress, no_progress
from collage.photos.samples import sample_photos
from collage.render.encoding import encode

_UPRIGHT = {"1:3": 1 / 3, "1:2": 1 / 2, "9:16": 9 / 16, "2:3": 2 / 3, "3:4": 3 / 4, "1:1": 1.0}
# Those, and then each on its side, from the narrowest to the widest.
RATIOS = _UPRIGHT | {":".join(name.split(":")[::-1]): 1 / ratio for name, ratio in reversed(_UPRIGHT.items())}
MOST_OWN = 20  # uploaded photos; older ones give way


class LabRecord(Record):
    own: list[File] = []
    photo: File | None = None
    ratio: str = "2:3"
    importance: str = "fused"
    assessed: dict[str, Any] = {}  # of another tool's result for `photo`


class SavedLab(Work[LabRecord]):
    record_type = LabRecord
    _latest: tuple[Any, Comparison] | None = None

    def on_receiving(self, upload: Upload) -> dict[str, object]:
        if upload.role == "result" and self.record.photo:
            result = self.locker.photo(upload.file.digest, upload.file.name)
            [damage] = collage.assess_damage(self.scored_one(self.record.photo), [result], **dict(self.machine))
            return {"assessed": damage_record(upload.file.name, damage), "digests": self.record.digests}
        self.scored_one(upload.file)  # refuses a file that is no photo
        own = list(dict.fromkeys([upload.file, *self.record.own]))
        digests = (self.record.digests - {file.digest for file in own[MOST_OWN:]}) | {upload.file.digest}
        return {"own": own[:MOST_OWN], "photo": upload.file, "assessed": {}, "digests": digests}

    def choose(self, file: File) -> None:
        """A collage's photo is only borrowed, so that discarding the collage deletes it."""
        with self.lock:
            self.commit(photo=file, assessed={})

    def forget_deleted(self) -> None:
        with self.lock:
            photo = self.record.photo
            if photo and not self.locker.path_of(photo.digest).exists():
                self.commit(photo=None, assessed={})
                self._latest = None

    def samples(self) -> list[File]:
        return self.keep_samples(sample_photos())

    def comparison(self, progress: Progress = no_progress) -> Comparison:
        """Return every carrier's result for the present settings, at the size of the screen."""
        self.forget_deleted()
        record = self.record
        if record.photo is None:
            raise CollageError("Choose a photo first.")
        photo = self.scored_one(record.photo)
        asked, latest = (record.photo, record.ratio, record.importance), self._latest
        if latest is None or latest[0] != asked:
            size = cut_to(fit_within(photo.analysis.size, TILE_SIDE), record.ratio)
            found = collage.compare(photo, size, importance=record.importance, progress=progress, **dict(self.machine))
            latest = self._latest = asked, found
        return latest[1]


def cut_to(size: Size, ratio: str) -> Size:
    """Return the largest size of this shape that fits in another."""
    return max(1, min(size[0], round(size[1] * RATIOS[ratio]))), max(1, min(size[1], round(size[0] / RATIOS[ratio])))


router = router_with_uploads(SavedLab, "lab")
Saved = Annotated[SavedLab, Depends(opener(SavedLab, "lab"))]


@router.get("/results/{name}.png")
def download(saved: Saved, name: str) -> Response:
    """Return the sheet, or a carrier's result: the very warp that is shown, drawn at the photo's own resolution."""
    comparison = saved.comparison()
    trial = next((trial for trial in comparison.trials if trial.carrier == name), None)
    size = cut_to(comparison.photo.analysis.size, saved.record.ratio)
    check_canvas(size)
    image = comparison.full_size(trial, size) if trial else comparison.image
    headers = {"Content-Disposition": f'attachment; filename="{trial.carrier if trial else "sheet"}.png"'}
    return Response(encode(image, "png"), media_type="image/png", headers=headers)
