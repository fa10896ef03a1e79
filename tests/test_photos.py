import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps

from collage.errors import CollageError, PhotoError
from collage.photo import Photo
from collage.sources import MOST_PHOTOS, expand
from tests.pictures import clouds, mean_difference

PICTURE = clouds(96, 64)


def encoded(image, kind, **settings):
    file = io.BytesIO()
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(file, kind, **settings)
    return file.getvalue()


def pixels(source):
    return Photo(source, "test").working_copy()[0]


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_comes_out_upright(kind, orientation):
    expected = Image.fromarray(PICTURE)
    expected.getexif()[274] = orientation
    data = encoded(PICTURE, kind, exif=expected.getexif().tobytes(), **({} if kind == "TIFF" else {"quality": 95}))
    expected = ImageOps.exif_transpose(expected)
    for source in data, Image.open(io.BytesIO(data)):
        found, size = Photo(source, "test").working_copy()
        assert size == expected.size and mean_difference(found, expected) < 8


def test_a_profile_is_converted_to_srgb():
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    red, blue = profile.index(b"rXYZ"), profile.index(b"bXYZ")
    profile[red], profile[blue] = profile[blue], profile[red]  # a space whose red is sRGB's blue
    assert mean_difference(pixels(encoded(PICTURE, "PNG", icc_profile=bytes(profile))), PICTURE[..., ::-1]) < 1
    assert np.array_equal(pixels(encoded(PICTURE, "PNG", icc_profile=b"broken")), PICTURE)


def test_other_modes_look_as_a_viewer_shows_them():
    grey = PICTURE[..., 0]
    assert np.array_equal(pixels(encoded(grey.astype(np.uint16) * 257, "PNG"))[..., 1], grey)
    assert mean_difference(pixels(encoded(Image.fromarray(PICTURE).convert("CMYK"), "JPEG", quality=98)), PICTURE) < 2
    assert (pixels(encoded(Image.new("RGBA", (4, 4), (9, 9, 9, 0)), "PNG")) == 255).all()


@pytest.mark.parametrize("kind", ["JPEG", "BMP"])
def test_a_large_photo_is_decoded_only_as_finely_as_needed(kind):
    large = clouds(4800, 640)
    photo = Photo(encoded(large, kind), "test")
    working, size = photo.working_copy()
    assert size == (4800, 640) and working.shape == (160, 1200, 3)
    assert mean_difference(working, Image.fromarray(large).reduce(4)) < 8
    assert photo.pixels(size, 0.1) is working
    assert [photo.pixels(size, scale).shape[1] for scale in (0.26, 0.5, 0.51, 3)] == [2400, 2400, 4800, 4800]


def test_the_callers_pil_image_is_left_as_it_was():
    image = Image.open(io.BytesIO(encoded(clouds(2400, 200), "JPEG")))
    assert pixels(image).shape == (100, 1200, 3) and image.size == (2400, 200)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_unreadable_files_say_why(tmp_path):
    header = b"IHDR" + struct.pack(">IIBBBBB", 20_000, 20_000, 8, 2, 0, 0, 0)
    huge = encoded(PICTURE, "PNG")
    huge = huge[:12] + header + struct.pack(">I", zlib.crc32(header)) + huge[33:]
    cases = {
        "not an image": b"hello",
        "truncated": encoded(PICTURE, "JPEG")[:900],
        "No such": tmp_path / "x",
        "limit": huge,
    }
    for reason, source in cases.items():
        with pytest.raises(PhotoError, match=f"test: .*{reason}"):
            pixels(source)


def test_folders_expand_in_natural_order_without_clutter(tmp_path):
    names = ["a2.JPG", "A10.jpg", "sub/é 1.png"]
    for name in [*names, ".DS_Store", "._a2.JPG", "Thumbs.db", ".git/x.jpg"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert expand([b"first", str(tmp_path)]) == [b"first", *(tmp_path / name for name in names)]
    with pytest.raises(CollageError, match=str(MOST_PHOTOS)):
        expand([b""] * (MOST_PHOTOS + 1))
