"""Method selection, and our carriers beside their papers' results: ``python -m benchmarks.methods KIT``."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import typer
from PIL import Image, ImageOps

import collage
from benchmarks.common import Kit, load_yardstick, print_machine, print_table
from benchmarks.quality import MOST
from carriers import Damage
from carriers.backend.batch import each
from carriers.sizes import halved
from collage.lab.sheet import labelled_sheet
from scoring.training.datasets import Sample, load
from scoring.vocabulary import RANKED_CARRIERS

PUBLISHED = {"crop": "cr", "multiop": "multiop", "shiftmap": "sm", "seam": "sc", "sns": "sns", "warp": "warp"}
SETS = {"duts": MOST, "osie": MOST, "fddb": 100}
SHEETS, TILE = Path("out/sheets"), (320, 320)


def selection_rows(kit: Kit, samples: list[Sample]) -> Iterator[list[str]]:
    yardstick = load_yardstick(kit)

    def tried(sample: Sample) -> tuple[list[float], list[bool], int]:
        [photo] = collage.score([sample.path]).photos
        size = halved(photo.analysis.size)
        results = [collage.retarget(photo, size, carrier) for carrier in RANKED_CARRIERS]
        torn = []
        if sample.object_mask is not None:
            geometries = (yardstick.Geometry(result.source_xy(), photo.analysis.size) for result in results)
            torn = [geometry.subject(sample.objects() > 127)[0] == "torn" for geometry in geometries]
        chosen = RANKED_CARRIERS.index(photo.analysis.best_carrier(size[0] / size[1]))
        return [result.damage.total for result in results], torn, chosen

    damages, tears, chosen = zip(*each(tried, samples), strict=True)
    excess = np.array(damages) - np.min(damages, 1, keepdims=True)
    best, picks = Counter(excess.round(3).argmin(1).tolist()), Counter(chosen)
    answers = {f"`{name}`": [at] * len(samples) for at, name in enumerate(RANKED_CARRIERS)} | {"`select`": chosen}
    for at, (name, answer) in enumerate(answers.items()):
        mean = excess[range(len(samples)), answer].mean()
        torn = np.mean([own[pick] for own, pick in zip(tears, answer, strict=True) if own])
        shares = [f"{count[at] / len(samples):.0%}" if at < len(RANKED_CARRIERS) else "" for count in (best, picks)]
        yield [name, f"{mean:.3f}", f"{mean / excess.mean(0).min():.2f}", *shares, f"{torn:.1%}"]


def published_rows(folder: Path) -> Iterator[list[str]]:
    """Judge both results by `assess`, from their pixels. Also write them side by side."""
    for carrier, method in PUBLISHED.items():

        def pair(photo: Path, carrier: str = carrier, method: str = method) -> list[tuple[Image.Image, Damage]]:
            theirs = Image.open(photo / f"{method}.webp").convert("RGB")
            images = theirs, Image.fromarray(collage.retarget(photo / "src.webp", theirs.size, carrier).image)
            return list(zip(images, collage.assess_damage(photo / "src.webp", images), strict=True))

        pairs = list(each(pair, sorted(path for path in folder.iterdir() if path.is_dir())))
        qualities = np.array([[damage.quality for _, damage in both] for both in pairs])
        crops = np.sum([[max(d.crushed, d.torn / 10) < 0.001 for _, d in both] for both in pairs], 0)
        tiles = [
            (whose, f"quality {damage.quality:.2f}", np.asarray(ImageOps.contain(image, TILE)))
            for both in pairs
            for whose, (image, damage) in zip(("published", "ours"), both, strict=True)
        ]
        SHEETS.mkdir(parents=True, exist_ok=True)
        Image.fromarray(labelled_sheet(tiles)).save(SHEETS / f"published-{carrier}.png")
        wins = (qualities[:, 1] >= qualities[:, 0]).sum()
        yield [
            f"`{carrier}`",
            *(f"{mean:.2f}" for mean in qualities.mean(0)),
            f"{wins} of {len(pairs)}",
            *map(str, crops),
        ]


def main(kit: Kit, split: str = "test") -> None:
    print_machine()
    samples = [sample for name, count in SETS.items() for sample in load(kit / "data", name, split)[:count]]
    header = f"{len(samples)} photos", "excess damage", "over the best constant's", "is best", "is chosen", "torn"
    print_table(header, selection_rows(kit, samples))
    header = "RetargetMe", "published quality", "ours", "ours no worse", "plain crops, published", "ours"
    print_table(header, published_rows(kit / "data" / "retargetme"))


if __name__ == "__main__":
    typer.run(main)
