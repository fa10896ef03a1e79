import cv2
import numpy as np
import pytest
from PIL import Image

import collage
from tests.pictures import encoded


def test_pick_drops_duplicates_and_blur_and_says_so(photos):
    given = [cv2.GaussianBlur(photos[3], (0, 0), 4), *photos[:3], np.ascontiguousarray(photos[2][6:, 9:])]
    result = collage.make(given, (600, 400), pick=3)
    twins = {3, 4} - {cell.photo for cell in result.cells}
    assert [(photo.index, photo.reason[:15]) for photo in result.left_out] == [
        (0, "blurred"),
        (*twins, "nearly the same"),
    ]
    assert len(collage.make(given, (600, 400)).cells) == 5


def test_a_directed_photo_is_always_picked(album):
    for index in range(4):
        assert collage.make(album, (90, 90), pick=1, directions={index: {"uncut": True}}).cells[0].photo == index


def test_the_order_may_follow_the_time_of_capture(photos):
    def taken(photo, day):
        exif = Image.Exif()
        exif[0x8769] = {0x9003: f"2026:05:{day} 12:00:00"}
        return encoded(photo, "JPEG", exif=exif)

    result = collage.make([photos[0], *map(taken, photos[1:], ("20", "03", "11"))], (600, 400), order="time")
    assert [cell.number for cell in result.cells] == [4, 3, 1, 2]


def test_a_direction_that_could_mean_two_photos_names_both(folder):
    (folder / "sub").mkdir()
    (folder / "3.jpg").rename(folder / "sub" / "1.jpg")
    with pytest.raises(collage.CollageError, match=r"could be any of .*1.jpg .*sub"):
        collage.make(folder, directions={"1.JPG": {"cell": 1}})
    assert collage.make(folder, (300, 200), directions={"sub/1.JPG": {"cell": 1}}).cells[3].number == 1
