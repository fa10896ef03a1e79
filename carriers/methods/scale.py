"""Plain scaling."""

from carriers.measure.content import Content
from carriers.sizes import Size
from carriers.warps import WHOLE, AxisWarp, Warp


def plan(content: Content, size: Size) -> Warp:
    """Stretch the whole photo over the output."""
    return AxisWarp.of_window(WHOLE)


def natural_scale(source: tuple[float, float], size: Size) -> float:
    """Return the uniform scale nearest to 1 that leaves only one side of the photo to be retargeted."""
    smaller, larger = sorted((size[0] / source[0], size[1] / source[1]))
    return smaller if smaller >= 1 or larger * smaller > 1 else larger
