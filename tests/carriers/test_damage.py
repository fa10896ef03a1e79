import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import carriers
from carriers.measure.content import Content
from carriers.measure.damage import DISLIKES, measure
from carriers.measure.footprint import footprint
from carriers.warps import WHOLE, AxisWarp, FieldWarp
from tests.pictures import box_map, clouds

IMAGE = clouds(300, 200)
X, Y = np.meshgrid(*[(np.arange(48) + 0.5) / 48] * 2)


def test_a_crop_loses_the_share_that_it_leaves_out():
    damage = measure(Content(IMAGE, np.ones((2, 2))), AxisWarp.of_window((0.13, 0, 0.73, 1)), (180, 200))
    assert (damage.lost, damage.squeezed, damage.faces, damage.lines) == pytest.approx((0.4, 0, 0, 0), abs=1e-4)


@pytest.mark.parametrize("matrix", [[[0.8, 0], [0, 0.5]], [[0.6, 0.2], [0, 0.6]], [[0.5, -0.1], [0.2, 0.6]]])
def test_squeeze_is_the_ratio_of_singular_values(matrix):
    warp = FieldWarp((np.stack([X, Y], -1) - 0.5) @ np.transpose(matrix) + 0.5)
    prints = footprint(warp, (300, 200), (250, 220))
    stretch = np.linalg.svd(np.diag([300, 200]) @ matrix @ np.diag([1 / 250, 1 / 220]), compute_uv=False)
    assert prints.squeeze.sum() / prints.shown.sum() == pytest.approx(np.log(stretch[0] / stretch[1]), abs=1e-6)
    assert prints.shown.mean() == pytest.approx(np.linalg.det(matrix), rel=0.03)


def test_half_a_face_is_worse_than_none_which_is_worse_than_all():
    content = Content(IMAGE, faces=np.array([(130.0, 70, 40, 50)]))
    whole, half, none = (
        measure(content, AxisWarp.of_window((left, 0, left + 0.4, 1)), (120, 200)).faces for left in (0.3, 0.5, 0.6)
    )
    assert whole == pytest.approx(0, abs=1e-6) and 0.5 < none < half


def test_squeezing_the_subject_is_worse_than_squeezing_the_rest():
    content = Content(IMAGE, box_map((300, 200), (0, 0, 150, 200)))
    rows = np.array([[0.0, 1], [0, 1]])
    spared, squeezed = (
        measure(content, AxisWarp(np.array([[0, split, 1], [0, 0.5, 1]]), rows), (225, 200)) for split in (2 / 3, 1 / 3)
    )
    assert spared.squeezed < squeezed.squeezed / 3 and spared.lost < 1e-6


def test_a_bent_or_broken_line_counts_and_a_tilted_one_does_not():
    image = np.full((200, 300, 3), 220, np.uint8)
    content = Content(cv2.line(image, (10, 30), (290, 170), (0, 0, 0), 3, cv2.LINE_AA))
    tilted = FieldWarp(np.stack([X, 0.9 * Y + 0.1 * X], -1))
    bent = FieldWarp(np.stack([X, 0.9 * Y + 0.1 * np.sin(np.pi * X)], -1))
    broken = FieldWarp.of_columns(np.tile(np.r_[:135, 165:300], (200, 1)), 300, cut=0.5)
    assert measure(content, tilted, (300, 200)).lines < 0.01
    assert measure(content, bent, (300, 200)).lines > 0.5
    assert measure(content, broken, (270, 200)).lines > 0.5


def test_turning_the_photo_on_its_side_changes_nothing():
    content = Content(IMAGE, IMAGE[..., 1], faces=np.array([(100.0, 70, 40, 50)]))
    for warp in AxisWarp.of_window((0.3, 0.3, 0.9, 1)), AxisWarp.of_window(WHOLE):
        turned = measure(content.transposed, warp.transposed(), (170, 200))
        assert vars(turned) == pytest.approx(vars(measure(content, warp, (200, 170))), abs=1e-6)


def test_an_even_squeeze_bends_no_outline_and_a_wavy_warp_does():
    image = np.full((200, 300, 3), 220, np.uint8)
    content = Content(cv2.circle(image, (150, 100), 60, (0, 0, 0), -1, cv2.LINE_AA))
    even, wavy = (FieldWarp(np.stack([X + size * np.sin(12 * np.pi * Y), Y], -1)) for size in (0, 0.015))
    assert measure(content, even, (150, 200)).edges < 0.005 and measure(content, wavy, (150, 200)).edges > 0.05


def test_a_photo_shown_at_half_the_size_of_a_crop_has_shrunk_by_half():
    assert carriers.retarget(IMAGE, (150, 200), carrier="pad").damage.shrunk == pytest.approx(0.5, abs=0.01)
    assert carriers.retarget(IMAGE, (150, 200), carrier="crop").damage.shrunk == pytest.approx(0, abs=1e-3)


@given(st.lists(st.floats(0, 2), min_size=11, max_size=11))
def test_the_deductions_and_the_quality_add_up_to_one(parts):
    damage = carriers.Damage(*parts)
    harm = sum(weight * getattr(damage, part) for part, weight in DISLIKES.items()) + damage.blank
    assert damage.quality == pytest.approx(1 - np.tanh(harm)) and min(damage.deductions.values()) >= 0
