"""The default carrier makes true photographs, and keeps people in."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import carriers
import collage
from carriers.measure.content import Content
from carriers.measure.curve import LOG_CHANGES, crop_curve, loss_curve
from carriers.measure.damage import measure
from carriers.measure.visibility import Visibility
from carriers.measure.windows import window_costs
from carriers.warps import AxisWarp
from tests.pictures import box_map, clouds, shown_box

SIZE = (360, 200)
IMAGE = clouds(*SIZE)


def fitted(faces, size=(100, 200), carrier="auto"):
    return carriers.retarget(IMAGE, size, box_map(SIZE, *faces), carrier, faces=faces)


def is_whole(points, box, slack=1.5):
    x, y, width, height = box
    low, high = np.nanmin(points, (0, 1)), np.nanmax(points, (0, 1))
    return (low <= (x + slack, y + slack)).all() and (high >= (x + width - 1 - slack, y + height - 1 - slack)).all()


@given(st.integers(0, 999), st.integers(60, 900))
def test_nothing_is_moved_joined_repeated_or_visibly_squeezed(seed, width):
    rng = np.random.default_rng(seed)
    subjects = [(rng.integers(300), rng.integers(130), 60, 70) for _ in range(rng.integers(1, 4))]
    faces = [(x + 15, y, 30, 30) for x, y, *_ in subjects[1:]]
    points = carriers.retarget(IMAGE, (width, 200), box_map(SIZE, *subjects), "auto", faces=faces).source_xy()
    shown = np.isfinite(points[..., 0])
    points = points[shown.any(1)][:, shown.any(0)]
    xs, ys = points[0, :, 0], points[:, 0, 1]
    assert np.array_equal(points, np.stack(np.meshgrid(xs, ys), -1))
    squeeze = np.abs(np.log(np.diff(xs)[2:-2] / np.diff(ys)[2:-2, None]))
    on_subject = box_map(SIZE, *subjects)[np.ix_(ys[2:-3].astype(int), xs[2:-3].astype(int))] > 0
    assert squeeze.max() < np.log(1.15) and squeeze[on_subject].max(initial=0) < np.log(1.05)


def test_plain_ground_is_squeezed_a_little_to_keep_two_subjects():
    boxes = (20, 50, 50, 100), (285, 50, 50, 100)
    importance = box_map(SIZE, *boxes)
    image = np.where(importance[..., None] > 0, IMAGE, np.uint8(150))
    chosen, cropped = (carriers.retarget(image, (295, 200), importance, name).source_xy() for name in ("auto", "crop"))
    assert np.isfinite(chosen).all() and all(is_whole(chosen, box) for box in boxes)
    assert not all(is_whole(cropped, box) for box in boxes)


def test_a_strong_line_stays_straight():
    importance = box_map(SIZE, (20, 50, 50, 100), (285, 50, 50, 100))
    image = cv2.line(np.full_like(IMAGE, 150), (0, 5), (359, 195), (0, 0, 0), 3, cv2.LINE_AA)
    points = carriers.retarget(image, (295, 200), importance, "auto").source_xy()
    rows, columns = np.nonzero(np.abs(points[..., 1] - 5 - points[..., 0] * 190 / 359) < 0.5)
    assert np.abs(np.polyval(np.polyfit(columns, rows, 1), columns) - rows).max() < 2


def test_a_group_is_shown_in_the_narrowest_window_that_holds_it_and_crop_never_fills():
    faces = [(x, 60, 40, 45) for x in (60, 150, 240)]
    result = fitted(faces)
    points = result.source_xy()
    assert result.carrier == "pad" and all(is_whole(points, face) for face in faces)
    assert (np.nanmin(points[..., 0]), np.nanmax(points[..., 0])) == pytest.approx((54, 286), abs=3)
    assert result.damage.blank == pytest.approx(np.isnan(points[..., 0]).mean()) == pytest.approx(0.57, abs=0.02)
    assert np.isfinite(fitted(faces, carrier="crop").source_xy()).all()


def test_a_crop_that_holds_every_main_face_beats_one_that_holds_more_else():
    faces = [(20, 60, 25, 30), (80, 60, 25, 30)]
    points = carriers.retarget(
        IMAGE,
        (100, 200),
        importance=box_map(SIZE, (250, 0, 100, 200)) + box_map(SIZE, *faces) / 9,
        carrier="auto",
        faces=faces,
    )
    assert all(is_whole(points.source_xy(), face) for face in faces)


@pytest.mark.parametrize(
    "faces",
    [
        [(40, 50, 60, 70), (300, 60, 20, 24)],
        [(20, 60, 12, 14), (330, 60, 12, 14)],
        [(x, y, 22, 24) for x in range(5, 340, 45) for y in (20, 80, 140)],
        [(100, 30, 108, 130)],
    ],
    ids=["a bystander", "distant people", "a crowd", "a lone face that nearly fits"],
)
def test_these_are_no_reason_to_fill(faces):
    assert np.isfinite(fitted(faces).source_xy()).all()


def test_keeping_the_faces_does_not_push_out_what_is_protected():
    face, kept = (20, 60, 40, 45), (280, 80, 30, 30)
    points = carriers.retarget(IMAGE, (100, 200), None, "auto", faces=[face], protect=box_map(SIZE, kept)).source_xy()
    assert is_whole(points, face) and is_whole(points, kept)


def test_a_lone_face_far_too_large_is_shown_whole():
    assert is_whole(fitted([face := (100, 20, 150, 160)]).source_xy(), face)


def test_the_loss_curve_jumps_where_auto_starts_to_fill():
    faces = [(x, 60, 40, 45) for x in (60, 240)]
    content = Content(IMAGE, box_map(SIZE, *faces), faces=np.array(faces, float))
    for change, loss, cropping in list(zip(LOG_CHANGES, loss_curve(content), crop_curve(content), strict=True))[10:25]:
        result = fitted(faces, (round(360 * np.exp(change)), 200))
        assert loss >= max(0.25, result.damage.total) if result.damage.blank else loss == cropping


@pytest.fixture(scope="module")
def group(photos):
    photo = np.full((400, 600, 3), 130, np.uint8)
    photo[90:310, :190] = photo[90:310, 410:] = photos[0][20:240, 130:320]
    return collage.score(photo).photos[0]


def test_a_mosaic_needs_no_fill_and_a_template_loses_nobody(album, group):
    for seed in range(3):
        assert not any(c.damage.blank for c in collage.make([group, group, *album[:4]], (900, 600), seed=seed).cells)
    cell = collage.make([group, *album[1:3]], (900, 600), "triptych").cells[0]
    assert len(group.analysis.faces) == 2 and all(is_whole(cell.source_xy(), f, 3) for f in group.analysis.faces)


@pytest.mark.parametrize("rows", [np.s_[65:], np.s_[:]], ids=["at the photo's edge", "with room"])
@pytest.mark.parametrize("size", ["4x6in", "6x4in"])
def test_faces_stay_inside_the_trim(photos, rows, size):
    [scored] = collage.score(np.ascontiguousarray(photos[0][rows, 165:])).photos
    [cell] = collage.make([scored], size, dpi=100, bleed="0.25in").cells
    trimmed, [(x, y, width, height)] = cell.source_xy()[25:-25, 25:-25], scored.analysis.faces
    assert is_whole(trimmed, (x, y, width, height)) and np.isfinite(trimmed[2:-2, 2:-2]).all()
    assert not cell.faces_cut


def test_an_uncut_photo_lies_inside_the_trim(album):
    [cell] = collage.make(album[2:3], (600, 400), bleed=30, directions={0: {"uncut": True}}).cells
    assert is_whole(cell.source_xy()[30:-30, 30:-30], (0, 0, 600, 400))


@given(st.integers(0, 99), st.floats(0, 0.5), st.floats(0, 0.5))
def test_what_a_mask_hides_counts_as_lost_in_the_measure_and_its_closed_form(seed, left, top):
    mask = np.random.default_rng(seed).random((3, 5)).round()
    content = Content(IMAGE, IMAGE[..., 0], visibility=Visibility((0.1, 0.0, 0.85, 0.9), mask))
    seen = np.zeros((200, 200))
    seen[:180, 20:170] = mask.repeat(60, 0).repeat(30, 1)
    worth = np.asarray(Image.fromarray(content.worth).resize((400, 400), Image.Resampling.NEAREST)) * (128 / 400) ** 2
    expected = 1 - (worth[round(400 * top) :, round(400 * left) :][:200, :200] * seen).sum()
    window = left, top, left + 0.5, top + 0.5
    assert measure(content, AxisWarp.of_window(window), SIZE).lost == pytest.approx(expected, abs=0.004)
    assert window_costs(content, *(np.array([window[edge]]) for edge in (0, 2, 1, 3))) == pytest.approx(
        expected, abs=0.004
    )


def test_of_two_faces_at_the_edges_a_crop_keeps_one_whole(group):
    points = collage.retarget(group, (220, 400), "crop").source_xy()
    shown = sorted(shown_box(points, (left + 50, 140, 90, 100))[1:] for left in (0, 410))
    assert shown[0] == (0, 0) and shown[1] == pytest.approx((90, 100), abs=6)
