"""`assess` against RetargetMe's votes: ``python -m benchmarks.assessment KIT``. Also fits `damage.DISLIKES`."""

import json

import numpy as np
import typer
from scipy.optimize import minimize
from scipy.stats import kendalltau, sem

import collage
from benchmarks.common import Kit, print_machine, print_table
from carriers.measure.damage import DISLIKES


def fit_weights(parts: np.ndarray, votes: np.ndarray) -> np.ndarray:
    """Fit a logistic model of which of two results wins, each pair weighted by its margin of votes."""
    differences = (parts[:, :, None] - parts[:, None]).reshape(-1, parts.shape[-1])
    margins = np.maximum(votes[:, :, None] - votes[:, None], 0).ravel()

    def loss(weights: np.ndarray) -> float:
        return np.average(np.logaddexp(0, differences @ weights), weights=margins) + 1e-4 * weights @ weights

    return minimize(loss, np.ones(parts.shape[-1]), bounds=[(0, None)] * parts.shape[-1]).x


def main(kit: Kit) -> None:
    print_machine()
    folder = kit / "data" / "retargetme"
    labels = {name: entry["votes"] for name, entry in json.loads((folder / "labels.json").read_bytes()).items()}
    methods = sorted(next(iter(labels.values())))
    damages = [
        list(
            collage.assess_damage(folder / name / "src.webp", [folder / name / f"{method}.webp" for method in methods])
        )
        for name in labels
    ]
    parts = np.array([[[getattr(damage, part) for part in DISLIKES] for damage in photo] for photo in damages])
    votes = np.array([[photo[method] for method in methods] for photo in labels.values()])
    others = [np.arange(len(votes)) != photo for photo in range(len(votes))]
    scores = {
        "quality, weights fitted on the other photos": [
            -own @ fit_weights(parts[rest], votes[rest]) for own, rest in zip(parts, others, strict=True)
        ],
        "the carriers' total damage, nothing fitted": [[-damage.total for damage in photo] for photo in damages],
        "each method's mean votes on the other photos": [votes[rest].mean(0) for rest in others],
    }
    taus = {name: [kendalltau(*pair)[0] for pair in zip(found, votes, strict=True)] for name, found in scores.items()}
    rows = [[name, f"{np.mean(values):.2f}", f"{sem(values):.2f}"] for name, values in taus.items()]
    print_table(["ranking by", "mean Kendall τ", "standard error"], rows)
    weights = fit_weights(parts, votes)
    print("Weights on all photos:", dict(zip(DISLIKES, (weights / weights[0]).round(1).tolist(), strict=True)))


if __name__ == "__main__":
    typer.run(main)
