"""Open and score many photos: decode in threads, analyse in batches, skip what cannot be read."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np

import scoring
from carriers.batch import CPU_WORKERS
from carriers.device import Array, Device, device_namespace
from carriers.warps import Size
from collage import cache
from collage.errors import CollageError, PhotoError
from collage.options import ScoreOptions
from collage.photo import Photo
from collage.sources import Source, name_of
from scoring.network_input import reduced

Progress = Callable[[str, int, int], None]  # stage, steps done, steps in all; called on the caller's thread
CHUNK = 16  # photos decoded before the network runs
HELD_BYTES = 600_000_000  # of working copies kept for rendering; the rest are decoded again


@dataclass(frozen=True)
class Scored:
    """A usable photo: its place in the list given, and its analysis."""

    index: int
    name: str
    analysis: scoring.Analysis
    photo: Photo = field(repr=False)

    def pixels_for(self, size: Size, device: Device) -> Array:
        """Return the photo on the device, in enough detail to cover `size`."""
        source = self.analysis.size
        return device_namespace(device).asarray(self.photo.pixels(source, max(np.divide(size, source))))


@dataclass(frozen=True)
class Skipped:
    """A photo that could not be read: its place in the list given, and why."""

    index: int
    name: str
    reason: str

    def __str__(self) -> str:
        return f"{self.name}: {self.reason}"


@dataclass(frozen=True)
class _Unscored:
    index: int
    photo: Photo
    digest: str
    thumbnail: np.ndarray
    size: Size


def no_progress(stage: str, done: int, total: int) -> None:
    pass


def score_all(
    sources: Sequence[Source], options: ScoreOptions, progress: Progress, *, hold: int = HELD_BYTES
) -> tuple[list[Scored], list[Skipped]]:
    """Return the usable photos and the others, each in order. Having none of the first is an error."""
    scored: list[Scored] = []
    skipped: list[Skipped] = []
    progress("Scoring", 0, len(sources))
    with ThreadPoolExecutor(CPU_WORKERS) as pool:
        for start in range(0, len(sources), CHUNK):
            indices = range(start, min(start + CHUNK, len(sources)))
            opened = list(pool.map(lambda index: _open(sources[index], index, options), indices))
            skipped += [item for item in opened if isinstance(item, Skipped)]
            scored += [item for item in opened if isinstance(item, Scored)]
            for item in _analyse([item for item in opened if isinstance(item, _Unscored)], options):
                hold -= item.photo.bytes_held
                if hold < 0:
                    item.photo.release()
                scored.append(item)
            progress("Scoring", indices.stop, len(sources))
    if not scored:
        raise CollageError("\n".join(["No usable photo was found.", *map(str, skipped)]))
    return sorted(scored, key=lambda item: item.index), skipped


def score_one(source: Source, options: ScoreOptions) -> Scored:
    return score_all([source], options, no_progress)[0][0]


def _open(source: Source, index: int, options: ScoreOptions) -> Scored | Skipped | _Unscored:
    photo = Photo(source, name_of(source, index))
    try:
        digest = photo.digest() if options.cache else ""
        if digest and (analysis := cache.load(digest)):
            photo.release()
            return Scored(index, photo.name, analysis, photo)
        pixels, size = photo.working_copy()
    except PhotoError as error:
        return Skipped(index, error.name, error.reason)
    return _Unscored(index, photo, digest, reduced(pixels), size)


def _analyse(items: list[_Unscored], options: ScoreOptions) -> list[Scored]:
    thumbnails, sizes = [item.thumbnail for item in items], [item.size for item in items]
    analyses = scoring.analyse_many(thumbnails, sizes, device=options.device, model_dir=options.model_dir)
    for item, analysis in zip(items, analyses, strict=True):
        if item.digest:
            cache.save(item.digest, analysis)
    return [Scored(item.index, item.photo.name, found, item.photo) for item, found in zip(items, analyses, strict=True)]
