"""Score photos: what matters in each, and how well it survives a change of shape."""

from scoring.analysis import Analysis, analyse, analyse_many
from scoring.identity import model_identity
from scoring.network import batch_size
from scoring.weights import ModelError

__all__ = ["Analysis", "ModelError", "analyse", "analyse_many", "batch_size", "model_identity"]
