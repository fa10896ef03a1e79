"""Scores as text for people and as records for programs."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from carriers import Damage
from carriers.curve import LOG_CHANGES
from collage.album import Scored


def score_record(photo: Scored) -> dict[str, Any]:
    analysis = photo.analysis
    curve = np.stack([analysis.aspect * np.exp(LOG_CHANGES), analysis.loss_curve], 1)
    return {
        "photo": photo.name,
        "size": list(analysis.size),
        "retargetability": round(analysis.retargetability, 4),
        "faces": np.rint(analysis.faces).astype(int).tolist(),
        "loss_curve": curve.round(4).tolist(),
    }


def score_table(photos: Sequence[Scored]) -> str:
    rows = [f"{'retargetability':>15}  {'faces':>5}  {'size':>11}  photo"]
    for photo in photos:
        analysis = photo.analysis
        size = "{}x{}".format(*analysis.size)
        rows.append(f"{analysis.retargetability:>15.2f}  {len(analysis.faces):>5}  {size:>11}  {photo.name}")
    return "\n".join(rows)


def damage_record(name: str, damage: Damage) -> dict[str, Any]:
    parts = {"quality": damage.quality, "damage": damage.total, **asdict(damage)}
    del parts["unwanted"]  # no report involves a mask
    return {"result": name} | {part: round(value, 4) for part, value in parts.items()}


def damage_table(results: Iterable[tuple[str, Damage]]) -> str:
    columns = list(damage_record("", Damage()))[1:]
    rows = ["".join(f"{column:>9}" for column in columns) + "  result"]
    for name, damage in results:
        record = damage_record(name, damage)
        rows.append("".join(f"{record[column]:>9.3f}" for column in columns) + f"  {name}")
    return "\n".join(rows)
