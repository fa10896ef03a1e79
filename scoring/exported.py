"""The CPU's engine: ONNX Runtime, on an export of the torch modules that is made once and kept."""

import logging
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime

from scoring.identity import network_identity
from scoring.weights import ModelError, cache_folder

STAGES = ("positions", "describe", "fuse", "rank")
MOST_KEPT = 6

logger = logging.getLogger(__name__)


class Exported:
    """Each call uses one thread. Callers run a photo on each core, which is quicker than sharing one among them."""

    def __init__(self, folder: Path) -> None:
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads, settings.log_severity_level = 1, 3
        self._sessions = {
            stage: onnxruntime.InferenceSession(folder / f"{stage}.onnx", settings, ["CPUExecutionProvider"])
            for stage in STAGES
        }

    def __call__(self, stage: str, *arrays: np.ndarray) -> list[np.ndarray]:
        session = self._sessions[stage]
        return list(session.run(None, {spec.name: x for spec, x in zip(session.get_inputs(), arrays, strict=True)}))


def load_exported(checkpoint: Path, heads: Path) -> Exported:
    """Load the export, making it if it is missing or damaged."""
    onnxruntime.disable_telemetry_events()
    folder = cache_folder() / "models" / network_identity(checkpoint, heads)
    try:
        return Exported(folder)
    except Exception:  # the runtime's errors share no base class
        logger.info("Compiling the network for this processor. This happens once, and takes about half a minute.")
    with tempfile.TemporaryDirectory() as draft:
        _export(checkpoint, heads, Path(draft))
        try:
            _keep(Path(draft), folder)
        except OSError:
            logger.debug("Could not keep the export", exc_info=True)
        return Exported(Path(draft))


def _export(checkpoint: Path, heads: Path, folder: Path) -> None:
    """Another process does it, so that this one is spared torch's memory."""
    command = [sys.executable, "-m", "scoring.export", *(str(path.absolute()) for path in (checkpoint, heads, folder))]
    run = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True, errors="replace")
    if run.returncode:
        raise ModelError(f"The network could not be compiled: {run.stderr.strip().rpartition(chr(10))[2]}")


def _keep(draft: Path, folder: Path) -> None:
    """Put it in place whole. Only the newest few exports stay."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    for stale in folder, *sorted(folder.parent.iterdir(), key=lambda path: -path.stat().st_mtime)[MOST_KEPT - 1 :]:
        shutil.rmtree(stale, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as beside:
        shutil.copytree(draft, Path(beside, "export")).rename(folder)
