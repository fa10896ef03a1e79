"""The two papers' labelling tools: grades, blind pairs and marked superpixels."""

import csv
import io
import itertools
import random
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import PurePosixPath
from typing import BinaryIO, Literal, NamedTuple

import numpy as np
from PIL import Image

import carriers
from carriers.render.resample import resize
from carriers.retargeting import fit
from carriers.sizes import fit_within, halved
from collage.lab.report import as_text
from collage.photos.album import ScoredPhoto
from collage.project.archives import add_file
from collage.render.encoding import encode

SIDE = 640
SUPERPIXELS = 120
MARKS = (0, 255, 128)  # in the order that clicks go through them


class Entry(NamedTuple):
    """One thing that a rater said of a photo, which is named by its digest. Later entries override earlier ones.

    What is `said` is a carrier and its grade; all the attributes; the winner and the loser; two carriers that tie; or
    the x and y, in fractions, of a click on a region.
    """

    kind: Literal["grade", "attributes", "vote", "tie", "mark"]
    rater: str
    photo: str
    said: tuple[str | float, ...]


class Study(NamedTuple):
    """All that people have said, in order."""

    entries: Sequence[Entry]

    def spelling_of(self, name: str) -> str:
        """Training takes names that differ in letter case for one rater, so the first spelling stands."""
        name = " ".join(name.split()) or "anonymous"
        return next((entry.rater for entry in self.entries if entry.rater.casefold() == name.casefold()), name)

    def by(self, rater: str, photo: str, *kinds: str) -> list[tuple[str | float, ...]]:
        return [entry.said for entry in self.entries if entry[1:3] == (rater, photo) and entry.kind in kinds]

    def grades(self, rater: str, photo: str) -> dict[str, str]:
        return {str(carrier): str(grade) for carrier, grade in self.by(rater, photo, "grade")}

    def attributes(self, rater: str, photo: str) -> list[str]:
        return [str(name) for said in self.by(rater, photo, "attributes")[-1:] for name in said]

    def marks(self, rater: str, photo: str, regions: np.ndarray) -> np.ndarray:
        """Each click steps its region from 0 to 1, to 0.5, and back to 0."""
        points = np.reshape(np.array(self.by(rater, photo, "mark"), float), (-1, 2))
        columns, rows = (points * regions.shape[::-1]).astype(int).clip(0, np.subtract(regions.shape[::-1], 1)).T
        clicks = np.bincount(regions[rows, columns], minlength=regions.max() + 1)
        return np.array(MARKS, np.uint8)[clicks % len(MARKS)][regions]

    def tally(self) -> dict[str, tuple[float, int]]:
        """Return each carrier's wins and comparisons, the most successful first. A tie is half a win."""
        wins, shown = Counter[str](), Counter[str]()
        for kind, _, _, said in self.entries:
            for name, halves in zip(said, {"vote": (2, 0), "tie": (1, 1)}.get(kind, ()), strict=False):
                wins[str(name)] += halves
                shown[str(name)] += 1
        ranked = sorted(shown, key=lambda name: -wins[name] / shown[name])
        return {name: (wins[name] / 2, shown[name]) for name in ranked}

    def export(self, file: BinaryIO, photo_of: Callable[[str], ScoredPhoto]) -> None:
        """Write a ZIP archive of what training reads: ratings.csv with its photos, and masks laid out as ECSSD's."""
        photos = {digest: photo_of(digest) for digest in dict.fromkeys(entry.photo for entry in self.entries)}
        stems = dict(zip(photos, _file_names(photo.name for photo in photos.values()), strict=True))
        raters = list(dict.fromkeys(entry.rater for entry in self.entries))
        # The extension is there to be cut off, so that a dot in a rater's name stays.
        folders = dict(zip(raters, _file_names(f"{rater}.x" for rater in raters), strict=True))
        grades, pairs = [], []
        for rater, digest in dict.fromkeys(entry[1:3] for entry in self.entries):
            attributes = " ".join(self.attributes(rater, digest)) or "none"
            for carrier, grade in self.grades(rater, digest).items():
                grades.append((rater, f"images/{stems[digest]}.jpg", carrier, grade, attributes, photos[digest].name))
        for kind, rater, digest, said in self.entries:
            if kind in ("vote", "tie"):
                verdict = (*said, "") if kind == "vote" else ("", "", " ".join(map(str, said)))
                pairs.append((rater, f"{stems[digest]}.jpg", *verdict, photos[digest].name))
        with zipfile.ZipFile(file, "w") as archive:
            add_file(archive, "ratings.csv", _csv(("rater", "photo", "carrier", "grade", "attributes", "file"), grades))
            add_file(archive, "pairs.csv", _csv(("rater", "photo", "winner", "loser", "tied", "file"), pairs))
            for digest, photo in photos.items():
                stem, picture = stems[digest], encode(small(photo), "jpg")
                add_file(archive, f"images/{stem}.jpg", picture)
                markers = [rater for rater in raters if self.by(rater, digest, "mark")]
                if not markers:
                    continue
                regions = superpixels(photo)
                masks = {rater: self.marks(rater, digest, regions) for rater in markers}
                for rater, mask in masks.items():
                    add_file(archive, f"marks/{folders[rater]}/{stem}.png", _png(mask))
                add_file(archive, f"ecssd/images/{stem}.jpg", picture)
                add_file(archive, f"ecssd/masks/{stem}.png", _png(np.rint(np.mean(list(masks.values()), 0))))


def small(photo: ScoredPhoto) -> np.ndarray:
    return resize(photo.original.working_copy().rgb, fit_within(photo.analysis.size, SIDE))


def halved_by(photo: ScoredPhoto, carrier: str) -> np.ndarray:
    """Return the photo with its long side halved, which is what people grade."""
    image = small(photo)
    size = halved((image.shape[1], image.shape[0]))
    return fit(photo.analysis.content(image), size, carrier).image


def blind_pair(seed: str) -> list[str]:
    return random.Random(seed).sample(carriers.names(), 2)


def superpixels(photo: ScoredPhoto) -> np.ndarray:
    from skimage.segmentation import slic

    return np.asarray(slic(small(photo), SUPERPIXELS, compactness=12, sigma=1))


def marked_picture(photo: ScoredPhoto, regions: np.ndarray, marks: np.ndarray) -> np.ndarray:
    from skimage.segmentation import find_boundaries

    strength = 0.65 * marks[..., None] / 255
    picture = small(photo) * (1 - strength) + strength * (255, 96, 0)
    picture[find_boundaries(regions, mode="inner")] += 60
    return picture.clip(0, 255).astype(np.uint8)


def _file_names(names: Iterable[str]) -> list[str]:
    """Return each name's stem as every system can store it, and unlike the others in any letter case."""
    found: dict[str, str] = {}
    for name in names:
        stem = re.sub(r"[^\w ().,-]|^[. -]|[. ]$", "_", PurePosixPath(name).stem[:100]) or "photo"
        numbered = (f"{stem}-{number}" if number > 1 else stem for number in itertools.count(1))
        unique = next(each for each in numbered if each.casefold() not in found)
        found[unique.casefold()] = unique
    return list(found.values())


def _png(mask: np.ndarray) -> bytes:
    Image.fromarray(mask.astype(np.uint8)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def _csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    cells = [[as_text(str(cell)) for cell in row] for row in rows]
    csv.writer(text := io.StringIO(), quoting=csv.QUOTE_ALL).writerows([header, *cells])
    return text.getvalue()
