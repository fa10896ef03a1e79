"""A request's uploads, which lie in a private folder and hold no file open."""

import hashlib
import io
import itertools
import tempfile
import weakref
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

from collage.photos.photo import Photo
from collage.photos.sources import FoundFile
from scoring.scratch import Scratch, clear_abandoned

PREFIX = "collage-uploads-"
PROBE = 100_000  # bytes


class Spool:
    """The folder. It goes at `remove`, or at the latest when the program ends."""

    def __init__(self) -> None:
        parent = Path(tempfile.gettempdir())
        clear_abandoned(parent, PREFIX, r"\d+")
        self._folder, self._numbers = Scratch(parent, PREFIX, private=True), itertools.count()
        self._removal = weakref.finalize(self, self._folder.remove)

    def remove(self) -> None:
        self._removal()

    def keep(self, data: bytes) -> str:
        """Write a new file, and return its path."""
        path = self._folder.path / str(next(self._numbers))
        path.write_bytes(data)
        return str(path)


class Spooled(UploadFile):
    """An upload at `path`. It stays when its request closes it, since a job may still need it."""

    size: int

    def __init__(self, spool: Spool, filename: str | None) -> None:
        super().__init__(io.BytesIO(), size=0, filename=filename)
        self.spool, self.path = spool, Path(spool.keep(b""))

    async def write(self, data: bytes) -> None:
        self.size += len(data)
        await run_in_threadpool(self._append, data)

    def head(self, size: int) -> bytes:
        with self.path.open("rb") as file:
            return file.read(size)

    def digest(self) -> str:
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def photo(self, *, as_found: bool = False) -> Photo:
        return Photo(FoundFile(self.path) if as_found else self.path, self.filename or "a file with no name")

    def _append(self, data: bytes) -> None:
        with self.path.open("ab") as file:
            file.write(data)


def check_room() -> None:
    """Raise the OSError that an upload would meet now."""
    with tempfile.TemporaryFile() as file:
        file.write(bytes(PROBE))
