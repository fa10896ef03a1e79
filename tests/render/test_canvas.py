"""Sizes, backgrounds, text, and the files that come out."""

import errno
import io
import os

import numpy as np
import pypdfium2
import pytest
from PIL import Image, ImageCms

import collage
from collage.options import Design
from collage.project import destinations
from tests.pictures import encoded, inside, mean_difference


@pytest.mark.parametrize(
    ("field", "spellings", "expected"),
    [
        ("size", ["1920x1080", "1920X1080", " 1920 × 1080 ", "1920*1080px", "HD", [1920, 1080]], (1920, 1080)),
        ("size", ["a4", "A4", "A4 portrait", "21x29,7 cm", "210mm x 297mm"], (2480, 3508)),
        ("size", ["10x8in", '10" x 8"', "8x10in landscape"], (3000, 2400)),
        ("gap", ["35", "3mm", "0.3 CM", 35], 35),
        ("background", ["#FFF", "white", " White", "ffffff", "rgb(255, 255, 255)"], "#ffffff"),
    ],
)
def test_values_read_the_same_however_they_are_typed(field, spellings, expected):
    assert {getattr(Design.checked(**{field: spelling}), field) for spelling in spellings} == {expected}


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ({"size": "8.5x11"}, "unit"),
        ({"size": "60000x60000"}, "300 megapixels"),
        ({"background": "blurple"}, "blurple"),
        ({"size": (90, 90), "gap": 45}, "too small"),
        ({"size": (1, 3)}, "too small"),
        ({"language": "klingon"}, "such as en"),
        ({"colour": "red"}, "Unknown option colour"),
    ],
)
def test_a_bad_value_names_its_cause(option, message, album):
    with pytest.raises(collage.CollageError, match=message):
        collage.make(album, **option)


def test_margin_corners_and_colour(album):
    result = collage.make(album[:1], (400, 300), margin=20, corners=40, background="#102030")
    assert result.cells[0].box == (20, 20, 360, 260)
    y, x = np.indices((300, 400)) + 0.5
    distance = np.hypot(np.abs(x - 200).clip(140) - 140, np.abs(y - 150).clip(90) - 90)
    square = collage.make(album[:1], (400, 300), margin=20).image
    assert (result.image[distance > 41] == (16, 32, 48)).all()
    assert np.array_equal(result.image[distance < 39], square[distance < 39])


@pytest.mark.parametrize("background", ["red", "transparent", "#0000ff80"])
def test_a_transparent_photo_shows_the_background_as_pillow_would(photos, background):
    photo = Image.fromarray(np.dstack([photos[1], np.tile(np.linspace(0, 255, 451).astype(np.uint8), (300, 1))]))
    behind = Image.new("RGBA", photo.size, (0, 0, 0, 0) if background == "transparent" else background)
    found = Image.fromarray(collage.make(photo, photo.size, background=background).image).convert("RGBA")
    assert mean_difference(found.convert("RGBa"), Image.alpha_composite(behind, photo).convert("RGBa")) < 1


def test_a_picture_lies_behind(album, photos):
    image = collage.make(album[:2], (600, 400), gap=30, background_photo=photos[2]).image
    assert np.array_equal(image[:30], photos[2][:30]) and mean_difference(image[50:350], photos[2][50:350]) > 10


def test_a_title_has_its_own_band(album):
    result = collage.make(album[:3], (900, 600), title="Été à Αθήνα")
    top = min(cell.box[1] for cell in result.cells)
    assert top > 50 and 0.01 < (result.image[:top] < 100).mean() < 0.2 and (result.image[:top, :200] == 255).all()


@pytest.mark.parametrize("crop", [np.s_[:, :], np.s_[:200, 150:], np.s_[50:190, 165:285]], ids=["free", "low", "full"])
def test_a_caption_never_covers_a_face(photos, crop):
    [scored] = collage.score(np.ascontiguousarray(photos[0][crop])).photos
    size, [(x, y, width, height)] = tuple(2 * side for side in scored.analysis.size), scored.analysis.faces
    result = collage.make([scored], size, directions={0: {"caption": "A rather long line of words about her"}})
    cell = result.cells[0]
    bare = collage.make([scored], cell.box[2:]).image
    written = (inside(result.image, cell.box) != bare).any(2)
    on_face = ((cell.source_xy() > (x, y)) & (cell.source_xy() < (x + width, y + height))).all(2)
    assert (written.any() or result.image[cell.box[3] :].std() > 10) and not (written & on_face).any()


@pytest.mark.parametrize("name", ["a.JPG", "a.png", "a.webp", "a.tif"])
def test_saved_files_are_srgb_with_the_dpi_and_no_source_metadata(tmp_path, photos, name):
    exif = Image.Exif()
    exif[271], exif[0x8825] = "SecretCam", {1: "N", 2: (51.0, 30.0, 0.0)}
    result = collage.make(encoded(photos[1], "JPEG", exif=exif, comment="SecretCam"), "2x1in", dpi=150)
    result.save(tmp_path / name)
    saved = Image.open(tmp_path / name)
    assert saved.size == (300, 150) and mean_difference(saved, result.image) < 3
    assert "sRGB" in ImageCms.getProfileDescription(io.BytesIO(saved.info["icc_profile"]))
    assert saved.getexif()[282] == 150 and 0x8825 not in saved.getexif()
    assert b"SecretCam" not in (tmp_path / name).read_bytes() and os.listdir(tmp_path) == [name]


def test_a_book_is_one_pdf_on_its_paper_or_numbered_images(album, tmp_path):
    project = collage.arrange(album, size="A6", dpi=100, bleed="5mm", per_page=3)
    assert sorted(item.photo_id for page in project.pages for item in page.photo_items) == list(range(8))
    assert [path.name for path in project.save(tmp_path / "book.png")] == ["book-1.png", "book-2.png", "book-3.png"]
    pages = list(pypdfium2.PdfDocument(project.save(tmp_path / "book.pdf")[0]))
    assert len(pages) == 3 and np.divide(pages[0].get_trimbox(), 72 / 25.4) == pytest.approx([5, 5, 110, 153], abs=0.3)
    expected = Image.open(tmp_path / "book-3.png")
    assert mean_difference(pages[2].render(300 / 72).to_pil().resize(expected.size), expected) < 5


def test_an_input_is_never_overwritten(folder):
    (folder.parent / "link.jpg").symlink_to(folder / "1.jpg")
    for photos in folder, Image.open(folder / "1.jpg"):
        for path in folder / ".." / "photos" / "1.jpg", folder.parent / "link.jpg":
            with pytest.raises(collage.CollageError, match="one of the input photos"):
                collage.make(photos, (300, 200)).save(path)


@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_full_disk_or_an_interrupt_leaves_the_old_file_whole(tmp_path, fault):
    (tmp_path / "old.jpg").write_text("old")
    writing = destinations.writing([tmp_path / "old.jpg"], [], overwrite=True)
    with (
        pytest.raises((collage.CollageError, KeyboardInterrupt)),
        writing as drafts,
        drafts.open(tmp_path / "old.jpg") as file,
    ):
        file.write(b"part")
        file.flush()
        raise fault
    assert (tmp_path / "old.jpg").read_text() == "old" and os.listdir(tmp_path) == ["old.jpg"]
