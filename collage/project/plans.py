"""Project files: a JSON plan that refers to photos, or a ZIP bundle of the plan and the photos."""

import hashlib
import io
import json
import os
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePath
from typing import Annotated, BinaryIO, Literal, NamedTuple

import numpy as np
from pydantic import Field

from carriers.warps import Window
from collage.errors import CollageError, PhotoError
from collage.layout.tiles import is_partition
from collage.options import Checked, Design, Direction
from collage.pages.margins import PageArea
from collage.photos.photo import MOST_BYTES, Photo
from collage.photos.sources import MOST_PHOTOS
from scoring.atomic import Drafts

FORMAT, VERSION = "retarget-collage", 1
BUNDLE, INSIDE = ".collage", "plan.json"
MOST_PLAN_BYTES, MOST_BUNDLE_BYTES = 20_000_000, 8_000_000_000
MOST_PACKING = 10  # times smaller that a bundle may be than its files


class Contents(NamedTuple):
    design: Design
    pages: list[list[tuple[Photo, Direction, Window]]]
    background: Photo | None
    handmade: bool

    @property
    def photos(self) -> list[Photo]:
        return [photo for page in self.pages for photo, *_ in page]


class File(Checked):
    path: str = Field(max_length=4096)
    sha256: str


class PlannedCell(Checked):
    photo: File
    tile: Window
    direction: Direction = Direction()


class Plan(Checked):
    format: Literal["retarget-collage"]
    version: int
    design: Design
    background: File | None = None
    handmade: bool = False
    pages: list[Annotated[list[PlannedCell], Field(min_length=1)]] = Field(min_length=1)


def check_name(path: Path) -> None:
    if path.suffix.lower() not in (".json", BUNDLE):
        raise CollageError(
            f"Cannot write the plan {path}: end its name in .json, or in {BUNDLE} to hold the photos too."
        )


def is_plan(path: Path) -> bool:
    """Tell whether a file is a plan, or a bundle that holds nothing but a plan and its photos."""
    try:
        if path.suffix.lower() == BUNDLE:
            return _is_bundle(path)
        with path.open("rb") as file:
            fields = json.loads(file.read(MOST_PLAN_BYTES))
    except (OSError, ValueError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error):
        return False
    return _has_format(fields) and "pages" in fields


def write(contents: Contents, path: Path, drafts: Drafts) -> None:
    """Draft a plan or a bundle, by the path's extension."""
    check_name(path)
    with drafts.open(path) as file:
        if path.suffix.lower() == BUNDLE:
            write_bundle(contents, file)
        else:
            file.write(beside_photos(contents, path.resolve().parent).encode())


def beside_photos(contents: Contents, folder: Path) -> str:
    """Return a plan whose paths are relative to `folder`."""

    def refer(photo: Photo) -> File:
        if photo.path is None:
            raise CollageError(f"{photo.name} is not a file, so a .json plan cannot refer to it. Save a {BUNDLE} file.")
        photo.check_unchanged()
        place = photo.path.parent.resolve() / photo.path.name
        relative = os.path.relpath(place, folder) if place.drive == folder.drive else place
        return File(path=PurePath(relative).as_posix(), sha256=photo.digest())

    return to_json(contents, refer)


def write_bundle(contents: Contents, file: BinaryIO) -> None:
    with zipfile.ZipFile(file, "w") as archive:

        def store(photo: Photo) -> File:
            name = PurePath(photo.name.replace("\\", "/")).name.encode(errors="replace").decode()
            archive.writestr(path := f"photos/{len(archive.filelist) + 1}/{name}", data := photo.file_bytes())
            return File(path=path, sha256=hashlib.sha256(data).hexdigest())

        archive.writestr(INSIDE, to_json(contents, store))


def to_json(contents: Contents, refer: Callable[[Photo], File]) -> str:
    pages = [
        [
            {"photo": dict(refer(photo)), "tile": tile, "direction": direction.model_dump(exclude_defaults=True)}
            for photo, direction, tile in page
        ]
        for page in contents.pages
    ]
    background = contents.background and dict(refer(contents.background))
    head = {"format": FORMAT, "version": VERSION, "design": contents.design.model_dump()}
    return json.dumps(head | {"background": background, "handmade": contents.handmade, "pages": pages}, indent=1) + "\n"


