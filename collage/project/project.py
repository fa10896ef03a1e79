"""A collage or a book before it is drawn: photos in tiles on pages. It can be drawn at any size."""

import io
import os
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from carriers.sizes import Size, fit_within
from collage.errors import CollageError
from collage.layout.assignment import assign_tiles
from collage.layout.tiles import reading_order
from collage.options import Design, Direction, MachineOptions
from collage.pages.arranging import Page, Slot, alternatives, on_tiles, problem_of, tiles_of
from collage.pages.margins import PageArea
from collage.photos import signature
from collage.photos.album import Progress, Skipped, files_of, no_progress, score_all
from collage.photos.photo import Photo
from collage.project import destinations, plans
from collage.project.results import Collage
from collage.project.saving import Target
from collage.render import encoding
from collage.render.cell_warp import Fit
from collage.render.drawing import draw, plan_cell


@dataclass(frozen=True, eq=False)
class Project:
    """It never changes: an `Editor` makes new ones. `photos`, `skipped` and `left_out` are as in a `Collage`."""

    design: Design
    pages: tuple[Page, ...]
    background: Photo | None = None
    handmade: bool = False  # cells were moved by hand, so later changes disturb them as little as they can
    photos: list[Any] = field(default_factory=list, repr=False)
    skipped: list[Skipped] = field(default_factory=list)
    left_out: list[Skipped] = field(default_factory=list)
    machine: MachineOptions = field(default_factory=MachineOptions, repr=False)
    files: list[Path] = field(default_factory=list, repr=False)  # all that it was arranged from, used or not
    paged: bool = False  # it was arranged with `per_page`, so it is a book even if it has one page

    @property
    def slots(self) -> list[Slot]:
        return [slot for page in self.pages for slot in page]

    @property
    def is_book(self) -> bool:
        return self.paged or len(self.pages) > 1

    @property
    def inputs(self) -> list[Path]:
        """Every file that saving must spare."""
        return self.files + files_of([*(slot.photo for slot in self.slots), self.background])

    def with_page(self, index: int, page: Page, **changes: Any) -> "Project":
        return replace(self, pages=(*self.pages[:index], page, *self.pages[index + 1 :]), **changes)

    def resized(self, size: Size | str | None = None, dpi: int | None = None) -> "Project":
        """Return the same cells on another canvas, for good. Gaps, margins and corners scale with it."""
        return replace(self, design=self.design.resized(size, dpi))

    def alternatives(self, count: int = 4, page: int = 0) -> list["Project"]:
        """Return up to `count` distinct good layouts of a page, the best first. Locked cells stay."""
        found = alternatives(self.pages[page], self.design, count, earlier=self.pages[page])
        return [self.with_page(page, slots, handmade=False) for slots in found]

    def placed(self, placement: str, tiles: np.ndarray | None = None, page: int = 0) -> "Project":
        """Fill the page's tiles, or others, by a placement: "optimal", "greedy" or "blind". Directions are ignored."""
        slots = [replace(slot, direction=Direction()) for slot in self.pages[page]]
        tiles = tiles_of(slots) if tiles is None else tiles
        tiles = tiles[reading_order(tiles)]
        problem = problem_of(slots, self.design.changed(placement=placement, order="free"))
        return self.with_page(page, on_tiles(slots, tiles[assign_tiles(problem, tiles)]))

    def fit_of(self, slot: Slot, page: int = 0) -> Fit:
        """Return the warp and the damage of one of a page's slots, without drawing it."""
        [box] = PageArea.of(self.design).boxes(tiles_of([slot]))
        return plan_cell(slot, self.design, box, len(self.pages[page]), self.machine.device)[0]

    def mean_damage(self) -> float:
        return fmean(self.fit_of(slot, at).damage.total for at, page in enumerate(self.pages) for slot in page)

    def render(
        self, size: Size | str | None = None, *, dpi: int | None = None, page: int = 0, progress: Progress = no_progress
    ) -> Collage:
        """Draw a page, by default at the design's own size."""
        return self._draw(self.design.resized(size, dpi), page, progress)

    def preview(self, long_side: int, page: int = 0) -> Collage:
        """Draw a page no larger than this: the same picture, bleed and all."""
        small = self.design.resized(fit_within(self.design.size, long_side))
        try:
            return self._draw(small.changed(bleed=round(self.design.bleed * small.size[0] / self.design.size[0])), page)
        except CollageError:  # a cell may vanish at that size
            if small.size == self.design.size:
                raise
        return self.preview(2 * long_side, page)

    def save(
        self,
        path: str | os.PathLike[str],
        size: Size | str | None = None,
        *,
        dpi: int | None = None,
        overwrite: bool = False,
        progress: Progress = no_progress,
    ) -> list[Path]:
        """Write one PDF, or an image for each page, numbered if there are several. Return the paths.

        A file of the very name given is replaced. One with a numbered name is replaced only if this program wrote it,
        or with `overwrite`. An input never is. A book's pages that remain from an earlier save are deleted.
        """
        picture = Path(path).expanduser()
        encoding.kind_of(picture.suffix)
        as_named = destinations.page_paths(picture, len(self.pages)) == [picture]
        target = Target(picture, overwrite=overwrite or as_named)
        return target.save([self], self.design.resized(size, dpi), progress)[0]

    def encode(self, extension: str = "jpg", progress: Progress = no_progress) -> bytes:
        """Return one image or PDF. Several pages as images come in a ZIP archive."""
        kind = encoding.kind_of(extension, self.design.full_size)
        names = destinations.page_paths(Path(f"page.{kind}"), len(self.pages))
        files = self.encoded_files(kind, self.design, progress)
        if len(names) == 1:
            return next(files)
        with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
            for name, data in zip(names, files, strict=True):
                archive.writestr(str(name), data)
        return file.getvalue()

    def encoded_files(self, kind: str, design: Design, progress: Progress) -> Iterator[bytes]:
        """Draw at the size of `design`, and yield the bytes of one PDF, or of each page's image."""
        count = len(self.pages)
        if kind == "pdf":
            images = (self._draw(design, page, progress).image for page in range(count))
            yield encoding.encode_pdf(images, design.dpi, design.bleed, signature.COLLAGE)
            return
        for page in range(count):
            role = signature.page_role(page + 1, count) if self.is_book else signature.COLLAGE
            yield encoding.encode(self._draw(design, page, progress).image, kind, design.dpi, design.bleed, role)

    def save_plan(self, path: str | os.PathLike[str]) -> None:
        """Write a .json plan, which refers to the photos' files, or a .collage file, which holds them too."""
        target = Path(path).expanduser()
        with destinations.writing([target], self.inputs, overwrite=True) as drafts:
            plans.write(self.contents, target, drafts)

    def bundle(self) -> bytes:
        """Return the bytes of a .collage file."""
        plans.write_bundle(self.contents, file := io.BytesIO())
        return file.getvalue()

    @property
    def contents(self) -> plans.Contents:
        pages = [[(slot.photo.original, slot.direction, slot.tile) for slot in page] for page in self.pages]
        return plans.Contents(self.design, pages, self.background, self.handmade)

    @classmethod
    def of_contents(cls, contents: plans.Contents, machine: MachineOptions, progress: Progress) -> "Project":
        photos = contents.photos
        scored, skipped = score_all(photos, machine, progress)
        if skipped:
            raise CollageError("\n".join(["The project has photos that cannot be read.", *map(str, skipped)]))
        remaining = iter(scored)
        pages = tuple(tuple(Slot(next(remaining), *rest) for _, *rest in page) for page in contents.pages)  # type: ignore[arg-type]
        sources = [photo.source for photo in photos]
        design, background, files = contents.design, contents.background, files_of([*photos, contents.background])
        return cls(design, pages, background, contents.handmade, sources, machine=machine, files=files)

    def _draw(self, design: Design, page: int, progress: Progress = no_progress) -> Collage:
        image, cells = draw(self.pages[page], self.design, design, self.background, self.machine.device, progress)
        cells.sort(key=lambda cell: cell.photo)
        return Collage(image, cells, self.skipped, self.left_out, self.photos, design, self.inputs)
