"""Cutting shapes into cells, and filling them."""

import cv2
import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw

import collage
from collage.layout.cutting import cut_up
from collage.layout.figures import FIGURES
from collage.layout.polygons import parts_of, photos_needed, shape_of
from collage.options import Design
from collage.options.shapes import SHAPES
from tests.pictures import source_xy_error

EVERY = [{"shape": name} for name in SHAPES] + [{"shape_text": text} for text in ("80", "LOVE", "Hi Bo")]
MAGENTA = {"background": "#ff00ff"}


def holes_and_parts(inside):
    return cv2.connectedComponents(np.uint8(~inside))[0] - 2, cv2.connectedComponents(np.uint8(inside))[0] - 1


def test_every_name_has_a_figure():
    assert list(FIGURES) == list(SHAPES) and all(draw().is_valid for draw in FIGURES.values())


@settings(max_examples=60)
@given(st.sampled_from(EVERY), st.integers(0, 60), st.integers(0, 99))
def test_the_cells_are_the_shape_and_none_is_a_sliver(options, more, seed):
    shape = shape_of(Design.checked(**options))
    count = photos_needed(shape) + more
    cells = cut_up(shape, np.ones(count), np.random.default_rng(seed))
    areas = shapely.area(cells)
    assert len(cells) == count and areas.sum() == pytest.approx(shape.area)
    assert shapely.union_all(cells).symmetric_difference(shape).area < 1e-6
    assert areas.max() / areas.min() <= 4
    widths = 2 * shapely.length(shapely.maximum_inscribed_circle(cells))
    assert (widths / np.sqrt(areas)).min() > 0.42


@settings(max_examples=8)
@given(st.sampled_from(EVERY[:5] + EVERY[-3:-2]), st.sampled_from([0, 8]), st.sampled_from([0, 4]), st.integers(0, 9))
def test_each_photo_shows_once_unstretched_where_source_xy_says(album, photos, options, gap, border, seed):
    result = collage.make(album, (700, 600), gap=gap, border=border, seed=seed, repeat=True, **options, **MAGENTA)
    assert sorted(cell.photo for cell in result.cells) == list(range(len(result.photos)))
    owners = np.zeros((600, 700), int)
    for cell in result.cells:
        (x, y, width, height), points = cell.box, cell.source_xy()
        owners[y : y + height, x : x + width] += np.isfinite(points[..., 0])
        steps = [np.nanmedian(np.diff(points[..., 1 - axis], axis=axis)) for axis in (0, 1)]
        assert steps[0] == pytest.approx(steps[1], rel=0.01) and cell.damage.blank == 0
        assert source_xy_error(result, cell, result.photos[cell.photo].original.source) <= 3
    is_ground = (result.image == (255, 0, 255)).all(2)
    assert (owners > 1).mean() < 0.003 and not (is_ground & (owners > 0)).any()
    if not border:
        assert cv2.erode(np.uint8(~is_ground & (owners == 0)), np.ones((3, 3))).sum() == 0


@settings(max_examples=10)
@given(st.sampled_from(EVERY[:5]), st.integers(0, 7), st.integers(0, 99))
def test_a_bigger_photo_gets_a_clearly_bigger_cell(album, options, photo, seed):
    [page] = collage.arrange(album, size=(700, 600), seed=seed, directions={photo: {"weight": 2}}, **options).pages
    assert page.areas()[photo] >= 1.25 * np.delete(page.areas(), photo).max()


def test_gaps_are_even_and_without_them_no_background_shows_through(album):
    tight, spaced = (
        collage.make(album, (800, 800), gap=gap, margin=20, shape="circle", background="transparent") for gap in (0, 10)
    )
    y, x = np.indices((800, 800)) - 399.5
    assert (tight.image[np.hypot(x, y) < 377, 3] >= 250).all() and not tight.image[np.hypot(x, y) > 383, 3].any()
    depths = cv2.distanceTransform(np.uint8(spaced.image[..., 3] < 128), cv2.DIST_L2, 5)[np.hypot(x, y) < 360]
    assert np.quantile(depths[depths > 0], 0.97) == pytest.approx(5, abs=0.6)
    assert len(np.unique(tight.image[..., 3])) > 10  # its edge is smooth


