import io

import numpy as np
import pytest
from PIL import ExifTags, Image

from collage.photos.colour import SRGB_TAG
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
