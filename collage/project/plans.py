"""Project files: a JSON plan that refers to photos, or a ZIP bundle of the plan and the photos."""

import functools
import hashlib
import io
import json
import os
import zipfile
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path, PurePath
from typing import BinaryIO, NamedTuple

from collage.errors import CollageError, PhotoError
from collage.photos.photo import MOST_BYTES, Photo
from collage.project.archives import add_file
from collage.project.plan_format import FORMAT, File, Plan, has_format, parse, to_text
from scoring.atomic import Drafts

BUNDLE, INSIDE = ".collage", "plan.json"
MOST_PLAN_BYTES, MOST_BUNDLE_BYTES = 1_000_000_000, 8_000_000_000  # a free-form warp takes up to 0.4 MB of a plan
MOST_PACKING, UNPACKED_ANYWAY = 10, 20_000_000  # times smaller that a bundle may be than its files; bytes beyond that


class PlanWithPhotos(NamedTuple):
    """The plan's own `photos`, `background` and `logo` say where these are stored, once it is written."""

    plan: Plan
    photos: dict[int, Photo]
    background: Photo | None
    logo: Photo | None = None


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
            if FORMAT.encode() not in file.read(4096) and path.stat().st_size > UNPACKED_ANYWAY:
                return False  # rather than read all of some other large file
        fields = json.loads(path.read_bytes())
    except (OSError, ValueError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error):
        return False
    return has_format(fields) and "pages" in fields


def write(stored: PlanWithPhotos, path: Path, drafts: Drafts) -> None:
    """Draft a plan or a bundle, by the path's extension."""
    check_name(path)
    with drafts.open(path) as file:
        if path.suffix.lower() == BUNDLE:
            write_bundle(stored, file)
        else:
            file.write(beside_photos(stored, path.resolve().parent).encode())


def beside_photos(stored: PlanWithPhotos, folder: Path) -> str:
    """Return a plan whose paths are relative to `folder`."""

    def refer(photo: Photo) -> tuple[str, str]:
        if photo.path is None:
            raise CollageError(f"{photo.name} is not a file, so a .json plan cannot refer to it. Save a {BUNDLE} file.")
        photo.check_unchanged()
        place = photo.path.parent.resolve() / photo.path.name
        relative = os.path.relpath(place, folder) if place.drive == folder.drive else place
        return PurePath(relative).as_posix(), photo.digest()

    return to_json(stored, refer)


def write_bundle(stored: PlanWithPhotos, file: BinaryIO) -> None:
    with zipfile.ZipFile(file, "w") as archive:

        @functools.cache  # a repeated photo is stored once
        def store(photo: Photo) -> tuple[str, str]:
            name = PurePath(photo.name.replace("\\", "/")).name.encode(errors="replace").decode()
            path, data = f"photos/{len(archive.filelist) + 1}/{name}", photo.file_bytes()
            add_file(archive, path, data)
            return path, hashlib.sha256(data).hexdigest()

        add_file(archive, INSIDE, to_json(stored, store))


def to_json(stored: PlanWithPhotos, refer: Callable[[Photo], tuple[str, str]]) -> str:
    """`refer` returns the path and the hash to write for a photo."""

    def file_for(photo: Photo) -> File:
        path, digest = refer(photo)
        return File.checked(path=path, sha256=digest, turn=photo.turn, taken=photo.taken_by_sidecar)

    photos = {id: file_for(photo) for id, photo in stored.photos.items()}
    background, logo = (picture and file_for(picture) for picture in (stored.background, stored.logo))
    return to_text(stored.plan.model_copy(update={"photos": photos, "background": background, "logo": logo}))


def read(path: Path) -> PlanWithPhotos:
    try:
        with path.open("rb") as file:
            if zipfile.is_zipfile(file):
                return read_bundle(file)
            file.seek(0)
            text = file.read(min(path.stat().st_size, MOST_PLAN_BYTES + 1))
    except OSError as error:
        raise CollageError(f"Cannot read {path}: {error.strerror}.") from error

    def beside_plan(file: File) -> tuple[str, str]:
        place = os.path.normpath(path.resolve().parent / file.path.replace("\\", "/"))
        return place, place

    return _with_photos(text, beside_plan)


def read_by_hash(text: bytes, files: Mapping[str, Path]) -> PlanWithPhotos:
    """Read a .json plan whose photos are among these files, by their SHA-256. Its own paths give only names."""

    def among_files(file: File) -> tuple[str, str]:
        name = PurePath(file.path.replace("\\", "/")).name
        if file.sha256 not in files:
            raise PhotoError(name, "none of the files given has its content")
        return str(files[file.sha256]), name

    return _with_photos(text, among_files)


def read_bundle(
    file: BinaryIO | bytes, keep: Callable[[bytes], str | bytes] = bytes, most_bytes: int = MOST_BUNDLE_BYTES
) -> PlanWithPhotos:
    """Read a .collage file. Nothing outside it is opened. `keep` may put each photo on disk, and return its path."""
    file = io.BytesIO(file) if isinstance(file, bytes) else file
    try:
        with zipfile.ZipFile(file) as archive:
            sizes = {entry.filename: entry.file_size for entry in archive.infolist()}
            most_bytes = min(most_bytes, UNPACKED_ANYWAY + MOST_PACKING * file.seek(0, os.SEEK_END))
            if sum(sizes.values()) > most_bytes:
                raise CollageError(f"The project unpacks to more than the {most_bytes // 10**6} MB that it may.")

            def unpack(name: str, limit: int = MOST_BYTES) -> bytes:
                if not 0 <= sizes.get(name, -1) <= limit:
                    raise CollageError(f"The project's {name} is missing, or past the limit of {limit // 10**6} MB.")
                with archive.open(name) as entry:
                    return entry.read(sizes[name])

            kept = functools.cache(lambda name: keep(unpack(name)))
            text = unpack(INSIDE, MOST_PLAN_BYTES)
            return _with_photos(text, lambda photo: (kept(photo.path), PurePath(photo.path).name))
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise CollageError(f"This is not a whole {BUNDLE} file: {error}.") from error


def _is_bundle(path: Path) -> bool:
    with zipfile.ZipFile(path) as archive, archive.open(INSIDE) as entry:
        others = [name for name in archive.namelist() if name != INSIDE and not name.startswith("photos/")]
        return not others and has_format(json.loads(entry.read(MOST_PLAN_BYTES)))


def _with_photos(text: bytes, find: Callable[[File], tuple[str | bytes, str]]) -> PlanWithPhotos:
    """`find` returns the source and the name of a photo."""
    if len(text) > MOST_PLAN_BYTES:
        raise CollageError(f"A plan may have at most {MOST_PLAN_BYTES // 10**6} MB.")
    plan, faults = parse(text), []

    def verified(file: File) -> Photo | None:
        try:
            photo = Photo(*find(file), file.turn)
            if photo.digest() != file.sha256:
                faults.append(f"{photo.name} has changed since the plan was saved.")
        except PhotoError as error:
            faults.append(f"{error.name} is missing or unreadable: {error.reason}.")
            return None
        if file.taken:
            photo.taken_by_sidecar = file.taken
        return photo

    found = {id: verified(file) for id, file in plan.photos.items()}
    photos = {id: photo for id, photo in found.items() if photo}
    background, logo = (verified(file) if file else None for file in (plan.background, plan.logo))
    if faults:
        raise CollageError("\n".join(faults[:20]))
    return PlanWithPhotos(plan, photos, background, logo)
