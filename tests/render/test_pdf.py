"""What a printer gets, read back with PDFium."""

import io

import numpy as np
import pikepdf
import pytest
from PIL import Image, ImageFilter

import collage
from tests.pdfs import cmyk_profile, letters_on, pages_of, rendered, swapping_profile, words_on
from tests.pictures import mean_difference

MM = 72 / 25.4
RED = np.full((200, 300, 3), (200, 40, 60), np.uint8)


def boxes(pdf):
    """Return the first page's media, bleed and trim boxes in points."""
    with pikepdf.open(io.BytesIO(pdf)) as opened:
        unit = float(opened.pages[0].get("/UserUnit", 1))
    page = pages_of(pdf)[0]
    assert max(page.get_mediabox()) <= 14_400
    return [np.multiply(box, unit) for box in (page.get_mediabox(), page.get_bleedbox(), page.get_trimbox())]


@pytest.mark.parametrize(
    ("size", "bleed", "dpi", "trim", "around"),
    [
        ("8x10in", "0.125in", 300, (576, 720), 9),
        ("A4 landscape", "3mm", 72, (297 * MM, 210 * MM), 3 * MM),
        ("A0", "5mm", 10, (841 * MM, 1189 * MM), 5 * MM),
        ("book square", 0, 33, (576, 576), 0),
        ("250x20in", "1in", 10, (18_000, 1440), 72),
        ((500, 300), 10, 100, (360, 216), 7.2),
    ],
)
def test_the_boxes_are_exact(size, bleed, dpi, trim, around):
    project = collage.arrange([RED], size=size, bleed=bleed, dpi=dpi)
    for pdf in project.render().encode("pdf"), collage.open_project(project.bundle()).encode("pdf"):
        media, bleed_box, trim_box = boxes(pdf)
        assert media == pytest.approx([0, 0, *np.add(trim, 2 * around)], abs=0.005)
        assert bleed_box == pytest.approx(media)
        assert trim_box == pytest.approx([around, around, *np.add(trim, around)], abs=0.005)


def test_another_size_or_a_retargeted_photo_is_exact_too(tmp_path):
    collage.arrange([RED], size=(300, 200), bleed="3mm", dpi=50).save(tmp_path / "a.pdf", "A5", dpi=100)
    assert boxes((tmp_path / "a.pdf").read_bytes())[0][2:] == pytest.approx([154 * MM, 216 * MM], abs=0.005)
    assert boxes(collage.retarget(RED, "10x15cm", dpi=33).encode("pdf"))[2][2:] == pytest.approx([100 * MM, 150 * MM])


def test_crop_marks_point_at_the_trim_from_outside_the_bleed():
    pdf = collage.make([RED], "4x3in", dpi=100, bleed="0.125in", crop_marks=True, title="Hi").encode("pdf")
    media, bleed, trim = boxes(pdf)
    assert trim[2:] - trim[:2] == pytest.approx([288, 216]) and trim[:2] - bleed[:2] == pytest.approx([9, 9])
    marked = rendered(pages_of(pdf)[0], 4 * round(media[2])).min(2) < 200
    edge = round(4 * bleed[0]) - 2
    for found, wanted in (marked[:edge].any(0), trim[::2]), (marked[:, :edge].any(1), trim[1::2]):
        distances = np.abs(np.flatnonzero(found)[:, None] / 4 - wanted)
        assert distances.min(0).max() < 0.5 and distances.min(1).max() < 0.5
    assert all(trim[0] < letter.left and letter.top < trim[3] for letter in letters_on(pages_of(pdf)[0]))


