"""Every carrier, by name. A carrier's file is imported when it is first used."""

import importlib
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from carriers.warps import Warp

NAMES = ("crop", "scale", "pad", "seam", "aad", "multiop", "shiftmap", "filtering", "sns", "warp")
FILES = {"warp": "non_homogeneous"}  # the others are in files of their own names


def names() -> list[str]:
    """Return the carriers' names. "auto", which chooses among them, is accepted wherever one of these is."""
    return list(NAMES)


def planner(carrier: str) -> Callable[..., "Warp"]:
    """Return a carrier's `plan(content, size)`."""
    return importlib.import_module(f"carriers.methods.{FILES.get(carrier, carrier)}").plan


def check_name(carrier: str) -> str:
    if carrier != "auto" and carrier not in NAMES:
        raise ValueError(f"Unknown carrier {carrier!r}. Choose auto, {', '.join(NAMES)}.")
    return carrier
