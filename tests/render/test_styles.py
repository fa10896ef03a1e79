from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import collage
from carriers.render.compositing import composite
from collage.options import styles, templates
from collage.options.sites import OVERLAYS

BLUE = np.full((300, 400, 3), (20, 60, 200), np.uint8)


def one(photo=BLUE, **options):
    return collage.make([photo], (400, 300), **options).image


@given(st.integers(0, 999), st.sampled_from([3, 4]))
def test_compositing_is_the_over_operator(seed, channels):
    rng = np.random.default_rng(seed)
    canvas, layer, cover = (rng.integers(0, 256, shape, np.uint8) for shape in ((6, 7, channels), (4, 5, 4), (4, 5)))
    layer[..., :3] = np.minimum(layer[..., :3], layer[..., 3:])
    expected, share = canvas.astype(float), cover[..., None] / 255
    expected[1:5, 2:] = share * layer[..., :channels] + (1 - share * layer[..., 3:] / 255) * canvas[1:5, 2:]
    composite(canvas, 2, 1, layer, cover)
    assert np.abs(canvas - expected).max() <= 0.501


@pytest.mark.parametrize("border", [12, "4%"])
def test_a_border_and_a_lower_edge_have_their_widths_and_the_caption_lies_on_the_edge(border):
    plain, captioned = (
        one(border=border, border_colour="red", lower_edge=40, directions={0: {"caption": text}}) for text in ("", "Us")
    )
    rows, columns = np.nonzero(plain[..., 2] > 100)
    assert (rows.min(), rows.max(), columns.min(), columns.max()) == (12, 247, 12, 387)
    assert np.nonzero(plain != captioned)[0].min() > 247


def test_a_shadow_falls_below_and_softly_and_not_on_the_photo():
    column = one(margin=50, shadow=12)[:, 200].astype(int)
    assert (column[50:250] == BLUE[0, 0]).all() and column[251, 0] < column[48, 0] - 30 and column[290, 0] == 255
    assert np.diff(column[250:290, 0]).max() < 15


def test_a_gradient_runs_from_top_to_bottom():
    column = one(margin=20, background="black", gradient="#ff0000")[:, 0]
    assert np.abs(column[:, 0] - np.linspace(0, 255, 300)).max() <= 0.5 and not column[:, 1:].any()


