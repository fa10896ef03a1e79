"""Name everything that decides an analysis, so that a stored result is reused only where it is still right."""

import functools
import hashlib
from pathlib import Path

from carriers.backend import Device
from scoring.runtime.engines import engine_for
from scoring.runtime.weights import find_heads, own_backbone
from scoring.vocabulary import BACKBONE

# Raise one of these with any change to the code that alters what it names.
EXPORT_VERSION = 1  # the torch modules, and their export to ONNX
ANALYSIS_VERSION = 2  # what is made of the network's output: maps, faces, scores and loss curves
DECODER_VERSION = 1  # the pixels that a file gives the network


def model_identity(device: Device = "auto", model_dir: Path | None = None) -> str:
    """Return a fingerprint of the code's versions, the weights and the engine. It loads and downloads nothing."""
    checkpoint = own_backbone(model_dir)
    backbone = _stamp(checkpoint) if checkpoint else BACKBONE
    versions = EXPORT_VERSION, ANALYSIS_VERSION, DECODER_VERSION
    return _fingerprint(versions, backbone, _content(find_heads()), engine_for(device))


def network_identity(checkpoint: Path, heads: Path) -> str:
    """Return a fingerprint of the network that these files make."""
    return _fingerprint(EXPORT_VERSION, _stamp(checkpoint), _content(heads))


def _stamp(path: Path) -> tuple[Path, int, int]:
    """Tell files apart without reading them."""
    status = path.stat()
    return path.resolve(), status.st_size, status.st_mtime_ns


def _content(path: Path) -> str:
    return _digest(*_stamp(path))


@functools.lru_cache(maxsize=16)
def _digest(path: Path, size: int, modified: int) -> str:
    """The size and the time are arguments so that a changed file is read again."""
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _fingerprint(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]
