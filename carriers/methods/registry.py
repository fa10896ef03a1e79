"""Every carrier, by name. A carrier's file is imported when it is first used."""

import importlib
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from carriers.warps import Warp

NAMES = ("crop", "scale", "pad", "seam", "aad", "multiop", "shiftmap", "filtering", "sns", "warp")
CHOOSERS = ("auto", "select")  # accepted wherever a carrier is: each picks among them
FILES = {"warp": "non_homogeneous"}  # the others are in files of their own names


def names() -> list[str]:
    """Return the carriers' names. "auto" and "select", which choose among them, are accepted too."""
    return list(NAMES)


def planner(carrier: str) -> Callable[..., "Warp"]:
    """Return a carrier's `plan(content, size)`."""
    return importlib.import_module(f"carriers.methods.{FILES.get(carrier, carrier)}").plan


def check_name(carrier: str) -> str:
    if carrier not in CHOOSERS + NAMES:
        raise ValueError(f"Unknown carrier {carrier!r}. Choose {', '.join(CHOOSERS + NAMES)}.")
    return carrier
