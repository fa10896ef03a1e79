"""Find the folder that holds the trained network."""

import os
from pathlib import Path

import platformdirs

from scoring.errors import ModelError

FOLDER_VARIABLE, OLD_VARIABLE = "COLLAGE_MODEL_DIR", "COLLAGE_HEADS"
CACHE_VARIABLE = "COLLAGE_CACHE_DIR"
SHIPPED = Path(__file__).parents[2] / "assets" / "model"
WEIGHTS = "weights.safetensors"
STAGES = ("describe", "fuse", "rank")  # the stages of `Model`, each exported as NAME.onnx
FILES = (WEIGHTS, *(f"{stage}.onnx" for stage in STAGES))
RETRAIN = "Run `python -m scoring.training --ratings FILE -o FOLDER`, or with --data, and name that folder as model_dir"


def find_model(folder: Path | None = None) -> Path:
    """Return the folder that the user names, or else the one that comes with the package."""
    if os.environ.get(OLD_VARIABLE):
        raise ModelError(f"{OLD_VARIABLE} names heads for version 0.1's network, which is gone. Unset it. {RETRAIN}.")
    found = Path(folder or os.environ.get(FOLDER_VARIABLE) or SHIPPED).expanduser()
    missing = [name for name in FILES if not (found / name).is_file()]
    if missing and (found.suffix == ".safetensors" or any(found.glob("*.safetensors"))) and WEIGHTS in missing:
        raise ModelError(
            f"{found} is for version 0.1's network. Today's comes with the package: leave out model_dir and "
            f"{FOLDER_VARIABLE}. For one of your own: {RETRAIN}."
        )
    if missing:
        raise ModelError(f"The model folder {found} has no {missing[0]}. Name a folder that training wrote.")
    return found


def cache_folder() -> Path:
    return Path(os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_path("retarget-collage")).expanduser()
