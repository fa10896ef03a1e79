"""Open and score many photos: decode and analyse in threads, and skip what cannot be read."""

import functools
import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import cachetools
import numpy as np

import scoring
from carriers.backend.threads import CORES, spread
from carriers.sizes import Size
from collage.errors import CollageError, PhotoError
from collage.options import MachineOptions
from collage.photos import cache
from collage.photos.photo import Photo
from collage.photos.sources import FoundFile, Source, file_of, name_of

MOST_KEPT = 60  # photos; more working copies would not fit in their cache, and so would only churn it

Progress = Callable[[str, int, int], None]  # stage, steps done, steps in all; called on the caller's thread


@dataclass(frozen=True, eq=False)
class ScoredPhoto:
    """A usable photo: its place in the list given, and its analysis. It may be given again as a photo."""

    index: int
    name: str
    analysis: scoring.Analysis
    original: Photo = field(repr=False)
    was_found: bool = False  # in a folder, a pattern or an upload, rather than named by itself
    # Its latest warps, and its damage in cells that it was tried in, which an edit need not plan again.
    warps: cachetools.LRUCache[Any, Any] = field(default_factory=lambda: cachetools.LRUCache(4), repr=False)
    damages: cachetools.LRUCache[Any, float] = field(default_factory=lambda: cachetools.LRUCache(64), repr=False)

    def pixels_for(self, size: Size) -> np.ndarray:
        """Return the photo in enough detail to cover `size`."""
        return self.original.decoded(max(np.divide(size, self.analysis.size))).rgb


@dataclass(frozen=True)
class Skipped:
    """A photo that is not used: its place in the list given, and why."""

    index: int
    name: str
    reason: str

    def __str__(self) -> str:
        return f"{self.name}: {self.reason}"


Given = Source | Photo | ScoredPhoto | Skipped


def files_of(photos: Iterable[Given | None]) -> list[Path]:
    """Return the files that these photos come from."""
    files: list[Path | None] = []
    for photo in photos:
        if isinstance(photo, ScoredPhoto):
            files.append(photo.original.file)
        elif isinstance(photo, Photo):
            files.append(photo.file)
        elif photo is not None and not isinstance(photo, Skipped):
            files.append(file_of(photo))
    return [file for file in files if file]


def open_picture(source: Source | Photo | None) -> Photo | None:
    if source is None:
        return None
    photo = source if isinstance(source, Photo) else Photo(source, name_of(source, 0))
    photo.small_copy()
    return photo


def no_progress(stage: str, done: int, total: int) -> None:
    pass


def score_all(
    given: Sequence[Given], options: MachineOptions, progress: Progress = no_progress
) -> tuple[list[ScoredPhoto], list[Skipped]]:
    """Return the usable photos and the others, each in order. Having none of the first is an error."""
    scored, skipped = sort_out(given, options, progress)
    if not scored:
        raise CollageError("\n".join(["No usable photo was found.", *map(str, skipped[:20])]))
    return scored, skipped


def score_one(given: Given, options: MachineOptions) -> ScoredPhoto:
    return score_all([given], options)[0][0]


def sort_out(
    given: Sequence[Given], options: MachineOptions, progress: Progress = no_progress, first: int = 0
) -> tuple[list[ScoredPhoto], list[Skipped]]:
    """Like `score_all`, numbering from `first`, where no photo need be usable."""
    scored: list[ScoredPhoto] = []
    skipped: list[Skipped] = []
    score = functools.partial(_score, options=options, keep=len(given) <= MOST_KEPT)
    progress("Scoring", 0, len(given))
    for done, photo in enumerate(spread(CORES, score, given, itertools.count(first)), 1):
        if isinstance(photo, Skipped):
            skipped.append(photo)
        else:
            scored.append(photo)
        progress("Scoring", done, len(given))
    return scored, skipped


def _content_key(photo: Photo) -> str:
    return f"{photo.digest()}-{photo.turn}" if photo.turn else photo.digest()


def _score(given: Given, index: int, options: MachineOptions, keep: bool) -> ScoredPhoto | Skipped:
    if isinstance(given, ScoredPhoto | Skipped):
        return replace(given, index=index)
    photo = given if isinstance(given, Photo) else Photo(given, name_of(given, index))
    try:
        analysis = (cache.load(_content_key(photo), options) if options.cache else None) or _analyse(photo, options)
    except PhotoError as error:
        return Skipped(index, error.name, error.reason)
    if not keep:
        photo.release()
    return ScoredPhoto(index, photo.name, analysis, photo, isinstance(photo.source, FoundFile))


def _analyse(photo: Photo, options: MachineOptions) -> scoring.Analysis:
    small = photo.small_copy()
    [analysis] = scoring.analyse_many(
        [small.rgb], [small.size], opacities=[small.alpha], device=options.device, model_dir=options.model_dir
    )
    if options.cache:
        cache.save(_content_key(photo), analysis, options)
    return analysis
