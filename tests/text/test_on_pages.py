"""Titles, captions and free text, as a reader of the PDF or the picture finds them."""

import io

import numpy as np
import pytest
from PIL import ExifTags, Image

import collage
from tests.pdfs import letters_on, pages_of, words_on
from tests.pictures import mean_difference

SIZE = {"size": (900, 600), "dpi": 72}  # a pixel is a point
LONG = "The morning we finally reached the lake after three hours of walking, and everybody jumped in"


def jpeg(pixels, taken=None, tags=None, **more):
    exif, file = Image.Exif(), io.BytesIO()
    exif.update(tags or {})
    if taken:
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = taken
    Image.fromarray(pixels).save(file, "JPEG", exif=exif, **more)
    return file.getvalue()


def page_of(result):
    return pages_of(result.encode("pdf"))[0]


def middles(result):
    """Return each letter's middle, in pixels."""
    letters, height = letters_on(page_of(result)), len(result.image)
    return np.array([((each.left + each.right) / 2, height - (each.top + each.bottom) / 2) for each in letters])


def are_inside(points, box):
    return ((points >= box[:2]) & (points <= np.add(box[:2], box[2:]))).all(1)


def on_photos(result):
    return np.any([are_inside(middles(result), cell.box) for cell in result.cells], axis=0)


@pytest.mark.parametrize("position", ["above", "below", "on", "cell"])
def test_a_title_lies_where_it_is_asked_to(album, position):
    result = collage.make(album, **SIZE, title="Our summer", subtitle="by the sea", title_position=position, gap=4)
    assert words_on(page_of(result)) == "Our summer by the sea" and len(result.cells) == len(album)
    assert on_photos(result).mean() > 0.8 if position == "on" else not on_photos(result).any()
    tops, bottoms = zip(*((cell.box[1], cell.box[1] + cell.box[3]) for cell in result.cells), strict=True)
    heights = middles(result)[:, 1]
    assert (heights.max() < min(tops), heights.min() > max(bottoms)) == (position == "above", position == "below")


@pytest.mark.parametrize("upside_down", [False, True])
def test_a_title_on_the_picture_keeps_off_the_head(photos, upside_down):
    photo = np.vstack([photos[0][:230], photos[0][:40].repeat(4, 0)][:: -1 if upside_down else 1])
    [scored] = collage.score([photo]).photos
    result = collage.make([scored], photo.shape[1::-1], dpi=72, title="A long way from home", title_position="on")
    [head] = scored.analysis.heads
    assert not are_inside(middles(result), head).any()


def luminance(pixels):
    levels = pixels / 255
    return np.where(levels < 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4) @ (0.2126, 0.7152, 0.0722)


GROUNDS = {
    "white": np.full((20, 30), 255),
    "black": np.zeros((20, 30)),
    "grey": np.full((20, 30), 122),
    "checks": np.indices((20, 30)).sum(0) % 2 * 255,
    "ramp": np.tile(np.linspace(60, 200, 30), (20, 1)),
}


@pytest.mark.parametrize("colour", [None, "white"])
@pytest.mark.parametrize("ground", GROUNDS)
def test_a_title_is_legible_on_any_ground(ground, colour):
    photo = np.dstack([np.kron(GROUNDS[ground], np.ones((30, 30)))] * 3).astype(np.uint8)
    result = collage.make([photo], **SIZE, title="Wherever we go", title_position="on", title_colour=colour)
    [text], behind = result.drawn.texts, result.drawn.without_texts()
    under = luminance(behind[(behind != result.image).any(2)])
    own = luminance(np.array(text.ink.channels[:3]))
    ratios = (np.maximum(under, own) + 0.05) / (np.minimum(under, own) + 0.05)
    assert np.percentile(ratios, 5) > (1.45 if colour else 4)


def test_size_colour_and_alignment(album):
    result = collage.make(album, **SIZE, title="Hi", title_size="31pt", title_colour="red", title_align="right")
    letters = letters_on(page_of(result))
    assert [letter.size for letter in letters] == pytest.approx([31, 31], abs=0.1) and letters[0].left > 800
    assert (result.image[: result.cells[0].box[1]] == (255, 0, 0)).all(2).any()


@pytest.mark.parametrize("position", ["auto", "on", "beneath"])
@pytest.mark.parametrize("layout", ["auto", "hero"])
def test_captions_have_one_size_and_one_position_and_wrap(album, layout, position):
    directions = {0: {"caption": LONG}, 1: {"caption": "Cat"}, 2: {"caption": "Two\nlines"}, 4: {"caption": "Her"}}
    result = collage.make(album, **SIZE, layout=layout, directions=directions, caption_position=position)
    sizes = [letter.size for letter in letters_on(page_of(result))]
    assert np.ptp(sizes) < 0.1 and min(sizes) > 7 and LONG in words_on(page_of(result))
    assert len(set(on_photos(result))) == 1
    assert position == "auto" or on_photos(result)[0] == (position == "on")


