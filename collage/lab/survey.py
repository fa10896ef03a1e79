"""Compare carriers on many photos, keeping the figures and writing the pictures as they come."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from carriers import Damage
from collage.lab.comparison import carrier_names, compare
from collage.options import MachineOptions, RetargetOptions
from collage.photos.album import Progress, ScoredPhoto, Skipped, files_of, score_all
from collage.photos.sources import expand
from collage.project import destinations
from collage.render import encoding


class Outcome(NamedTuple):
    """One carrier on one photo."""

    carrier: str
    damage: Damage
    seconds: float
    marks: list[str]


class Row(NamedTuple):
    photo: str
    winner: str
    predicted: str
    outcomes: list[Outcome]


class Survey(NamedTuple):
    rows: list[Row]
    skipped: list[Skipped]
    written: list[Path]


@dataclass(frozen=True)
class Files:
    """Where the sheets go, which are numbered if there are several, and the folder for results at full size."""

    sheet: Path | None
    folder: Path | None
    overwrite: bool

    def sheets(self, count: int) -> list[Path]:
        return destinations.numbered(self.sheet, count) if self.sheet else []

    def results(self, photos: Sequence[ScoredPhoto], carriers: Sequence[str]) -> dict[tuple[int, str], Path]:
        """Return the path of each photo's result by each carrier. Numbers keep photos of the same name apart."""
        if not self.folder:
            return {}
        stems = [f"{number:0{len(str(len(photos)))}}-{Path(each.name).stem}" for number, each in enumerate(photos, 1)]
        return {(at, name): self.folder / f"{stem}-{name}.png" for at, stem in enumerate(stems) for name in carriers}


def survey(
    photos: Iterable[Path],
    size: str,
    carriers: list[str] | None,
    files: Files,
    progress: Progress,
    machine: dict[str, Any],
) -> Survey:
    """Write all of the files, or none."""
    names, pixels, sources = carrier_names(carriers), RetargetOptions.checked(size=size).size, expand(photos)
    if files.sheet:
        encoding.kind_of(files.sheet.suffix)
        destinations.check(files.sheets(len(sources)), files_of(sources), overwrite=files.overwrite)
    scored, skipped = score_all(sources, MachineOptions.checked(**machine), progress)
    sheets, results = files.sheets(len(scored)), files.results(scored, names)
    if files.folder:
        destinations.make_folder(files.folder)
    rows, paths = [], [*sheets, *results.values()]
    with destinations.writing(paths, files_of(sources), overwrite=files.overwrite) as drafts:
        for at, photo in enumerate(scored):
            found = compare(photo, pixels, carriers=names, **machine)
            if sheets:
                drafts.write(sheets[at], found.encode(sheets[at].suffix))
            for trial in found.trials if results else ():
                drafts.write(results[at, trial.carrier], encoding.encode(found.full_size(trial), "png"))
            outcomes = [Outcome(each.carrier, each.damage, each.seconds, found.marks(each)) for each in found.trials]
            rows.append(Row(photo.name, found.winner, found.predicted, outcomes))
            progress("Comparing", len(rows), len(scored))
    return Survey(rows, skipped, paths)
