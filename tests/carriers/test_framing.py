"""Crops as a photographer would make them, from subjects that are given."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from carriers.measure.content import Content
from carriers.measure.curve import LOG_CHANGES, loss_curve
from carriers.measure.damage import measure
from carriers.measure.subjects import Subjects
from carriers.measure.windows import window_costs
from carriers.methods import auto, crop
from carriers.warps import AxisWarp
from scoring.subjects import Found
from tests.pictures import box_map, clouds

IMAGE = clouds(400, 200)
MIDDLE = box_map((400, 200), (110, 0, 180, 200))


def boxes(*corners):
    return np.reshape(corners, (-1, 4)).astype(float)


def masks(*corners):
    return np.array(
        [box_map((40, 40), np.rint(40 * np.r_[c[:2], np.subtract(c[2:], c[:2])]).astype(int)) for c in corners]
    )


def cropped(importance, subjects=None):
    """Return the left and right of the best half."""
    (left, _, right, _), _ = crop.best_window(Content(IMAGE, importance, subjects=subjects), 0.5, 1)
    return left, right


def is_cut(span, box):
    return any(box[0] + 0.005 < edge < box[2] - 0.005 for edge in span)


@pytest.mark.parametrize("kind", ["heads", "lettering"])
@pytest.mark.parametrize("left", [0.1, 0.2, 0.62, 0.7])
def test_a_head_or_a_sign_is_whole_or_absent(kind, left):
    box = left, 0.1, left + 0.17, 0.3
    assert is_cut(cropped(MIDDLE), box) and not is_cut(cropped(MIDDLE, Subjects(**{kind: boxes(box)})), box)


def test_no_sliver_of_a_person_is_left_at_the_edge():
    person = 0.725, 0.1, 0.9, 1
    assert is_cut(cropped(MIDDLE), person)
    assert not is_cut(
        cropped(MIDDLE, Subjects(bodies=masks(person), bodies_heads=boxes((0.78, 0.1, 0.85, 0.3)))), person
    )


def test_a_body_without_its_head_is_worse_than_neither():
    dog, head = (0.5, 0.4, 0.95, 0.9), (0.8, 0.4, 0.95, 0.7)
    content = Content(IMAGE, subjects=Subjects(bodies=masks(dog), bodies_heads=boxes(head)))
    neither, headless, whole = (
        measure(content, AxisWarp.of_window((left, 0, left + 0.5, 1)), (200, 200)).framing for left in (0, 0.28, 0.5)
    )
    assert (neither, whole) == pytest.approx((0, 0), abs=0.01) and headless > 0.25


def test_the_main_subject_is_whole_before_a_lesser_thing():
    main, importance = (0.1, 0.2, 0.5, 0.9), box_map((400, 200), (40, 40, 160, 140), (232, 30, 24, 150))
    assert is_cut(cropped(importance), main) and not is_cut(cropped(importance, Subjects(main=boxes(main))), main)


@pytest.mark.parametrize("facing", [-1, 1])
def test_a_head_has_more_room_on_the_side_that_it_faces(facing):
    head, nothing = boxes((0.35, 0.2, 0.65, 0.8)), np.zeros((0, 4))
    found = Found(
        nothing, head, np.ones(1, bool), np.array([facing]), np.zeros(0), nothing, np.zeros((0, 40, 40)), nothing
    )
    left, right = cropped(box_map((400, 200), (140, 40, 120, 120)), found.for_carriers(has_main=False))
    behind, ahead = (0.35 - left, right - 0.65)[::facing]
    assert ahead > 2 * behind > 0.05


def test_pets_get_fill_rather_than_lose_their_ears():
    both, large = boxes((0.1, 0.2, 0.3, 0.6), (0.6, 0.2, 0.8, 0.6)), boxes((0.2, 0.1, 0.8, 0.9))
    for heads, needs_fill in (both, True), (large, True), (both[:1], False):
        content = Content(IMAGE, subjects=Subjects(heads, animal_heads=len(heads)))
        damage = auto.choose(content, (200, 200))[2]
        assert (damage.blank > 0) == needs_fill and damage.faces < 0.1


def test_a_window_over_fill_widens_for_a_sign_that_it_would_cut():
    faces, sign = np.array([(100.0, 30, 50, 60), (260, 30, 50, 60)]), (0.12, 0.6, 0.4, 0.8)
    subjects = Subjects(boxes((0.24, 0.1, 0.39, 0.47), (0.64, 0.1, 0.79, 0.47)), lettering=boxes(sign))
    name, warp, _ = auto.choose(Content(IMAGE, MIDDLE, faces=faces, subjects=subjects), (120, 200))
    assert name == "pad" and warp.columns[1] == pytest.approx([0.12, 0.79])


def test_the_loss_curve_knows_that_a_wide_sign_must_be_cut():
    plain, signed = (
        Content(IMAGE, MIDDLE, subjects=s) for s in (None, Subjects(lettering=boxes((0.1, 0.1, 0.9, 0.3))))
    )
    extra = np.interp(np.log([0.9, 0.55]), LOG_CHANGES, loss_curve(signed) - loss_curve(plain))
    assert extra[0] == pytest.approx(0, abs=1e-6) and extra[1] > 0.2


@given(st.integers(0, 999), st.integers(0, 64), st.integers(0, 64))
def test_the_closed_form_agrees_with_the_measure_either_way_up(seed, left, top):
    corners = np.random.default_rng(seed).uniform(0, 0.6, (6, 2))
    some = np.hstack([corners, corners + 0.35])
    subjects = Subjects(some[:1], masks(*some[1:3]), some[1:3] - (0, 0, 0.1, 0.2), some[3:4], some[4:5], some[5:])
    content, window = Content(IMAGE, IMAGE[..., 0], subjects=subjects), np.array([left, top, left + 64, top + 64]) / 128
    warp, cost = AxisWarp.of_window(window), window_costs(content, *window[[0, 2, 1, 3], None]).item()
    assert measure(content, warp, (400, 200)).total == pytest.approx(np.tanh(cost), abs=0.04)
    assert measure(content.transposed, warp.transposed(), (200, 400)).total == pytest.approx(np.tanh(cost), abs=0.04)
