"""The two papers' labelling tools: grades, blind pairs and marked superpixels."""

import csv
import io
import random
import zipfile
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from PIL import Image

import carriers
from carriers.render.resample import resize
from carriers.retargeting import fit
from carriers.sizes import fit_within, halved
from collage.errors import CollageError
from collage.lab.report import as_text
from collage.photos.album import ScoredPhoto
from collage.render.encoding import encode

SIDE = 640
SUPERPIXELS = 120
MOST_PHOTOS = 500


@dataclass
class Study:
    """What people have said so far. It keeps a small copy of each photo, under a name made from its content."""

    photos: dict[str, bytes] = field(default_factory=dict)
    grades: dict[tuple[str, str, str], tuple[str, str]] = field(default_factory=dict)
    votes: list[tuple[str, str, str, str]] = field(default_factory=list)
    marks: dict[str, np.ndarray] = field(default_factory=dict)

    def grade(self, rater: str, photo: ScoredPhoto, grades: Mapping[str, str], attributes: Sequence[str]) -> None:
        """Record a grade for each carrier's result, and all the attributes that the photo has."""
        for carrier, grade in grades.items():
            self.grades[_rater(rater), self._keep(photo), carrier] = grade, " ".join(attributes) or "none"

    def vote(self, rater: str, photo: ScoredPhoto, winner: str, loser: str) -> None:
        self.votes.append((_rater(rater), self._keep(photo), winner, loser))

    def tally(self) -> dict[str, tuple[int, int]]:
        """Return each carrier's wins and comparisons, the most successful first."""
        wins, shown = Counter(vote[2] for vote in self.votes), Counter(name for v in self.votes for name in v[2:])
        return {name: (wins[name], shown[name]) for name in sorted(shown, key=lambda name: -wins[name] / shown[name])}

    def mark(self, photo: ScoredPhoto, regions: np.ndarray, x: float, y: float) -> None:
        """Step the superpixel at these fractions from 0 to 1, to 0.5, and back to 0."""
        marks = self.marks.setdefault(self._keep(photo), np.zeros(regions.shape, np.uint8))
        at = tuple(min(max(int(share * side), 0), side - 1) for share, side in zip((y, x), regions.shape, strict=True))
        marks[regions == regions[at]] = {0: 255, 255: 128, 128: 0}[int(marks[at])]

    def marked_picture(self, photo: ScoredPhoto, regions: np.ndarray) -> np.ndarray:
        from skimage.segmentation import find_boundaries

        marks = self.marks.get(_name(photo), np.zeros(regions.shape))[..., None] / 255
        picture = small(photo) * (1 - 0.65 * marks) + 0.65 * marks * (255, 96, 0)
        picture[find_boundaries(regions, mode="inner")] += 60
        return picture.clip(0, 255).astype(np.uint8)

    def export(self) -> bytes:
        """Return a ZIP archive of what training reads: ratings.csv with its photos, and masks laid out as ECSSD's."""
        with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
            grades = [(rater, f"images/{name}", carrier, *said) for (rater, name, carrier), said in self.grades.items()]
            archive.writestr("ratings.csv", _csv(("rater", "photo", "carrier", "grade", "attributes"), grades))
            archive.writestr("pairs.csv", _csv(("rater", "photo", "winner", "loser"), self.votes))
            for name, data in self.photos.items():
                archive.writestr(f"images/{name}", data)
            for name, marks in self.marks.items():
                Image.fromarray(marks).save(mask := io.BytesIO(), "PNG")
                archive.writestr(f"ecssd/images/{name}", self.photos[name])
                archive.writestr(f"ecssd/masks/{name.removesuffix('.jpg')}.png", mask.getvalue())
        return file.getvalue()

    def _keep(self, photo: ScoredPhoto) -> str:
        name = _name(photo)
        if name not in self.photos:
            if len(self.photos) >= MOST_PHOTOS:
                raise CollageError(f"A study holds at most {MOST_PHOTOS} photos. Export it, and reload the page.")
            self.photos[name] = encode(small(photo), "jpg")
        return name


def small(photo: ScoredPhoto) -> np.ndarray:
    return resize(photo.original.working_copy().rgb, fit_within(photo.analysis.size, SIDE))


def halved_by(photo: ScoredPhoto, carrier: str) -> np.ndarray:
    """Return the photo with its long side halved, which is what people grade."""
    image = small(photo)
    size = halved((image.shape[1], image.shape[0]))
    return fit(photo.analysis.content(image), size, carrier).image


def blind_pair() -> list[str]:
    return random.sample(carriers.names(), 2)


def superpixels(photo: ScoredPhoto) -> np.ndarray:
    from skimage.segmentation import slic

    return np.asarray(slic(small(photo), SUPERPIXELS, compactness=12, sigma=1))


def _name(photo: ScoredPhoto) -> str:
    return f"{photo.original.digest()[:16]}.jpg"


def _rater(name: str) -> str:
    return as_text(" ".join(name.split()) or "anonymous")


def _csv(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL).writerows([header, *rows])
    return text.getvalue()
