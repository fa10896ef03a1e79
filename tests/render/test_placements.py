"""Items that are turned, clipped, feathered and overlapping, against Pillow's compositing."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw

import collage
from collage.pages.items import Placement, TextItem, TextStyle
from tests.pictures import inside, mean_difference, shown_box

FACE = (180, 70, 90, 100)
DIAMOND = ((0.5, 0), (1, 0.5), (0.5, 1), (0, 0.5))


def lying_freely(photos, placements, size=(600, 400), more=(), **options):
    project = collage.arrange(photos, size=size, **options)
    [page] = project.pages
    items = [item.model_copy(update={"placement": at}) for item, at in zip(page.items, placements, strict=True)]
    return project.with_pages(page.updated(tiles={}, items=(*items, *more)))


@pytest.mark.parametrize("background", ["#204060", "transparent"])
def test_turned_prints_are_composited_from_back_to_front(album, photos, background):
    placements = [Placement(box=(20, 30, 451, 300), angle=-8), Placement(box=(300, 20, 280, 427), angle=17)]
    project = lying_freely([album[1], album[3]], placements, background=background, carrier="scale")
    expected = Image.new("RGBA", (600, 400), (0, 0, 0, 0) if background == "transparent" else background)
    for photo, placement in zip((photos[1], photos[3]), placements, strict=True):
        x, y, width, height = map(int, placement.box)
        layer = Image.new("RGBA", (600, 600))
        layer.paste(Image.fromarray(photo), (x, y))
        turned = layer.rotate(-placement.angle, Image.Resampling.BICUBIC, center=(x + width / 2, y + height / 2))
        expected.alpha_composite(turned.crop((0, 0, 600, 400)))
    found = Image.fromarray(project.render().image).convert("RGBA")
    assert mean_difference(found.convert("RGBa"), expected.convert("RGBa")) < 0.5


def test_a_clip_has_a_smooth_edge_and_a_feather_fades_inwards():
    black = np.zeros((200, 200, 3), np.uint8)
    clipped, feathered = (
        1 - lying_freely(black, [placement], (200, 200)).render().image[..., 0] / 255
        for placement in (Placement(box=(0, 0, 200, 200), clip=DIAMOND), Placement(box=(0, 0, 200, 200), feather=40))
    )
    fine = Image.new("L", (3200, 3200))
    ImageDraw.Draw(fine).polygon([(3200 * x, 3200 * y) for x, y in DIAMOND], 255)
    assert np.abs(clipped - np.asarray(fine.reduce(16)) / 255).max() < 0.25 and clipped.mean() == pytest.approx(
        0.5, abs=0.005
    )
    assert feathered[100, [0, 10, 20, 40, 100]] == pytest.approx([0, 0.17, 0.52, 1, 1], abs=0.02)


PLACEMENTS = st.builds(
    Placement,
    box=st.tuples(st.floats(-150, 500), st.floats(-150, 350), st.floats(90, 400), st.floats(90, 400)),
    angle=st.sampled_from([0, 0, 90, -12.5, 33]),
    clip=st.sampled_from([None, DIAMOND]),
)


@settings(max_examples=20)
@given(st.lists(PLACEMENTS, min_size=3, max_size=3), st.sampled_from([0, 25]))
def test_source_xy_says_what_one_sees(album, photos, placements, corners):
    result = lying_freely(album[1:4], placements, corners=corners, background="#ff00ff", carrier="crop").render()
    owners = np.zeros((400, 600), int)
    for cell in result.cells:
        points = cell.source_xy()
        seen = np.isfinite(points[..., 0])
        inside(owners, cell.box)[:] += seen
        if seen.sum() > 2000:
            soft = cv2.GaussianBlur(photos[cell.photo + 1], (0, 0), 0.45 / cell.magnification)
            expected = cv2.remap(soft, np.nan_to_num(points), None, cv2.INTER_LINEAR)
            assert np.median(np.abs(inside(result.image, cell.box).astype(int) - expected)[seen]) <= 3
    assert owners.max() <= 1 and ((owners == 0) != (result.image == (255, 0, 255)).all(2)).mean() < 0.012


@pytest.mark.parametrize("hider", ["print", "clip"])
def test_a_face_is_moved_out_from_under_what_would_hide_it(album, hider):
    strip, upper_half = (0, 0, 150, 400), ((0, 0), (0.5, 0), (0.5, 1), (0, 1))
    wide = collage.score(np.ascontiguousarray(album[0].original.source[:260])).photos[0]
    placements = [Placement(box=(0, 0, 280, 260), clip=upper_half if hider == "clip" else None)]
    placements.append(Placement(box=(140, *strip[1:]) if hider == "print" else (400, *strip[1:])))
    cell = lying_freely([wide, album[3]], placements).render().cells[0]
    assert shown_box(cell.source_xy(), FACE)[0] > 0.95 * 90 * 100 and not cell.faces_cut
    centred = lying_freely([wide, album[3]], placements, directions={0: {"pan": (0.4, 0.5)}}).render().cells[0]
    assert centred.faces_cut and centred.damage.total > cell.damage.total + 0.3


def test_free_items_and_text_scale_with_the_canvas_and_survive_a_plan(album):
    placements = [
        Placement(box=(20, 30, 300, 200), angle=-8, feather=9),
        Placement(box=(250, 90, 250, 250), clip=DIAMOND),
    ]
    style, box = TextStyle(colour="red"), (40, 300, 200, 60)
    words = TextItem(id=9, placement=Placement(box=box, angle=5), text="Hello", style=style)
    project = lying_freely(album[1:3], placements, more=[words], captions="name")
    image = project.render().image
    assert 0.01 < (inside(image, box) == (255, 0, 0)).all(2).mean() < 0.3
    assert mean_difference(Image.fromarray(project.render((1800, 1200)).image).reduce(3), image) < 2
    assert np.array_equal(collage.open_project(project.bundle()).render().image, image)


@pytest.mark.parametrize("colour", [(30, 40, 50), (128, 128, 128), (245, 240, 250)])
@pytest.mark.parametrize(("side", "angle"), [(90, 0), (700, 0), (400, 20)])
def test_a_cut_out_on_its_own_colour_shows_no_outline(colour, side, angle):
    alpha = cv2.circle(np.zeros((200, 200), np.uint8), (100, 100), 70, 255, -1)
    cut_out = Image.fromarray(np.dstack([np.where(alpha[..., None] > 0, colour, 255).astype(np.uint8), alpha]))
    placements = [Placement(box=(0, 0, side, side), angle=angle)]
    image = lying_freely(cut_out, placements, (side, side), background=f"rgb{colour}").render().image
    assert np.abs(image.astype(int) - colour).max() <= 2