@pytest.mark.parametrize(("text", "holes", "parts"), [("80", 3, 2), ("LOVE", 1, 4), ("i", 0, 2)])
def test_letters_keep_their_holes_and_their_parts(album, text, holes, parts):
    image = collage.make(album, (1000, 600), shape_text=text, repeat=True, background="transparent").image
    assert holes_and_parts(image[..., 3] > 127) == (holes, parts)


def test_too_few_photos_get_the_number_needed_or_repeats(album):
    needed = photos_needed(shape_of(Design.checked(size=(900, 400), shape_text="LOVE")))
    with pytest.raises(collage.CollageError, match=f"at least {needed} photos, not 3"):
        collage.make(album[:3], (900, 400), shape_text="LOVE")
    project = collage.arrange(album[:3], size=(900, 400), shape_text="LOVE", repeat=True)
    result = project.render()
    assert len(result.cells) == needed > 8 and {id(photo) for photo in result.photos} == set(map(id, album[:3]))
    assert np.array_equal(collage.open_project(project.bundle()).render().image, result.image)


@pytest.mark.parametrize("kind", ["dark", "red", "opaque", "array", "jpeg"])
def test_a_silhouette_is_followed_however_it_is_saved(album, tmp_path, monkeypatch, kind):
    mask = Image.new("L", (300, 200))
    draw = ImageDraw.Draw(mask)
    draw.ellipse((0, 0, 199, 199), 255)
    draw.ellipse((70, 70, 130, 130), 0)
    draw.rectangle((230, 0, 299, 199), 255)
    inside = np.asarray(mask) > 0
    shape = inside
    if kind != "array":
        ink, ground = {"red": ("red", "white"), "opaque": ("white", (0, 0, 0, 0))}.get(kind, ("black", "white"))
        picture = Image.composite(Image.new("RGBA", mask.size, ink), Image.new("RGBA", mask.size, ground), mask)
        shape = tmp_path / ("Logo.JPG" if kind == "jpeg" else "polygon (1).png")
        (picture.convert("RGB") if kind == "jpeg" else picture).save(shape)
    monkeypatch.chdir(tmp_path)
    result = collage.make(
        album, (600, 400), shape=inside if kind == "array" else shape.name, margin=0, background="transparent"
    )
    assert ((result.image[::2, ::2, 3] > 127) != inside).mean() < 0.02
    if kind != "array":
        with pytest.raises(collage.CollageError, match="one of the input"):
            result.save(shape)


def test_crumbs_need_no_photo_of_their_own():
    crumbs = [shapely.Point(1.1, y).buffer(0.02) for y in np.linspace(0.1, 0.9, 5)]
    shape = shapely.union_all([shapely.box(0, 0, 1, 1), *crumbs])
    cells = cut_up(shape, np.ones(3), np.random.default_rng(0))
    assert photos_needed(shape) == 1 and len(cells) == 3 and sum(len(parts_of(cell)) for cell in cells) == 8


def test_a_subject_is_closed_in_on_but_never_past_its_pixels(photos):
    wide = np.pad(photos[0][:300, 100:350], ((250, 250), (275, 275), (0, 0)), mode="constant", constant_values=170)
    [small], [large] = (collage.make([wide], (side, side), shape="circle").cells for side in (400, 900))
    shown = [np.ptp(cell.warp.columns[1]) for cell in (small, large)]
    assert shown[0] < 0.65 and shown[1] > 0.78 and large.magnification <= 1.3 and not small.faces_cut


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"shape": "hart"}, "Choose heart, circle"),
        ({"shape": "gone.png"}, "gone.png"),
        ({"shape": np.ones((9, 9, 3), np.uint8)}, "shows no silhouette"),
        ({"shape": "POLYGON ((0 0, 1 1"}, "cannot be read"),
        ({"shape": "POLYGON ((0 0, 1 1, 2 2, 0 0))"}, "encloses nothing"),
        ({"shape": "POLYGON ((0 0, 99999 0, 99999 1, 0 1, 0 0))", "repeat": True}, "so thin"),
        ({"shape": "heart", "shape_text": "A"}, "not both"),
        ({"shape": "heart", "layout": "rows"}, "auto or pile"),
        ({"shape_text": "\u0378"}, "No font has"),
        ({"shape": "heart", "gap": 90, "margin": 0}, "too small"),
    ],
)
def test_a_bad_shape_is_named(album, options, message):
    with pytest.raises(collage.CollageError, match=message):
        collage.make(album, (300, 200), **options)
