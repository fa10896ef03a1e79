import numpy as np
import pytest
from PIL import Image

import collage
from collage.layout.tiles import areas
from collage.photos import dates
from tests.pictures import mean_difference, shown_box

FACE = (180, 70, 90, 100)


@pytest.fixture
def editor(album):
    return collage.Editor(collage.arrange(album[:6], size=(900, 600), gap=4))


def tiles(editor):
    return {item.photo_id: page.tiles[item.id] for page in editor.project.pages for item in page.photo_items}


def photos_by_page(editor):
    return [[item.photo_id for item in page.photo_items] for page in editor.project.pages]


def test_swap_undo_and_redo(editor, analysed):
    before = tiles(editor)
    editor.swap(0, 3)
    assert (after := tiles(editor)) == before | {0: before[3], 3: before[0]}
    editor.undo()
    assert tiles(editor) == before
    editor.redo()
    assert tiles(editor) == after and not analysed


def test_a_divider_moves_only_its_own_cells(editor):
    before, divider = editor.current_page.tile_array(), editor.dividers()[0]
    editor.move_divider(0, divider.position + 0.05)
    moved = editor.current_page.tile_array() - before
    assert set(np.flatnonzero(moved.any(1))) == {*divider.before, *divider.after} and moved.max() == pytest.approx(0.05)


@pytest.mark.parametrize("order", ["free", "given"])
@pytest.mark.parametrize("layout", ["auto", "rows", "columns", "hero", "grid", "patchwork"])
@pytest.mark.parametrize("locked", [0, 4])
def test_shuffling_leaves_a_locked_cell_and_moves_the_rest(album, layout, order, locked):
    if order == "given" and layout in ("hero", "grid", "patchwork"):
        order = "free"  # these have no other way to keep an order
    editor = collage.Editor(collage.arrange(album, size=(900, 600), layout=layout, order=order))
    editor.direct(locked, locked=True)
    for _ in range(3):
        before = tiles(editor)
        editor.shuffle()
        moved = [photo for photo in before if np.abs(np.subtract(before[photo], tiles(editor)[photo])).max() > 0.1]
        assert tiles(editor)[locked] == before[locked] and len(moved) >= (4 if order == "free" else 2)


def test_edits_survive_a_new_look_and_a_new_photo(editor, album):
    editor.swap(0, 1)
    editor.direct(2, zoom=2, caption="Coffee")
    before = tiles(editor)
    editor.resize("story")
    editor.restyle(gap=20, corners=9, background="black", title="Hello")
    assert tiles(editor) == before
    assert [photo.reason[:12] for photo in editor.add([album[6], b"junk"])] == ["not an image"]
    assert sum(tiles(editor)[photo] == before[photo] for photo in before) == 5 and len(tiles(editor)) == 7
    editor.restyle(layout="grid")
    assert (editor.direction(2).zoom, editor.direction(2).caption) == (2, "Coffee")


def test_pan_follows_the_hand_and_paint_wins_over_it(album):
    editor = collage.Editor(collage.arrange(album[2:3], size=(200, 400)))

    def left():
        return editor.project.render().cells[0].source_xy()[0, 0, 0]

    start = left()
    editor.pan(0, across=0.25)
    assert left() == pytest.approx(start - 50, abs=10)
    editor.pan(0, across=0.3)
    painted = left() + 0.02 * 200
    editor.paint(0, [(0.02, 0.5)], 0.1)
    editor.resize((120, 400))
    assert left() < painted - 15 < start


def test_a_cut_face_and_a_blown_up_photo_are_marked_and_mended(editor):
    assert not editor.advice()
    editor.direct(0, zoom=1.6, pan=(0.9, 0.2))
    assert editor.advice()[0].problem == "A face is cut"
    editor.mend(0)
    _, width, height = shown_box(editor.project.render().cells[0].source_xy(), FACE)
    assert not editor.advice() and width / height == pytest.approx(0.9, abs=0.05)
    editor.resize((3600, 2400))
    assert editor.advice()[1].problem.endswith("ppi")
    editor.mend(1)
    assert 1 not in editor.advice()


def test_one_small_photo_gets_a_smaller_cell_rather_than_a_smaller_canvas(editor, photos):
    small = editor.replace(2, photos[2][::3, ::3])
    editor.resize((1100, 730))
    assert editor.advice()[small].remedy == "Make it smaller"
    editor.mend(small)
    assert small not in editor.advice() and editor.project.design.size == (1100, 730)


def test_uncut_gives_a_photo_its_own_shape_by_one_divider(album):
    editor = collage.Editor(collage.arrange(album[1:3], size=(1000, 300)))
    editor.direct(0, uncut=True)
    first, second = editor.project.render().cells
    assert first.box[2:] == (451, 300) and first.damage.total < 0.01 and second.box[2] == 549


