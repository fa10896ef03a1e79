"""Keep analyses on disk, by content and model, and other small records. Any failure costs only time."""

import functools
import logging
import os
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import diskcache
import numpy as np
import safetensors.numpy

from collage.options import MachineOptions
from scoring import Analysis, model_identity
from scoring.runtime.weights import cache_folder
from scoring.subjects import Found

MOST_BYTES = 256_000_000  # in each section
DATABASE_FILES = ("cache.db", "cache.db-wal", "cache.db-shm")
Value = TypeVar("Value")

logger = logging.getLogger(__name__)


def load(digest: str, options: MachineOptions) -> Analysis | None:
    def parse(data: bytes) -> Analysis:
        fields: dict[str, Any] = safetensors.numpy.load(data)
        fields |= {name: value.item() for name, value in fields.items() if value.ndim == 0}
        found = Found(*(fields.pop(f"found.{name}") for name in Found._fields))
        return Analysis(tuple(fields.pop("size").tolist()), found=found, **fields)

    return read("analyses", _key(digest, options), parse)


def save(digest: str, analysis: Analysis, options: MachineOptions) -> None:
    flat = {name: value for name, value in vars(analysis).items() if name != "found"}
    flat |= {f"found.{name}": value for name, value in analysis.found._asdict().items()}
    fields = {name: np.array(value, order="C") for name, value in flat.items()}
    write("analyses", _key(digest, options), safetensors.numpy.save(fields))


def read(section: str, key: str, parse: Callable[[bytes], Value]) -> Value | None:
    try:
        data = _keeper().submit(_get, cache_folder() / section, key).result()
        return None if data is None else parse(data)
    except Exception:
        logger.debug("Could not read the cache", exc_info=True)
        return None


def write(section: str, key: str, data: bytes) -> None:
    try:
        _keeper().submit(_set, cache_folder() / section, key, data).result()
    except Exception:
        logger.debug("Could not write the cache", exc_info=True)


@functools.cache
def _keeper() -> ThreadPoolExecutor:
    """Return the one thread that uses the stores. Each thread that did would open its own SQLite connection."""
    return ThreadPoolExecutor(1, thread_name_prefix="cache")


if hasattr(os, "register_at_fork"):  # a forked child has none of its parent's threads
    os.register_at_fork(after_in_child=_keeper.cache_clear)


def _get(folder: Path, key: str) -> bytes | None:
    return _store(folder).get(key)


def _set(folder: Path, key: str, data: bytes) -> None:
    try:
        _store(folder).set(key, data)
    except sqlite3.DatabaseError as error:
        if type(error) is sqlite3.DatabaseError:  # it is damaged, rather than busy or read-only: start afresh
            _store.cache_clear()
            for name in DATABASE_FILES:
                (folder / name).unlink(missing_ok=True)
        raise


@functools.lru_cache(maxsize=8)
def _store(folder: Path) -> diskcache.Cache:
    """Every entry goes in the database itself, so that anything else in the folder is somebody else's."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return diskcache.Cache(str(folder), timeout=2, size_limit=MOST_BYTES, disk_min_file_size=MOST_BYTES)


def _key(digest: str, options: MachineOptions) -> str:
    return f"{model_identity(options.device, options.model_dir)}-{digest}"
