"""A piece of a visitor's work: a record on disk, and the photos that it names, scored once each."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

from pydantic import BaseModel

from collage.apps.web.store import RECORD, Gone, Locker
from collage.errors import CollageError
from collage.options import MachineOptions
from collage.photos.album import ScoredPhoto, Skipped, sort_out

REMEMBERED_KEYS = 100


class File(BaseModel, frozen=True):
    digest: str
    name: str
    turn: int = 0


class Upload(BaseModel):
    """A file that has arrived. `role` says what it is for, on which `page` or `item`. A `batch` was chosen together."""

    key: str
    file: File
    role: str = "photos"
    batch: int = 0
    page: int | None = None
    item: int | None = None


class Record(BaseModel):
    """`keys` are those of the latest requests, so that one which is sent again is not done twice."""

    version: int = 1
    digests: set[str] = set()
    keys: list[str] = []


Kept = TypeVar("Kept", bound=Record)


class Work(Generic[Kept]):
    """Hold `lock` to change it. What is in memory follows the disk: `commit` writes first."""

    record_type: ClassVar[type[Record]]

    def __init__(self, locker: Locker, id: str, machine: MachineOptions) -> None:
        self.locker, self.id, self.machine = locker, id, machine
        self.lock, self.used, self.is_discarded = threading.RLock(), time.monotonic(), False
        self.record: Kept = self.record_type.model_validate(locker.read(self.name_of(RECORD)) or {})  # type: ignore[assignment]
        self._scored: dict[File, ScoredPhoto | Skipped] = {}

    @property
    def folder(self) -> Path:
        return self.locker.folder / "work" / self.id

    def name_of(self, file: str) -> str:
        return f"work/{self.id}/{file}"

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the locker's lock, or raise `Gone`: a write after discarding would bring the folder back."""
        with self.locker.lock:
            if self.is_discarded:
                raise Gone
            yield

    def commit(self, key: str = "", **changes: object) -> None:
        if key:
            changes["keys"] = [*self.record.keys[1 - REMEMBERED_KEYS :], key]
        record = self.record.model_copy(update=changes)
        with self.writing():
            self.locker.write(self.name_of(RECORD), record.model_dump_json().encode())
        self.record = record

    def receive(self, draft: Path, upload: Upload) -> None:
        """Keep an uploaded file, and note it."""
        with self.lock, self.writing():
            if upload.key not in self.record.keys:
                self.locker.keep(draft, upload.file.digest)
                needed: dict[str, object] = {"digests": self.record.digests | {upload.file.digest}}
                self.commit(upload.key, **needed | self.on_receiving(upload))

    def on_receiving(self, upload: Upload) -> dict[str, object]:
        """Return the changes to the record that an upload makes."""
        raise NotImplementedError

    def keep_samples(self, paths: list[Path]) -> list[File]:
        with self.lock, self.locker.lock:
            files = [File(digest=self.locker.keep_bytes(path.read_bytes()), name=path.name) for path in paths]
            self.commit(digests=self.record.digests | {file.digest for file in files})
        return files

    def scored(self, files: list[File]) -> list[ScoredPhoto | Skipped]:
        new = [file for file in dict.fromkeys(files) if file not in self._scored]
        scored, skipped = sort_out([self.locker.photo(file.digest, file.name, file.turn) for file in new], self.machine)
        every: list[ScoredPhoto | Skipped] = [*scored, *skipped]
        for found in every:
            self._scored[new[found.index]] = found
        return [self._scored[file] for file in files]

    def scored_one(self, file: File) -> ScoredPhoto:
        """Raise `CollageError`, with the reason, if the file cannot be used as a photo."""
        [found] = self.scored([file])
        if not isinstance(found, ScoredPhoto):
            raise CollageError(f"{found.reason.capitalize()}.")
        return found


def file_of(photo: ScoredPhoto) -> File:
    return File(digest=photo.original.digest(), name=photo.name, turn=photo.original.turn)
