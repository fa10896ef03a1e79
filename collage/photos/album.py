"""Open and score many photos: decode and analyse in threads, and skip what cannot be read."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import cachetools
import numpy as np

import scoring
from carriers.backend import Device
from carriers.backend.batch import each
from carriers.backend.device import Array, device_namespace
from carriers.sizes import Size
from collage.errors import CollageError, PhotoError
from collage.options import MachineOptions
from collage.photos import cache
from collage.photos.decode import Pixels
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

    def pixels_for(self, size: Size, device: Device) -> Array:
        """Return the photo on the device, in enough detail to cover `size`."""
        return device_namespace(device).asarray(self.original.decoded(max(np.divide(size, self.analysis.size))).rgb)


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
    step, numbered = scoring.batch_size(options.device), list(enumerate(given, first))
    batches = (numbered[start : start + step] for start in range(0, len(given), step))
    found: list[ScoredPhoto | Skipped] = []
    progress("Scoring", 0, len(given))
    for batch in each(np, lambda batch: _score(batch, options, len(given) <= MOST_KEPT), batches):
        found += sorted(batch, key=lambda item: item.index)
        progress("Scoring", len(found), len(given))
    return [item for item in found if isinstance(item, ScoredPhoto)], [
        item for item in found if isinstance(item, Skipped)
    ]


def _content_key(photo: Photo) -> str:
    return f"{photo.digest()}-{photo.turn}" if photo.turn else photo.digest()


def _score(batch: list[tuple[int, Given]], options: MachineOptions, keep: bool) -> list[ScoredPhoto | Skipped]:
    done: list[ScoredPhoto | Skipped] = []
    new: list[tuple[int, Photo, Pixels]] = []
    for index, item in batch:
        if isinstance(item, ScoredPhoto | Skipped):
            done.append(replace(item, index=index))
            continue
        photo = item if isinstance(item, Photo) else Photo(item, name_of(item, index))
        try:
            analysis = cache.load(_content_key(photo), options) if options.cache else None
            if analysis:
                done.append(ScoredPhoto(index, photo.name, analysis, photo, isinstance(photo.source, FoundFile)))
            else:
                new.append((index, photo, photo.small_copy()))
                if not keep:
                    photo.release()
        except PhotoError as error:
            done.append(Skipped(index, error.name, error.reason))
    analyses = scoring.analyse_many(
        [pixels.rgb for *_, pixels in new],
        [pixels.size for *_, pixels in new],
        opacities=[pixels.alpha for *_, pixels in new],
        device=options.device,
        model_dir=options.model_dir,
    )
    for (index, photo, _), analysis in zip(new, analyses, strict=True):
        if options.cache:
            cache.save(_content_key(photo), analysis, options)
        done.append(ScoredPhoto(index, photo.name, analysis, photo, isinstance(photo.source, FoundFile)))
    return done
