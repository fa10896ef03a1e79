"""Every carrier beside liblqr, halving the width: ``python -m benchmarks.carrier_speed KIT``."""

import functools
import statistics
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import typer
from PIL import Image, ImageOps

import carriers
import scoring
from benchmarks.common import Kit, print_machine, print_table, spread, time_in_turns

PHOTO = "craft-beer.jpg"
SIZES = ((1024, 768), (1920, 1080), (4000, 3000))
METHODS = {f"`{name}`": {"carrier": name} for name in ["auto", *carriers.names()]}
METHODS["`seam`, exact"] = {"carrier": "seam", "exact": True}


def time_all(photo: Image.Image, size: tuple[int, int], repeats: int) -> dict[str, list[float]]:
    """Time planning and rendering, with the analysis given. ImageMagick's start-up and reading are subtracted."""
    image = np.asarray(ImageOps.fit(photo, size))
    analysis = scoring.analyse(image)
    halve = functools.partial(
        carriers.retarget,
        image,
        (size[0] // 2, size[1]),
        analysis.importance,
        faces=analysis.faces,
        bodies=analysis.components["bodies"],
        device="cpu",
    )
    with tempfile.TemporaryDirectory() as folder:
        Image.fromarray(image).save(file := Path(folder, "photo.ppm"))
        jobs = {
            "reading": lambda: subprocess.run(["convert", file, "null:"], check=True),
            "liblqr": lambda: subprocess.run(["convert", file, "-liquid-rescale", "50%x100%!", "null:"], check=True),
        }
        times = time_in_turns(jobs | {name: functools.partial(halve, **how) for name, how in METHODS.items()}, repeats)
    reading = statistics.median(times.pop("reading"))
    return times | {"liblqr": [taken - reading for taken in times["liblqr"]]}


def main(kit: Kit, repeats: int = 3, largest: bool = True) -> None:
    print_machine()
    source, sizes = Image.open(kit / "data" / "large" / PHOTO).convert("RGB"), SIZES if largest else SIZES[:-1]
    runs = [time_all(source, size, 1 if size == SIZES[-1] else repeats) for size in sizes]
    rows = []
    for name in runs[0]:
        speed_ups = [statistics.median(times["liblqr"]) / statistics.median(times[name]) for times in runs]
        rows.append([name, *(f"{spread(times[name])}, {up:.1f}×" for times, up in zip(runs, speed_ups, strict=True))])
    print_table(["ms, and speed over liblqr", *(f"{width}×{height}" for width, height in sizes)], rows)


if __name__ == "__main__":
    typer.run(main)
