"""A collage or a book before it is drawn: pages of items, and their photos. It can be drawn at any size."""

import io
import math
import os
from collections.abc import Mapping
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
from collage.pages.arranging import Arranger
from collage.pages.items import PhotoItem
from collage.pages.page import Page
from collage.pages.promises import keeps_weights
from collage.photos.album import Progress, ScoredPhoto, Skipped, files_of, no_progress, score_all
from collage.photos.photo import Photo
from collage.project import destinations, plans
from collage.project.plan_format import Plan
from collage.project.results import Collage
from collage.project.saving import Target, for_printer, write_pictures
from collage.project.warnings import CollageWarning, twins_among, warnings_of
from collage.render import encoding
from collage.render.cell_warp import SAME_SHAPE, CellWarp
from collage.render.drawing import Drawn, draw
from collage.render.planning import PlannedPage


@dataclass(frozen=True, eq=False)
class Project:
    """The design, the pages and the scored photos of a collage or a book. It is immutable: an `Editor` makes new ones.

    A photo's id is its index in `sources`, which has all that was ever given, or None where that is no longer known.
    `skipped` and `left_out` are as in a `Collage`.
    """

    design: Design
    photos: Mapping[int, ScoredPhoto] = field(repr=False)
    pages: tuple[Page, ...]
    next_id: int  # for a page or an item
    sources: list[Any] = field(repr=False)
    background: Photo | None = None
    skipped: list[Skipped] = field(default_factory=list)
    left_out: list[Skipped] = field(default_factory=list)
    machine: MachineOptions = field(default_factory=MachineOptions, repr=False)
    files: list[Path] = field(default_factory=list, repr=False)  # all that it was arranged from, used or not
    paged: bool = False  # it was arranged with `per_page`, so it is a book even if it has one page
    exact_lengths: Mapping[str, float] = field(default_factory=dict, repr=False)  # see `Design.resized`
    logo: Photo | None = None
    # A cache of its twins, warnings and planned pages.
    _known: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def is_book(self) -> bool:
        return self.paged or self.design.book or len(self.pages) > 1

    @property
    def inputs(self) -> list[Path]:
        """Every file that saving must spare."""
        return self.files + files_of([*self.photos.values(), self.background, self.logo])

    @property
    def arranger(self) -> Arranger:
        return Arranger(self.design, self.photos)

    def find(self, photo: int) -> tuple[Page, PhotoItem]:
        """Return the page that a photo is on, and its item."""
        for page in self.pages:
            for item in page.photo_items:
                if item.photo_id == photo:
                    return page, item
        raise CollageError(f"There is no photo {photo}.")

    def with_pages(self, *changed: Page) -> "Project":
        """Put each page in the place of the one that has its id."""
        by_id = {page.id: page for page in changed}
        return replace(self, pages=tuple(by_id.get(page.id, page) for page in self.pages))

    def with_design(self, design: Design) -> "Project":
        """Return the same cells on the canvas of another design."""
        return replace(self, design=design, pages=tuple(page.on_canvas(self.design, design) for page in self.pages))

    def resized(self, size: Size | str | None = None, dpi: int | None = None) -> "Project":
        """Return the same cells on another canvas, for good. Gaps, margins and corners scale with it."""
        design, lengths = self.design.resized(size, dpi, self.exact_lengths)
        return replace(self.with_design(design), exact_lengths=lengths)

    def alternatives(self, count: int = 4, page: int = 0) -> list["Project"]:
        """Return up to `count` distinct good layouts of a page, the best first. Locked cells stay."""
        now = self.pages[page]
        same_cells = now.has_fixed_cells and now.has_locks
        best, *others = self.arranger.layouts(now, count, same_cells=same_cells)
        return [self.with_pages(other) for other in (best, *others) if other is best or keeps_weights(now, other)]

    def placed(self, placement: str, tiles: np.ndarray | None = None, page: int = 0) -> "Project":
        """Fill the page's tiles, or others, by one of the option `placement`'s values. Only damage counts here."""
        now = self.pages[page]
        if tiles is not None:
            now = now.with_layout("auto").updated(title_tile=None)
        plain = now.with_photo_items([item.model_copy(update={"direction": Direction()}) for item in now.photo_items])
        tiles = now.tile_array() if tiles is None else tiles
        tiles = tiles[reading_order(tiles)]
        problem = self.arranger.problem(plain, placement=placement, ordered=False)
        problem = replace(problem, alike=problem.alike[:0]).for_fixed_cells()
        return self.with_pages(plain.on_tiles(tiles[assign_tiles(problem, tiles)], self.design))

    @property
    def warnings(self) -> list[CollageWarning]:
        """What a person should know before paying for a print of it, page by page."""
        return self.warnings_at(self.design)

    def warnings_at(self, design: Design, page: int | None = None) -> list[CollageWarning]:
        """Return the warnings of one page or of all, if drawn at the size of `design`."""
        if "twins" not in self._known:
            self._known["twins"] = twins_among(self.photos)
        found = []
        for index in range(len(self.pages)) if page is None else [page % len(self.pages)]:
            key = "warnings", index, design.size, design.dpi, design.keep_clear
            if key not in self._known:
                self._known[key] = warnings_of(self.as_shown(index, design), index, design, self._known["twins"])
            warnings = self._known[key]
            is_said = page is None and self._continues(index)  # on the spread's left page
            found += [warning for warning in warnings if not (is_said and warning.photo is not None)]
        return found

    def warp_of(self, page: Page, item: PhotoItem) -> CellWarp:
        """Return an item's warp and its damage, without drawing it."""
        return self.planned(page).warp_of(item)

    def planned(self, page: Page) -> PlannedPage:
        """Return a page with all decided that drawing it needs."""
        known = self._known.get(page.id)
        if known is None or known.page is not page:
            known = self._known[page.id] = PlannedPage.of(page, self.design, self.photos)
        return known

    def mean_damage(self, page: int | None = None) -> float:
        """Return the mean damage of the photos of one page or, by default, of all."""
        pages = self.pages if page is None else [self.pages[page]]
        return fmean(self.warp_of(one, item).damage.total for one in pages for item in one.photo_items)

    def render(
        self, size: Size | str | None = None, *, dpi: int | None = None, page: int = 0, progress: Progress = no_progress
    ) -> Collage:
        """Draw a page, by default at the design's own size."""
        design = self.design_at(size, dpi)
        return self._collage(design, page, design, progress)

    def preview(self, long_side: int, page: int = 0) -> Collage:
        """Draw a page no larger than this: the same picture, bleed and all, with the warnings of the full size."""
        small = self.design_at(fit_within(self.design.size, long_side))
        bleed = round(self.design.bleed * small.size[0] / self.design.size[0])
        try:
            return self._collage(small.changed(bleed=bleed), page, self.design)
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
        profile: str | os.PathLike[str] | None = None,
        crop_marks: bool | None = None,
        quality: int | None = None,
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
        design, files = for_printer(self.design_at(size, dpi), profile, crop_marks, quality)
        return Target(picture, overwrite=overwrite or as_named, spared=files).save([self], design, progress)[0]

    def encode(self, extension: str = "jpg", progress: Progress = no_progress) -> bytes:
        """Return one image or PDF. Several pages as images come in a ZIP archive."""
        kind, file = encoding.kind_of(extension, self.design.full_size, self.design.profile), io.BytesIO()
        write_pictures(self, kind, file, progress)
        return file.getvalue()

    def save_plan(self, path: str | os.PathLike[str]) -> None:
        """Write a .json plan, which refers to the photos' files, or a .collage file, which holds them too."""
        target = Path(path).expanduser()
        with destinations.writing([target], self.inputs, overwrite=True) as drafts:
            plans.write(self.to_plan(), target, drafts)

    def bundle(self) -> bytes:
        """Return the bytes of a .collage file."""
        file = io.BytesIO()
        plans.write_bundle(self.to_plan(), file)
        return file.getvalue()

    def to_plan(self, *, warps: bool = True) -> plans.PlanWithPhotos:
        """Return what a project file holds. With `warps`, each that is not yet planned is planned now."""
        plan = Plan.model_construct(
            design=self.design,
            exact_lengths=dict(self.exact_lengths),
            paged=self.paged,
            next_photo=len(self.sources),
            next_id=self.next_id,
            photos={},
            pages=[self.planned(page).stored() if warps else page for page in self.pages],
        )
        return plans.PlanWithPhotos(
            plan, {id: photo.original for id, photo in self.photos.items()}, self.background, self.logo
        )

    @classmethod
    def from_plan(cls, stored: plans.PlanWithPhotos, machine: MachineOptions, progress: Progress) -> "Project":
        plan, originals, background, logo = stored
        scored, skipped = score_all(list(originals.values()), machine, progress)
        if skipped:
            raise CollageError("\n".join(["The project has photos that cannot be read.", *map(str, skipped)]))
        photos = {id: replace(photo, index=id) for id, photo in zip(originals, scored, strict=True)}
        return cls.of(plan, photos, background, logo, machine)

    @classmethod
    def of(
        cls,
        plan: Plan,
        photos: Mapping[int, ScoredPhoto],
        background: Photo | None,
        logo: Photo | None,
        machine: MachineOptions,
    ) -> "Project":
        """Take a plan whose photos are scored already."""
        return cls(
            plan.design,
            photos,
            tuple(plan.pages),
            plan.next_id,
            [photos[id].original.source if id in photos else None for id in range(plan.next_photo)],
            background,
            machine=machine,
            files=files_of([*photos.values(), background, logo]),
            logo=logo,
            paged=plan.paged,
            exact_lengths=plan.exact_lengths,
        )

    def design_at(self, size: Size | str | None, dpi: int | None = None) -> Design:
        return self.design.resized(size, dpi, self.exact_lengths)[0]

    def drawn(self, design: Design, page: int, progress: Progress = no_progress) -> Drawn:
        """Draw a page at the size of `design`."""
        return draw(self.as_shown(page, design), design, self.background, self.logo, self.machine.device, progress)

    def _collage(self, design: Design, page: int, printed: Design, progress: Progress = no_progress) -> Collage:
        drawn = self.drawn(design, page, progress)
        warnings = self.warnings_at(printed, page)
        return Collage(
            drawn.image, drawn.cells, self.skipped, self.left_out, warnings, self.sources, design, self.inputs, drawn
        )

    def _continues(self, index: int) -> bool:
        """Tell whether a page is the right half of a spread."""
        leaf = self.pages[index - 1].leaf if index % len(self.pages) else None
        return leaf is not None and leaf.extent == "spread" and not self.pages[index].photo_items

    def as_shown(self, index: int, output: Design) -> PlannedPage:
        """Return a page as it shows. It is planned anew only for a canvas of another shape."""
        page, design = self.pages[index], self.design
        if self._continues(index):
            left = self.pages[index - 1]
            photos = [item.directed(caption="") for item in left.photo_items]
            page = page.updated(items=(*photos, *page.text_items), tiles=left.tiles).with_leaf(extent="spread")
            page = page.on_canvas(design, design)
        reshaping = abs(math.log(design.size[0] * output.size[1] / (design.size[1] * output.size[0])))
        if reshaping > SAME_SHAPE or design.keep_clear != output.keep_clear:
            return PlannedPage.of(page.on_canvas(design, output), output, self.photos)
        return self.planned(page)
