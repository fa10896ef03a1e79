"""Placements in fixed templates, and the time of layout alone: ``python -m benchmarks.layouts KIT``."""

import functools
import math
from collections.abc import Iterator

import numpy as np
import typer

import collage
from benchmarks.common import Kit, load_yardstick, print_machine, print_table, spread, time_in_turns
from benchmarks.quality import ALBUM_SETS, Tally
from collage.options import templates
from collage.options.layouts import LAYOUTS
from collage.photos.album import ScoredPhoto
from scoring.training.datasets import Sample, load

COUNTS = (12, 50, 500)
SIZE, ROUNDS = (900, 600), 8
MIXED_SHAPES = ("pinwheel", "magazine", "gallery", "patchwork", "windmill", "wall")
PLACEMENTS = {f"`{name}`": {"placement": name} for name in ("optimal", "greedy", "blind")}
PLACEMENTS["as given, blind to shape too"] = {"order": "given"}


def placement_rows(kit: Kit, samples: list[Sample], scored: list[ScoredPhoto]) -> Iterator[list[str]]:
    for placement, options in PLACEMENTS.items():
        rng, tally, damages, thirds = np.random.default_rng(0), Tally(load_yardstick(kit)), [], []
        for name in MIXED_SHAPES * ROUNDS:
            chosen = rng.choice(len(samples), count := len(templates.built_in()[name]), replace=False)
            analyses = [scored[at].analysis for at in chosen]
            cells = collage.make([scored[at] for at in chosen], SIZE, name, **options).cells
            for at, cell in zip(chosen, cells, strict=True):
                tally.add(samples[at], cell.source_xy())
                damages.append(cell.damage.total)
            changes = [abs(math.log(c.box[2] / c.box[3] / a.aspect)) for c, a in zip(cells, analyses, strict=True)]
            ranked = np.take(changes, np.argsort([analysis.retargetability for analysis in analyses]))
            thirds.append([ranked[: round(count / 3)].mean(), ranked[-round(count / 3) :].mean()])
        shares = np.mean(tally.gaze), 1 - tally.share("whole"), np.mean(damages)
        yield [placement, *(f"{share:.1%}" for share in shares), *(f"{np.exp(x):.2f}×" for x in np.mean(thirds, 0))]


def time_rows(scored: list[ScoredPhoto]) -> Iterator[list[str]]:
    rng = np.random.default_rng(0)
    albums = {count: [scored[at] for at in np.resize(rng.permutation(len(scored)), count)] for count in COUNTS}
    for layout in LAYOUTS:
        jobs = {count: functools.partial(collage.arrange, album, layout=layout) for count, album in albums.items()}
        yield [f"`{layout}`", *map(spread, time_in_turns(jobs, 3).values())]


def main(kit: Kit, split: str = "test") -> None:
    print_machine()
    samples = [sample for name in ALBUM_SETS for sample in load(kit / "data", name, split)]
    scored = collage.score([sample.path for sample in samples]).photos
    print_table(["ms", *(f"{count} photos" for count in COUNTS)], time_rows(scored))
    header = "placement", "gaze damage", "faces not whole", "own damage", "least retargetable third", "most"
    print_table(header, placement_rows(kit, samples, scored))


if __name__ == "__main__":
    typer.run(main)
