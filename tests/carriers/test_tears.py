import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from carriers.measure.content import Content
from carriers.measure.damage import measure
from carriers.measure.footprint import footprint
from carriers.measure.subjects import Subjects
from carriers.measure.tears import find_cuts
from carriers.warps import FieldWarp
from tests.pictures import box_map, noise

SIZE, NARROW = (300, 200), (240, 200)
SKY = np.full((200, 300, 3), (120, 170, 230), np.uint8)
NOTHING = np.zeros((2, 2))


def closing(start):
    """Leave out the 60 columns from `start` on."""
    return FieldWarp.of_columns(np.tile(np.r_[:start, start + 60 : 300], (200, 1)), 300, cut=0.5)


def torn(image, objects=NOTHING, **more):
    return measure(Content(image, np.ones((2, 2)), objects=objects, **more), closing(120), NARROW).torn


def test_a_cut_is_free_in_sky_costly_across_an_edge_or_a_texture_and_ruinous_through_a_subject():
    hill, rough = SKY.copy(), SKY.copy()
    hill[100:, 150:] = 40, 90, 30
    rough[:, 150:] = (SKY + (noise(300, 200)[..., :1] // 64 * 16).astype(int) - 24)[:, 150:]
    assert torn(SKY) < 0.01 and torn(noise(300, 200) // 8 + 150) < 0.03
    assert 0.2 < torn(hill) < 0.6 and 0.1 < torn(rough) < 0.6
    assert torn(SKY, box_map(SIZE, (100, 60, 40, 80))) > 1.2
    assert torn(SKY, box_map(SIZE, (60, 60, 40, 80))) < 0.01


def test_parts_of_one_subject_that_move_apart_count_though_the_cut_misses_both():
    parts = box_map(SIZE, (70, 60, 30, 80)), box_map(SIZE, (200, 60, 30, 80))
    corners = np.array([[0.2, 0.3, 0.8, 0.7]] * 2)
    one, two = (Subjects(bodies=np.array(masks), bodies_heads=corners[: len(masks)]) for masks in ([sum(parts)], parts))
    assert torn(SKY, sum(parts), subjects=one) > 0.2 and torn(SKY, sum(parts), subjects=two) < 0.01


@given(st.integers(20, 220), st.booleans())
def test_a_straight_cut_is_found_where_it_is_and_as_long_as_it_is(start, upright):
    warp, source, size = closing(start), SIZE, NARROW
    if not upright:
        warp, source, size = warp.transposed(), source[::-1], size[::-1]
    cuts, axis = find_cuts(footprint(warp, source, size), source, size), int(not upright)
    assert cuts.lengths.sum() == pytest.approx(200 / np.sqrt(240 * 200))
    assert np.abs(cuts.before[:, axis] * 300 - start).max() < 3
    assert np.abs(cuts.after[:, axis] * 300 - start - 60).max() < 3


@given(st.floats(0, 0.06), st.integers(1, 2), st.integers(60, 600))
def test_a_smooth_warp_has_no_tear(depth, waves, width):
    x, y = np.meshgrid(*[(np.arange(64) + 0.5) / 64] * 2)
    warp = FieldWarp(np.stack([x + depth * np.sin(2 * np.pi * waves * x) * y, y], -1))
    assert measure(Content(noise(*SIZE), np.ones((2, 2))), warp, (width, 200)).torn == 0
