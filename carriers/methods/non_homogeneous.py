"""Non-homogeneous warping (Wolf, Guttmann and Cohen-Or 2007): each row squeezes where it matters least."""

import numpy as np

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


def positions(stiffness: np.ndarray, kept: float, aspect: float) -> np.ndarray:
    """Return the new x of each vertex, in old cell widths. `stiffness` is per horizontal edge."""
    rows, cells = stiffness.shape
    around = np.pad(stiffness, ((0, 0), (1, 1)), mode="edge")
    down = aspect**2 * (STRAIGHTNESS + np.maximum(around[1:, 1:], around[:-1, :-1]))
    crushed = np.zeros((rows, cells), bool)
    for _ in range(6):  # least squares would fold the cheapest cells over: hold those at a least width, and repeat
        solver = GridSolver(np.where(crushed, 10_000.0, stiffness), down)
        xs = solver.solve(np.where(crushed, THINNEST * kept, 1.0), np.zeros_like(down), kept * cells)
        folding = (np.diff(xs, axis=1) < THINNEST * kept / 2) & ~crushed
        if not bool(folding.any()):
            break
        crushed = crushed | folding
    return xs
