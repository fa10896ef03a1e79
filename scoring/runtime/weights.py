"""Find the backbone's checkpoint and the trained heads."""

import logging
import os
from pathlib import Path

import platformdirs

from scoring.errors import ModelError
from scoring.vocabulary import BACKBONE

CHECKPOINT = "model.safetensors"
FOLDER_VARIABLE = "COLLAGE_MODEL_DIR"
HEADS_VARIABLE = "COLLAGE_HEADS"
CACHE_VARIABLE = "COLLAGE_CACHE_DIR"
HEADS = Path(__file__).parents[2] / "assets" / "heads.safetensors"

logger = logging.getLogger(__name__)


def own_backbone(folder: Path | None = None) -> Path | None:
    """Return the checkpoint in the user's folder, or None if no folder is named."""
    named = folder or os.environ.get(FOLDER_VARIABLE)
    if not named:
        return None
    checkpoint = Path(named).expanduser() / CHECKPOINT
    if not checkpoint.is_file():
        raise ModelError(f"The model folder {named} has no {CHECKPOINT}. Put that file of {BACKBONE} in it.")
    return checkpoint


def find_backbone(folder: Path | None = None) -> Path:
    """Return the checkpoint in the user's folder, or else the hub's, which is downloaded once."""
    return own_backbone(folder) or _hub_backbone()


def _hub_backbone() -> Path:
    import huggingface_hub

    cached = huggingface_hub.try_to_load_from_cache(BACKBONE, CHECKPOINT)
    if isinstance(cached, str):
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
