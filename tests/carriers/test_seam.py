import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import carriers
from carriers.solvers.carving import carve
from tests.pictures import box_map, clouds, noise, shown_box


def slow_carve(grey, bias, count):
    """Forward energy straight from the paper's three costs, on lists."""
    rows = [
        [(int(g), int(b), x) for x, (g, b) in enumerate(zip(*pair, strict=True))]
        for pair in zip(grey, bias, strict=True)
    ]
    order = np.full(grey.shape, count)
    for seam in range(count):
        width = len(rows[0])
        best = [(0, [])] * width
        for y, row in enumerate(rows):
            extended = []
            for x in range(width):
                left, right, up = row[max(x - 1, 0)][0], row[min(x + 1, width - 1)][0], rows[max(y - 1, 0)][x][0]
                moves = [(x, 0), (x - 1, abs(up - left)), (x + 1, abs(up - right))]
                moves = [(best[at][0] + extra, best[at][1]) for at, extra in moves if 0 <= at < width]
                cost, path = min(moves, key=lambda move: move[0])
                extended.append((cost + abs(right - left) + row[x][1], [*path, x]))
            best = extended
        for y, x in enumerate(min(best, key=lambda end: end[0])[1]):
            order[y, rows[y].pop(x)[2]] = seam
    return order


@given(st.integers(1, 80), st.integers(1, 12), st.floats(0, 1), st.sampled_from([3, 256]), st.integers(0, 99))
def test_carving_equals_the_slow_version(width, height, share, levels, seed):
    rng = np.random.default_rng(seed)
    grey, bias = rng.integers(0, levels, (height, width)).astype(np.uint8), rng.integers(-1, levels, (height, width))
    count = int(share * min(width - 1, 12))
    assert np.array_equal(carve(grey, bias, count), slow_carve(grey, bias, count))


def test_exact_carving_only_removes_pixels():
    image = noise(90, 40)
    fitted = carriers.retarget(image, (50, 40), carrier="seam", exact=True)
    x, y = np.rint(fitted.source_xy()).astype(int).transpose(2, 0, 1)
    assert np.array_equal(fitted.image, image[y, x])
    assert (np.diff(x) >= 1).all() and (y == np.arange(40)[:, None]).all()


@pytest.mark.parametrize(("width", "most_repeats"), [(130, 2), (320, 12)])
def test_enlarging_spreads_its_seams_and_loses_nothing(width, most_repeats):
    fitted = carriers.retarget(clouds(100, 60), (width, 60), carrier="seam", exact=True)
    repeats = np.array([np.bincount(row, minlength=100) for row in np.rint(fitted.source_xy()[..., 0]).astype(int)])
    assert repeats.min() >= 1 and repeats.max() <= most_repeats


def test_seams_go_round_a_face_even_if_it_is_flat_and_unimportant():
    image, face = noise(120, 80), (40, 20, 30, 40)
    image[20:60, 40:70] = 128
    fitted = carriers.retarget(image, (60, 80), np.zeros((2, 2)), "seam", faces=[face], exact=True)
    assert shown_box(fitted.source_xy(), face)[0] == 30 * 40


def test_a_small_plan_has_no_steps_at_print_size():
    fitted = carriers.retarget(clouds(3000, 1500), (1800, 1500), box_map((30, 15), (10, 3, 8, 8)), "seam")
    x = fitted.source_xy()[..., 0]
    assert (np.diff(x, axis=1) < 0).mean() < 1e-3
    assert np.percentile(np.abs(np.diff(x, 2, axis=0)), 97) < 0.5  # a step would be a plan pixel, about 6


def test_widening_stretches_the_background_and_not_a_smooth_arm():
    body = box_map((200, 120), (30, 20, 40, 100), (70, 40, 90, 12))
    image = np.where(body[..., None] > 0, np.uint8(180), noise(200, 120))
    points = carriers.retarget(
        image, (300, 120), box_map((200, 120), (35, 20, 30, 30)), "seam", bodies=body
    ).source_xy()
    assert ((points[46, :, 0] > 70) & (points[46, :, 0] < 160)).sum() == pytest.approx(90, abs=2)
