"""Keep analyses on disk, by content and model, and other small records. Any failure costs only time."""

import functools
import logging
import shutil
import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import diskcache
import numpy as np
import safetensors.numpy

from collage.options import ScoreOptions
from scoring import Analysis, model_identity
from scoring.weights import cache_folder

MOST_BYTES = 256_000_000  # in each section
Value = TypeVar("Value")

logger = logging.getLogger(__name__)


def load(digest: str, options: ScoreOptions) -> Analysis | None:
    def parse(data: bytes) -> Analysis:
        fields: dict[str, Any] = safetensors.numpy.load(data)
        fields |= {name: value.item() for name, value in fields.items() if value.ndim == 0}
        return Analysis(tuple(fields.pop("size").tolist()), **fields)

    return read("analyses", _key(digest, options), parse)


def save(digest: str, analysis: Analysis, options: ScoreOptions) -> None:
    fields = {name: np.array(value, order="C") for name, value in vars(analysis).items()}
    write("analyses", _key(digest, options), safetensors.numpy.save(fields))


def read(section: str, key: str, parse: Callable[[bytes], Value]) -> Value | None:
    try:
        data = _store(cache_folder() / section).get(key)
        return None if data is None else parse(data)
    except Exception:
        logger.debug("Could not read the cache", exc_info=True)
        return None


def write(section: str, key: str, data: bytes) -> None:
    try:
        _store(cache_folder() / section).set(key, data)
    except Exception as error:
        logger.debug("Could not write the cache", exc_info=True)
        if type(error) is sqlite3.DatabaseError:  # it is damaged, rather than busy or read-only: start afresh
            shutil.rmtree(cache_folder() / section, ignore_errors=True)
            _store.cache_clear()


@functools.cache
def _store(folder: Path) -> diskcache.Cache:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return diskcache.Cache(str(folder), timeout=2, size_limit=MOST_BYTES, disk_min_file_size=1_000_000)


def _key(digest: str, options: ScoreOptions) -> str:
    return f"{model_identity(options.device, options.model_dir)}-{digest}"
