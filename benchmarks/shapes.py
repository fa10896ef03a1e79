"""Shapes, piles and blends by the yardstick: ``python -m benchmarks.shapes KIT``."""

import dataclasses
import functools
from collections.abc import Iterator

import cachetools
import numpy as np
import typer

import collage
from benchmarks.common import Kit, load_yardstick, print_machine, print_table, spread, time_in_turns
from benchmarks.quality import Tally, albums
from collage.pages import outlines
from collage.pages.items import Placement
from collage.photos.album import ScoredPhoto
from scoring.training.datasets import Sample, load

SIZE, PHOTOS, ALBUMS = (1400, 1244), 26, 3
QUARTER = (0.2, 0.3)  # of its frame that a subject fills
SHAPES = ({"shape": "heart"}, {"shape": "circle"}, {"shape": "star"}, {"shape_text": "80"})


def shape_rows(kit: Kit, samples: list[Sample], scored: list[ScoredPhoto]) -> Iterator[list[str]]:
    for options in SHAPES:
        tally, fills, ratios = Tally(load_yardstick(kit)), [], []
        for start in range(0, min(len(samples) // PHOTOS, ALBUMS) * PHOTOS, PHOTOS):
            areas, filled = [], 0
            for cell in collage.make(scored[start : start + PHOTOS], SIZE, gap=4, **options).cells:
                sample, points = samples[start + cell.photo], cell.source_xy()
                tally.add(sample, points)
                x, y = np.rint(points[np.isfinite(points[..., 0])]).astype(int).T
                areas.append(len(x))
                filled += (sample.objects()[y, x] > 127).sum()
            fills.append(filled / sum(areas))
            ratios.append(max(areas) / min(areas))
        warped = tally.subjects["torn"] + tally.subjects["squeezed"]
        figures = f"{np.mean(tally.shown):.1%}", f"{min(tally.shown):.0%}", f"{warped} of {len(tally.shown)}"
        yield [*options.values(), *figures, f"{np.mean(fills):.2f}", f"{max(ratios):.1f}"]


def tossed(project: collage.Project, rng: np.random.Generator) -> collage.Project:
    """Return the same prints, each anywhere on the canvas."""
    items = []
    for item in project.pages[0].photo_items:
        size = item.placement.box[2:]
        corner = rng.random(2) * np.subtract(project.design.size, size)
        items.append(item.at(Placement(box=(*corner, *size), angle=item.placement.angle)))
    return project.with_pages(project.pages[0].with_photo_items(items))


def covered_share(project: collage.Project) -> float:
    points = np.stack(np.meshgrid(*(np.arange(2, side, 5) for side in project.design.size)), -1).astype(np.float32)
    seen = [outlines.seen_at(points, item.placement, [], 0, 200) for item in project.pages[0].photo_items]
    return float(np.max(seen, 0).mean())


def pile_rows(kit: Kit, split: str) -> Iterator[list[str]]:
    rng = np.random.default_rng(0)
    for name, layout in ("pile", "pile"), ("the same prints at random", "pile"), ("blend", "blend"):
        tally, covers, tilts = Tally(load_yardstick(kit)), [], []
        for samples, size in albums(kit, split, 24):
            project = collage.arrange([sample.path for sample in samples], size=size, layout=layout)
            project = project if name == layout else tossed(project, rng)
            for cell in project.render().cells:
                points = cell.source_xy()
                tally.add(samples[cell.photo], points if np.isfinite(points).any() else np.full((9, 9, 2), -1e4))
                tilts.append(abs(cell.placement.angle))
            covers.append(covered_share(project))
        shares = np.mean(tally.gaze), tally.share("whole"), np.mean(covers), min(covers)
        yield [name, *(f"{share:.1%}" for share in shares), f"{np.mean(tilts):.1f}°"]


def time_rows(scored: list[ScoredPhoto]) -> Iterator[list[str]]:
    def make(count: int, **options: str) -> None:
        unplanned = [dataclasses.replace(photo, warps=cachetools.LRUCache(4)) for photo in scored[:count]]
        collage.make(unplanned, SIZE, gap=4, **options)

    for options in *SHAPES[::3], {"layout": "pile"}, {"layout": "blend"}:
        jobs = {count: functools.partial(make, count, **options) for count in (PHOTOS, 200)}
        yield [*options.values(), *map(spread, time_in_turns(jobs, 2).values())]


def main(kit: Kit, split: str = "test", parts: str = "shapes piles times") -> None:
    print_machine()
    every = load(kit / "data", "duts", split)
    if "shapes" in parts:
        samples = [sample for sample in every if QUARTER[0] <= (sample.objects() > 127).mean() <= QUARTER[1]]
        scored = collage.score([sample.path for sample in samples[: ALBUMS * PHOTOS]]).photos
        header = "shape", "subjects shown", "least", "warped", "filled by subjects", "largest / smallest cell, at most"
        print_table(header, shape_rows(kit, samples, scored))
    if "piles" in parts:
        header = "mixed albums", "gaze hidden", "faces whole", "canvas covered", "least", "mean tilt"
        print_table(header, pile_rows(kit, split))
    if "times" in parts:
        scored = collage.score([sample.path for sample in every[:200]]).photos
        print_table(["ms at 1400×1244", f"{PHOTOS} photos", "200 photos"], time_rows(scored))


if __name__ == "__main__":
    typer.run(main)
