"""Edit a project step by step, with undo. Photos are named by their index, as in `Cell.photo`."""

import dataclasses
import itertools
import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from carriers.sizes import Size
from collage.errors import CollageError
from collage.layout import tiles as geometry
from collage.options import CollageOptions, Design, Direction, styles
from collage.options.directions import MOST_ZOOM
from collage.options.layouts import OVERLAPPING
from collage.pages import books, picking, prints, rearranging, resizing
from collage.pages.items import PhotoItem
from collage.pages.page import Page
from collage.pages.views import window_of
from collage.photos.album import Given, Progress, Skipped, no_progress, open_picture, score_one, sort_out
from collage.photos.option_files import with_files
from collage.photos.photo import Photo
from collage.photos.sources import MOST_PHOTOS, Source, expand
from collage.photos.twins import without_twins
from collage.project.advice import Advice, advise
from collage.project.page_editor import PageEditor
from collage.project.project import Project
from collage.project.restyling import as_book, restyled
from collage.render.printing import output_profile
from collage.text.fonts import fonts_of

PICTURE_FIELDS = {"background_photo": "background", "logo": "logo"}  # the option, and the field of a project


class Editor(PageEditor):
    """Holds the current `project`. A step that is refused, with a `CollageError`, changes nothing.

    A photo may be on any page. Steps that name none apply to the page whose index is `page`.
    """

    def direction(self, photo: int) -> Direction:
        return self.project.find(photo)[1].direction

    def swap(self, first: int, second: int) -> None:
        """Exchange two photos' cells, and their places in the order."""
        (page, item), (other_page, other) = self._unlocked(first), self._unlocked(second)
        exchanges = {item.id: other, other.id: item}
        pages = (rearranging.with_exchanged(each, exchanges) for each in (page, other_page))
        self._step(_with_prints_refitted(self.project.with_pages(*pages)))

    def dividers(self) -> list[geometry.Divider]:
        return geometry.dividers(self.current_page.tile_array()) if self.current_page.tiles else []

    def move_divider(self, index: int, position: float) -> None:
        """Move one of `dividers()` to a fraction of the tiled region, as far as its cells allow."""
        page, dividers = self.current_page, self.dividers()
        if not -len(dividers) <= index < len(dividers):
            raise CollageError(f"There is no divider {index}.")
        divider = dividers[index]
        tiles = geometry.moved(page.tile_array(), divider, position)
        lying = {(each.axis, each.position) for each in geometry.dividers(tiles)}
        moved = divider.axis, float(tiles[divider.after[0], divider.axis])
        hand_set = tuple(sorted(lying & {*page.hand_set, moved}))
        self._set(page.on_tiles(tiles, self.project.design).updated(handmade=True, hand_set=hand_set))

    def place(self, photo: int, across: float = 0, down: float = 0, angle: float = 0, scale: float = 1) -> None:
        """Move a print of a pile by fractions of the canvas, tilt it by further degrees clockwise, and resize it."""
        page, item = self._print(photo)
        placement = prints.adjusted(item.placement, self.project.design, (across, down), angle, scale)
        self._set(page.with_item(item.at(placement)).updated(handmade=True))

    def bring_forward(self, photo: int) -> None:
        """Put a print on top of its pile."""
        page, item = self._print(photo)
        self._set(prints.on_top(page, item).updated(handmade=True))

    def shuffle(self) -> None:
        """Arrange the photos that are not locked in a plainly different way."""
        self._set(rearranging.shuffled(self.project.arranger, self.current_page))

    def adopt_tiles(self, other: Project) -> None:
        """Take the cells of an alternative to this page, and keep every photo's present direction."""
        page = self.current_page
        theirs, own = next((each for each in other.pages if each.id == page.id), None), page.photo_items
        if not theirs or {item.id for item in theirs.photo_items} != {item.id for item in own}:
            raise CollageError("That layout is for other photos than this page has.")
        if not (theirs.tiles or theirs.regions):
            by_id, theirs = {item.id: item for item in own}, theirs.on_canvas(other.design, self.project.design)
            page = page.with_photo_items([by_id[item.id].at(item.placement) for item in theirs.photo_items])
        chosen = page.updated(tiles=theirs.tiles, regions=theirs.regions, handmade=True, hand_set=())
        chosen = chosen.updated(title_tile=theirs.title_tile, leaf=theirs.leaf)
        self._set(chosen.on_canvas(self.project.design, self.project.design))

    def direct(self, photo: int, **changes: Any) -> None:
        """Change fields of a photo's `Direction`. They override any earlier ones that they contradict."""
        (page, item), arranger = self.project.find(photo), self.project.arranger
        if changes.get("page_break") or changes.get("cover"):
            raise CollageError("In the editor, break_before starts a page with a photo, and swap puts it on the cover.")
        wanted = item.direction.overridden(**changes)
        page = page.with_item(item.model_copy(update={"direction": wanted.changed(weight=item.direction.weight)}))
        if wanted.weight != item.direction.weight:
            page = resizing.with_weight(arranger, page, photo, wanted.weight)
        if wanted.cell not in (None, page.cell_numbers()[item.id]):
            page = rearranging.with_pin(arranger, page, photo)
        if wanted.uncut and not item.direction.uncut:
            page = resizing.with_own_shape(arranger, page, photo)
        self._set(page)

    def pan(self, photo: int, across: float = 0, down: float = 0, zoom: float = 1) -> None:
        """Drag the photo within its cell, by fractions of the cell, and magnify it by a further factor."""
        left, top, right, bottom = window_of(self.project.warp_of(*self.project.find(photo)).warp)
        middle = (left + right) / 2 - across * (right - left), (top + bottom) / 2 - down * (bottom - top)
        zoom = min(max(self.direction(photo).zoom * zoom, 1), MOST_ZOOM)
        self.direct(photo, pan=tuple(np.clip(middle, 0, 1).round(5).tolist()), zoom=round(zoom, 4))

    def paint(self, photo: int, points: Sequence[tuple[float, float]], radius: float) -> None:
        """Mark what must be kept. The points and the radius are in fractions of the cell and of its width."""
        self.direct(photo, keep=(*self.direction(photo).keep, *self._discs(photo, points, radius)))

    def erase(self, photo: int, points: Sequence[tuple[float, float]], radius: float) -> None:
        """Take off the paint that a brush at these points touches. The units are those of `paint`."""
        aspect, brushes = self.project.photos[photo].analysis.aspect, self._discs(photo, points, radius)

        def is_touched(x: float, y: float, size: float) -> bool:
            return any(math.hypot(x - across, (y - down) / aspect) < size + reach for across, down, reach in brushes)

        self.direct(photo, keep=tuple(disc for disc in self.direction(photo).keep if not is_touched(*disc)))

    def turn(self, photo: int, degrees: int = 90) -> None:
        """Turn a photo clockwise in its cell, by a multiple of 90 degrees. It is scored again."""
        if degrees % 90:
            raise CollageError(f"A photo turns by a multiple of 90 degrees, not {degrees}.")
        project, (page, item) = self.project, self.project.find(photo)
        before = project.photos[photo]
        after = score_one(before.original.turned(degrees), project.machine)
        direction = item.direction.turned(degrees, before.analysis.aspect)
        page = page.with_item(item.model_copy(update={"direction": direction, "warp": None}))
        photos = {**project.photos, photo: dataclasses.replace(after, index=photo, name=before.name)}
        self._step(_with_prints_refitted(dataclasses.replace(project.with_pages(page), photos=photos)))

    def advice(self) -> dict[int, Advice]:
        """Return a remedy for each photo of the page that has a head cut or too few pixels."""
        return advise(self.project, self.current_page)

    def mend(self, photo: int) -> None:
        """Take the remedy that `advice` offers for a photo, if any."""
        advice = advise(self.project, self.project.find(photo)[0]).get(photo)
        if advice:
            self._step(advice.mended())

    def restyle(self, **options: Any) -> None:
        """Change fields of the design. Cells stay unless the layout changes, or the shape of an untouched page.

        A `style` takes the place of the whole look.
        """
        old, plain = self.project, dict(Design.checked())
        undone = {name: plain[name] for name in styles.LOOK} if "style" in options else {}
        if "style" in options and old.design.layout in OVERLAPPING:
            undone["layout"] = "auto"
        options, files = with_files(options)
        if "size" in options:
            undone["keep_clear"] = None  # so that it follows the new size
        options = undone | options
        pictures = {field: open_picture(options.pop(name)) for name, field in PICTURE_FIELDS.items() if name in options}
        gaps_for = CollageOptions.checked(gaps_for=options.pop("gaps_for", None)).gaps_for
        design = Design.checked(**styles.overridden(dict(old.design), options))
        fonts_of(design)  # this and the next are called only to refuse a bad file
        output_profile(design.profile)
        design = design.thinned(gaps_for, max(len(page.photo_items) for page in old.pages))
        changed = dataclasses.replace(old.with_design(design), files=old.files + files, **pictures)  # type: ignore[arg-type]
        new = restyled(changed, old.design, options)
        if pictures or (new.design, new.pages) != (old.design, old.pages):
            self._step(new)

    def resize(self, size: Size | str) -> None:
        """Change the canvas, and scale the gap, margin and corners with it."""
        resized = self.project.resized(size)
        if resized.design != self.project.design:
            self._step(restyled(resized, self.project.design, ()))

    def set_logo(self, picture: Source | Photo | None) -> None:
        self._step(dataclasses.replace(self.project, logo=open_picture(picture)))

    def set_background(self, picture: Source | Photo | None) -> None:
        self._step(dataclasses.replace(self.project, background=open_picture(picture)))

    def add(self, photos: Given | Iterable[Given], progress: Progress = no_progress) -> list[Skipped]:
        """Add photos to the page, and return those that are not used. More than a book's page holds get new pages."""
        project, items, skipped = self._with_more(photos, progress)
        if project.design.book and len(items) > books.USUALLY_AT_MOST:
            ids = itertools.count(project.next_id)
            pages = books.more_pages(project.arranger, items, ids, len(project.pages))
            self._step(dataclasses.replace(project, pages=(*project.pages, *pages), next_id=next(ids)))
        elif items:
            self._step(project.with_pages(rearranging.with_added(project.arranger, self.current_page, items)))
        return skipped

    def replace(self, photo: int, other: Given) -> int:
        """Put another photo in this one's cell, and return its index. The cell keeps its pin, weight and lock."""
        page, item = self.project.find(photo)
        project, items, skipped = self._with_more([other], no_progress)
        if skipped or len(items) != 1:
            raise CollageError(str(skipped[0]) if skipped else "Give one photo to replace it with.")
        direction = Direction(**item.direction.model_dump(include={"cell", "weight", "locked"}))
        new = PhotoItem(id=item.id, photo_id=items[0].photo_id, placement=item.placement, direction=direction)
        self._step(_with_prints_refitted(project.with_pages(page.with_item(new))))
        return new.photo_id

    def remove(self, photo: int) -> None:
        self._set(rearranging.without(self.project.arranger, self.project.find(photo)[0], photo))

    def pick(self, count: int) -> None:
        """Keep only this many photos: the best and most varied, and any that has a direction. A book is made anew."""
        project, items = self.project, [item for page in self.project.pages for item in page.photo_items]
        required = {item.photo_id for item in items if item.direction != Direction()}
        if count < max(1, len(required)):
            raise CollageError(f"Keep at least {max(1, len(required))}. Photos that you have edited always stay.")
        kept = {photo.index for photo in picking.pick(list(project.photos.values()), count, required)[0]}
        if len(kept) == len(items):
            return
        pages = (page.with_photo_items([i for i in page.photo_items if i.photo_id in kept]) for page in project.pages)
        if project.design.book:
            self._step(as_book(project.with_pages(*pages)))
        else:
            self._set(*(rearranging.laid_out_anew(project.arranger, page) for page in pages))

    def move_to_page(self, photo: int, page: int) -> None:
        """Move a photo to the page of this index."""
        (source, item), target = self._unlocked(photo), self.project.pages[self._checked_index(page)]
        if target is not source:
            arranger, arriving = self.project.arranger, item.directed(cell=None)
            self._set(
                rearranging.without(arranger, source, photo), rearranging.with_added(arranger, target, [arriving])
            )

    def _with_more(
        self, photos: Given | Iterable[Given], progress: Progress
    ) -> tuple[Project, list[PhotoItem], list[Skipped]]:
        """Return the project with these photos scored, an item for each that is on no page yet, and those not used."""
        project, sources = self.project, expand(photos)  # type: ignore[arg-type]
        if len(project.photos) + len(sources) > MOST_PHOTOS:
            raise CollageError(f"A project takes at most {MOST_PHOTOS} photos.")
        first = len(project.sources)
        scored, skipped = sort_out(sources, project.machine, progress, first)
        scored, twins = without_twins(scored, lambda photo: photo.was_found, project.photos.values())
        used = {photo.index for photo in scored}  # an upload that cannot be read is not held in memory
        items = [PhotoItem(id=id, photo_id=photo.index) for id, photo in enumerate(scored, project.next_id)]
        project = dataclasses.replace(
            project,
            photos={**project.photos, **{photo.index: photo for photo in scored}},
            sources=project.sources + [source if at in used else None for at, source in enumerate(sources, first)],
            skipped=project.skipped + skipped,
            left_out=project.left_out + twins,
            next_id=project.next_id + len(items),
        )
        return project, items, skipped + twins

    def _discs(self, photo: int, points: Sequence[tuple[float, float]], radius: float) -> list[tuple[float, ...]]:
        warp = self.project.warp_of(*self.project.find(photo)).warp
        left, _, right, _ = window_of(warp)
        discs = []
        for x, y in np.clip(np.reshape(points, (-1, 2)), 0, 1):
            source = warp.sample(np.asarray([x]), np.asarray([y]))[0, 0]
            discs.append(tuple(np.clip([*source, radius * (right - left)], 0, 1).round(3).tolist()))
        return discs

    def _print(self, photo: int) -> tuple[Page, PhotoItem]:
        page, item = self._unlocked(photo)
        if page.tiles or page.regions:
            raise CollageError("Only a print of a pile lies freely. Choose that layout, or swap the photo.")
        return page, item

    def _unlocked(self, photo: int) -> tuple[Page, PhotoItem]:
        if self.direction(photo).locked:
            raise self._locked(photo)
        return self.project.find(photo)


def _with_prints_refitted(project: Project) -> Project:
    """A print has the shape of the photo that it shows."""
    return project.with_pages(*(prints.refitted(page, project.design, project.photos) for page in project.pages))
