"""What a plan holds, and how the older versions are brought up to date."""

import itertools
import json
from datetime import datetime
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, Field

from carriers.warps import Window
from collage.errors import CollageError
from collage.layout import templates
from collage.layout.tiles import dividers, is_partition
from collage.options import Design, Direction
from collage.options.checked import Checked
from collage.options.design import MOST_PAGES
from collage.pages.items import Id, PhotoItem
from collage.pages.page import Page
from collage.photos.sources import MOST_PHOTOS

FORMAT, VERSION = "retarget-collage", 2
MOST_ITEMS = 10_000
LARGEST_ITEM = 2  # times the canvas's long side


def _path(text: object) -> str:
    """pydantic's own check refuses the stand-ins that Python has for the bytes of a name in an old encoding."""
    if not isinstance(text, str) or len(text) > 4096:
        raise ValueError("A path is text of at most 4096 characters.")
    return text


class File(Checked):
    path: Annotated[Any, AfterValidator(_path)]
    sha256: str
    turn: Literal[0, 90, 180, 270] = 0
    taken: datetime | None = None  # by a sidecar


class Plan(Checked):
    format: Literal["retarget-collage"] = "retarget-collage"
    version: Literal[2] = 2
    design: Design
    exact_lengths: dict[str, float] = Field(default_factory=dict)
    background: File | None = None
    logo: File | None = None
    paged: bool = False
    next_photo: Id = 0
    next_id: Id = 0
    photos: dict[Id, File] = Field(min_length=1)
    pages: list[Page] = Field(min_length=1, max_length=MOST_PAGES)


class _CellV1(Checked):
    photo: File
    tile: Window
    direction: Direction = Direction()


class _PlanV1(Checked):
    format: Literal["retarget-collage"]
    version: int
    design: Design
    background: File | None = None
    handmade: bool = False
    pages: list[Annotated[list[_CellV1], Field(min_length=1)]] = Field(min_length=1)


def has_format(fields: object) -> bool:
    return isinstance(fields, dict) and fields.get("format") == FORMAT


def parse(text: bytes) -> Plan:
    """Read a plan of any version up to this program's."""
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise CollageError(f"This is not a plan: {error}.") from error
    if not has_format(fields):
        raise CollageError(f"This is not a plan of {FORMAT}.")
    version = fields.get("version")
    if isinstance(version, int) and version > VERSION:
        raise CollageError(f"The plan is version {version}, but this program reads up to {VERSION}. Upgrade {FORMAT}.")
    plan = _from_version_1(fields) if version == 1 else Plan.checked(**fields)
    _check_count(len(plan.photos))
    _check_ids(plan)
    pages = [_checked_page(page, number, plan.design) for number, page in enumerate(plan.pages, 1)]
    highest = max(each.id for page in pages for each in (page, *page.items))
    counters = {"next_photo": max(plan.next_photo, max(plan.photos) + 1), "next_id": max(plan.next_id, highest + 1)}
    return plan.model_copy(update={"pages": pages, **counters})


def to_text(plan: Plan) -> str:
    """What has its default value is left out, but for the design's options, so that no later default changes it."""
    fields: dict[str, Any] = {"format": FORMAT, "version": VERSION} | plan.model_dump(
        mode="json", exclude_defaults=True
    )
    fields["design"] = plan.design.model_dump()
    for page, written in zip(plan.pages, fields["pages"], strict=True):
        written["items"] = [
            {"kind": item.kind} | rest for item, rest in zip(page.items, written.get("items", []), strict=True)
        ]
    return json.dumps(fields, indent=1) + "\n"


def _from_version_1(fields: dict[str, Any]) -> Plan:
    """Version 1 had no ids and no warps, and one layout, seed and `handmade` for all pages."""
    old, ids = _PlanV1.checked(**fields), itertools.count()
    _check_count(sum(map(len, old.pages)))
    design, photos, pages = old.design, dict[int, File](), []
    template = templates.tiles_for(design.layout, design.template, design.size)
    for cells in old.pages:
        items = [
            PhotoItem(id=next(ids), photo_id=len(photos) + at, direction=cell.direction)
            for at, cell in enumerate(cells)
        ]
        photos |= {item.photo_id: cell.photo for item, cell in zip(items, cells, strict=True)}
        tiles = {item.id: cell.tile for item, cell in zip(items, cells, strict=True)}
        page = Page(id=next(ids), seed=design.seed, handmade=old.handmade, tiles=tiles, items=tuple(items))
        if template is None or len(template) == len(items):
            page = page.updated(layout=design.layout, template=design.template)
        if old.handmade:  # it does not say which dividers were moved
            page = page.updated(hand_set=tuple((each.axis, each.position) for each in dividers(page.tile_array())))
        pages.append(page)
    return Plan(design=design, background=old.background, photos=photos, pages=pages)


def _check_count(photos: int) -> None:
    if photos > MOST_PHOTOS:
        raise CollageError(f"The plan has more than {MOST_PHOTOS} photos, which is the most that one job takes.")


def _check_ids(plan: Plan) -> None:
    ids = [each.id for page in plan.pages for each in (page, *page.items)]
    if len(ids) > MOST_ITEMS + MOST_PAGES:
        raise CollageError(f"The plan has more than {MOST_ITEMS} items.")
    if len(set(ids)) < len(ids):
        raise CollageError("Two pages or items of the plan have the same id.")
    if sorted(item.photo_id for page in plan.pages for item in page.photo_items) != sorted(plan.photos):
        raise CollageError("Each of the plan's photos must be shown by exactly one item.")


def _checked_page(page: Page, number: int, design: Design) -> Page:
    if page.tiles:
        tiled = sorted(page.tiles) == sorted(item.id for item in page.photo_items)
        if not (tiled and is_partition(np.array([*page.tiles.values(), *filter(None, [page.title_tile])]))):
            raise CollageError(f"The cells of page {number} of the plan overlap or leave holes.")
    if page.regions and (page.tiles or sorted(page.regions) != sorted(item.id for item in page.photo_items)):
        raise CollageError(f"The regions of page {number} of the plan are not one for each photo.")
    if design.book != bool(page.leaf) or (page.leaf and page.leaf.number != number - 1):
        raise CollageError(f"Page {number} of the plan does not have its place in the book.")
    if page.bleeds and len(page.tiles) != 1:
        raise CollageError(f"Page {number} of the plan is covered by one photo, but has {len(page.tiles)} cells.")
    page = page.on_canvas(design, design)
    if any(max(item.placement.size) > LARGEST_ITEM * max(design.full_size) for item in page.items):
        raise CollageError(f"An item of page {number} of the plan is more than {LARGEST_ITEM} times the canvas's size.")
    return page
