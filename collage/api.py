"""The Python API."""

import dataclasses
import itertools
import math
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Unpack

from carriers.sizes import Size
from collage.errors import CollageError
from collage.options import CollageOptions, Direction, MachineKeywords, MachineOptions
from collage.pages import books, free_text, picking
from collage.pages.arranging import Arranger
from collage.pages.directing import directions_by_photo
from collage.pages.items import PhotoItem
from collage.pages.margins import PageArea
from collage.photos.album import (
    Given,
    Progress,
    ScoredPhoto,
    files_of,
    no_progress,
    open_picture,
    score_all,
)
from collage.photos.option_files import PICTURES, with_files
from collage.photos.photo import Photo
from collage.photos.sources import MOST_PHOTOS, Source, expand
from collage.photos.twins import without_twins
from collage.project import plans
from collage.project.project import Project
from collage.project.results import Collage, Scores
from collage.render.printing import output_profile
from collage.text.fonts import FONT_VARIABLE, fonts_of


def make(
    photos: Given | Iterable[Given],
    size: Size | str | None = None,
    layout: str | Path | None = None,
    carrier: str | None = None,
    gap: int | str | None = None,
    seed: int | None = None,
    *,
    progress: Progress = no_progress,
    **options: Any,
) -> Collage:
    """Make a collage. An option that is left out has its style's value, or else that of `CollageOptions`.

    Parameters
    ----------
    photos : paths of files or folders, patterns, bytes, open files, PIL images or RGB uint8 arrays.
        One that cannot be read is listed in the result's `skipped`.
    size : (width, height) in pixels, or text such as "1920x1080", "A4" or "30x20cm".
    layout : "auto", "rows", "columns", "grid", "hero", "pile", "blend", or a template's name or file.
    carrier : how photos are fitted to their cells: "auto", "select" or one of `carriers.names()`.
    gap : between the cells and around them: pixels, or text such as "3mm".
    seed : the same seed gives the same collage, and another seed another arrangement.
    progress : called with the stage's name, the steps done and the steps in all.
    options : those of `arrange`.

    Raises
    ------
    CollageError : for a bad option, no usable photo, or a canvas that is too small.
    scoring.ModelError : if `model_dir` holds no network.
    """
    given = {"size": size, "layout": layout, "carrier": carrier, "gap": gap, "seed": seed}
    options |= {name: value for name, value in given.items() if value is not None}
    project = (
        None if any(map(options.get, ("per_page", "book", "pages"))) else arrange(photos, progress=progress, **options)
    )
    if project is None or project.is_book:  # a style may set it too
        raise CollageError(
            "make() draws one page. For several, call arrange(photos, book=True).save(path), or with per_page."
        )
    return project.render(progress=progress)


def arrange(
    photos: Given | Iterable[Given],
    *,
    background_photo: Source | Photo | None = None,
    logo: Source | Photo | None = None,
    progress: Progress = no_progress,
    **options: Any,
) -> Project:
    """Score and lay out photos, without drawing them.

    Parameters
    ----------
    background_photo : a picture to lie behind the cells.
    logo : a picture to lie in a corner of each page.
    options : the fields of `collage.options.CollageOptions`, such as `size`, `title`, `book` and `directions`,
        and of `collage.options.MachineOptions`: `cache`, `device` and `model_dir`.
    """
    machine = MachineOptions.taken_from(options)
    options, named = with_files(options | {"background_photo": background_photo, "logo": logo})
    background, mark = (open_picture(options.pop(name, None)) for name in PICTURES)
    wanted, sources = checked_options(options), expand(photos)  # type: ignore[arg-type]
    files = [*files_of([*sources, background, mark]), *named]
    scored, skipped = score_all(sources, machine, progress)
    directions = directions_by_photo([*scored, *skipped], wanted.directions)
    scored, left_out = without_twins(scored, lambda photo: photo.was_found and photo.index not in directions)
    if wanted.pick:
        required = {photo.index for photo in scored if directions.get(photo.index, Direction()) != Direction()}
        if len(required) > wanted.pick:
            raise CollageError(f"{len(required)} photos have directions, but only {wanted.pick} are to be picked.")
        scored, not_picked = picking.pick(scored, wanted.pick, required)
        left_out += not_picked
    if wanted.repeat and wanted.has_shape:
        scored, sources = _with_repeats(scored, sources, wanted)
    by_id, ids = {photo.index: photo for photo in scored}, itertools.count()
    items = [PhotoItem(id=next(ids), photo_id=id, direction=directions.get(id, Direction())) for id in by_id]
    if wanted.book:
        design = books.titled(wanted.design, scored)
        laid = books.bind(Arranger(design, by_id), items, ids, wanted.pages, wanted.per_page)
    else:
        design = wanted.design.thinned(wanted.gaps_for, min(len(items), wanted.per_page or len(items)))
        laid = Arranger(design, by_id).paginate(items, wanted.per_page, ids)
    pages = free_text.with_texts(laid, wanted.texts, design, ids)
    paged = wanted.per_page is not None
    return Project(
        design, by_id, pages, next(ids), sources, background, skipped, left_out, machine, files, paged, logo=mark
    )


def _with_repeats(
    scored: list[ScoredPhoto], sources: list[Source], wanted: CollageOptions
) -> tuple[list[ScoredPhoto], list[Source]]:
    """Give photos again, as if the user had, until every page has as many as its shape needs."""
    from collage.layout.polygons import photos_needed, shape_of

    needed = photos_needed(shape_of(wanted))
    missing = needed * math.ceil(len(scored) / (wanted.per_page or len(scored))) - len(scored)
    if len(sources) + missing > MOST_PHOTOS:
        raise CollageError(f"This shape is so thin that it needs {needed} photos a page. A job takes {MOST_PHOTOS}.")
    again = list(itertools.islice(itertools.cycle(scored), max(0, missing)))
    repeats = [dataclasses.replace(photo, index=index) for index, photo in enumerate(again, len(sources))]
    return scored + repeats, sources + [sources[photo.index] for photo in again]


def checked_options(options: dict[str, Any]) -> CollageOptions:
    """Refuse all that can be refused before a photo is read."""
    wanted = CollageOptions.checked(**options)
    PageArea.of(wanted)
    output_profile(wanted.profile)
    if wanted.font or os.environ.get(FONT_VARIABLE):
        fonts_of(wanted)
    for text in wanted.texts:
        free_text.item_for(text, 0, wanted)
    for direction in wanted.directions.values():
        if (direction.page_break or direction.cover) and not wanted.book:
            raise CollageError("Only a book has a cover and page breaks. Set book too.")
    return wanted


def open_project(
    plan: str | os.PathLike[str] | bytes,
    *,
    progress: Progress = no_progress,
    **machine: Unpack[MachineKeywords],
) -> Project:
    """Open a .json plan or a .collage file, or the bytes of the latter. The other parameters are those of `arrange`."""
    options = MachineOptions.checked(**machine)
    stored = plans.read_bundle(plan) if isinstance(plan, bytes) else plans.read(Path(plan).expanduser())
    return Project.from_plan(stored, options, progress)


def score(
    photos: Given | Iterable[Given],
    *,
    progress: Progress = no_progress,
    **machine: Unpack[MachineKeywords],
) -> Scores:
    """Analyse photos without making anything of them. The parameters are those of `make`."""
    options = MachineOptions.checked(**machine)
    return Scores(*score_all(expand(photos), options, progress))  # type: ignore[arg-type]