def test_a_caption_with_no_room_is_cut_short_with_a_warning(album):
    result = collage.make(album, **SIZE, directions={0: {"caption": LONG * 3}}, caption_size=20)
    [warning] = [warning for warning in result.warnings if warning.kind == "caption"]
    assert warning.photo == 0 and words_on(page_of(result)).endswith("…")


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("en-GB", "3 May 2026 4 May 2026"),
        ("DE", "3. Mai 2026 4. Mai 2026"),
        ("ja", "2026 年 5 月 3 日 2026 年 5 月 4 日"),
    ],
)
def test_dates_are_in_words_and_given_once(photos, language, words):
    given = [jpeg(photo, f"2026:05:0{3 + at // 2} 10:0{at}:00") for at, photo in enumerate(photos)]
    found = words_on(page_of(collage.make(given, **SIZE, captions="date", language=language, order="time")))
    assert sorted(found.split()) == sorted(words.split())


XMP = (
    '<x:xmpmeta xmlns:x="adobe:ns:meta/"><r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><r:Description '
    'xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:description><r:Alt><r:li>Café &amp; cake</r:li></r:Alt>'
    "</dc:description></r:Description></r:RDF></x:xmpmeta>"
)
IPTC = b"\x1c\x02\x78\x00\x06Z\xfcrich"
PHOTOSHOP = b"Photoshop 3.0\08BIM\x04\x04\0\0" + len(IPTC).to_bytes(4) + IPTC + b"\0"


@pytest.mark.parametrize(
    ("metadata", "caption"),
    [
        ({"tags": {270: "Grüße".encode()}}, "Grüße"),
        ({"tags": {270: "OLYMPUS DIGITAL CAMERA     "}}, ""),
        ({"tags": {270: "SONY DSC", 0x9C9B: "From Windows\0".encode("utf-16-le")}}, "From Windows"),
        ({"tags": {270: "older"}, "xmp": XMP.encode()}, "Café & cake"),
        ({"tags": {270: "Still read"}, "xmp": b"<broken"}, "Still read"),
        ({"extra": b"\xff\xed" + (len(PHOTOSHOP) + 2).to_bytes(2) + PHOTOSHOP}, "Zürich"),
    ],
)
def test_a_photos_own_description(photos, metadata, caption):
    assert words_on(page_of(collage.make([jpeg(photos[2], **metadata)], **SIZE, captions="description"))) == caption


def test_free_text_lies_in_its_box_on_its_page_and_can_be_edited(album):
    texts = [{"text": LONG, "box": (0.5, 0.1, 0.4, 0.3), "page": 1, "size": "14pt", "align": "left"}]
    editor = collage.Editor(collage.arrange(album, **SIZE, per_page=4, texts=texts))
    second = editor.project.render(page=1)
    assert words_on(page_of(second)) == LONG and are_inside(middles(second), (450, 60, 360, 180)).all()
    added = editor.add_text("Hello", box=(0, 0, 0.3, 0.2), angle=-10)
    editor.edit_text(added, text="Goodbye", font="hand")
    editor.shuffle()
    reopened = collage.open_project(editor.project.bundle())
    assert [words_on(page) for page in pages_of(reopened.encode("pdf"))] == ["Goodbye", LONG]
    editor.remove_text(added)
    assert not words_on(page_of(editor.project.render()))
    with pytest.raises(collage.CollageError, match="page 2"):
        editor.add_text("Nowhere", page=2)


def test_a_title_keeps_a_cell_through_edits(album):
    editor = collage.Editor(collage.arrange(album[:6], **SIZE, gap=4, title="Ours"))
    steps = [
        lambda: editor.restyle(title_position="cell"),
        lambda: editor.move_divider(0, 0.4),
        lambda: editor.add([album[6]]),
        lambda: editor.remove(1),
        lambda: editor.direct(0, locked=True),
        editor.shuffle,
        lambda: editor.direct(2, cell=2) if editor.current_page.cell_numbers()[0] != 2 else None,
    ]
    for step in steps:
        step()
        result = collage.open_project(editor.project.bundle()).render()
        assert words_on(page_of(result)) == "Ours" and not on_photos(result).any()
    editor.direct(0, locked=False)
    editor.restyle(title="")
    assert sum(cell.box[2] * cell.box[3] for cell in editor.project.render().cells) > 0.93 * 900 * 600


@pytest.mark.parametrize("look", [{"title_position": "on"}, {"caption_position": "beneath"}, {"style": "polaroid"}])
def test_the_preview_has_the_prints_text(album, look):
    project = collage.arrange(album, size=(2400, 1500), title=LONG, directions={1: {"caption": LONG}}, **look)
    small, large = project.preview(800), project.render()
    assert [text.block for text in small.drawn.texts] == [text.block for text in large.drawn.texts]
    assert mean_difference(small.image, np.asarray(Image.fromarray(large.image).reduce(3))) < 5
