import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import carriers
from carriers.methods.shiftmap import Level
from carriers.solvers.mincut import choose
from tests.pictures import box_map, noise, shown_box


@given(st.integers(2, 8), st.integers(0, 999))
def test_the_minimum_cut_equals_brute_force(count, seed):
    rng = np.random.default_rng(seed)
    pairs = np.array(list(itertools.combinations(range(count), 2)))
    extra, costs = rng.integers(-30, 30, count), rng.integers(0, 20, (len(pairs), 2, 2))
    costs[:, 0, 1] += np.maximum(0, costs[:, 0, 0] + costs[:, 1, 1] - costs[:, 0, 1] - costs[:, 1, 0])

    def total(choices):
        choices = np.array(choices, int)
        return extra @ choices + costs[range(len(pairs)), *choices[pairs].T].sum()

    assert total(choose(extra, pairs, costs)) == min(map(total, itertools.product((0, 1), repeat=count)))


@given(st.integers(0, 999))
def test_an_expansion_is_the_best_of_all_its_choices(seed):
    rng = np.random.default_rng(seed)
    reward, scar, slicing = (rng.integers(0, most, (2, 6)) for most in (200, 9, 50))
    level = Level(noise(6, 2, seed) // 8, reward, scar, slicing, width=4)
    shifts = np.array([[0, 0, 2, 2], [0, 2, 2, 2]])
    moves = (np.where(np.reshape(taken, (2, 4)), 1, shifts) for taken in itertools.product((0, 1), repeat=8))
    assert level.energy(level.fuse(shifts, np.ones((2, 4), int))) == min(map(level.energy, moves))


def test_two_subjects_move_together_whole_and_in_order():
    image, subjects = np.full((120, 300, 3), 90, np.uint8), [(10, 30, 50, 60), (240, 20, 50, 70)]
    importance = box_map((300, 120), *subjects)
    image[importance > 0] = noise(300, 120)[importance > 0]
    fitted = carriers.retarget(image, (150, 120), importance, "shiftmap")
    points = fitted.source_xy()
    assert [shown_box(points, box)[0] for box in subjects] == [50 * 60, 50 * 70]
    assert (np.diff(points[..., 0]) > 0.99).all() and (fitted.image != 90).any(-1).sum() == 50 * 130


def test_a_subject_too_wide_to_fit_is_cropped_and_never_cut():
    importance = box_map((300, 120), (20, 40, 60, 40), (220, 40, 60, 40)) + 0.3 * box_map((300, 120), (80, 55, 140, 10))
    image = np.where(importance[..., None] > 0, np.uint8(30), np.full((120, 300, 3), 200, np.uint8))
    points = carriers.retarget(image, (150, 120), importance, "shiftmap").source_xy()
    assert np.ptp(points[40:80, :, 0] - np.arange(150)) < 0.01


def test_things_side_by_side_stay_level_when_the_photo_gets_shorter():
    subjects = (10, 10, 30, 90), (80, 70, 30, 60), (30, 250, 60, 40)
    importance = box_map((120, 300), *subjects)
    image = np.where(importance[..., None] > 0, noise(120, 300), np.uint8(90))
    points = carriers.retarget(image, (120, 190), importance, "shiftmap").source_xy()
    assert [shown_box(points, box)[0] for box in subjects] == [width * height for *_, width, height in subjects]
    rise = points[..., 1] - np.arange(190)[:, None]
    assert np.ptp(rise[points[..., 1] < 130]) < 0.01


def test_a_cut_through_a_shaded_sky_leaves_no_step():
    importance = box_map((300, 120), (10, 60, 50, 50), (240, 60, 50, 50))
    sky = np.broadcast_to(np.linspace(150, 190, 300).astype(np.uint8)[:, None], (120, 300, 3))
    image = np.where(importance[..., None] > 0, noise(300, 120), sky)
    fitted = carriers.retarget(image, (150, 120), importance, "shiftmap")
    assert np.diff(fitted.source_xy()[20, :, 0]).max() > 70
    assert np.abs(np.diff(fitted.image[20, :, 0].astype(int))).max() <= 3
