import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

import collage
from collage.pages import outlines
from tests.pictures import shown_box, source_xy_error

FACE = (180, 70, 90, 100)  # the astronaut's
SIZES = st.sampled_from([(900, 600), (600, 900), (700, 700)])


def prints_of(project):
    return [shapely.Polygon(outlines.rings(item.placement)[0]) for item in project.pages[0].photo_items]


@settings(max_examples=6)
@given(SIZES, st.integers(0, 99))
def test_a_pile_covers_the_table_and_no_head_and_shows_a_fair_share_of_each(album, size, seed):
    project = collage.arrange(album, size=size, layout="pile", seed=seed)
    result, prints = project.render(), prints_of(project)
    assert (shapely.union_all(prints) & shapely.box(0, 0, *size)).area > 0.85 * np.prod(size)
    assert sum(shape.area for shape in prints) > 1.02 * shapely.union_all(prints).area
    angles = [cell.placement.angle for cell in result.cells]
    assert np.abs(angles).mean() >= 3 and min(angles) < 0 < max(angles)
    assert [cell.photo for cell in result.cells] == list(range(8)) and not any(cell.faces_cut for cell in result.cells)
    for cell in result.cells:
        assert np.isfinite(cell.source_xy()[..., 0]).sum() > 0.6 * np.prod(cell.placement.size)
        assert source_xy_error(result, cell, album[cell.photo].original.source) <= 5  # shadows fall on some


def test_a_pile_keeps_to_its_shape(album):
    project = collage.arrange(album * 3, size=(1200, 600), layout="pile", shape="circle", margin=0)
    circle, pile = shapely.Point(600, 300).buffer(300), shapely.union_all(prints_of(project))
    assert (pile & circle).area / (pile | circle).area > 0.8


def test_a_print_is_moved_tilted_resized_and_brought_forward(album):
    editor = collage.Editor(collage.arrange(album, size=(900, 600), layout="pile"))
    photo = editor.current_page.photo_items[0].photo_id
    before = editor.project.find(photo)[1].placement
    editor.place(photo, 0.5 - before.middle[0] / 900, 0.5 - before.middle[1] / 600, angle=20, scale=1.5)
    after = editor.project.find(photo)[1].placement
    assert after.middle == pytest.approx((450, 300), abs=0.1) and after.angle == pytest.approx(before.angle + 20)
    assert after.box[2] == pytest.approx(1.5 * before.box[2], abs=0.1)

    def seen():
        cell = editor.project.render().cells[photo]
        return np.isfinite(cell.source_xy()[..., 0]).sum() / np.prod(cell.placement.size)

    assert seen() < 0.5
    editor.bring_forward(photo)
    assert seen() > 0.98
    others = [item.placement for item in editor.current_page.photo_items]
    editor.add(album[2])
    assert set(others) < {item.placement for item in editor.current_page.photo_items}
    editor.restyle(layout="rows")
    with pytest.raises(collage.CollageError, match="Only a print of a pile"):
        editor.place(photo, 0.1)


@settings(max_examples=6)
@given(SIZES, st.integers(0, 99))
def test_a_blend_has_no_hole_and_no_ghost_over_a_face(album, size, seed):
    result = collage.make(album, size, "blend", gap=9, seed=seed, background="transparent")
    assert result.image[..., 3].min() == 255
    cell, points = result.cells[0], result.cells[0].source_xy()
    in_face = ((points > FACE[:2]) & (points < np.add(FACE[:2], FACE[2:]))).all(2)
    assert shown_box(points, FACE)[0] == pytest.approx(90 * 100 * cell.magnification**2, rel=0.12)
    x, y, width, height = cell.box
    canvas_points = np.dstack(np.meshgrid(np.arange(x, x + width), np.arange(y, y + height))).astype(np.float32)
    assert outlines.seen_at(canvas_points, cell.placement, cell.above, 0, 2000)[in_face].min() > 0.99


def test_plain_neighbours_fade_into_each_other():
    result = collage.make([np.full((600, 600, 3), grey, np.uint8) for grey in (40, 220)], (1200, 600), "blend")
    row = result.image[300, :, 0].astype(int)
    assert {row[0], row[-1]} == {40, 220} and np.abs(np.diff(row)).max() <= 4


def test_a_plan_keeps_its_veils_until_the_page_changes(album, monkeypatch):
    project = collage.arrange(album, size=(900, 600), layout="blend")
    image, opened = project.render().image, collage.open_project(project.bundle())
    editor = collage.Editor(opened)
    editor.swap(0, 1)
    assert editor.project.to_plan().plan.pages[0].veils != opened.pages[0].veils
    monkeypatch.setattr("collage.render.veils.find_veils", None)
    assert np.array_equal(opened.render().image, image)