def test_the_background_is_blurred_and_dimmed_and_by_default_is_the_first_photo():
    stripes = np.broadcast_to(np.uint8(np.arange(400) // 10 % 2 * 200)[:, None], BLUE.shape)
    dimmed = one(margin=40, background_photo=stripes, background_blur=20, background_dim=0.5)
    assert dimmed[5, 50:350].astype(int) == pytest.approx(50, abs=3)
    assert one(margin=40, background_blur=20)[5, 5] == pytest.approx(BLUE[0, 0], abs=1)


def test_tones(photos):
    grey = np.asarray(Image.fromarray(one(photos[2])).convert("L"), int)
    assert np.abs(one(photos[2], tone="mono") - grey[..., None]).max() <= 1
    red, green, blue = one(photos[2], tone="Sepia").mean((0, 1))
    assert red > green > blue


def test_a_logo_goes_in_its_corner_or_else_off_heads_and_survives_a_project(photos):
    logo, face_below = np.full((50, 50, 3), (0, 255, 0), np.uint8), photos[0][:190, :290]

    def middle(project):
        return np.argwhere((project.render().image == (0, 255, 0)).all(2)).mean(0) > (190, 290)

    automatic = collage.arrange([face_below], size=(580, 380), logo=logo)
    assert middle(collage.open_project(automatic.bundle())).tolist() == [True, False]
    assert middle(collage.arrange([BLUE], size=(580, 380), logo=logo)).tolist() == [True, True]
    assert middle(collage.arrange([BLUE], size=(580, 380), logo=logo, logo_corner="top-right")).tolist() == [
        False,
        True,
    ]


def test_the_built_in_styles_differ_and_set_only_what_another_can_put_back(album):
    assert len(styles.built_in()) >= 8 and all(
        set(each) <= {*styles.LOOK, "layout", "gaps_for"} for each in styles.built_in().values()
    )
    images = [collage.make(album[:4], (300, 200), style=name.upper()).image.tobytes() for name in styles.built_in()]
    assert len(set(images)) == len(images)
    editor = collage.Editor(collage.arrange(album[:4], size=(300, 200), style="vintage"))
    editor.restyle(style="clean")
    assert editor.project.design == collage.arrange(album[:4], size=(300, 200), style="clean").design


def test_a_styles_gaps_shrink_with_many_photos_but_an_explicit_gap_does_not(album):
    designs = [collage.arrange(photos, size=(1500, 1000), style="gallery").design for photos in (album, album * 6)]
    assert [design.gap for design in designs] == [30, 15]
    assert collage.arrange(album * 6, size=(1500, 1000), style="gallery", gap=30).design.gap == 30


def test_a_style_file_sets_any_option_and_explicit_ones_win(album, tmp_path):
    Image.fromarray(BLUE).save(tmp_path / "mark.png")
    style = tmp_path / "Shop.TOML"
    style.write_text(
        '\ufeffSize = "300x200"\r\nborder-colour = "red"\ngap = 9\nlayout = "grid"\nlogo = "mark.png"', "utf-8"
    )
    project = collage.arrange(album, style=style)
    assert (project.design.size, project.design.border_colour, project.logo.file.name) == (
        (300, 200),
        "#ff0000",
        "mark.png",
    )
    design = collage.make(album, style=str(style), gap=0, shape="heart").design
    assert (design.size, design.gap, design.layout) == ((300, 200), 0, "auto")
    for text, message in (
        ("gap = ", "as UTF-8 TOML"),
        ("gapp = 1", "Unknown option gapp"),
        ('style = "x"', "another style"),
        ("per_page = 2", "draws one page"),
    ):
        style.write_text(text)
        with pytest.raises(collage.CollageError, match=message):
            collage.make(album, style=style)
    with pytest.raises(collage.CollageError, match="Choose clean"):
        collage.make(album, style="polaroyd")


def test_a_grid_takes_a_number_of_columns(album):
    for count, columns, lengths in (8, 2, [2] * 4), (8, 4, [4, 4]), (7, 3, [3, 2, 2]):
        rows = Counter(cell.box[1] for cell in collage.make(album[:count], (600, 400), columns=columns).cells)
        assert [rows[top] for top in sorted(rows)] == lengths


@pytest.mark.parametrize("site", sorted(OVERLAYS.keys() - {"none"}))
@pytest.mark.parametrize("count", [1, 5])
def test_faces_and_text_keep_clear_of_what_a_site_draws(album, site, count):
    given = [album[0], album[4], *album[1:4]][:count]
    plain, captioned = (collage.make(given, site, captions=captions) for captions in ("none", "name"))
    height, width = plain.image.shape[:2]
    y, x = (np.indices((height, width)) + 0.5) / np.reshape((height, width), (2, 1, 1))
    top, bottom, avatar = OVERLAYS[site]
    hidden = (y < top) | (y > 1 - bottom) | ((x < avatar[2]) & (y > avatar[1]) if avatar else False)
    assert np.abs(plain.image.astype(int) - captioned.image)[hidden].max() < 30
    for cell in plain.cells[:2]:
        left, upper, across, down = given[cell.photo].analysis.faces[0]
        points, (cell_x, cell_y, *_) = cell.source_xy(), cell.box
        rows, columns = np.nonzero(((points > (left, upper)) & (points < (left + across, upper + down))).all(2))
        assert len(rows) and hidden[rows + cell_y, columns + cell_x].mean() < 0.02


def test_every_count_has_three_templates_and_a_slanted_cut_leans_by_its_angle():
    counts = Counter(map(len, templates.built_in().values()))
    assert all(counts[count] >= 3 for count in range(2, 13))
    image = collage.make([BLUE, BLUE], (600, 400), template="Slant = 15\na b", gap=10, margin=0).image
    upper, lower = (np.flatnonzero(image[row, :, 0] > 137) for row in (50, 350))
    assert np.degrees(np.arctan((upper.mean() - lower.mean()) / 300)) == pytest.approx(15, abs=0.3)
    assert len(upper) * np.cos(np.radians(15)) == pytest.approx(10, abs=1.1)
