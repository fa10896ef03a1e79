import cv2
import numpy as np
import pytest
from PIL import Image

import collage
from tests.pictures import mean_difference, shown_box


@pytest.mark.parametrize("layout", ["auto", "grid"])
def test_every_cell_shows_its_photo_where_source_xy_says(photos, layout):
    result = collage.make(photos, size=(1300, 900), layout=layout, gap=6)
    assert result.image.shape == (900, 1300, 3) and [cell.photo for cell in result.cells] == [0, 1, 2, 3]
    background = np.ones((900, 1300), bool)
    for cell in result.cells:
        x, y, width, height = cell.box
        expected = cv2.remap(
            photos[cell.photo], cell.source_xy(), None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
        )
        assert mean_difference(result.image[y : y + height, x : x + width], expected) < 2
        background[y : y + height, x : x + width] = False
    assert (result.image[background] == 255).all()


def test_any_kind_of_photo_is_taken_and_a_bad_one_is_skipped(folder, photos):
    with open(folder / "2.jpg", "rb") as file:
        given = [
            folder / "0.jpg",
            b"junk",
            (folder / "1.jpg").read_bytes(),
            Image.fromarray(photos[3]),
            photos[0],
            file,
        ]
        result = collage.make([*given, str(folder / "gone.jpg")], "600 X 400")
    assert [cell.photo for cell in result.cells] == [0, 2, 3, 4, 5]
    assert [(skipped.index, skipped.name) for skipped in result.skipped] == [
        (1, "photo 2"),
        (6, str(folder / "gone.jpg")),
    ]


def test_one_open_file_or_image_may_be_listed_many_times(folder):
    with open(folder / "2.jpg", "rb") as file:
        assert not collage.make([Image.open(folder / "0.jpg")] * 4 + [file] * 3, (300, 200)).skipped


def test_one_photo_fills_the_canvas(photos):
    assert [cell.box for cell in collage.make(photos[0], (300, 200)).cells] == [(0, 0, 300, 200)]


@pytest.mark.parametrize(("given", "message"), [([], "No usable photo"), ([b"junk"], "photo 1: not an image")])
def test_no_usable_photo_is_an_error(given, message):
    with pytest.raises(collage.CollageError, match=message):
        collage.make(given)


@pytest.mark.parametrize(
    "option", [{"size": "big"}, {"size": (0, 9)}, {"layout": "x"}, {"carrier": "x"}, {"gap": -1}, {"device": "x"}]
)
def test_a_bad_option_is_named_before_any_work(option, photos, analysed):
    with pytest.raises(collage.CollageError, match=f"Bad {next(iter(option))}"):
        collage.make(photos, **option)
    assert not analysed


def test_progress_reaches_the_end_of_each_stage(photos):
    steps = []
    collage.make(photos, (300, 200), progress=lambda *step: steps.append(step))
    assert ("Scoring", 4, 4) in steps and steps[-1] == ("Fitting", 4, 4)


@pytest.mark.parametrize("size", [(200, 512), (512, 180)])
def test_retarget_keeps_the_face(photos, size):
    fitted = collage.retarget(photos[0], size)
    _, width, height = shown_box(fitted.source_xy(), (180, 70, 90, 100))
    assert (
        fitted.image.shape == (size[1], size[0], 3) and width >= 70 and width / height == pytest.approx(0.9, abs=0.06)
    )
