"""Telling this program's files from everyone else's."""

import io
import zipfile

import img2pdf
import numpy as np
import pikepdf
import pytest
from PIL import Image

from collage.photos import signature
from collage.photos.colour import SRGB_TAG
from collage.photos.sources import EarlierCollage, expand
from collage.render import encoding
from tests.pictures import clouds, encoded

PICTURES = ["jpg", "png", "webp", "tif"]
IMAGE = clouds(300, 200)


def as_version_0_1(kind, image=IMAGE):
    """Return a collage as the first release encoded it."""
    exif = Image.Exif()
    exif.update({282: 300, 283: 300, 296: 2, 305: "Made with retarget-collage"})
    settings = dict(encoding.ENCODINGS[kind])
    data = encoded(image, settings.pop("format"), icc_profile=SRGB_TAG, exif=exif, dpi=(300, 300), **settings)
    if kind == "pdf":
        return img2pdf.convert([data], engine=img2pdf.Engine.internal, nodate=True, creator=exif[305])
    return data


@pytest.mark.parametrize("kind", [*PICTURES, "pdf"])
def test_every_output_is_recognised_and_only_collages_are_skipped(tmp_path, kind):
    files = {
        "collage": encoding.encode(IMAGE, kind, role=signature.COLLAGE),
        "old": as_version_0_1(kind),
        "old-clear": as_version_0_1(kind, np.dstack([IMAGE, IMAGE[..., 0]]) if kind in PICTURES[1:] else IMAGE),
        "page": encoding.encode(IMAGE, kind, role=signature.page_role(2, 3)),
        "retargeted": encoding.encode(IMAGE, kind),
    }
    for name, data in files.items():
        (tmp_path / f"{name}.{kind}").write_bytes(data)
    assert [path.name for path in tmp_path.iterdir() if not signature.is_untouched(path)] == []
    assert [path.stem for path in expand(tmp_path) if not isinstance(path, EarlierCollage)] == ["retargeted"]


def test_a_signed_png_has_right_checksums():
    Image.open(io.BytesIO(encoding.encode(IMAGE, "png"))).verify()
    assert np.array_equal(Image.open(io.BytesIO(encoding.encode(IMAGE, "png"))), IMAGE)


@pytest.mark.parametrize("kind", PICTURES)
@pytest.mark.parametrize("encode", [as_version_0_1, lambda kind: encoding.encode(IMAGE, kind, role="collage")])
def test_a_collage_edited_elsewhere_is_the_users(tmp_path, kind, encode):
    image, path = Image.open(io.BytesIO(encode(kind))), tmp_path / f"edited.{kind}"
    exif = Image.Exif()
    exif[305] = image.getexif()[305]
    Image.fromarray(255 - np.asarray(image)).save(path, exif=exif)
    assert signature.is_collage(path) and not signature.is_untouched(path)


def test_an_edit_that_keeps_all_metadata_is_noticed(tmp_path):
    for data, quality in (as_version_0_1("jpg"), 97), (encoding.encode(IMAGE, "jpg", role="collage"), 92):
        image = Image.open(io.BytesIO(data))
        image.rotate(180).save(tmp_path / "a.jpg", quality=quality, **image.info)
        assert signature.is_collage(tmp_path / "a.jpg") and not signature.is_untouched(tmp_path / "a.jpg")


def test_an_edited_pdf_is_the_users(tmp_path):
    for data in as_version_0_1("pdf"), encoding.encode(IMAGE, "pdf", role="collage"):
        with pikepdf.open(io.BytesIO(data)) as pdf:
            pdf.add_blank_page()
            pdf.save(tmp_path / "a.pdf")
        assert not signature.is_untouched(tmp_path / "a.pdf")


def test_a_file_that_merely_holds_the_signature_is_the_users(tmp_path):
    own = encoding.encode(IMAGE[:16, :16], "jpg", role="collage")
    with zipfile.ZipFile(tmp_path / "archive.jpg", "w") as archive:
        archive.writestr("collage.jpg", own)
    (tmp_path / "note.png").write_text(signature.PROGRAM)
    (tmp_path / "comment.jpg").write_bytes(encoded(IMAGE, "JPEG", comment=signature.PROGRAM))
    (tmp_path / "mine.pdf").write_bytes(img2pdf.convert([own]))
    assert [path for path in tmp_path.iterdir() if signature.is_untouched(path) or signature.is_collage(path)] == []
