"""Damage by human labels, on photos left out of training: ``python -m benchmarks.quality KIT``."""

import functools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Annotated

import numpy as np
import typer
from PIL import Image

import collage
from benchmarks.common import Kit, load_yardstick, print_machine, print_table
from benchmarks.peers import grid_shape, vips_source_xy
from benchmarks.photocollage_peer import photocollage_source_xy
from carriers.sizes import Size, halved
from scoring.training.datasets import Sample, load

CANVASES = ((1800, 1200), (1400, 1400), (1080, 1920))
MOST = 400  # single photos of each set
ALBUM_SETS = ("osie", "eyecrowd", "fddb")


@dataclass
class Tally:
    """The yardstick's verdicts on many retargeted photos."""

    yardstick: ModuleType
    gaze: list[float] = field(default_factory=list)
    faces: Counter[str] = field(default_factory=Counter)
    subjects: Counter[str] = field(default_factory=Counter)
    shown: list[float] = field(default_factory=list)  # the share of each subject
    fill: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))  # by data set
    spliced: int = 0

    def add(self, sample: Sample, source_xy: np.ndarray) -> None:
        size = Image.open(sample.path).size
        geometry = self.yardstick.Geometry(source_xy, size)
        self.spliced += geometry.spliced
        self.fill[sample.dataset].append(geometry.blank)
        if sample.object_mask is not None:
            state, shown = geometry.subject(sample.objects() > 127)
            self.subjects[state] += 1
            self.shown.append(shown)
        if sample.fixations is not None:
            self.gaze.append(geometry.gaze_damage(sample.fixations * size))
        if sample.faces is not None:
            self.faces += geometry.faces(sample.faces * (size * 2))

    def share(self, state: str) -> float:
        return self.faces[state] / self.faces.total()


def albums(kit: Path, split: str, count: int) -> Iterator[tuple[list[Sample], Size]]:
    """Yield albums of 5 to 20 photos, a third from each set, with a canvas for each."""
    rng = np.random.default_rng(0)
    sets = [load(kit / "data", name, split) for name in ALBUM_SETS]
    for index in range(count):
        orders = [rng.permutation(len(samples)) for samples in sets]
        turns = [(place + index) % 3 for place in range(rng.integers(5, 21))]
        yield [sets[turn][orders[turn][place // 3]] for place, turn in enumerate(turns)], CANVASES[index % 3]


def album_rows(kit: Path, split: str, count: int) -> Iterator[list[str]]:
    def ours(layout: str) -> Callable[[list[Path], Size], list[np.ndarray]]:
        return lambda paths, size: [cell.source_xy() for cell in collage.make(paths, size, layout).cells]

    def vips(paths: list[Path], size: Size) -> list[np.ndarray]:
        return [vips_source_xy(path, grid_shape(len(paths), size)[1:]) for path in paths]

    methods = {"ours": ours("auto"), "ours, `--layout grid`": ours("grid")}
    methods |= {"libvips grid": vips, "PhotoCollage, least cropping of 200 shuffles": photocollage_source_xy}
    for name, make in methods.items():
        tally, ratios, blanks = Tally(load_yardstick(kit)), [], []
        for samples, size in albums(kit, split, count):
            cells = make([sample.path for sample in samples], size)
            for sample, cell in zip(samples, cells, strict=True):
                tally.add(sample, cell)
            areas = [np.isfinite(cell[..., 0]).sum() for cell in cells]
            ratios.append(max(areas) / min(areas))
            blanks.append(1 - sum(areas) / np.prod(size))
        shares = np.mean(tally.gaze), 1 - tally.share("whole"), np.mean(blanks)
        yield [name, *(f"{share:.2%}" for share in shares), f"{np.median(ratios):.2f}"]


def story(size: Size) -> Size:
    return 360, 640


def banner(size: Size) -> Size:
    return 750, 250


def single_rows(kit: Path, split: str, carriers: list[str]) -> Iterator[list[str]]:
    def ours(carrier: str) -> Callable[[Path, Size], np.ndarray]:
        return lambda path, size: collage.retarget(path, size, carrier).source_xy()

    samples = [sample for name in ("osie", "fddb", "duts") for sample in load(kit / "data", name, split)[:MOST]]
    methods = [(f"`{name}`", ours(name), halved) for name in carriers]
    methods += [("libvips attention", vips_source_xy, halved)]
    methods += [("centre crop", functools.partial(vips_source_xy, crop="centre"), halved)]
    methods += [("`auto`, 9:16", ours("auto"), story), ("`auto`, 3:1", ours("auto"), banner)]
    for name, fit, shape in methods:
        tally = Tally(load_yardstick(kit))
        for sample in samples:
            tally.add(sample, fit(sample.path, shape(Image.open(sample.path).size)))
        misshapen = (tally.subjects["torn"] + tally.subjects["squeezed"]) / tally.subjects.total()
        shares = np.mean(tally.gaze), np.mean(tally.fill["osie"]), tally.share("whole"), np.mean(tally.fill["fddb"])
        yield [name, *(f"{share:.1%}" for share in (*shares, misshapen)), f"{tally.spliced} of {len(samples)}"]


def main(
    kit: Kit,
    split: Annotated[str, typer.Option(help="Tune on validation; report on test.")] = "test",
    album_count: int = 24,
    carrier: Annotated[list[str] | None, typer.Option(help="Carriers to halve photos with.")] = None,
) -> None:
    print_machine()
    if album_count:
        header = "mixed albums", "gaze damage", "faces not whole", "blank", "largest / smallest cell"
        print_table(header, album_rows(kit, split, album_count))
    header = "half the long side", "OSIE gaze damage", "fill", "FDDB faces whole", "fill"
    header += "DUTS subjects torn or squeezed", "spliced"
    print_table(header, single_rows(kit, split, carrier or ["auto", "crop"]))


if __name__ == "__main__":
    typer.run(main)
