"""Decide which files may be written or deleted: never an input, and unasked only what this program wrote."""

import logging
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from collage.errors import CollageError
from collage.photos import signature
from collage.project import plans
from scoring.atomic import Drafts, WriteError

logger = logging.getLogger(__name__)


def numbered(path: Path, count: int) -> list[Path]:
    """Return the path itself for one picture, or else a path for each: book-1.jpg, book-2.jpg."""
    return [_numbered(path, number, count) for number in range(1, count + 1)]


def page_paths(path: Path, pages: int) -> list[Path]:
    """Return the files that hold this many pages: one PDF, or a picture for each."""
    return [path] if path.suffix.lower() == ".pdf" else numbered(path, pages)


def identity(path: Path) -> str:
    """Return a text that is equal for paths that could be one file, whether or not it exists."""
    return os.path.realpath(path).casefold()  # some disks ignore letter case


@contextmanager
def writing(paths: Sequence[Path], inputs: Sequence[Path], *, overwrite: bool) -> Iterator[Drafts]:
    """Yield the drafts in which to write these paths. They take their places together when the block ends."""
    check(paths, inputs, overwrite=overwrite)
    try:
        with Drafts() as drafts:
            yield drafts
            check(paths, inputs, overwrite=overwrite)  # drawing takes long enough for a file to appear
            drafts.commit()
    except WriteError as error:
        raise CollageError(str(error)) from error


def check(paths: Sequence[Path], inputs: Iterable[Path], *, overwrite: bool) -> None:
    """Refuse paths that cannot be written, or that must not be."""
    seen: dict[str, Path] = {}
    for path in paths:
        if not os.path.isdir(path.parent):
            raise CollageError(f"Cannot write {path}: the folder {path.parent} does not exist.")
        if not os.access(path.parent, os.W_OK):
            raise CollageError(f"Cannot write {path}: the folder {path.parent} is read-only.")
        if identity(path) in seen:
            raise CollageError(f"Cannot write both {seen[identity(path)]} and {path}: they are the same file.")
        seen[identity(path)] = path
    check_replaceable(paths, inputs, overwrite=overwrite)


def check_replaceable(paths: Iterable[Path], inputs: Iterable[Path], *, overwrite: bool) -> None:
    """Refuse paths at which there is something that must stay."""
    existing = [path for path in paths if os.path.exists(path)]
    spared = _file_ids(inputs) if existing else set()
    for path in existing:
        if not path.is_file():
            raise CollageError(f"Cannot write {path}: it is {'a folder' if path.is_dir() else 'no ordinary file'}.")
        if _file_ids([path]) & spared:
            raise CollageError(f"Cannot write {path}: it is one of the input photos or files. Choose another name.")
        if not (overwrite or signature.is_untouched(path) or plans.is_plan(path)):
            raise CollageError(
                f"Cannot write {path}: it exists, and this program did not write it, or it was edited since. "
                "Choose another name, or replace it with --overwrite (in Python or a job, set overwrite)."
            )


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise CollageError(f"Cannot make the folder {folder}: {error.strerror}.") from error


def remove_leftover_pages(book: Path, spared: Iterable[Path]) -> None:
    """Delete the pages that an earlier run wrote for the name `book`, but for those `spared`."""
    try:
        names = os.listdir(book.parent)
    except OSError:  # a folder may take files without showing them
        return
    pattern = re.compile(rf"{re.escape(book.stem)}(-[0-9]+|){re.escape(book.suffix)}", re.IGNORECASE)
    # Spelt as the book is, a name in another letter case leads to a file only where the disk ignores the case.
    pages = {book.with_stem(book.stem + match[1]) for match in map(pattern.fullmatch, names) if match}
    kept = _file_ids(spared)
    for page in pages:
        if not _file_ids([page]) & kept and _is_page_of(book, page):
            try:
                page.unlink(missing_ok=True)
            except OSError as error:
                logger.warning("Could not delete %s, a page of an earlier book: %s.", page, error.strerror)


def _is_page_of(book: Path, path: Path) -> bool:
    """A page counts only under the very name that it was given, and only if nobody has worked on it."""
    signed = signature.read(path)
    if signed is None or signed.page is None or path.is_symlink():
        return False
    return path == _numbered(book, *signed.page) and signature.is_untouched(path)


def _numbered(path: Path, number: int, count: int) -> Path:
    return path if count == 1 else path.with_stem(f"{path.stem}-{number:0{len(str(count))}}")


def _file_ids(paths: Iterable[Path]) -> set[tuple[int, int]]:
    """Links, and spellings that the disk takes for the same, share an id."""
    statuses = [os.stat(path) for path in paths if os.path.exists(path)]
    return {(status.st_dev, status.st_ino) for status in statuses}
