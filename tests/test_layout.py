import itertools

import numpy as np
import pytest
from collage.layout.losses import REACH, STEP, Losses, assign
from hypothesis import given
from hypothesis import strategies as st

from collage import CollageError
from collage.layout import lay_out

CHANGES = np.arange(-REACH, REACH + STEP / 2, STEP)
layouts = st.sampled_from(["auto", "grid"])


def losses_of(aspects, steepness=0.5):
    return Losses(np.log(aspects), np.broadcast_to(steepness, len(aspects))[:, None] * np.abs(CHANGES))


def mixed(count, seed=0):
    return np.random.default_rng(seed).choice([3 / 2, 4 / 3, 2 / 3, 3 / 4, 1, 16 / 9], count)


def changes(boxes, aspects):
    return np.abs(np.log([width / height for _, _, width, height in boxes] / np.asarray(aspects)))


@given(
    st.lists(st.floats(0.05, 90), min_size=1, max_size=45),
    st.integers(90, 500),
    st.integers(90, 500),
    st.integers(0, 7),
    layouts,
)
def test_cells_tile_the_canvas_with_even_gaps(aspects, width, height, gap, layout):
    covered = np.zeros((height, width), int)
    boxes = lay_out(losses_of(aspects), (width, height), layout=layout, gap=gap)
    for x, y, w, h in boxes:
        assert min(w, h) >= 1 and min(x, y) >= gap and x + w <= width - gap and y + h <= height - gap
        covered[y : y + h + gap, x : x + w + gap] += 1
    assert len(boxes) == len(aspects) and (covered[gap:, gap:] == 1).all()


@given(st.integers(1, 6), st.integers(0, 999))
def test_the_assignment_equals_brute_force(count, seed):
    costs = np.random.default_rng(seed).random((count, count))
    least = min(costs[range(count), order].sum() for order in itertools.permutations(range(count)))
    assert costs[range(count), assign(costs)].sum() == pytest.approx(least, abs=1e-5)


@pytest.mark.parametrize("count", [9, 14, 20, 60])
def test_a_mosaic_keeps_shapes_and_balances_sizes(count):
    aspects = mixed(count, count)
    boxes = lay_out(losses_of(aspects), (3600, 2400), gap=10)
    areas = [width * height for _, _, width, height in boxes]
    assert changes(boxes, aspects).mean() < 0.04 and max(areas) / min(areas) < 3


def test_a_perfect_fit_is_found():
    aspects = [1, 2, 2, 0.5]  # a square, two strips stacked beside it, and a tall one
    assert changes(lay_out(losses_of(aspects), (2500, 1000)), aspects).max() < 0.01


@pytest.mark.parametrize("fragile", [0, 1, 2])
def test_the_fragile_photo_keeps_its_shape(fragile):
    steepness = np.where(np.arange(3) == fragile, 1.0, 0.05)
    changed = changes(lay_out(losses_of([1.5] * 3, steepness), (1500, 1000)), [1.5] * 3)
    assert changed[fragile] < 0.02 < changed.max()


def test_the_seed_decides_the_arrangement():
    first, again, other = (lay_out(losses_of(mixed(10)), (900, 600), seed=seed) for seed in (1, 1, 2))
    assert first == again != other


def test_a_grid_keeps_the_order_and_its_last_row_fills_the_width():
    assert lay_out(losses_of([1.0] * 5), (600, 400), layout="grid") == [
        *[(x, 0, 200, 200) for x in (0, 200, 400)],
        *[(x, 200, 300, 200) for x in (0, 300)],
    ]


@pytest.mark.parametrize("layout", ["auto", "grid"])
def test_the_smallest_canvas_works_and_a_smaller_one_is_refused(layout):
    assert {box[2:] for box in lay_out(losses_of(mixed(12)), (14, 11), layout=layout, gap=2)} == {(1, 1)}
    for size, gap in ((13, 11), 2), ((100, 100), 400):
        with pytest.raises(CollageError, match="too small for 12 photos"):
            lay_out(losses_of(mixed(12)), size, layout=layout, gap=gap)
