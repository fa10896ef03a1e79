"""Keep analyses on disk, by content and model version. Any failure here costs only time."""

import dataclasses
import functools
import hashlib
import io
import logging
import os
from pathlib import Path

import diskcache
import numpy as np
import platformdirs

from scoring import Analysis, model_version

FOLDER_VARIABLE = "COLLAGE_CACHE_DIR"
MOST_BYTES = 256_000_000

logger = logging.getLogger(__name__)


def load(digest: str) -> Analysis | None:
    try:
        if (data := _store(_folder()).get(_key(digest))) is None:
            return None
        fields = dict(np.load(io.BytesIO(data)))
        return Analysis(
            tuple(fields.pop("size").tolist()), object_oriented=fields.pop("object_oriented").item(), **fields
        )
    except Exception:
        logger.debug("Could not read the cache", exc_info=True)
        return None


def save(digest: str, analysis: Analysis) -> None:
    data = io.BytesIO()
    np.savez(data, **dataclasses.asdict(analysis))
    try:
        _store(_folder()).set(_key(digest), data.getvalue())
    except Exception:
        logger.debug("Could not write the cache", exc_info=True)


def _folder() -> Path:
    return Path(os.environ.get(FOLDER_VARIABLE) or platformdirs.user_cache_path("retarget-collage")) / "analyses"


@functools.cache
def _store(folder: Path) -> diskcache.Cache:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return diskcache.Cache(str(folder), timeout=2, size_limit=MOST_BYTES, disk_min_file_size=1_000_000)


def _key(digest: str) -> str:
    return f"{model_version()}-{_decoder_version()}-{digest}"


@functools.cache
def _decoder_version() -> str:
    code = b"".join(Path(__file__).with_name(name).read_bytes() for name in ("decode.py", "photo.py"))
    return hashlib.sha256(code).hexdigest()[:8]
