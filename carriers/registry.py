"""Every carrier, by name."""

from collections.abc import Callable

from carriers import aad, crop, filtering, multiop, pad, scale, seam, shiftmap, sns, warp
from carriers.warps import Warp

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
