"""Every carrier, by name."""

from collections.abc import Callable
from typing import Any

from carriers import aad, auto, crop, filtering, multiop, pad, scale, seam, shiftmap, sns, warp
from carriers.damage import Damage, measure
from carriers.guide import Guide
from carriers.warps import Size, Warp

CARRIERS: dict[str, Callable[..., Warp]] = {
    "crop": crop.plan,
    "scale": scale.plan,
    "pad": pad.plan,
    "seam": seam.plan,
    "aad": aad.plan,
    "multiop": multiop.plan,
    "shiftmap": shiftmap.plan,
    "filtering": filtering.plan,
    "sns": sns.plan,
    "warp": warp.plan,
}


def names() -> list[str]:
    """Return the carriers' names. "auto", which chooses among them, is accepted wherever one of these is."""
    return list(CARRIERS)


def check_name(carrier: str) -> str:
    if carrier != "auto" and carrier not in CARRIERS:
        raise ValueError(f"Unknown carrier {carrier!r}. Choose auto, {', '.join(CARRIERS)}.")
    return carrier


def plan(guide: Guide, size: Size, carrier: str, **settings: Any) -> tuple[str, Warp, Damage]:
    """Return the carrier used, its warp and its damage. `settings` go to the carrier's own planner."""
    known = {} if check_name(carrier) == "auto" else CARRIERS[carrier].__kwdefaults__ or {}
    if unknown := sorted(settings.keys() - known.keys()):
        raise ValueError(f"The carrier {carrier} has no setting {unknown[0]!r}. It has: {', '.join(known) or 'none'}.")
    if carrier == "auto":
        return auto.choose(guide, size)
    planned = CARRIERS[carrier](guide, size, **settings)
    return carrier, planned, measure(guide, planned, size)
