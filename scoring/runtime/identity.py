"""Name everything that decides an analysis, so that a stored result is reused only where it is still right."""

import functools
import hashlib
from pathlib import Path

from carriers.backend import Device
from scoring.runtime.engines import engine_for
from scoring.runtime.weights import WEIGHTS, find_model

# Raise one of these with any change to the code that alters what it names.
ANALYSIS_VERSION = 5  # what is made of the network's output: maps, subjects, scores and loss curves
DECODER_VERSION = 3  # the pixels that a file gives the network


def model_identity(device: Device = "auto", model_dir: Path | None = None) -> str:
    """Return a fingerprint of the code's versions, the weights and the engine. It loads no network."""
    parts = ANALYSIS_VERSION, DECODER_VERSION, weights_digest(find_model(model_dir)), engine_for(device)
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def weights_digest(folder: Path) -> str:
    status = (folder / WEIGHTS).stat()
    return _digest((folder / WEIGHTS).resolve(), status.st_size, status.st_mtime_ns)


@functools.lru_cache(maxsize=16)
def _digest(path: Path, size: int, modified: int) -> str:
    """The size and the time are arguments so that a changed file is read again."""
    return hashlib.sha256(path.read_bytes()).hexdigest()
