"""Save projects: their pages, their alternatives and their plans, all together or not at all."""

import io
import math
import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from carriers.backend.threads import ahead
from collage.errors import CollageError
from collage.options import CollageOptions, Design
from collage.photos import signature
from collage.photos.album import Progress, no_progress
from collage.photos.option_files import with_files
from collage.photos.sources import likely_photos
from collage.project import destinations, plans
from collage.project.archives import add_file
from collage.render import encoding

if TYPE_CHECKING:
    from collage.project.project import Project

SMALL_PAGE = 40_000_000  # pixels; two such pages are drawn at once, so that one is encoded while the other decodes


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
        kind = encoding.kind_of(self.picture.suffix, design.full_size, design.profile)
        paths, inputs = self.paths(len(first.pages), len(projects)), [*self.spared, *first.inputs]
        books = destinations.numbered(self.picture, len(projects))
        pictures = [destinations.page_paths(book, len(first.pages)) for book in books]
        with destinations.writing(paths, inputs, overwrite=self.overwrite) as drafts:
            for project, plan in zip(projects, self.plans(len(projects)), strict=False):
                plans.write(project.to_plan(), plan, drafts)
            for project, pages in zip(projects, pictures, strict=True):
                for path, file in zip(pages, encoded_files(project, kind, design, progress), strict=True):
                    with drafts.open(path) as draft:
                        shutil.copyfileobj(file, draft)
        if first.is_book and len(projects) == 1 and kind != "pdf":
            destinations.remove_leftover_pages(self.picture, [*inputs, *paths])
        return pictures


def encoded_files(project: "Project", kind: str, design: Design, progress: Progress) -> Iterator[BinaryIO]:
    """Draw at the size of `design`, and yield one PDF or each page's image. Each can be read until the next comes."""
    count = len(project.pages)

    def encoded(page: int) -> Any:
        drawn = project.drawn(design, page, progress if count == 1 else no_progress)
        for cell in drawn.cells if count > 1 else ():
            project.photos[cell.photo].original.release()
        if kind == "pdf":
            return encoding.pdf_page(drawn.without_texts(), drawn.texts, design.profile)
        role = signature.page_role(page + 1, count) if project.is_book else signature.COLLAGE
        return io.BytesIO(encoding.encode(drawn.image, kind, design.dpi, role, design.profile, design.quality))

    def pages() -> Iterator[Any]:
        if count == 1:
            yield encoded(0)
            return
        progress("Drawing", 0, count)
        at_once = 1 + (math.prod(design.full_size) <= SMALL_PAGE)
        for done, page in enumerate(ahead(at_once, encoded, range(count)), 1):
            yield page
            progress("Drawing", done, count)

    if kind != "pdf":
        yield from pages()
        return
    with tempfile.TemporaryFile() as file:
        try:
            encoding.write_pages(file, pages(), design)
        except OSError as error:
            raise CollageError(f"Cannot put the PDF together in {tempfile.gettempdir()}: {error.strerror}.") from error
        file.seek(0)
        yield file


def write_pictures(
    project: "Project", kind: str, file: BinaryIO, progress: Progress = no_progress, design: Design | None = None
) -> str:
    """Write one picture or PDF, or a ZIP archive of several, perhaps at another `design`. Return its extension."""
    names = destinations.page_paths(Path(f"page.{kind}"), len(project.pages))
    pages = encoded_files(project, kind, design or project.design, progress)
    if len(names) == 1:
        shutil.copyfileobj(next(pages), file)
        return kind
    with zipfile.ZipFile(file, "w") as archive:
        for name, page in zip(names, pages, strict=True):
            add_file(archive, str(name), page.read())
    return "zip"


def for_printer(
    design: Design, profile: str | os.PathLike[str] | None, crop_marks: bool | None, quality: int | None
) -> tuple[Design, list[Path]]:
    """Return a design with those of these options that are given, and the file that they name."""
    given = {"profile": profile, "crop_marks": crop_marks, "quality": quality}
    options, files = with_files({name: value for name, value in given.items() if value is not None})
    return design.changed(**options), files


def page_count(photos: int, options: CollageOptions) -> int:
    """Return how many pages this many usable photos make. For a book that chooses its own count, the most."""
    used = min(photos, options.pick or photos)
    if options.book:
        return options.pages or max(1, used)
    return max(1, math.ceil(used / options.per_page)) if options.per_page else 1


def likely_page_count(files: Sequence[Path], options: CollageOptions) -> int:
    """Return how many pages these files make, as far as can be told without decoding them: 0 if not at all."""
    if options.book and not options.pages:
        return 0
    return page_count(len(likely_photos(files)), options) if options.is_paged else 1
