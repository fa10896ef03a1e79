"""Plain scaling."""

from carriers.damage import FACE_COST, squeezed_face_harm
from carriers.device import Array
from carriers.footprint import RUINOUS_SQUEEZE
from carriers.guide import Guide
from carriers.warps import WHOLE, AxisWarp, Size, Warp


def plan(guide: Guide, size: Size) -> Warp:
    """Stretch the whole photo over the output."""
    return AxisWarp.of_window(WHOLE, guide.xp)


def squeeze_costs(guide: Guide, squeezes: Array) -> Array:
    """Return the damage, before it saturates, of changing the log of the whole photo's aspect ratio by each amount."""
    spoilt = 1 - guide.xp.exp(-((squeezes / RUINOUS_SQUEEZE) ** 2))
    return guide.rigidity.sum() * spoilt + FACE_COST * guide.face_weights.sum() * squeezed_face_harm(squeezes)


def natural_scale(source: tuple[float, float], size: Size) -> float:
    """Return the uniform scale nearest to 1 that leaves only one side of the photo to be retargeted."""
    smaller, larger = sorted((size[0] / source[0], size[1] / source[1]))
    return smaller if smaller >= 1 or larger * smaller > 1 else larger
