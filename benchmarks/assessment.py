"""`assess` against people's votes and known edits: ``python -m benchmarks.assessment KIT``. Also fits `DISLIKES`."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np
import typer
from PIL import Image, ImageEnhance
from scipy.optimize import minimize
from scipy.stats import kendalltau, sem

import collage
from benchmarks.common import Kit, print_machine, print_table
from carriers import Damage
from carriers.backend.batch import each
from carriers.measure.damage import DISLIKES
from scoring.training.datasets import Sample, load

PARTS = ("lost", "squeezed", "crushed", "shrunk", "faces", "framing", "lines", "edges", "torn")  # the fit may drop any
# RetargetMe has hardly a result that tears a subject, so its votes cannot say how much that matters.
LEAST_TORN = DISLIKES["torn"]
PHOTOS = 100
SHEARS = (0.04, 0.12)  # of the photo's side
RECOLOURINGS: dict[str, Callable[[Image.Image], Image.Image]] = {
    "25% brighter": lambda image: ImageEnhance.Brightness(image).enhance(1.25),
    "black and white": lambda image: image.convert("L").convert("RGB"),
}


def fit_weights(parts: np.ndarray, votes: np.ndarray) -> np.ndarray:
    """Return the weights of `PARTS` that best correlate with the votes within each photo. That of "lost" is 1."""
    parts, votes = parts - parts.mean(1, keepdims=True), votes - votes.mean(1, keepdims=True)

    def loss(others: np.ndarray) -> float:
        harm = parts @ np.append(1, others)
        correlations = (harm * votes).sum(1) / np.linalg.norm(harm, axis=1) / np.linalg.norm(votes, axis=1)
        return correlations.mean() + 1e-3 * others @ others

    bounds = [(LEAST_TORN if part == "torn" else 0, None) for part in PARTS[1:]]
    return np.append(1, minimize(loss, np.ones(len(bounds)), bounds=bounds).x)


def print_agreement(folder: Path) -> None:
    labels = {name: entry["votes"] for name, entry in json.loads((folder / "labels.json").read_bytes()).items()}
    methods = sorted(next(iter(labels.values())))

    def assessed(name: str) -> list[Damage]:
        results = [folder / name / f"{method}.webp" for method in methods]
        return list(collage.assess_damage(folder / name / "src.webp", results))

    damages = list(each(assessed, list(labels)))
    parts = np.array([[[getattr(damage, part) for part in PARTS] for damage in photo] for photo in damages])
    votes = np.array([[photo[method] for method in methods] for photo in labels.values()])
    others = [np.arange(len(votes)) != photo for photo in range(len(votes))]
    scores = {
        "quality, parts chosen and weighted on the other photos": [
            -own @ fit_weights(parts[rest], votes[rest]) for own, rest in zip(parts, others, strict=True)
        ],
        "the carriers' total damage, nothing fitted": [[-damage.total for damage in photo] for photo in damages],
        "each method's mean votes on the other photos": [votes[rest].mean(0) for rest in others],
    }
    taus = {name: [kendalltau(*pair)[0] for pair in zip(found, votes, strict=True)] for name, found in scores.items()}
    rows = [[name, f"{np.mean(values):.2f}", f"{sem(values):.2f}"] for name, values in taus.items()]
    print_table(["ranking by", "mean Kendall τ", "standard error"], rows)
    print("Weights on all photos:", dict(zip(PARTS, fit_weights(parts, votes).round(2).tolist(), strict=True)), "\n")


def edit_effects(sample: Sample, seed: int) -> list[float]:
    """Return what a shear through the subject, and then each recolouring, takes off the quality of a clean crop."""
    rng, image, mask = np.random.default_rng(seed), sample.image(), sample.objects() > 127
    turns = (0, 1, 2) if seed % 2 else (1, 0, 2)  # so that half of the shears are vertical
    turned, (y, x) = image.transpose(turns), np.median(np.argwhere(mask.transpose(turns[:2])), 0).astype(int)
    width, shear = round(0.65 * turned.shape[1]), round(rng.uniform(*SHEARS) * turned.shape[1])
    left = int(np.clip(x - width // 2, 0, turned.shape[1] - width))
    moved = left + shear if left + shear + width <= turned.shape[1] else left - shear
    clean = turned[:, left : left + width]
    sheared = np.vstack([clean[:y], turned[y:, moved : moved + width]])
    crop, sheared = (Image.fromarray(version.transpose(turns)) for version in (clean, sheared))
    versions = [crop, sheared, *(recolour(crop) for recolour in RECOLOURINGS.values())]
    unedited, *edited = (damage.quality for damage in collage.assess_damage(sample.path, versions))
    return [unedited - quality for quality in edited]


def edit_rows(samples: list[Sample]) -> Iterator[tuple[str, str]]:
    shears, *recolourings = np.array(list(each(edit_effects, samples, range(len(samples))))).T
    yield "prefers the clean crop to the sheared one by 0.1", f"{np.mean(shears >= 0.1):.0%}"
    for name, changes in zip(RECOLOURINGS, np.abs(recolourings), strict=True):
        yield f"change of quality, {name}: mean, and most", f"{changes.mean():.3f}, {changes.max():.3f}"


def main(kit: Kit, split: str = "test") -> None:
    print_machine()
    cv2.setNumThreads(1)
    print_agreement(kit / "data" / "retargetme")
    print_table([f"{PHOTOS} photos of DUTS", "result"], edit_rows(load(kit / "data", "duts", split)[:PHOTOS]))


if __name__ == "__main__":
    typer.run(main)
