import io

import numpy as np
import pytest
import simplejpeg
from PIL import ExifTags, Image

from collage.photos.colour import SRGB_TAG
from collage.render import jpeg_strips
from collage.render.encoding import encode


@pytest.mark.parametrize("quality", [30, 92, 93, 100])
def test_a_jpeg_is_as_good_as_pillows_and_has_its_metadata(photos, quality):
    image = photos[2][:, ::-1][:395, :597]
    Image.fromarray(image).save(reference := io.BytesIO(), "JPEG", quality=quality)
    ours, theirs = Image.open(io.BytesIO(encode(image, "jpg", 240, quality=quality))), Image.open(reference)
    errors = [np.mean((np.asarray(picture, float) - image) ** 2) for picture in (ours, theirs)]
    assert 10 * np.log10(errors[0] / errors[1]) < 0.1
    assert ours.quantization == theirs.quantization and ours.layer == theirs.layer
    assert ours.info["dpi"] == (240, 240) and ours.info["icc_profile"] == SRGB_TAG
    assert ours.getexif()[ExifTags.Base.Software].startswith("Made with retarget-collage")
    assert [name for name, _ in ours.applist] == ["APP0", "APP1", "APP2"]


@pytest.mark.parametrize("size", [(1, 1), (33, 16), (33, 17), (50, 400), (301, 163), (16, 1000)])
def test_a_jpeg_in_strips_has_the_pixels_of_one_encoded_whole(size, monkeypatch):
    monkeypatch.setattr(jpeg_strips, "STRIP_UNITS", 5)
    image = np.random.default_rng(0).integers(0, 256, (size[1], size[0], 3), np.uint8)
    ours, whole = encode(image, "jpg"), simplejpeg.encode_jpeg(image, 92, colorsubsampling="420")
    assert (b"\xff\xd0" in ours[ours.rindex(b"\xff\xda") :]) == (size[1] > 100)
    assert np.array_equal(simplejpeg.decode_jpeg(ours, strict=True), simplejpeg.decode_jpeg(whole))
    assert np.array_equal(Image.open(io.BytesIO(ours)), Image.open(io.BytesIO(whole)))
