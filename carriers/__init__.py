"""Fit an image to a new shape. A carrier plans a warp; one renderer draws it and one measure judges it."""

from carriers.damage import Damage
from carriers.fitted import Fitted, retarget
from carriers.registry import names

__all__ = ["Damage", "Fitted", "names", "retarget"]
