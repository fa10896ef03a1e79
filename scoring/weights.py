"""Find the backbone's checkpoint and the trained heads."""

import functools
import hashlib
import logging
import os
from pathlib import Path

import platformdirs

BACKBONE = "facebook/dinov2-small"
CHECKPOINT = "model.safetensors"
FOLDER_VARIABLE = "COLLAGE_MODEL_DIR"
HEADS_VARIABLE = "COLLAGE_HEADS"
CACHE_VARIABLE = "COLLAGE_CACHE_DIR"
PACKAGE = Path(__file__).parent
HEADS = PACKAGE.parent / "assets" / "heads.safetensors"

logger = logging.getLogger(__name__)


class ModelError(RuntimeError):
    """The backbone or the heads could not be found, downloaded or read."""


def find_backbone(folder: Path | None = None) -> Path:
    """Return the checkpoint in the user's folder, or else the hub's, which is downloaded once."""
    if named := folder or os.environ.get(FOLDER_VARIABLE):
        checkpoint = Path(named).expanduser() / CHECKPOINT
        if not checkpoint.is_file():
            raise ModelError(f"The model folder {named} has no {CHECKPOINT}. Put that file of {BACKBONE} in it.")
        return checkpoint

    import huggingface_hub

    if isinstance(cached := huggingface_hub.try_to_load_from_cache(BACKBONE, CHECKPOINT), str):
        return Path(cached)
    logger.info("Downloading %s (88 MB) from huggingface.co. This happens once.", BACKBONE)
    try:
        return Path(huggingface_hub.hf_hub_download(BACKBONE, CHECKPOINT))
    except Exception as error:  # the hub passes on the errors of whichever transport it uses
        raise ModelError(
            f"Could not download {BACKBONE} from huggingface.co ({type(error).__name__}). Go online for the first "
            f"run, or put its {CHECKPOINT} in a folder and name that with --model-dir or {FOLDER_VARIABLE}."
        ) from error


def find_heads() -> Path:
    """Return the heads that the user has retrained, or else those that come with the package."""
    heads = Path(os.environ.get(HEADS_VARIABLE) or HEADS).expanduser()
    if not heads.is_file():
        raise ModelError(f"There is no heads file at {heads}. Check {HEADS_VARIABLE}.")
    return heads


def cache_folder() -> Path:
    return Path(os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_path("retarget-collage")).expanduser()


def model_version() -> str:
    """Return a fingerprint of everything that decides an analysis: the heads, and the code around them."""
    return _analysis_version(find_heads())


@functools.cache
def network_version(heads: Path) -> str:
    """Return a fingerprint of the heads and of the torch code that runs them."""
    modules = (path.read_bytes() for path in sorted(PACKAGE.glob("*.py")))
    return _fingerprint([heads.read_bytes(), *(code for code in modules if b"\nimport torch" in code)])


@functools.cache
def _analysis_version(heads: Path) -> str:
    files = [*sorted(PACKAGE.glob("*.py")), *sorted((PACKAGE.parent / "carriers").glob("*.py"))]
    return _fingerprint([network_version(heads).encode(), *map(Path.read_bytes, files)])


def _fingerprint(parts: list[bytes]) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]
