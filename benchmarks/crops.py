"""Many photos to three crop sizes, beside libvips' attention crop: ``python -m benchmarks.crops KIT``."""

import statistics
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import typer

import collage
from benchmarks.common import Kit, load_yardstick, print_machine, print_table, scratch, spread, time_in_turns
from benchmarks.inputs import album
from benchmarks.peers import vips_crops, vips_source_xy
from benchmarks.quality import Tally
from scoring.training.datasets import load

SIZE_SETS = {"web": [(400, 400), (640, 800), (1200, 630)], "posts": [(1080, 1080), (1080, 1350), (1600, 900)]}


def speed_rows(photos: list[Path], folder: Path, repeats: int) -> Iterator[list[str]]:
    def ours(sizes: list, cache: bool) -> None:
        list(collage.retarget_many(photos, sizes, folder / "ours", cache=cache))

    for sizes in SIZE_SETS.values():
        jobs = {
            "libvips": lambda sizes=sizes: vips_crops(photos, sizes, folder),
            "new": lambda sizes=sizes: ours(sizes, cache=False),
            "seen": lambda sizes=sizes: ours(sizes, cache=True),
        }
        peer, *others = time_in_turns(jobs, repeats).values()
        ratios = [f"{spread(times)}, **{statistics.median(times) / statistics.median(peer):.2f}**" for times in others]
        yield [", ".join(f"{width}×{height}" for width, height in sizes), spread(peer), *ratios]


def damage_rows(kit: Path) -> Iterator[list[str]]:
    methods = {
        "libvips attention": vips_source_xy,
        "`auto`": lambda path, size: collage.retarget(path, size).source_xy(),
        "`crop`": lambda path, size: collage.retarget(path, size, "crop").source_xy(),
    }
    samples, yardstick, peer = load(kit / "data", "osie", "test"), load_yardstick(kit), 0.0
    for name, fit in methods.items():
        damages = []
        for size in SIZE_SETS["web"]:
            tally = Tally(yardstick)
            for sample in samples:
                tally.add(sample, fit(sample.path, size))
            damages.append(np.mean(tally.gaze))
        peer = peer or np.mean(damages)
        yield [name, *(f"{damage:.1%}" for damage in damages), f"{np.mean(damages) / peer:.2f}"]


def main(kit: Kit, count: int = 100, repeats: int = 1) -> None:
    print_machine()
    with scratch() as folder:
        header = f"ms for {count} photos, and **over libvips**", "libvips", "new photos", "analysed before"
        print_table(header, speed_rows(album(kit, count), folder, repeats))
        print_table(["gaze damage", "1:1", "4:5", "1.9:1", "mean, over libvips'"], damage_rows(kit))


if __name__ == "__main__":
    typer.run(main)