def read(path: Path) -> Contents:
    try:
        with path.open("rb") as file:
            if zipfile.is_zipfile(file):
                return read_bundle(file)
            file.seek(0)
            text = file.read(MOST_PLAN_BYTES + 1)
    except OSError as error:
        raise CollageError(f"Cannot read {path}: {error.strerror}.") from error
    folder = path.resolve().parent
    return _contents(text, lambda name: Photo(place := os.path.normpath(folder / name.replace("\\", "/")), place))


def read_bundle(file: BinaryIO | bytes, most_bytes: int = MOST_BUNDLE_BYTES) -> Contents:
    """Read a .collage file. Nothing outside it is opened."""
    file = io.BytesIO(file) if isinstance(file, bytes) else file
    try:
        with zipfile.ZipFile(file) as archive:
            sizes = {entry.filename: entry.file_size for entry in archive.infolist()}
            most_bytes = min(most_bytes, MOST_PLAN_BYTES + MOST_PACKING * file.seek(0, os.SEEK_END))
            if sum(sizes.values()) > most_bytes:
                raise CollageError(f"The project unpacks to more than the {most_bytes // 10**6} MB that it may.")
            loaded: dict[str, bytes] = {}

            def unpack(name: str, limit: int = MOST_BYTES) -> bytes:
                if not 0 <= sizes.get(name, -1) <= limit:
                    raise CollageError(f"The project's {name} is missing, or past the limit of {limit // 10**6} MB.")
                if name not in loaded:
                    with archive.open(name) as entry:
                        loaded[name] = entry.read(sizes[name])
                return loaded[name]

            return _contents(unpack(INSIDE, MOST_PLAN_BYTES), lambda name: Photo(unpack(name), PurePath(name).name))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise CollageError(f"This is not a whole {BUNDLE} file: {error}.") from error


def _is_bundle(path: Path) -> bool:
    with zipfile.ZipFile(path) as archive, archive.open(INSIDE) as entry:
        others = [name for name in archive.namelist() if name != INSIDE and not name.startswith("photos/")]
        return not others and _has_format(json.loads(entry.read(MOST_PLAN_BYTES)))


def _has_format(fields: object) -> bool:
    return isinstance(fields, dict) and fields.get("format") == FORMAT


def _contents(text: bytes, open_photo: Callable[[str], Photo]) -> Contents:
    plan, faults = _parse(text), []

    def verified(file: File) -> Photo:
        photo = open_photo(file.path)
        try:
            if photo.digest() != file.sha256:
                faults.append(f"{photo.name} has changed since the plan was saved.")
        except PhotoError as error:
            faults.append(f"{photo.name} is missing or unreadable: {error.reason}.")
        return photo

    pages = [[(verified(cell.photo), cell.direction, cell.tile) for cell in page] for page in plan.pages]
    background = verified(plan.background) if plan.background else None
    if faults:
        raise CollageError("\n".join(faults[:20]))
    return Contents(plan.design, pages, background, plan.handmade)


def _parse(text: bytes) -> Plan:
    if len(text) > MOST_PLAN_BYTES:
        raise CollageError(f"A plan may have at most {MOST_PLAN_BYTES // 10**6} MB.")
    try:
        fields = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise CollageError(f"This is not a plan: {error}.") from error
    if not _has_format(fields):
        raise CollageError(f"This is not a plan of {FORMAT}.")
    if isinstance(version := fields.get("version"), int) and version > VERSION:
        raise CollageError(f"The plan is version {version}, but this program reads up to {VERSION}. Upgrade {FORMAT}.")
    plan = Plan.checked(**fields)
    if sum(map(len, plan.pages)) > MOST_PHOTOS:
        raise CollageError(f"The plan has more than {MOST_PHOTOS} photos, which is the most that one job takes.")
    for number, page in enumerate(plan.pages, 1):
        if not is_partition(tiles := np.array([cell.tile for cell in page])):
            raise CollageError(f"The cells of page {number} of the plan overlap or leave holes.")
        PageArea.of(plan.design).boxes(tiles)
    return plan