@pytest.mark.parametrize("layout", ["grid", "quad"])
def test_a_layout_that_cannot_make_a_photo_bigger_says_so(album, layout):
    editor = collage.Editor(collage.arrange(album[:4], size=(900, 600), layout=layout))
    with pytest.raises(collage.CollageError, match=r"cannot be made clearly bigger.*fixed sizes"):
        editor.direct(1, weight=2)
    editor.restyle(layout="auto")
    editor.direct(1, weight=2)
    with pytest.raises(collage.CollageError, match="would not keep photo 2 bigger"):
        editor.restyle(layout=layout)


def test_each_bigger_is_bigger_and_smaller_is_smaller(editor):
    shares = []
    for weight in 0.5, 2, 4, 2:
        editor.direct(3, weight=weight)
        shares.append(areas(np.array(tiles(editor)[3])))
    assert shares[0] < 1 / 6 and shares[0] < shares[1] < shares[2] > shares[3]


def test_a_refused_step_changes_nothing(editor):
    before = editor.project
    for step in lambda: editor.restyle(gap=400), lambda: editor.swap(0, 99), lambda: editor.restyle(layout="pair"):
        with pytest.raises(collage.CollageError):
            step()
    assert editor.project is before and not editor.past


def test_lengths_do_not_drift_through_a_series_of_sizes(editor):
    editor.restyle(gap=7, margin=13, corners=3)
    for size in "instagram", (120, 80), "4k", (333, 222), "a4", (900, 600):
        editor.resize(size)
    assert (editor.project.design.gap, editor.project.design.margin, editor.project.design.corners) == (7, 13, 3)


def test_an_added_photo_takes_no_skipped_or_removed_ones_index(folder):
    editor = collage.Editor(collage.arrange([folder / "0.jpg", folder / "1.jpg", b"junk"], size=(300, 200)))
    editor.remove(1)
    editor.add([b"more junk", folder / "2.jpg"])
    editor.undo()
    editor.add(folder / "3.jpg")
    result = editor.project.render()
    assert {cell.photo: result.photos[cell.photo].name for cell in result.cells} == {0: "0.jpg", 5: "3.jpg"}


@pytest.mark.parametrize("order", ["free", "given"])
def test_a_pin_does_not_block_removing_another_photo(album, order):
    editor = collage.Editor(collage.arrange(album[:4], size=(900, 600), order=order, directions={3: {"cell": 4}}))
    editor.remove(0)
    assert editor.direction(3).cell == editor.project.render().cells[-1].number == 3


def test_dates_are_read_once(folder, monkeypatch):
    editor, reads, real = collage.Editor(collage.arrange(folder, size=(300, 200))), [], dates.exif_of
    monkeypatch.setattr(dates, "exif_of", lambda image, *more: reads.extend([image] * (not more)) or real(image, *more))
    editor.restyle(order="time", captions="date")
    editor.swap(0, 1)
    editor.project.render()
    assert len(reads) == 4


def test_a_photo_is_replaced_in_its_cell(editor, photos):
    editor.direct(2, locked=True, zoom=2)
    before = tiles(editor)
    new = editor.replace(2, photos[1])
    before[new] = before.pop(2)
    assert tiles(editor) == before and editor.direction(new) == collage.Direction(locked=True)
    with pytest.raises(collage.CollageError, match="not an image"):
        editor.replace(new, b"junk")


def test_a_photo_on_its_side_is_turned_and_scored_upright(photos):
    upright = photos[0][:400]
    editor = collage.Editor(collage.arrange(np.ascontiguousarray(np.rot90(upright)), size=(512, 400)))
    editor.direct(0, pan=(0.25, 0.1))
    editor.turn(0)
    assert mean_difference(editor.project.render().image, upright) == 0
    assert len(editor.project.photos[0].analysis.faces) == 1 and editor.direction(0).pan == (0.9, 0.25)


def test_pages_are_added_moved_and_deleted_and_a_photo_moves_between_them(album, tmp_path):
    editor = collage.Editor(collage.arrange(album[:5], size=(300, 200), layout="triptych", per_page=3, order="given"))
    editor.add_page()
    assert photos_by_page(editor) == [[0, 1, 2], [], [3, 4]] and (editor.project.render(page=1).image == 255).all()
    editor.move_to_page(3, 1)
    editor.move_to_page(0, 1)
    editor.move_page(1, 0)
    assert photos_by_page(editor) == [[0, 3], [1, 2], [4]] and editor.page == 0
    editor.delete_page(1)
    paths = editor.project.save(tmp_path / "book.png")
    assert photos_by_page(editor) == [[0, 3], [4]] and [Image.open(path).size for path in paths] == [(300, 200)] * 2
    editor.delete_page()
    with pytest.raises(collage.CollageError, match="at least one photo"):
        editor.delete_page()


def test_a_template_goes_to_the_pages_that_it_fits_with_their_title(album):
    editor = collage.Editor(collage.arrange(album[:5], size=(900, 600), per_page=3, title="T", title_position="cell"))
    editor.restyle(template="a b / c d")
    full, short = editor.project.pages
    assert areas(full.tile_array()) == pytest.approx([0.25] * 3) and full.title_tile and short.layout == "auto"
