import numpy as np
import pytest
from scipy.optimize import minimize

import carriers
from carriers.methods import aad
from tests.pictures import box_map, clouds, shown_box


@pytest.mark.parametrize("energy", ["asap", "arap"])
@pytest.mark.parametrize("seed", range(6))
def test_the_solver_matches_scipy_on_the_papers_energies(energy, seed):
    rng = np.random.default_rng(seed)
    weights, means, smoothing = rng.random((6, 6)) ** 3 * rng.random(6) ** 4 * 30 + 0.01, (0.3, 1.0), 0.002

    def paper(scales):
        columns, rows = scales[:6], scales[6:, None]
        cells = (rows - columns) ** 2 if energy == "asap" else (rows - 1) ** 2 + (columns - 1) ** 2
        return (weights * cells).sum() + smoothing * 6 * (np.diff(scales.reshape(2, 6)) ** 2).sum()

    start = np.repeat(means, 6)
    sums = {"type": "eq", "fun": lambda scales: scales.reshape(2, 6).mean(1) - means}
    bounds = [(aad.THINNEST * mean, None) for mean in start]
    expected = minimize(paper, start, bounds=bounds, constraints=sums, tol=1e-13, options={"maxiter": 500}).x
    assert aad.solve(*aad.quadratic(weights, energy, smoothing), means) == pytest.approx(expected, abs=2e-3)


def fit(subject, **settings):
    return carriers.retarget(clouds(300, 200), (150, 200), box_map((300, 200), subject), "aad", **settings).source_xy()


def test_rows_and_columns_stay_straight_and_in_order():
    points = fit((100, 50, 80, 80), crop=False)
    assert np.ptp(points[..., 0], axis=0).max() == 0 and np.ptp(points[..., 1], axis=1).max() == 0
    assert (np.diff(points[0, :, 0]) > 0).all() and (np.diff(points[:, 0, 1]) > 0).all()


def test_an_empty_border_is_cropped_unless_that_is_turned_off():
    assert fit((10, 20, 110, 160))[0, -1, 0] < 240
    assert fit((10, 20, 110, 160), crop=False)[0, -1, 0] > 290


def test_the_rigid_energy_keeps_a_subject_larger():
    subject = (100, 60, 110, 80)
    heights = [shown_box(fit(subject, energy=energy, crop=False), subject)[2] for energy in ("asap", "arap")]
    assert heights[0] < heights[1] == pytest.approx(80, abs=2)
