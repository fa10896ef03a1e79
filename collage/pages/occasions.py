"""Put a book's photos in order, and tell where one occasion ends and the next begins."""

import itertools
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath

from collage.options.text import tidy
from collage.photos import dates
from collage.photos.album import ScoredPhoto
from collage.text.dates import span_in_words

# In hours, by judgement: a night, the next day, and the same week.
NIGHT, NEXT_DAY, WEEK = 7, 36, 7 * 24
FEW = 2  # photos that are no occasion of their own, if one is a day away
CROWDED = 9  # photos on a page, past which the days of a trip are joined
_NAMELESS = re.compile(r"dcim|camera( roll| uploads)?|\d{3}[a-z_]\w{4}|photos?|pictures|images|downloads|desktop|tmp.*")


@dataclass(frozen=True)
class Occasion:
    """`folder` is a folder's name, on the first occasion that is in it."""

    photos: tuple[ScoredPhoto, ...]
    folder: str = ""

    def headings(self, language: str) -> tuple[str, str]:
        """Return a heading and a subheading: the folder's name and the date, or as much of them as there is."""
        days = [photo.original.taken.date() for photo in self.photos if photo.original.taken]
        span = span_in_words(min(days), max(days), language) if days else ""
        return (self.folder, span) if self.folder else (span, "")


def in_time_order(photos: Sequence[ScoredPhoto]) -> list[ScoredPhoto]:
    """A photo without a date follows the others of its folder or, if none has one, all the photos that do."""
    times = dict(zip(photos, dates.instants([photo.original.taken for photo in photos]), strict=True))
    latest: dict[PurePath, float] = {}
    for photo, time in times.items():
        if photo.original.taken:
            latest[_folder(photo)] = max(time, latest.get(_folder(photo), -math.inf))

    def place(photo: ScoredPhoto) -> tuple[float, float, int]:
        return min(times[photo], latest.get(_folder(photo), math.inf)), times[photo], photo.index

    return sorted(photos, key=place)


def occasions_of(photos: Sequence[ScoredPhoto]) -> list[Occasion]:
    """A night ends an occasion, and so does a folder's end, unless the folders' photos mingle as two cameras' do."""
    runs = [list(run) for _, run in itertools.groupby(photos, _folder)]
    has_folders = 1 < len(runs) == len({_folder(photo) for photo in photos})
    found: list[Occasion] = []
    for run in runs if has_folders else [list(photos)]:
        name = folder_name(run) if has_folders else ""
        days = [[run[0]]]
        for before, photo in itertools.pairwise(run):
            joins_its_folder = name and not photo.original.taken
            if _hours(before, photo) > NIGHT and not joins_its_folder:
                days.append([])
            days[-1].append(photo)
        found += [Occasion(tuple(day), "" if at else name) for at, day in enumerate(_with_strays_joined(days))]
    return found


def joined_to_fit(occasions: list[Occasion], pages: int, most_on_a_page: int | None) -> list[Occasion]:
    """Join the closest occasions until each can have a page, and a trip's days until no page is crowded."""
    occasions = list(occasions)

    def pages_at(count: int) -> int:
        return sum(math.ceil(len(occasion.photos) / count) for occasion in occasions)

    while len(occasions) > 1:
        apart = [
            (bool(after.folder), _hours(before.photos[-1], after.photos[0]), len(before.photos + after.photos), at)
            for at, (before, after) in enumerate(itertools.pairwise(occasions))
        ]
        is_named, hours, _, at = min(apart)
        is_crowded = not is_named and hours <= NEXT_DAY and pages_at(CROWDED) > pages
        if not is_crowded and pages_at(most_on_a_page or 10**6) <= pages:
            break
        first, second = occasions[at : at + 2]
        folder = " \u00b7 ".join(filter(None, [first.folder, second.folder]))[:300]
        occasions[at : at + 2] = [Occasion(first.photos + second.photos, folder)]
    return occasions


def folder_name(photos: Sequence[ScoredPhoto]) -> str:
    """Return the name of the one folder that these photos are in, unless a camera or a system named it."""
    folders = {_folder(photo) for photo in photos}
    name = folders.pop().name if len(folders) == 1 else ""
    return "" if _NAMELESS.fullmatch(name.lower()) else tidy(name.replace("_", " "))[:300]


def _with_strays_joined(days: list[list[ScoredPhoto]]) -> list[list[ScoredPhoto]]:
    """A photo or two join the day beside them, and single photos of one week join each other."""
    joined, is_of_singles = [days[0]], len(days[0]) == 1
    for day in days[1:]:
        is_stray = min(len(day), len(joined[-1])) <= FEW and _hours(joined[-1][-1], day[0]) <= NEXT_DAY
        is_of_singles = is_of_singles and len(day) == 1
        if is_stray or (is_of_singles and _hours(joined[-1][0], day[0]) < WEEK):
            joined[-1] = joined[-1] + day
        else:
            joined.append(day)
            is_of_singles = len(day) == 1
    return joined


def _hours(first: ScoredPhoto, second: ScoredPhoto) -> float:
    """Undated photos belong together, and apart from those with a date."""
    start, end = first.original.taken, second.original.taken
    if start and end:
        earlier, later = sorted(dates.instants([start, end]))
        return (later - earlier) / 3600
    return math.inf if start or end else 0.0


def _folder(photo: ScoredPhoto) -> PurePath:
    """An upload's name may have its folder in it."""
    path = photo.original.path
    return (
        path.absolute().parent
        if path and path == PurePath(photo.name)
        else PurePath(photo.name.replace("\\", "/")).parent
    )
