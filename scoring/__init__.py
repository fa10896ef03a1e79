"""Score photos: what matters in each, and how well it survives a change of shape."""

import os

from scoring.analysis import Analysis, analyse, analyse_many
from scoring.errors import ModelError
from scoring.runtime.identity import model_identity

__all__ = ["Analysis", "ModelError", "analyse", "analyse_many", "model_identity"]

# These libraries report home unless they are told otherwise before they are imported, which nothing above does.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1", HF_XET_TELEMETRY_ENABLED="false")
