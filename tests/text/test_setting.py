"""Shaping, direction, fallback and wrapping, read back from pixels and from PDFs."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pymupdf_fonts
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage

import collage
from collage.options.text import TYPEFACES, tidy
from collage.text import fitting
from collage.text.fonts import font_set
from collage.text.setting import LINE_HEIGHT, Block, Paragraph, PlacedBlock, missing_letters, pdf_of, pixels_of
from tests.pdfs import letters_on, pages_of, words_on

SCRIPTS = {
    "Latin": "Grüße, Łódź, Việt Nam",
    "Greek": "Καλοκαίρι",
    "Cyrillic": "Лето",
    "Arabic": "عيد ميلاد سعيد",
    "Hebrew": "שלום עולם",
    "Devanagari": "नमस्ते किताब",
    "Georgian": "გამარჯობა",
    "Thai": "สวัสดี",
    "Chinese": "生日快乐",
    "Japanese": "夏の旅",
    "Korean": "여름 여행",
    "symbols": "♥ ★ ✓ → ½ €",
    "emoji": "🌊 🎂 ❤️ 👨‍👩‍👧",
}
UNASSIGNED = "\U00040000"
GREY = np.full((300, 400, 3), 128, np.uint8)


def block(text, font="sans", **more):
    return Block((Paragraph(text),), font_set(font), **more)


def ink(text, size=60):
    return pixels_of(PlacedBlock(block(text), 450, 60, size), (900, 120))[..., 3]


def page_of(text):
    return pages_of(pdf_of([[PlacedBlock(block(text), 300, 50, 20)]], (600, 100)))[0]


@pytest.mark.parametrize("font", TYPEFACES)
def test_the_built_in_fonts_have_every_script_without_the_systems(font, monkeypatch):
    fonts = font_set(font)
    monkeypatch.setattr(fonts, "with_system", fonts.built_in, raising=False)
    assert missing_letters(" ".join(SCRIPTS.values()) + UNASSIGNED, fonts) == UNASSIGNED


def test_every_script_is_the_same_with_fribidi_hidden(tmp_path):
    title = "\n".join(SCRIPTS.values())
    code = (
        "import sys, numpy, collage; from PIL import ImageFont\n"
        "ImageFont.core.HAVE_RAQM = ImageFont.core.HAVE_FRIBIDI = False\n"
        "photo = numpy.full((300, 400, 3), 128, 'uint8')\n"
        "collage.make([photo], (500, 1200), title=sys.argv[1]).save(sys.argv[2])"
    )
    subprocess.run([sys.executable, "-c", code, title, tmp_path / "hidden.png"], check=True)
    expected = collage.make([GREY], (500, 1200), title=title)
    assert np.array_equal(Image.open(tmp_path / "hidden.png"), expected.image)
    assert not [warning for warning in expected.warnings if warning.kind == "letter"]
    has_ink = (expected.image[: expected.cells[0].box[1]] < 100).any((1, 2))
    assert ndimage.label(ndimage.binary_closing(has_ink, iterations=2))[1] >= len(SCRIPTS) - 2  # some lines touch


def test_hebrew_runs_from_the_right_and_its_last_mark_is_on_the_left():
    places = {letter.text: letter.left for letter in letters_on(page_of("אב גד!"))}
    assert sorted(places, key=places.get, reverse=True) == list("אבגד!")


def test_arabic_letters_join():
    assert ndimage.label(ink("سلم") > 127)[1] == 1 and ndimage.label(ink("س ل م") > 127)[1] == 3


def test_a_devanagari_vowel_moves_before_its_consonant():
    def rightmost(text):
        picture = ink(text) > 127
        end = np.flatnonzero(picture.any(0))[-1]
        return picture[:, end - 24 : end]

    assert (rightmost("कि") != rightmost("क")).mean() < 0.04 < (rightmost("की") != rightmost("क")).mean()


def test_a_family_emoji_is_one_picture():
    assert block("👨‍👩‍👧").extent[0] < 1.2 * block("👨").extent[0]


@pytest.mark.parametrize("text", ['#read("/etc/passwd")', "*a* _b_ $x^2$ <c> @d `e`", "= 1 // 2 \\ -- ~ 'q'", "]#{"])
def test_markup_stays_text(text):
    assert words_on(page_of(text)) == text


def test_lines_break_as_typed():
    assert block(tidy("one\r\n\ntwo")).extent[1] == pytest.approx(3 * LINE_HEIGHT)


@given(st.text("abcdefgWM_ 夏", min_size=1, max_size=120).map(tidy), st.integers(20, 400), st.integers(10, 200))
def test_fitted_text_stays_inside_its_room(text, width, height):
    fitted, size = fitting.shrunk_to_fit(block(text or "a"), (width, height), 40)
    picture = pixels_of(PlacedBlock(fitted, 250, 150, size), (500, 300))[..., 3]
    rows, columns = np.nonzero(picture)
    slack = 1 + 0.1 * size
    assert np.abs(columns + 0.5 - 250).max() <= width / 2 + slack
    assert np.abs(rows + 0.5 - 150).max() <= height / 2 + slack


def test_a_letter_that_no_font_has_is_named_and_left_out_also_from_a_plan():
    project = collage.arrange([GREY], size=(400, 300), title=f"A{UNASSIGNED}B", directions={0: {"caption": "x\u0378"}})
    plain = collage.make([GREY], (400, 300), title="AB", directions={0: {"caption": "x"}})
    for result in project.render(), collage.open_project(project.bundle()).render():
        named = {warning.photo: str(warning) for warning in result.warnings if warning.kind == "letter"}
        assert "U+40000" in named[None] and "U+0378" in named[0]
        assert np.array_equal(result.image, plain.image)


def test_the_users_font_travels_in_a_plan_and_falls_back(tmp_path):
    (font := tmp_path / "Mine.TTF").write_bytes(pymupdf_fonts.myfont("spacemo"))
    project = collage.arrange([GREY], size=(600, 400), title="iiii 夏", font=font)
    data, expected = project.bundle(), project.render()
    with pytest.raises(collage.CollageError, match="input"):
        collage.arrange([GREY], font=font.rename(tmp_path / "font.png")).save(tmp_path / "font.png")
    assert np.array_equal(collage.open_project(data).render().image, expected.image) and not expected.warnings
    pdf = expected.encode("pdf")
    assert b"SpaceMono" in pdf and words_on(pages_of(pdf)[0]) == "iiii 夏"


@pytest.mark.parametrize(
    ("font", "cause"), [("comic", "sans, serif"), ("gone.ttf", "gone.ttf"), (__file__, "no TrueType")]
)
def test_a_bad_font_is_refused_before_any_photo_is_read(font, cause):
    with pytest.raises(collage.CollageError, match=cause):
        collage.make([Path("missing.jpg")], font=font)
