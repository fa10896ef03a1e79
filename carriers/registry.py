"""Every carrier, by name."""

from collections.abc import Callable
from typing import Any

from carriers import aad, auto, crop, scale, seam
from carriers.damage import Damage, measure
from carriers.guide import Guide
from carriers.warps import Size, Warp

CARRIERS: dict[str, Callable[..., Warp]] = {
    "crop": crop.plan,
    "scale": scale.plan,
    "seam": seam.plan,
    "aad": aad.plan,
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
    if check_name(carrier) == "auto":
        return auto.choose(guide, size, **settings)
    warp = CARRIERS[carrier](guide, size, **settings)
    return carrier, warp, measure(guide, warp, size)
