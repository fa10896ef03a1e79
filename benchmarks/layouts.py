"""Placements in fixed templates, and the time of layout alone: ``python -m benchmarks.layouts KIT``."""

import functools
from collections.abc import Iterator
from dataclasses import replace
from unittest import mock

import numpy as np
import typer

import collage
from benchmarks.common import Kit, load_yardstick, print_machine, print_table, spread, time_in_turns
from benchmarks.quality import ALBUM_SETS, MOST, Tally
from carriers.measure.curve import loss_curve
from collage.options import templates
from collage.options.layouts import LAYOUTS
from collage.photos.album import ScoredPhoto
from scoring.training.datasets import Sample, load

COUNTS = (12, 50, 500)
SIZE, ROUNDS = (900, 600), 8
MIXED_SHAPES = ("pinwheel", "magazine", "gallery", "patchwork", "windmill", "wall")
SUBJECT_SET = "duts"


def with_crop_curve(photo: ScoredPhoto) -> ScoredPhoto:
    """Return the photo with the exact curve of cropping, and nothing from the retargetability network."""
    curve = loss_curve(photo.analysis.content(photo.original.small_copy().rgb))
    return replace(photo, analysis=replace(photo.analysis, loss_curve=curve))


def filled(kit: Kit, samples: list[Sample], scored: list[ScoredPhoto], **options: str) -> tuple[Tally, float]:
    """Fill the templates from these photos. Return the yardstick's verdicts, and our own mean damage."""
    rng, tally, damages = np.random.default_rng(0), Tally(load_yardstick(kit)), []
    for name in MIXED_SHAPES * ROUNDS:
        chosen = rng.choice(len(samples), len(templates.built_in()[name]), replace=False)
        cells = collage.make([scored[at] for at in chosen], SIZE, name, **options).cells
        for at, cell in zip(chosen, cells, strict=True):
            tally.add(samples[at], cell.source_xy())
            damages.append(cell.damage.total)
    return tally, np.mean(damages)


def placement_row(kit: Kit, samples: list[Sample], scored: list[ScoredPhoto], **options: str) -> list[float]:
    """Return the subjects' share lost in albums of those, and the mixed albums' other figures."""
    first = [sample.dataset for sample in samples].index(SUBJECT_SET)
    mixed, damage = filled(kit, samples[:first], scored[:first], **options)
    subjects, _ = filled(kit, samples[first:], scored[first:], **options)
    return [1 - np.mean(subjects.shown), 1 - mixed.share("whole"), np.mean(mixed.gaze), damage]


def placement_rows(kit: Kit, samples: list[Sample], scored: list[ScoredPhoto]) -> Iterator[list[str]]:
    row = functools.partial(placement_row, kit, samples)
    found = {"`optimal`, by exact damage": row(scored)}
    with mock.patch("collage.layout.problem.FEW_CELLS", 0):
        found["by each photo's curve"] = row(scored)
        found["by its exact crop curve, without the network"] = row(list(map(with_crop_curve, scored)))
    found |= {f"`{name}`": row(scored, placement=name) for name in ("average", "greedy", "blind")}
    for name, figures in found.items():
        ratios = np.divide(figures, found["`average`"])
        yield [name, *(f"{share:.1%} ({ratio:.2f})" for share, ratio in zip(figures, ratios, strict=True))]


def time_rows(scored: list[ScoredPhoto]) -> Iterator[list[str]]:
    rng = np.random.default_rng(0)
    albums = {count: [scored[at] for at in np.resize(rng.permutation(len(scored)), count)] for count in COUNTS}
    for layout in LAYOUTS:
        jobs = {count: functools.partial(collage.arrange, album, layout=layout) for count, album in albums.items()}
        yield [f"`{layout}`", *map(spread, time_in_turns(jobs, 3).values())]


def main(kit: Kit, split: str = "test") -> None:
    print_machine()
    samples = [sample for name in (*ALBUM_SETS, SUBJECT_SET) for sample in load(kit / "data", name, split)[:MOST]]
    scored = collage.score([sample.path for sample in samples]).photos
    print_table(["ms", *(f"{count} photos" for count in COUNTS)], time_rows(scored))
    header = "placement", "subjects lost", "faces not whole", "gaze damage", "own damage"
    print_table(header, placement_rows(kit, samples, scored))


if __name__ == "__main__":
    typer.run(main)
