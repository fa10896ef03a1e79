"""Multiop's choice among plans, pad, and the masks that steer every carrier."""

import cv2
import numpy as np
import pytest
from PIL import Image

import carriers
import collage
from tests.pictures import box_map, clouds, noise, shown_box

SIZE = (360, 200)


def two_subjects():
    """Textured subjects at both ends of a plain ground."""
    boxes = (10, 50, 70, 100), (280, 50, 70, 100)
    importance = box_map(SIZE, *boxes)
    return np.where(importance[..., None] > 0, clouds(*SIZE), np.uint8(150)), importance, boxes


def test_multiop_gives_up_plain_ground_between_subjects_before_a_subject():
    image, importance, boxes = two_subjects()
    points = carriers.retarget(image, (200, 200), importance, "multiop").source_xy()
    for box in boxes:
        _, width, height = shown_box(points, box)
        assert width / height == pytest.approx(0.7, abs=0.06) and height > 75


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
