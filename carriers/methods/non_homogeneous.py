"""Non-homogeneous warping (Wolf, Guttmann and Cohen-Or 2007): each row squeezes where it matters least."""

from carriers.backend.device import Array, namespace
from carriers.backend.maps import resize_map
from carriers.measure.content import Content
from carriers.sizes import Size
from carriers.solvers.mesh import GridSolver, invert
from carriers.warps import Warp

# These were chosen by judgement, not fitted.
CELLS = 64
STRAIGHTNESS = 12.0  # weight of keeping a point above the one below it
FACE_STIFFNESS = 150.0  # more than for the other warps, which can spare a face by shrinking it
THINNEST = 0.2  # of the mean width


def plan(content: Content, size: Size) -> Warp:
    """Solve for every point's new x: neighbours in a row want their old distance, the more so the more they matter."""
    return content.narrowing(_narrow, size)


def _narrow(content: Content, size: Size) -> Warp:
    kept = content.kept_width(size)
    stiffness = content.stiffness + FACE_STIFFNESS * content.face_mask
    return invert(positions(resize_map(stiffness, (CELLS, CELLS + 1)), kept, content.aspect))


def positions(stiffness: Array, kept: float, aspect: float) -> Array:
    """Return the new x of each vertex, in old cell widths. `stiffness` is per horizontal edge."""
    xp = namespace(stiffness)
    rows, cells = stiffness.shape
    around = xp.pad(stiffness, ((0, 0), (1, 1)), mode="edge")
    down = aspect**2 * (STRAIGHTNESS + xp.maximum(around[1:, 1:], around[:-1, :-1]))
    crushed = xp.zeros((rows, cells), bool)
    for _ in range(6):  # least squares would fold the cheapest cells over: hold those at a least width, and repeat
        solver = GridSolver(xp.where(crushed, 10_000.0, stiffness), down)
        xs = solver.solve(xp.where(crushed, THINNEST * kept, 1.0), xp.zeros_like(down), kept * cells)
        folding = (xp.diff(xs, axis=1) < THINNEST * kept / 2) & ~crushed
        if not bool(folding.any()):  # waits for the device
            break
        crushed = crushed | folding
    return xs
