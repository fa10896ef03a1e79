"""Scores as text for people and as records for programs."""

from collections.abc import Sequence
from typing import Any

import numpy as np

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