@pytest.mark.parametrize(
    "look",
    [
        {"bleed": 12, "gap": 6},
        {"style": "polaroid", "font": "hand"},
        {"background": "transparent", "gap": 20, "title_position": "on"},
        {"background": "navy", "caption_position": "beneath", "texts": [{"text": "Turned", "angle": 30}]},
    ],
)
def test_it_looks_like_the_preview_and_its_text_is_real(album, look):
    result = collage.make(album, (900, 600), title="We ♥ 夏", directions={1: {"caption": "Chelsea"}}, **look)
    pdf, picture = result.encode("pdf"), Image.fromarray(result.image).convert("RGBA")
    expected = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")
    [page] = pages_of(pdf)
    seen = Image.fromarray(rendered(page, 3 * expected.width)).resize(expected.size, Image.Resampling.BOX)
    found, wanted = (np.asarray(each.filter(ImageFilter.GaussianBlur(2)), int) for each in (seen, expected))
    assert mean_difference(found, wanted) < 2 and np.abs(found - wanted).max() < 45
    assert "We ♥ 夏" in words_on(page) and "Chelsea" in words_on(page)
    with pikepdf.open(io.BytesIO(pdf)) as opened:
        descriptors = [each for each in opened.objects if isinstance(each, pikepdf.Dictionary) and "/FontName" in each]
        assert descriptors and all("/FontFile2" in each or "/FontFile3" in each for each in descriptors)
        assert not opened.check_pdf_syntax()


def test_text_is_not_in_the_picture_too():
    pdf = collage.make([RED], (600, 400), title="Only once").encode("pdf")
    with pikepdf.open(io.BytesIO(pdf)) as opened:
        picture = np.asarray(pikepdf.PdfImage(opened.pages[0].Resources.XObject.Picture).as_pil_image())
    assert picture[:40].min() > 250


def test_cmyk(tmp_path):
    (profile := tmp_path / "press.icc").write_bytes(cmyk_profile())
    project = collage.arrange([RED], size=(600, 400), title="Black ink")
    for name in "a.pdf", "a.tif", "a.jpg":
        project.save(tmp_path / name, profile=profile)
    with pikepdf.open(tmp_path / "a.pdf") as pdf:
        assert pdf.Root.OutputIntents[0].DestOutputProfile.read_bytes() == cmyk_profile()
        pictures = pdf.pages[0].Resources.XObject
        assert pictures.Picture.ColorSpace == "/DeviceCMYK" and b"0 0 0 1 k" in pictures.Text.read_bytes()
        inside = Image.open(io.BytesIO(pictures.Picture.read_raw_bytes()))
    for picture in inside, Image.open(tmp_path / "a.tif"), Image.open(tmp_path / "a.jpg"):
        assert picture.mode == "CMYK" and picture.getpixel((300, 300)) == pytest.approx((55, 215, 195, 0), abs=9)
    seen = rendered(pages_of(tmp_path / "a.pdf")[0], 600).astype(int)
    assert seen[2, 2].min() > 240 and seen[300, 300] == pytest.approx((200, 40, 60), abs=40)  # PDFium's own press
    with pytest.raises(collage.CollageError, match=r"\.pdf, \.tif or \.jpg"):
        project.save(tmp_path / "a.png", profile=profile)


@pytest.mark.parametrize("kind", ["png", "tif", "jpg", "webp", "pdf"])
def test_an_rgb_profile_changes_the_numbers_and_not_the_colours(tmp_path, kind):
    project = collage.arrange([RED, RED], size=(300, 200), per_page=1, profile=swapping_profile())
    project.save(tmp_path / f"a.{kind}")
    first, *_ = project.save(tmp_path / f"a.{kind}")  # it knows its own pages behind a long profile
    if kind == "pdf":
        assert rendered(pages_of(first)[0], 300)[100, 100] == pytest.approx((200, 40, 60), abs=4)
    else:
        picture = Image.open(first)
        assert picture.getpixel((100, 100)) == pytest.approx((40, 200, 60), abs=4)
        assert picture.info["icc_profile"] == swapping_profile()


def test_a_file_that_is_no_profile_is_refused():
    with pytest.raises(collage.CollageError, match="no ICC profile"):
        collage.make([RED], profile=__file__)


@pytest.mark.parametrize("size", ["8x10", "10 x 15", "8.5x11", "50x70", "8x10 landscape", "12x12"])
def test_a_print_size_without_a_unit_gets_a_question(size):
    with pytest.raises(collage.CollageError, match=r"inches or in centimetres\?"):
        collage.make([RED], size)


def test_small_sizes_in_pixels_can_still_be_had():
    assert collage.make([RED], "8x10px").image.shape == collage.make([RED], (8, 10)).image.shape == (10, 8, 3)
    assert [collage.retarget(RED, size).image.shape[1] for size in ("32x32", "80x60")] == [32, 80]
    with pytest.raises(collage.CollageError, match="8x10in"):
        collage.retarget(RED, "8x10")
