"""Optimised scale-and-stretch (Wang, Tai, Sorkine and Lee 2008): important quads shrink evenly, the rest give way."""

import numpy as np

from carriers.backend.maps import resize_map
from carriers.measure.content import Content
from carriers.sizes import Size
from carriers.solvers.mesh import GridSolver, invert
from carriers.warps import WHOLE, AxisWarp, Warp

# These were chosen by judgement, not fitted.
QUADS = 32
BENDING = 6.0  # weight of keeping each edge's direction
SHORTEST = 0.15  # of the mean edge
ROUNDS = 120
SETTLED = 2e-4  # of the output's size


def plan(content: Content, size: Size) -> Warp:
    if content.kept_width(size) == 1:
        return AxisWarp.of_window(WHOLE)
    quad = content.size[0] / QUADS, content.size[1] / QUADS
    return invert(*deform(resize_map(content.stiffness, (QUADS, QUADS)), quad, size))


def deform(weights: np.ndarray, quad: tuple[float, float], size: Size) -> tuple[np.ndarray, np.ndarray]:
    """Return the x and y of each vertex. Alternates the best scale for each quad and edge with the best vertices."""
    rows, columns = weights.shape
    across, down = _to_edges(weights, 0) + BENDING, _to_edges(weights, 1) + BENDING
    x_solver, y_solver = GridSolver(across, down), GridSolver(down.T, across.T)
    xs, ys = np.meshgrid(np.linspace(0, size[0], columns + 1), np.linspace(0, size[1], rows + 1))
    for _ in range(ROUNDS):
        widths, heights = np.diff(xs, axis=1), np.diff(ys, axis=0)
        scales = quad[0] * (widths[1:] + widths[:-1]) + quad[1] * (heights[:, 1:] + heights[:, :-1])
        pulls = weights * scales / (2 * quad[0] ** 2 + 2 * quad[1] ** 2)
        # An edge keeps its length but turns back to its axis; one that has flipped is pushed open.
        widths = np.maximum(np.hypot(np.maximum(widths, 0), np.diff(ys, axis=1)), SHORTEST * size[0] / columns)
        heights = np.maximum(np.hypot(np.maximum(heights, 0), np.diff(xs, axis=0)), SHORTEST * size[1] / rows)
        widths = (quad[0] * _to_edges(pulls, 0) + BENDING * widths) / across
        heights = (quad[1] * _to_edges(pulls, 1) + BENDING * heights) / down
        new_xs = x_solver.solve(widths, np.zeros_like(down), size[0])
        new_ys = y_solver.solve(heights.T, np.zeros_like(across.T), size[1]).T
        moved = np.maximum(np.abs(new_xs - xs) / size[0], np.abs(new_ys - ys) / size[1]).max()
        xs, ys = new_xs, new_ys
        if float(moved) < SETTLED:
            break
    return xs, ys


def _to_edges(values: np.ndarray, axis: int) -> np.ndarray:
    """Sum the two quads on either side of each edge: horizontal edges for axis 0, vertical ones for axis 1."""
    padded = np.pad(values.swapaxes(0, axis), ((1, 1), (0, 0)))
    return (padded[1:] + padded[:-1]).swapaxes(0, axis)
