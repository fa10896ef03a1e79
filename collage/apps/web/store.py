"""What the web app keeps on disk: a private folder for each browser, in which each photo lies once, by its content."""

import hashlib
import json
import os
import re
import shutil
import tempfile
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import platformdirs

from collage.errors import CollageError
from collage.photos.photo import Photo

FOLDER_VARIABLE, SIZE_VARIABLE = "COLLAGE_DATA_DIR", "COLLAGE_DATA_GB"
MOST_GIGABYTES, LEAST_FREE = 30, 500_000_000  # of the whole store by default, and the bytes left free on its disk
KEPT_FOR, PASSING = 30 * 86_400, 86_400  # seconds: of work that nobody opens, and of downloads and half-sent uploads
RECOUNTING = 60  # seconds for which the store's size is reckoned, rather than counted
RECORD = "record.json"  # each piece of work is a folder with one. Its `digests` are the photos that the work needs
_NAME = re.compile(r"[0-9a-f]{32}")


class Gone(CollageError):
    """The work was discarded, has expired, or is another browser's."""

    def __init__(self) -> None:
        super().__init__("That collage is no longer here. It was discarded, or it has expired.")


class Full(CollageError):
    def __init__(self) -> None:
        super().__init__("The server has no room for more. Save and discard a collage that you no longer need.")


class Locker:
    """One browser's folder. Hold `lock` from keeping a photo until a record names it, or tidying may delete it."""

    def __init__(self, store: "Store", folder: Path) -> None:
        self.store, self.folder, self.lock = store, folder, threading.RLock()

    def read(self, name: str) -> Any:
        try:
            return json.loads((self.folder / name).read_bytes())
        except FileNotFoundError:
            return None

    def write(self, name: str, data: bytes) -> None:
        """Replace a file whole, or not at all."""
        with self.draft() as (file, path):
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
            file.close()
            self._place(path, self.folder / name)
        self.store.count(len(data))

    @contextmanager
    def draft(self) -> Iterator[tuple[BinaryIO, Path]]:
        """Yield a new file, which is deleted at the end unless it was moved."""
        handle, name = tempfile.mkstemp(dir=self.made("passing"))
        try:
            with open(handle, "w+b") as file:
                yield file, Path(name)
        finally:
            Path(name).unlink(missing_ok=True)

    def keep(self, draft: Path, digest: str) -> None:
        if not self.path_of(digest).exists():
            self._place(draft, self.path_of(digest))

    def keep_bytes(self, data: bytes) -> str:
        digest = hashlib.sha256(data).hexdigest()
        if not self.path_of(digest).exists():
            self.store.check_room(len(data))
            self.write(f"photos/{digest}", data)
        return digest

    def path_of(self, digest: str) -> Path:
        return self.folder / "photos" / digest

    def photo(self, digest: str, name: str, turn: int = 0) -> Photo:
        photo = Photo(self.path_of(digest), name, turn)
        photo.expect(digest)
        return photo

    def made(self, name: str) -> Path:
        """Return a folder of its own, made if need be."""
        for folder in self.store.folder, self.folder:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (self.folder / name).mkdir(parents=True, exist_ok=True)
        return self.folder / name

    def works(self) -> list[Path]:
        """Return the folder of each piece of work, the latest first."""
        with self.lock:
            records = sorted(self.folder.glob(f"work/*/{RECORD}"), key=lambda path: -path.stat().st_mtime_ns)
        return [record.parent for record in records]

    def delete(self, work: str) -> None:
        """Delete a piece of work, and every photo that no other needs."""
        with self.lock:
            with suppress(FileNotFoundError):
                shutil.rmtree(self.folder / "work" / work)
            self.tidy()

    def tidy(self) -> None:
        with self.lock:
            now, needed = time.time(), set[str]()
            for work in self.works():
                if now - (work / RECORD).stat().st_mtime > KEPT_FOR:
                    shutil.rmtree(work)
                else:
                    needed.update(self.read(f"work/{work.name}/{RECORD}")["digests"])
            passing = [*self.folder.glob("passing/*"), *self.folder.glob("work/*/downloads/*")]
            for path in passing:
                with suppress(FileNotFoundError):
                    if now - path.stat().st_mtime > PASSING:
                        path.unlink()
            for path in self.folder.glob("photos/*"):
                if path.name not in needed:
                    path.unlink()
            self.store.recount()

    def _place(self, draft: Path, target: Path) -> None:
        self.made(str(target.parent.relative_to(self.folder)))
        draft.replace(target)


class Store:
    def __init__(self) -> None:
        named = os.environ.get(FOLDER_VARIABLE)
        self.folder = (Path(named).expanduser() if named else platformdirs.user_data_path("retarget-collage")) / "web"
        try:
            self.most_bytes = float(os.environ.get(SIZE_VARIABLE) or MOST_GIGABYTES) * 1e9
        except ValueError:
            raise CollageError(f"{SIZE_VARIABLE} must be a number of gigabytes.") from None
        self._lockers = weakref.WeakValueDictionary[str, Locker]()
        self._lock, self._bytes, self._counted = threading.Lock(), 0, -float("inf")

    def locker_of(self, cookie: str) -> Locker:
        """The folder is named by a hash, so that reading the disk gives away no cookie."""
        return self._locker(hashlib.sha256(cookie.encode()).hexdigest()[:32])

    def check_room(self, more: int) -> None:
        with self._lock:
            if time.monotonic() - self._counted > RECOUNTING:
                self._bytes, self._counted = _bytes_in(self.folder), time.monotonic()
        disk = next(folder for folder in (self.folder, *self.folder.parents) if folder.exists())
        if self._bytes + more > self.most_bytes or shutil.disk_usage(disk).free - more < LEAST_FREE:
            raise Full

    def count(self, more: int) -> None:
        self._bytes += more

    def recount(self) -> None:
        self._counted = -float("inf")

    def tidy(self) -> None:
        """Delete what has expired. Only folders that this program named are touched."""
        for folder in self.folder.glob("*"):
            if _NAME.fullmatch(folder.name):
                locker = self._locker(folder.name)
                with locker.lock:
                    locker.tidy()
                    if not locker.works() and time.time() - folder.stat().st_mtime > KEPT_FOR:
                        shutil.rmtree(folder)

    def _locker(self, name: str) -> Locker:
        with self._lock:
            return self._lockers.setdefault(name, Locker(self, self.folder / name))


def _bytes_in(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                total += os.stat(os.path.join(parent, name)).st_size
    return total
