import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import carriers
from carriers.measure.content import Content
from carriers.measure.curve import LOG_CHANGES, loss_curve
from carriers.measure.damage import measure
from carriers.measure.windows import window_costs
from carriers.warps import AxisWarp
from tests.pictures import box_map, clouds, shown_box

IMAGE = clouds(400, 200)


def crop(size, importance, faces=None, image=IMAGE):
    return carriers.retarget(image, size, importance, "crop", faces=faces).source_xy()


@given(st.integers(0, 1000))
def test_it_keeps_nearly_as_much_as_the_best_window(seed):
    importance = clouds(400, 200, seed)[..., 0].astype(float) ** 4
    sums = np.convolve(importance.sum(0), np.ones(150), "valid") / importance.sum()
    assert sums[round(crop((150, 200), importance)[0, 0, 0])] > sums.max() - 0.01


def test_one_whole_face_beats_two_halves():
    faces = [(110, 60, 60, 60), (230, 60, 60, 60)]
    points = crop((140, 200), box_map((400, 200), *faces), faces)
    assert sorted(shown_box(points, face)[0] for face in faces) == [0, 3600]


def test_it_leaves_room_above_a_head():
    face = (80, 100, 40, 50)
    points = crop((200, 150), box_map((200, 400), (60, 100, 80, 300)), [face], clouds(200, 400))
    assert 100 - 40 < points[0, 0, 1] < 100 - 10


def test_only_a_tiny_thumbnail_closes_in_on_the_subject():
    image, subject = clouds(1200, 800), (700, 300, 200, 200)
    spans = [np.ptp(crop((side, side), box_map((1200, 800), subject), image=image)[..., 1]) for side in (64, 400)]
    assert spans[0] < 450 and spans[1] > 790


@given(st.floats(0, 0.5), st.floats(0, 0.5))
def test_the_closed_form_agrees_with_the_damage_measure(left, top):
    content = Content(IMAGE, IMAGE[..., 0], faces=np.array([(60.0, 40, 70, 80), (250, 90, 50, 50)]))
    window = left, top, left + 0.5, top + 0.5
    cost = window_costs(content, *(np.array([window[edge]]) for edge in (0, 2, 1, 3))).item()
    assert np.tanh(cost) == pytest.approx(measure(content, AxisWarp.of_window(window), (400, 200)).total, abs=0.02)


def test_the_loss_curve_foretells_the_crop_and_is_steeper_for_spread_content():
    importances = box_map((400, 200), (170, 70, 60, 60)), box_map((400, 200), (0, 70, 60, 60), (340, 70, 60, 60))
    halved = [np.interp(np.log(0.5), LOG_CHANGES, loss_curve(Content(IMAGE, values))) for values in importances]
    actual = [carriers.retarget(IMAGE, (200, 200), values, "crop").damage.total for values in importances]
    assert halved == pytest.approx(actual, abs=0.02)
    assert halved[0] < 0.05 and halved[1] > 0.4
