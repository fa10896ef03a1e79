"""Score photos: what matters in each, and how well it survives a change of shape."""

from scoring.analysis import Analysis, analyse, analyse_many
from scoring.weights import ModelError, model_version

__all__ = ["Analysis", "ModelError", "analyse", "analyse_many", "model_version"]
