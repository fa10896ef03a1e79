"""Read people's ratings of retargeted photos, and say how far the raters agree."""

import re
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import numpy as np
from scipy.stats import rankdata

from scoring.tables import read_table
from scoring.vocabulary import ATTRIBUTES, GRADES, RANKED_CARRIERS

COLUMNS = ("rater", "photo", "carrier", "grade")


class RatingsError(ValueError):
    """The ratings file cannot be used. The message names the line."""


@dataclass(frozen=True)
class Ratings:
    """`grades` is (photos, raters, carriers) and `ticks` is (photos, raters, attributes). NaN means not given."""

    photos: list[Path]
    grades: np.ndarray
    ticks: np.ndarray

    @property
    def mean_grades(self) -> np.ndarray:
        return np.ma.masked_invalid(self.grades).mean(1).filled(np.nan)

    @property
    def attributes(self) -> np.ndarray:
        """The majority's verdict: 1, -1, or 0 for a tie or no verdict."""
        return np.sign(np.nansum(self.ticks - 0.5, 1))


def read_ratings(path: Path) -> Ratings:
    """Read a CSV file with a header. Photos are relative to it."""
    rows = _rows(path)
    photos, raters = (list(dict.fromkeys(row[key] for row in rows.values())) for key in ("photo", "rater"))
    photo_at, rater_at = ({name: index for index, name in enumerate(names)} for names in (photos, raters))
    grades = np.full((len(photos), len(raters), len(RANKED_CARRIERS)), np.nan)
    ticks = np.full((len(photos), len(raters), len(ATTRIBUTES)), np.nan)
    for line, row in rows.items():
        where, at = f"{path.name}, line {line}", (photo_at[row["photo"]], rater_at[row["rater"]])
        carrier = RANKED_CARRIERS.index(_one_of(row["carrier"], RANKED_CARRIERS, where))
        grade = _one_of(row["grade"], GRADES, where)
        if not (path.parent / row["photo"]).is_file():
            raise RatingsError(f"{where}: there is no photo at {path.parent / row['photo']}.")
        if not np.isnan(grades[*at, carrier]) and grades[*at, carrier] != GRADES[grade]:
            raise RatingsError(f"{where}: this rater gave this photo and carrier another grade on an earlier line.")
        grades[*at, carrier] = GRADES[grade]
        listed = [name for name in re.split(r"[\s,;|]+", row.get("attributes", "")) if name]
        if listed:
            named = [_one_of(name, (*ATTRIBUTES, "none"), where) for name in listed]
            ticks[at] = np.fmax(ticks[at], np.isin(ATTRIBUTES, named))
    return Ratings([path.parent / photo for photo in photos], grades, ticks)


def _rows(path: Path) -> dict[int, dict[str, str]]:
    """Return the rows that are not empty, by line number."""
    try:
        header, lines = read_table(path, "rater")
    except ValueError as error:
        raise RatingsError(str(error)) from error
    wrong = [name for name in COLUMNS if name not in header]
    if wrong:
        raise RatingsError(f"{path.name}: the first line must name each of these columns once: {', '.join(wrong)}.")
    rows = {number: dict(zip_longest(header, line, fillvalue="")) for number, line in lines.items()}
    if not rows:
        raise RatingsError(f"{path.name} has no ratings.")
    for number, row in rows.items():
        if row.get(""):
            raise RatingsError(f"{path.name}, line {number}: {row['']!r} is in a column that has no name.")
        empty = [name for name in COLUMNS if not row[name]]
        if empty:
            raise RatingsError(f"{path.name}, line {number}: the {empty[0]} is missing.")
        row["rater"], row["photo"] = row["rater"].casefold(), Path(row["photo"].replace("\\", "/")).as_posix()
    return rows


def _one_of(value: str, choices: tuple[str, ...] | dict[str, float], where: str) -> str:
    if value.lower() not in choices:
        raise RatingsError(f"{where}: {value!r} is not one of {', '.join(choices)}.")
    return value.lower()


def kendalls_w(grades: np.ndarray) -> float:
    """Return the concordance of raters (rows) over items (columns), corrected for ties. NaN if all is tied."""
    ranks = rankdata(grades, axis=1) - (grades.shape[1] + 1) / 2
    spread = len(ranks) * (ranks**2).sum()
    return float((ranks.sum(0) ** 2).sum() / spread) if spread else np.nan


def ridit(scores: np.ndarray, group: np.ndarray) -> tuple[float, float]:
    """Return a group's mean ridit against all the scores, where 0.5 is no effect, and its 95% half-interval."""
    ridits = (rankdata(scores) - 0.5) / len(scores)
    return float(ridits[group].mean()), float(1.96 / np.sqrt(12 * group.sum()))


def report(ratings: Ratings) -> str:
    """Say how far raters agree on each photo's results, and how each attribute bears on retargetability."""
    concordances = []
    for grades in ratings.grades:
        grades = grades[:, np.isfinite(grades).any(0)]
        complete = grades[np.isfinite(grades).all(1)]
        found = kendalls_w(complete) if min(complete.shape) > 1 else np.nan
        if not np.isnan(found):
            concordances.append(found)
    lines = [
        f"{len(ratings.photos)} photos, {ratings.grades.shape[1]} raters, {np.isfinite(ratings.grades).sum()} grades."
    ]
    if concordances:
        lines.append(f"Kendall's W: mean {np.mean(concordances):.3f} over {len(concordances)} photos.")
    else:
        lines.append("Kendall's W needs a photo whose results two raters graded, not all alike.")
    scores = np.nanmax(ratings.mean_grades, 1)
    for name, group in zip(ATTRIBUTES, (ratings.attributes > 0).T, strict=True):
        if group.any():
            mean, interval = ridit(scores, group)
            lines.append(f"Ridit of {name}: {mean:.3f} ± {interval:.3f} ({group.sum()} photos)")
    return "\n".join(lines)
