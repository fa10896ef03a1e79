"""Edit a project step by step, with undo. Photos are named by their index, as in `Cell.photo`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from carriers.backend.device import to_host
from carriers.sizes import Size
from collage.api import open_background
from collage.errors import CollageError
from collage.layout import tiles as geometry
from collage.layout.reshaping import with_one_more, without
from collage.options import MOST_ZOOM, Design, Direction
from collage.pages.arranging import Page, Slot, alternatives, in_order, layout_of, on_tiles, problem_of, tiles_of
from collage.pages.margins import PageArea
from collage.photos.album import Given, Progress, Skipped, no_progress, sort_out
from collage.photos.photo import Photo
from collage.photos.sources import MOST_PHOTOS, Source
from collage.project.project import Project
from collage.render import lettering
from collage.render.cell_warp import window_of
from collage.render.drawing import caption_of

HISTORY = 100
SHUFFLING = 0.3  # the most random cost with which a fixed layout is shuffled
CHOOSING = {"layout", "template", "order", "placement", "seed"}  # options that ask for another arrangement
NO_FRAMING: dict[str, Any] = {"zoom": 1, "pan": None}


class Editor:
    """Holds the current `project`. A step that is refused, with a `CollageError`, changes nothing."""

    def __init__(self, project: Project) -> None:
        self.project, self._page = project, 0
        self.past: list[Project] = []
        self.future: list[Project] = []

    @property
    def page(self) -> int:
        """The index of the page that edits apply to."""
        return min(self._page, len(self.project.pages) - 1)

    @page.setter
    def page(self, index: int) -> None:
        self._page = index

    @property
    def slots(self) -> Page:
        return self.project.pages[self.page]

    @property
    def can_resize_cells(self) -> bool:
        """Tell whether a photo's weight can change its cell's size in this layout."""
        return self.project.design.layout != "grid" and isinstance(layout_of(self.project.design), str)

    def slot(self, photo: int) -> Slot:
        return self.slots[self._place(photo)]

    def undo(self) -> None:
        if self.past:
            self.future.append(self.project)
            self.project = self.past.pop()

    def redo(self) -> None:
        if self.future:
            self.past.append(self.project)
            self.project = self.future.pop()

    def adopt(self, project: Project) -> None:
        """Take a step to another project, such as one of the alternatives."""
        for page in project.pages:
            PageArea.of(project.design).boxes(tiles_of(page))
            for text in filter(None, [project.design.title, *(caption_of(slot, project.design) for slot in page)]):
                lettering.check_letters(text)
        self.past, self.future, self.project = [*self.past[1 - HISTORY :], self.project], [], project

    def adopt_tiles(self, other: Project) -> None:
        """Take the tiles of an alternative to this page, and keep every photo's present direction."""
        tiles = {slot.photo.index: slot.tile for slot in other.pages[self.page]}
        self._set([replace(slot, tile=tiles[slot.photo.index]) for slot in self.slots], handmade=True)

    def swap(self, first: int, second: int) -> None:
        """Exchange two photos' cells, and their places in the order."""
        slots, (a, b) = list(self.slots), (self._place(first), self._place(second))
        for at, other in (a, b), (b, a):
            direction = self.slots[other].direction.changed(cell=None)
            slots[at] = replace(self.slots[other], direction=direction, tile=self.slots[at].tile)
        self._set(slots, handmade=True)

    def dividers(self) -> list[geometry.Divider]:
        return geometry.dividers(tiles_of(self.slots))

    def move_divider(self, index: int, position: float) -> None:
        """Move one of `dividers()` to a fraction of the tiled region, as far as its cells allow."""
        self._set(
            on_tiles(self.slots, geometry.moved(tiles_of(self.slots), self.dividers()[index], position)), handmade=True
        )

    def direct(self, photo: int, **changes: Any) -> None:
        """Change fields of a photo's `Direction`. They override any earlier ones that they contradict."""
        if changes.get("uncut"):
            changes = NO_FRAMING | {"carrier": None} | changes
        elif changes.get("carrier"):
            changes = NO_FRAMING | {"uncut": False} | changes
        elif changes.get("pan") or changes.get("zoom", 1) > 1:
            changes = {"uncut": False, "carrier": None} | changes
        slots, at = list(self.slots), self._place(photo)
        slots[at] = replace(slots[at], direction=slots[at].direction.changed(**changes))
        if "weight" in changes or changes.get("cell") or changes.get("uncut"):
            slots = list(self._laid_out(slots, self.project.design, stay_near=True, moving=photo))
        self._set(slots)

    def pan(self, photo: int, across: float = 0, down: float = 0, zoom: float = 1) -> None:
        """Drag the photo within its cell, by fractions of the cell, and magnify it by a further factor."""
        left, top, right, bottom = window_of(self.project.fit_of(self.slot(photo), self.page).warp)
        middle = (left + right) / 2 - across * (right - left), (top + bottom) / 2 - down * (bottom - top)
        zoom = min(max(self.slot(photo).direction.zoom * zoom, 1), MOST_ZOOM)
        self.direct(photo, pan=tuple(np.clip(middle, 0, 1).round(5).tolist()), zoom=round(zoom, 4))

    def paint(self, photo: int, points: Sequence[tuple[float, float]], radius: float) -> None:
        """Mark what must be kept. The points and the radius are in fractions of the cell and of its width."""
        warp = self.project.fit_of(self.slot(photo), self.page).warp
        left, _, right, _ = window_of(warp)
        discs = []
        for x, y in np.clip(points, 0, 1):
            source = to_host(warp.sample(warp.xp.asarray([x]), warp.xp.asarray([y])))[0, 0]
            discs.append(tuple(np.clip([*source, radius * (right - left)], 0, 1).round(3).tolist()))
        self.direct(photo, keep=(*self.slot(photo).direction.keep, *discs))

    def shuffle(self) -> None:
        """Arrange the photos that are not locked anew."""
        design, slots = self.project.design.changed(seed=self.project.design.seed + 1), list(self.slots)
        if design.layout in ("rows", "columns") and design.order == "free":
            free = [at for at, slot in enumerate(slots) if not slot.direction.locked]
            for at, other in zip(free, np.random.default_rng(design.seed).permutation(free), strict=True):
                slots[at] = self.slots[other]
        found = alternatives(slots, design, 3, earlier=self.slots, jitter=0 if self.can_resize_cells else SHUFFLING)
        now = {slot.photo.index: slot.tile for slot in self.slots}
        fresh = [page for page in found if any(slot.tile != now[slot.photo.index] for slot in page)]
        self._set((fresh or found)[0], design=design, handmade=False)

    def restyle(self, **options: Any) -> None:
        """Change fields of the design. Cells stay unless the layout changes, or the shape of an untouched collage."""
        old, new = self.project.design, self.project.design.changed(**options)
        changed = {name for name in options if getattr(old, name) != getattr(new, name)}
        before, after = (np.divide(*PageArea.of(design).region) for design in (old, new))
        pages, handmade = self.project.pages, self.project.handmade
        if changed & CHOOSING or (abs(np.log(after / before)) > 0.04 and not handmade):
            pages = tuple(
                alternatives(in_order(page, new), new, earlier=page, stay_near=handmade and "placement" not in changed)[
                    0
                ]
                for page in pages
            )
        if changed:
            self.adopt(replace(self.project, design=new, pages=pages))

    def resize(self, size: Size | str) -> None:
        """Change the canvas, and scale the gap, margin and corners with it."""
        self.restyle(**dict(self.project.design.resized(size)))

    def set_background(self, picture: Source | Photo | None) -> None:
        self.adopt(replace(self.project, background=open_background(picture)))

    def add(self, photos: Iterable[Given], progress: Progress = no_progress) -> list[Skipped]:
        """Add photos to the page, and return those that cannot be read."""
        photos, known = list(photos), self.project.slots
        if len(known) + len(photos) > MOST_PHOTOS:
            raise CollageError(f"A project takes at most {MOST_PHOTOS} photos.")
        first = 1 + max(slot.photo.index for slot in known)
        scored, skipped = sort_out(photos, self.project.machine, progress, first)
        new, design, slots = [Slot(photo, Direction()) for photo in scored], self._any_count(), self.slots
        if not new:
            return skipped
        if (self.project.handmade and len(new) <= len(slots)) or all(slot.direction.locked for slot in slots):
            for slot in new:
                locked = [held.direction.locked for held in slots]
                slots = on_tiles(
                    (*slots, slot), with_one_more(problem_of((*slots, slot), design), tiles_of(slots), locked)
                )
        else:
            slots = self._laid_out(in_order([*slots, *new], design), design, stay_near=False)
        self._set(slots, design=design)
        return skipped

    def remove(self, photo: int) -> None:
        if len(self.slots) == 1:
            raise CollageError("A page needs at least one photo.")
        at, design = self._place(photo), self._any_count()
        rest = self.slots[:at] + self.slots[at + 1 :]
        gentle = self.project.handmade or any(slot.direction.locked for slot in rest)
        closed = without(tiles_of(self.slots), at, [slot.direction.locked for slot in self.slots]) if gentle else None
        if closed is None:
            self._set(self._laid_out(rest, design, stay_near=self.project.handmade), design=design)
        else:
            self._set(on_tiles(rest, closed), design=design)

    def _laid_out(self, slots: Sequence[Slot], design: Design, *, stay_near: bool, moving: int | None = None) -> Page:
        earlier = [replace(s, photo=replace(s.photo, index=-1)) if s.photo.index == moving else s for s in self.slots]
        return alternatives(slots, design, earlier=earlier, stay_near=stay_near)[0]

    def _any_count(self) -> Design:
        """A template has a fixed number of cells, so it gives way when photos come or go."""
        design = self.project.design
        return design if isinstance(layout_of(design), str) else design.changed(layout="auto", template="")

    def _set(self, slots: Sequence[Slot], **changes: Any) -> None:
        self.adopt(self.project.with_page(self.page, tuple(slots), **changes))

    def _place(self, photo: int) -> int:
        for at, slot in enumerate(self.slots):
            if slot.photo.index == photo:
                return at
        raise CollageError(f"There is no photo {photo} on this page.")
