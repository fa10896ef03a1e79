"""The CPU's engine: ONNX Runtime, on an export of the torch modules that is made once and kept."""

import atexit
import logging
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE

import numpy as np
import onnxruntime
from filelock import FileLock

from scoring.errors import ModelError
from scoring.runtime.identity import network_identity
from scoring.runtime.weights import cache_folder

STAGES = ("positions", "describe", "fuse", "rank")
FILES = {f"{stage}.onnx" for stage in STAGES}
MOST_KEPT = 6
ROOT = Path(__file__).parents[2]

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
    onnxruntime.disable_telemetry_events()  # for a program that imported it before `scoring` could set its variable
    folder = cache_folder() / "models" / network_identity(checkpoint, heads)
    with suppress(Exception):  # the runtime's errors share no base class
        return Exported(folder)
    with ExitStack() as turn:
        with suppress(OSError):  # a cache that cannot be written has no export to wait for
            folder.parent.mkdir(parents=True, exist_ok=True)
            turn.enter_context(FileLock(cache_folder() / "export.lock"))
        with suppress(Exception):  # another process may have made it meanwhile
            return Exported(folder)
        return _exported_anew(checkpoint, heads, folder)


def _exported_anew(checkpoint: Path, heads: Path, folder: Path) -> Exported:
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
    command = [
        sys.executable,
        "-m",
        "scoring.runtime.export",
        *(str(path.absolute()) for path in (checkpoint, heads, folder)),
    ]
    status, errors = _run(command)
    if status:
        last_line = errors.strip().rpartition("\n")[2]
        raise ModelError(f"The network could not be compiled: {last_line}")


def _run(command: list[str]) -> tuple[int, str]:
    """Return a child's exit status and its errors. It does not outlive this process."""
    child = subprocess.Popen(command, cwd=ROOT, stdout=DEVNULL, stderr=PIPE, text=True, errors="replace")
    exiting = threading.Lock()

    def stop() -> None:
        exiting.acquire()  # for good: the waiting thread must not report a failure, nor another try again
        child.kill()
        child.wait()

    atexit.register(stop)
    try:
        errors = child.communicate()[1]
    finally:
        with exiting:
            atexit.unregister(stop)
            child.kill()
    return child.returncode, errors


def _keep(draft: Path, folder: Path) -> None:
    """Put each file in place whole. Only the newest few exports stay."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as beside:
        for name in FILES:
            Path(shutil.copy(draft / name, beside)).replace(folder / name)
    exports = sorted(filter(_is_export, folder.parent.iterdir()), key=lambda path: -path.stat().st_mtime)
    for stale in exports[MOST_KEPT:]:
        shutil.rmtree(stale, ignore_errors=True)


def _is_export(path: Path) -> bool:
    """The cache may be in a folder that the user keeps other models in."""
    if path.is_symlink() or not path.is_dir() or not re.fullmatch("[0-9a-f]{16}", path.name):
        return False
    return {file.name for file in path.iterdir()} == FILES
