"""A comparison of carriers over photos, as text, as CSV and as a record for JSON."""

import csv
import io
from statistics import fmean
from typing import Any

from collage.lab.report import as_text, damage_table, quality_record
from collage.lab.survey import Outcome, Survey

ALL_PHOTOS = "(mean)"  # stands for the photo in the summary's rows of the CSV


def record(survey: Survey) -> dict[str, Any]:
    photos = [
        {
            "photo": row.photo,
            "winner": row.winner,
            "predicted": row.predicted,
            "results": [{"carrier": outcome.carrier} | _figures(outcome) for outcome in row.outcomes],
        }
        for row in survey.rows
    ]
    return {"photos": photos, "summary": summary(survey), "skipped": list(map(str, survey.skipped))}


def summary(survey: Survey) -> list[dict[str, Any]]:
    """Return each carrier's mean figures, the best first. Those of "winner" and "predicted" are shares of photos."""
    means: list[dict[str, Any]] = []
    for outcomes in zip(*(row.outcomes for row in survey.rows), strict=True):
        figures = list(map(_figures, outcomes))
        mean = {name: round(fmean(each[name] for each in figures), 4) for name in figures[0]}
        means.append({"carrier": outcomes[0].carrier} | mean)
    return sorted(means, key=lambda mean: -mean["quality"])


def as_csv(survey: Survey) -> str:
    rows = [
        {"photo": as_text(row.photo, "./"), "carrier": outcome.carrier} | _figures(outcome)
        for row in survey.rows
        for outcome in row.outcomes
    ]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows + [{"photo": ALL_PHOTOS} | mean for mean in summary(survey)])
    return text.getvalue().removesuffix("\n")


def table(survey: Survey) -> str:
    """List one photo's results, or several photos' winners and then the summary."""
    if len(survey.rows) == 1:
        return damage_table((_label(outcome), outcome.damage) for outcome in survey.rows[0].outcomes)
    lines = [f"{'winner':10} {'predicted':10} photo"]
    lines += [f"{row.winner:10} {row.predicted:10} {row.photo}" for row in survey.rows]
    lines += ["", f"{'carrier':10} {'quality':>8} {'wins':>6} {'predicted':>10} {'ms':>7}"]
    for mean in summary(survey):
        shares = f"{mean['winner']:>6.0%} {mean['predicted']:>10.0%}"
        lines.append(f"{mean['carrier']:10} {mean['quality']:>8.3f} {shares} {1000 * mean['seconds']:>7.0f}")
    return "\n".join(lines)


def _figures(outcome: Outcome) -> dict[str, float]:
    marks = {mark: int(mark in outcome.marks) for mark in ("winner", "predicted")}
    return quality_record(outcome.damage) | {"seconds": round(outcome.seconds, 4)} | marks


def _label(outcome: Outcome) -> str:
    return f"{outcome.carrier} ({', '.join([f'{1000 * outcome.seconds:.0f} ms', *outcome.marks])})"
