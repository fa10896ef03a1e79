"""The carriers that deform a mesh: filtering, sns and warp."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import carriers
from carriers.methods import filtering, non_homogeneous, sns
from carriers.solvers.mesh import GridSolver, invert
from tests.pictures import box_map, clouds


@given(st.integers(2, 7), st.integers(2, 7), st.integers(0, 99))
def test_the_grid_solver_matches_dense_least_squares(rows, columns, seed):
    rng = np.random.default_rng(seed)
    (across, wished_across), (down, wished_down) = (
        rng.random((2, rows, columns - 1)),
        rng.random((2, rows - 1, columns)),
    )
    unit = np.eye(rows * columns).reshape(rows, columns, -1)
    equations = np.vstack(
        [np.diff(unit, axis=axis).reshape(-1, rows * columns) for axis in (1, 0)] + [unit[:, 0], unit[:, -1]]
    )
    weights = np.sqrt(np.r_[across.ravel(), down.ravel(), np.full(2 * rows, 1e12)])
    targets = np.r_[wished_across.ravel(), wished_down.ravel(), np.zeros(rows), np.full(rows, 3.0)]
    expected = np.linalg.lstsq(equations * weights[:, None], targets * weights)[0]
    assert GridSolver(across, down).solve(wished_across, wished_down, 3).ravel() == pytest.approx(expected, abs=1e-5)


def test_inverting_a_mesh_undoes_it():
    def forward(x, y):
        return x + 0.1 * np.sin(np.pi * x) * np.cos(3 * y), y + 0.1 * np.sin(np.pi * y) * np.sin(4 * x)

    at = np.linspace(0, 1, 21)
    points = invert(*forward(*np.meshgrid(*[np.linspace(0, 1, 33)] * 2))).sample(at, at)
    assert np.allclose(forward(points[..., 0], points[..., 1]), np.meshgrid(at, at), atol=1e-3)


def test_warp_shares_the_loss_of_width_as_springs_in_series_do():
    stiffness = np.array([1.0, 4, 2, 8])
    expected = 1 - 4 * 0.1 * (1 / stiffness) / (1 / stiffness).sum()
    assert np.allclose(np.diff(non_homogeneous.positions(np.tile(stiffness, (5, 1)), 0.9, 1.0)), expected)


def test_sns_scales_an_even_photo_evenly_and_shrinks_a_subject_without_squeezing_it():
    xs, ys = sns.deform(np.ones((8, 8)), (10, 10), (40, 80))
    assert np.allclose(np.diff(xs, axis=1), 5) and np.allclose(np.diff(ys, axis=0), 10)
    xs, ys = sns.deform(np.pad(np.full((6, 6), 300.0), 1, constant_values=0.1), (10, 10), (40, 80))
    width, height = xs[4, 7] - xs[4, 1], ys[7, 4] - ys[1, 4]
    assert width / height == pytest.approx(1, abs=0.08) and height < 45


def test_importance_filtering_matches_its_recurrence():
    gradients, importance = np.random.default_rng(0).random((2, 9, 7))
    expected = np.zeros((9, 8))
    for x in range(7):
        for y in range(9):
            near = slice(max(0, y - 2), y + 3)
            expected[y, x + 1] = np.average(expected[near, x] + gradients[near, x], weights=importance[near, x])
    assert np.allclose(filtering.integrate(gradients, importance, 2), expected)
    assert np.allclose(filtering.shift_gradients(importance, 0.4).mean(1), 0.6, atol=1e-4)


@pytest.mark.parametrize("carrier", ["filtering", "sns", "warp"])
@pytest.mark.parametrize("width", [40, 150])
def test_nothing_folds_over_or_is_cropped(carrier, width):
    points = carriers.retarget(
        clouds(300, 200), (width, 200), box_map((30, 20), (2, 2, 9, 7), (15, 9, 14, 9)), carrier
    ).source_xy()
    across, down = np.diff(points, axis=1)[1:-1, 1:-1][:-1], np.diff(points, axis=0)[1:-1, 1:-1][:, :-1]
    assert (across[..., 0] * down[..., 1] - across[..., 1] * down[..., 0] > 0).all()
    assert points[:, 0, 0].max() < 30 and points[:, -1, 0].min() > 270
