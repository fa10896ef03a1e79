"""The shipped model against human labels, and its time: ``python -m benchmarks.scoring_quality KIT``."""

import statistics
from collections.abc import Iterator

import cv2
import numpy as np
import typer
from PIL import Image
from scipy.stats import spearmanr

import collage
import scoring
from benchmarks.common import Kit, load_yardstick, print_machine, print_table, time_in_turns
from benchmarks.faces import large_enough, match
from benchmarks.quality import MOST, Tally
from benchmarks.saliency import fixation_map, similarities
from carriers.sizes import halved
from scoring.training.datasets import SETS, Sample, draw_polygons, load

ScoredPhoto = list[tuple[Sample, scoring.Analysis]]
Row = tuple[str, str]


def gaze_rows(kit: Kit, osie: ScoredPhoto) -> Iterator[Row]:
    found = [similarities(a.importance, fixation_map(s.fixations, a.aspect))["CC"] for s, a in osie]
    yield "importance against OSIE gaze, CC", f"{np.mean(found):.3f}"
    alone = [similarities(a.components["gaze"], fixation_map(s.fixations, a.aspect))["CC"] for s, a in osie]
    yield "its gaze component alone", f"{np.mean(alone):.3f}"
    for carrier in "auto", "crop":
        tally = Tally(load_yardstick(kit))
        for sample, analysis in osie:
            tally.add(sample, collage.retarget(sample.path, halved(analysis.size), carrier).source_xy())
        correlation = spearmanr([analysis.retargetability for _, analysis in osie], tally.gaze)[0]
        yield f"retargetability against the gaze damage of `{carrier}` at half size, Spearman", f"{correlation:.2f}"


def face_rows(photos: ScoredPhoto) -> Iterator[Row]:
    hits, real, greys = [], [], []
    for sample, analysis in photos:
        height = analysis.size[1] / max(analysis.size)
        found, true = match(sample.faces, analysis.faces / (analysis.size * 2), height)
        hits += found.tolist()
        real += true.tolist()
        grey = Image.open(sample.path).convert("L")
        for x, y, w, h in sample.faces[large_enough(sample.faces, height)] * (analysis.size * 2):
            greys.append(np.mean(grey.crop((x + w / 4, y + h / 4, x + 3 * w / 4, y + 3 * h / 4))))
    yield f"faces at least 5% of the long side tall ({len(hits)}): found", f"{np.mean(hits):.1%}"
    yield "the same: precision", f"{np.mean(real):.1%}"
    darkest = np.array(greys) <= np.percentile(greys, 20)
    yield "the darkest fifth of those faces, by pixel value: found", f"{np.mean(np.array(hits)[darkest]):.1%}"


def subject_rows(coco: ScoredPhoto, street: ScoredPhoto) -> Iterator[Row]:
    """Say how much denser the importance is on a kind of subject than over its whole photo."""
    masks = {thing: [(s.outline(thing, (40, 40)), a) for s, a in coco] for thing in ("person", "animal", "food")}
    masks["street text"] = [(draw_polygons(s.text, (40, 40)), a) for s, a in street]
    for name, pairs in masks.items():
        ratios = [a.importance[mask > 0].mean() / a.importance.mean() for mask, a in pairs if mask.any()]
        yield f"importance on {name} over the photo's mean, median of {len(ratios)} photos", f"{np.median(ratios):.1f}×"


def class_rows(scored: dict[str, ScoredPhoto]) -> Iterator[Row]:
    for name in "actions", "scenes":
        right = [max(scores := getattr(a, name), key=scores.get) == s.category for s, a in scored[name]]
        yield f"{name} named correctly", f"{np.mean(right):.0%}"
    empty = [a.components["action"].max() for s, a in scored["coco"] if not s.outline("person", (40, 40)).any()]
    yield "peak of the action map on COCO photos without people, mean", f"{np.mean(empty):.3f}"


def time_rows(scored: dict[str, ScoredPhoto]) -> Iterator[Row]:
    every = [sample for photos in scored.values() for sample, _ in photos]
    groups = {"all sets": every[:: len(every) // 100], "crowds": [sample for sample, _ in scored["eyecrowd"][:16]]}
    for name, samples in groups.items():
        images = [sample.image() for sample in samples]
        times = time_in_turns(
            {name: lambda images=images: [scoring.analyse(image, device="cpu") for image in images]}, 3
        )[name]
        yield f"all of scoring, ms a photo on one core, {name}", f"{1000 * statistics.median(times) / len(images):.0f}"


def main(kit: Kit, split: str = "test") -> None:
    print_machine()
    cv2.setNumThreads(1)
    scored = {}
    for name in SETS:
        samples = load(kit / "data", name, split)[:MOST]
        analyses = [photo.analysis for photo in collage.score([sample.path for sample in samples]).photos]
        scored[name] = list(zip(samples, analyses, strict=True))
    rows = [
        *gaze_rows(kit, scored["osie"]),
        *face_rows(scored["fddb"] + scored["eyecrowd"]),
        *subject_rows(scored["coco"], scored["icdar2015"]),
        *class_rows(scored),
        *time_rows(scored),
    ]
    print_table(["measure", "result"], rows)


if __name__ == "__main__":
    typer.run(main)
