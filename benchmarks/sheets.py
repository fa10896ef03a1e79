"""Contact sheets of the most damaged default results beside their sources: ``python -m benchmarks.sheets [KIT]``."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import typer
from PIL import Image, ImageDraw, ImageFont, ImageOps

import collage
from scoring.training.datasets import Sample, load

WIDTH, HEIGHT, LABEL, SPACING = 1500, 230, 22, 10  # of the sheet, and of each picture on it
WORST = 16
PHOTOS = 60  # of each set


class Case(NamedTuple):
    damage: float
    label: str
    source: Path
    result: np.ndarray


def fitted_alone(samples: list[Sample], size: str) -> Iterator[Case]:
    for sample in samples:
        fitted = collage.retarget(sample.path, size)
        yield Case(fitted.damage.total, fitted.carrier, sample.path, fitted.image)


def in_collages(samples: list[Sample], count: int, **options: object) -> Iterator[Case]:
    """Make collages of `count` photos each, and yield every cell."""
    for start in range(0, len(samples) - count + 1, count):
        paths = [sample.path for sample in samples[start : start + count]]
        result = collage.make(paths, **options)
        for cell in result.cells:
            x, y, width, height = cell.box
            picture = result.image[y : y + height, x : x + width].copy()
            yield Case(cell.damage.total, cell.carrier, paths[cell.photo], picture)


def contact_sheet(cases: list[Case]) -> Image.Image:
    """Set the pairs in lines, like words."""
    sheet = Image.new("RGB", (WIDTH, len(cases) * (HEIGHT + LABEL + SPACING)), "white")
    x = y = 0
    for case in cases:
        pictures = Image.open(case.source).convert("RGB"), Image.fromarray(case.result)
        source, result = (ImageOps.contain(picture, (2 * HEIGHT, HEIGHT)) for picture in pictures)
        if x + source.width + result.width + 4 > WIDTH:
            x, y = 0, y + HEIGHT + LABEL + SPACING
        label = f"{case.source.stem[-24:]}: {case.label}, damage {case.damage:.2f}"
        ImageDraw.Draw(sheet).text((x, y + 4), label, "black", ImageFont.load_default(14))
        sheet.paste(source, (x, y + LABEL))
        sheet.paste(result, (x + source.width + 4, y + LABEL))
        x += source.width + result.width + 3 * SPACING
    return sheet.crop((0, 0, WIDTH, y + HEIGHT + LABEL))


def main(
    kit: Annotated[Path, typer.Argument(exists=True, file_okay=False)] = Path("../shared"),
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to write in.")] = Path("out/sheets"),
    split: Annotated[str, typer.Option(help="Tune on validation; report on test.")] = "test",
) -> None:
    osie, duts, fddb, pets = (load(kit / "data", name, split) for name in ("osie", "duts", "fddb", "pets"))
    groups = [sample for sample in fddb if len(sample.faces) >= 3][:PHOTOS]
    scored = collage.score([sample.path for sample in duts[: 5 * PHOTOS]]).photos
    animals = [duts[photo.index] for photo in scored if photo.analysis.parsing["animal"].mean() > 0.1]
    mixed = [sample for trio in zip(osie[:PHOTOS], duts, fddb, strict=False) for sample in trio]
    sheets = {
        "story": fitted_alone(mixed, "story"),
        "banner": fitted_alone(mixed, "x-header"),
        "pets-in-a-grid": in_collages(pets[:PHOTOS], 6, size=(1800, 1200), layout="grid"),
        "other-animals": in_collages(animals, 6, size=(1800, 1200), layout="grid"),
        "groups-in-a-grid": in_collages(groups, 7, size=(1800, 1200), layout="grid"),
        "two-on-a-post": in_collages(mixed, 2, size="instagram"),
    }
    output.mkdir(parents=True, exist_ok=True)
    for name, cases in sheets.items():
        contact_sheet(sorted(cases, key=lambda case: -case.damage)[:WORST]).save(output / f"{name}.png")
        print(output / f"{name}.png")


if __name__ == "__main__":
    typer.run(main)
