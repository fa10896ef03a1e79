"""Save projects: their pages, their alternatives and their plans, all together or not at all."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from collage.options import CollageOptions, Design
from collage.photos.album import Progress, no_progress
from collage.photos.sources import likely_photos
from collage.project import destinations, plans
from collage.render import encoding

if TYPE_CHECKING:
    from collage.project.project import Project


@dataclass(frozen=True)
class Target:
    """Where a job writes: its `picture` or PDF, and perhaps a `plan`. The files `spared` are left as they are."""

    picture: Path
    plan: Path | None = None
    overwrite: bool = False
    spared: Sequence[Path] = ()

    def check(self, pages: int, alternatives: int = 1) -> None:
        """Refuse, before the work, what `save` would refuse after it."""
        if self.plan:
            plans.check_name(self.plan)
        destinations.check(self.paths(pages, alternatives), self.spared, overwrite=self.overwrite)

    def paths(self, pages: int, alternatives: int = 1) -> list[Path]:
        books = destinations.numbered(self.picture, alternatives)
        pictures = [path for book in books for path in destinations.page_paths(book, pages)]
        return pictures + self.plans(alternatives)

    def plans(self, alternatives: int) -> list[Path]:
        return destinations.numbered(self.plan, alternatives) if self.plan else []

    def save(self, projects: Sequence["Project"], design: Design, progress: Progress = no_progress) -> list[list[Path]]:
        """Write a project, or alternatives of one, at the size of `design`. Return each one's pictures."""
        first = projects[0]
        kind = encoding.kind_of(self.picture.suffix, design.full_size)
        paths, inputs = self.paths(len(first.pages), len(projects)), [*self.spared, *first.inputs]
        books = destinations.numbered(self.picture, len(projects))
        pictures = [destinations.page_paths(book, len(first.pages)) for book in books]
        with destinations.writing(paths, inputs, overwrite=self.overwrite) as drafts:
            for project, plan in zip(projects, self.plans(len(projects)), strict=False):
                plans.write(project.to_plan(), plan, drafts)
            for project, pages in zip(projects, pictures, strict=True):
                for path, data in zip(pages, project.encoded_files(kind, design, progress), strict=True):
                    drafts.write(path, data)
        if first.is_book and len(projects) == 1 and kind != "pdf":
            destinations.remove_leftover_pages(self.picture, [*inputs, *paths])
        return pictures


def page_count(photos: int, options: CollageOptions) -> int:
    """Return how many pages this many usable photos make."""
    used = min(photos, options.pick or photos)
    return max(1, math.ceil(used / options.per_page)) if options.per_page else 1


def likely_page_count(files: Sequence[Path], options: CollageOptions) -> int:
    """Return how many pages these files make, as far as can be told without decoding them."""
    return page_count(len(likely_photos(files)), options) if options.per_page else 1
