"""A collage or a book before it is drawn: photos in tiles on pages. It can be drawn at any size."""

import io
import os
import zipfile
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from carriers.resample import fit_within
from carriers.warps import Size
from collage import output, plans
from collage.album import Progress, Skipped, no_progress, score_all
from collage.arranging import Page, Slot, alternatives, brief_of, on_tiles, tiles_of
from collage.drawing import draw, plan_cell
from collage.errors import CollageError
from collage.fitting import Fit
from collage.frame import Frame
from collage.layout.placement import place
from collage.layout.tiles import reading_order
from collage.options import Design, Direction, ScoreOptions
from collage.photo import Photo
from collage.results import Collage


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
    machine: ScoreOptions = field(default_factory=ScoreOptions, repr=False)

    @property
    def slots(self) -> list[Slot]:
        return [slot for page in self.pages for slot in page]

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
        brief = brief_of(slots, self.design.changed(placement=placement, order="free"))
        return self.with_page(page, on_tiles(slots, tiles[place(brief, tiles)]))

    def fit_of(self, slot: Slot, page: int = 0) -> Fit:
        """Return the warp and the damage of one of a page's slots, without drawing it."""
        [box] = Frame.of(self.design).boxes(tiles_of([slot]))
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
        progress: Progress = no_progress,
    ) -> list[Path]:
        """Write one PDF, or an image for each page, numbered if there are several. Return the paths."""
        target, design = Path(path).expanduser(), self.design.resized(size, dpi)
        as_pdf = output.kind_of(target.suffix, design.full_size) == "pdf"
        paths = output.numbered(target, 1 if as_pdf else len(self.pages))
        for each in paths:
            output.check_writable(each, self._inputs)
        for page, each in enumerate(paths):
            data = self._pdf(design, progress) if as_pdf else self._draw(design, page, progress).encode(target.suffix)
            with output.replacing(each) as file:
                file.write(data)
        return paths

    def encode(self, extension: str = "jpg", progress: Progress = no_progress) -> bytes:
        """Return one image or PDF. Several pages as images come in a ZIP archive."""
        if (kind := output.kind_of(extension, self.design.full_size)) == "pdf":
            return self._pdf(self.design, progress)
        if len(self.pages) == 1:
            return self.render(progress=progress).encode(kind)
        with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
            for page, name in enumerate(output.numbered(Path(f"page.{kind}"), len(self.pages))):
                archive.writestr(str(name), self.render(page=page, progress=progress).encode(kind))
        return file.getvalue()

    def save_plan(self, path: str | os.PathLike[str]) -> None:
        """Write a .json plan, which refers to the photos' files, or a .collage file, which holds them too."""
        target = Path(path).expanduser()
        plans.check_destination(target, self._inputs)
        with output.replacing(target) as file:
            if target.suffix.lower() == plans.BUNDLE:
                plans.write_bundle(self.contents, file)
            else:
                file.write(plans.beside_photos(self.contents, target.resolve().parent).encode())

    def bundle(self) -> bytes:
        """Return the bytes of a .collage file."""
        plans.write_bundle(self.contents, file := io.BytesIO())
        return file.getvalue()

    @property
    def contents(self) -> plans.Contents:
        pages = [[(slot.photo.photo, slot.direction, slot.tile) for slot in page] for page in self.pages]
        return plans.Contents(self.design, pages, self.background, self.handmade)

    @classmethod
    def of_contents(cls, contents: plans.Contents, machine: ScoreOptions, progress: Progress) -> "Project":
        photos = [photo for page in contents.pages for photo, *_ in page]
        scored, skipped = score_all(photos, machine, progress)
        if skipped:
            raise CollageError("\n".join(["The project has photos that cannot be read.", *map(str, skipped)]))
        remaining = iter(scored)
        pages = tuple(tuple(Slot(next(remaining), *rest) for _, *rest in page) for page in contents.pages)  # type: ignore[arg-type]
        sources = [photo.source for photo in photos]
        return cls(contents.design, pages, contents.background, contents.handmade, sources, machine=machine)

    @property
    def _inputs(self) -> list[Any]:
        return [*self.photos, *(slot.photo for slot in self.slots), self.background]

    def _draw(self, design: Design, page: int, progress: Progress = no_progress) -> Collage:
        image, cells = draw(self.pages[page], self.design, design, self.background, self.machine.device, progress)
        cells.sort(key=lambda cell: cell.photo)
        return Collage(image, cells, self.skipped, self.left_out, self.photos, design, self._inputs)

    def _pdf(self, design: Design, progress: Progress) -> bytes:
        images = (self._draw(design, page, progress).image for page in range(len(self.pages)))
        return output.encode_pdf(images, design.dpi, design.bleed)
