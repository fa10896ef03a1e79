"""The carriers that choose among plans, auto and multiop, and the masks that steer every carrier."""

from unittest import mock

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import carriers
import collage
from carriers import auto, scale
from carriers.damage import measure
from carriers.guide import Guide
from carriers.registry import CARRIERS
from carriers.warps import FieldWarp
from tests.pictures import box_map, clouds, noise, shown_box

SIZE = (360, 200)


def two_subjects():
    """Textured subjects at both ends of a plain ground."""
    boxes = (10, 50, 70, 100), (280, 50, 70, 100)
    importance = box_map(SIZE, *boxes)
    return np.where(importance[..., None] > 0, clouds(*SIZE), np.uint8(150)), importance, boxes


@settings(max_examples=15)
@given(st.integers(0, 999), st.integers(60, 700))
def test_auto_is_no_worse_than_a_crop_and_never_pads_or_squeezes_a_face(seed, width):
    image, face = clouds(*SIZE, seed), (seed % 300, 60, 50, 60)
    chosen, crop = (
        carriers.retarget(image, (width, 200), image[..., 0], name, faces=[face]) for name in ("auto", "crop")
    )
    points = chosen.source_xy()
    assert chosen.damage.total <= crop.damage.total + 1e-9 and np.isfinite(points).all()
    inside = ((points > np.add(face[:2], 2)) & (points < np.add(face[:2], face[2:]) - 2)).all(-1)
    if inside.any():
        stretch = (
            np.gradient(points[..., 0], axis=1)[inside].mean() / np.gradient(points[..., 1], axis=0)[inside].mean()
        )
        assert abs(np.log(stretch)) < np.log(1.08)


@pytest.mark.parametrize("carrier", ["auto", "multiop"])
def test_plain_ground_between_subjects_is_given_up_before_a_subject(carrier):
    image, importance, boxes = two_subjects()
    points = carriers.retarget(image, (200, 200), importance, carrier).source_xy()
    for box in boxes:
        _, width, height = shown_box(points, box)
        assert width / height == pytest.approx(0.7, abs=0.06) and height > 75


def test_auto_takes_nobody_out_of_the_middle_of_a_group():
    image, importance, boxes = two_subjects()
    faces, middle = [(x + 15, 60, 40, 45) for x, *_ in boxes], (160, 60, 40, 45)
    guide = Guide(image, importance, faces=np.array([*faces, middle], float), suggested=["shiftmap"])
    columns = np.tile(np.r_[:85, 275:360].astype(float), (200, 1))
    spliced = FieldWarp.of_columns(columns, 360, cut=2)
    with mock.patch.dict(CARRIERS, shiftmap=lambda *_: spliced):
        name, _, damage = auto.choose(guide, (170, 200))
    assert name != "shiftmap" and measure(guide, spliced, (170, 200)).total < damage.total - 0.1


def test_auto_would_rather_crop_than_break_a_strong_line():
    image, importance, _ = two_subjects()
    cv2.line(image, (0, 5), (359, 195), (0, 0, 0), 3, cv2.LINE_AA)
    assert carriers.retarget(image, (200, 200), importance, "seam").damage.lines > 0.2
    points = carriers.retarget(image, (200, 200), importance, "auto").source_xy()
    rows, columns = np.nonzero(np.abs(points[..., 1] - 5 - points[..., 0] * 190 / 359) < 0.5)
    assert np.abs(np.polyval(np.polyfit(columns, rows, 1), columns) - rows).max() < 2


def test_pad_shows_the_whole_photo_over_its_fill():
    image = noise(60, 40)
    fitted = carriers.retarget(image, (60, 80), carrier="pad", fill=(1, 2, 3))
    assert np.array_equal(fitted.image[20:60], image) and (fitted.image[:20] == (1, 2, 3)).all()
    assert np.isnan(fitted.source_xy()[..., 0]).mean() == fitted.damage.blank == 0.5
    assert carriers.retarget(image, (60, 80), carrier="pad").image[:20].std() < image.std() / 5


@pytest.mark.parametrize("carrier", sorted({"auto", *carriers.names()} - {"scale", "pad"}))
def test_a_protected_region_stays_though_it_is_unimportant(carrier):
    kept, importance = (290, 70, 50, 50), box_map(SIZE, (20, 20, 150, 160))
    points = carriers.retarget(clouds(*SIZE), (180, 200), importance, carrier, protect=box_map(SIZE, kept)).source_xy()
    _, width, height = shown_box(points, kept)
    assert height > 25 and width / height == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize(
    ("carrier", "width"),
    [("seam", 1440), ("auto", 1440), *((name, 900) for name in ("auto", "crop", "seam", "shiftmap"))],
)
def test_a_masked_object_leaves_no_trace(carrier, width):
    image = clouds(1440, 800) // 4
    mask = cv2.circle(np.zeros((800, 1440), np.uint8), (700, 400), 90, 1, -1) > 0
    image[mask] = 255, 0, 0
    fitted = carriers.retarget(image, (width, 800), mask, carrier, faces=[(640, 340, 120, 120)], remove=mask)
    assert fitted.image[..., 0].max() < 90


def test_a_mask_means_the_same_however_it_is_saved(photos, tmp_path):
    marked = box_map((128, 128), (100, 30, 28, 70)) > 0
    white_on_black = Image.fromarray(marked)
    painted = Image.new("RGBA", (128, 128), (255, 255, 255, 0))
    painted.paste((0, 0, 0, 255), mask=white_on_black)
    white_on_black.convert("RGB").save(tmp_path / "mask.JPG")
    for mask in marked, marked * 255, white_on_black, painted, tmp_path / "mask.JPG":
        assert collage.retarget(photos[0], (200, 512), "crop", protect=mask).source_xy()[0, -1, 0] > 505
    for mask, message in (
        (marked[:60], "shape of the upright photo"),
        (marked * 0, "marks none"),
        (b"junk", "remove mask"),
    ):
        with pytest.raises(collage.CollageError, match=message):
            collage.retarget(photos[0], (200, 512), remove=mask)


def test_auto_tries_the_first_two_suggestions_only(monkeypatch):
    image, importance, _ = two_subjects()
    tried = []
    for name in "aad", "multiop", "shiftmap", "seam":
        monkeypatch.setitem(
            CARRIERS, name, lambda guide, size, name=name: tried.append(name) or scale.plan(guide, size)
        )
    auto.choose(Guide(image, importance, suggested=["shiftmap", "aad", "multiop", "crop"]), (200, 200))
    assert tried == ["shiftmap", "aad"]
