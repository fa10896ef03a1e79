"""Scores as text for people and as records for programs."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from carriers import Damage
from carriers.measure.curve import LOG_CHANGES
from collage.photos.album import ScoredPhoto
from scoring.vocabulary import ATTRIBUTES, KEPT_SHARES, RANKED_CARRIERS

HARDEST, EASIEST = 0.0, 0.75  # scores in (HARDEST, EASIEST] suit testing a new method, as Tang et al. found


def suits_testing(photo: ScoredPhoto) -> bool:
    return HARDEST < photo.analysis.retargetability <= EASIEST


def score_record(photo: ScoredPhoto) -> dict[str, Any]:
    analysis = photo.analysis
    curve = np.stack([analysis.aspect * np.exp(LOG_CHANGES), analysis.loss_curve], 1)
    return {
        "photo": photo.name,
        "size": list(analysis.size),
        "retargetability": round(analysis.retargetability, 4),
        "carrier": analysis.suggested_carriers[0],
        "faces": np.rint(analysis.faces).astype(int).tolist(),
        "heads": np.rint(analysis.heads).astype(int).tolist(),
        "lettering": np.rint(analysis.lettering).astype(int).tolist(),
        "subjects": [{"kind": each.kind, "box": np.rint(each.box).astype(int).tolist()} for each in analysis.subjects],
        "attributes": _rounded(analysis.attributes),
        "predicted_damage": {
            side: {
                str(share): _rounded(dict(zip(RANKED_CARRIERS, row, strict=True)))
                for share, row in zip(KEPT_SHARES, rows, strict=True)
            }
            for side, rows in zip(("long_side", "short_side"), analysis.predicted_damage.tolist(), strict=True)
        },
        "loss_curve": curve.round(4).tolist(),
    }


def score_table(photos: Sequence[ScoredPhoto]) -> str:
    width = max([len("photo"), *(len(photo.name) for photo in photos)])
    rows = [f"retargetability  {'carrier':8}  faces  {'photo':{width}}  attributes"]
    for photo in photos:
        analysis = photo.analysis
        present = " ".join(name for name, probability in analysis.attributes.items() if probability > 0.5)
        figures = f"{analysis.retargetability:>15.2f}  {analysis.suggested_carriers[0]:8}  {len(analysis.faces):>5}"
        rows.append(f"{figures}  {photo.name:{width}}  {present}".rstrip())
    return "\n".join(rows)


def score_csv(photos: Sequence[ScoredPhoto]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["photo", "width", "height", "retargetability", "carrier", "faces", *ATTRIBUTES])
    for record in map(score_record, photos):
        figures = record["retargetability"], record["carrier"], len(record["faces"])
        writer.writerow([as_text(record["photo"], "./"), *record["size"], *figures, *record["attributes"].values()])
    return text.getvalue().removesuffix("\n")


def as_text(cell: str, prefix: str = "'") -> str:
    """Keep a spreadsheet from taking a cell for a formula. The prefix "./" leaves a path meaning the same."""
    return prefix + cell if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _rounded(values: dict[str, float]) -> dict[str, float]:
    return {name: round(value, 4) for name, value in values.items()}


def quality_record(damage: Damage) -> dict[str, float]:
    """Return the quality, and what each part takes off it."""
    return _rounded({"quality": damage.quality} | damage.deductions)


def damage_record(name: str, damage: Damage) -> dict[str, Any]:
    return {"result": name} | quality_record(damage)


def damage_table(results: Iterable[tuple[str, Damage]]) -> str:
    columns = list(quality_record(Damage()))
    rows = ["".join(f"{column:>9}" for column in columns) + "  result"]
    for name, damage in results:
        quality, *deductions = quality_record(damage).values()
        parts = "".join(f"{-part:>9.3f}" if part >= 0.0005 else f"{'.':>9}" for part in deductions)
        rows.append(f"{quality:>9.3f}{parts}  {name}")
    return "\n".join(rows)
