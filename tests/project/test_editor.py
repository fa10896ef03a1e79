from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import collage
from collage.layout.tiles import areas, is_partition
from collage.options import LAYOUTS
from collage.pages.arranging import tiles_of
from collage.project.advice import advise
from tests.pictures import shown_box

FACE = (180, 70, 90, 100)


@pytest.fixture
def editor(album):
    return collage.Editor(collage.arrange(album[:6], size=(900, 600), gap=4))


def tiles(editor):
    return {slot.photo.index: slot.tile for slot in editor.slots}


def test_swap_undo_and_redo(editor, analysed):
    before = tiles(editor)
    editor.swap(0, 3)
    assert (after := tiles(editor)) == before | {0: before[3], 3: before[0]}
    editor.undo()
    assert tiles(editor) == before
    editor.redo()
    assert tiles(editor) == after and not analysed


def test_a_divider_moves_only_its_own_cells(editor):
    before, divider = tiles_of(editor.slots), editor.dividers()[0]
    editor.move_divider(0, divider.position + 0.05)
    moved = tiles_of(editor.slots) - before
    assert set(np.flatnonzero(moved.any(1))) == {*divider.before, *divider.after} and moved.max() == pytest.approx(0.05)


def test_shuffling_leaves_locked_cells(editor):
    for photo in 1, 4:
        editor.direct(photo, locked=True)
    for _ in range(3):
        before = tiles(editor)
        editor.shuffle()
        assert {1, 4} <= {photo for photo in before if tiles(editor)[photo] == before[photo]} != set(before)


def test_edits_survive_a_new_look_and_a_new_photo(editor, album):
    editor.swap(0, 1)
    editor.direct(2, zoom=2, caption="Coffee")
    before = tiles(editor)
    editor.resize("story")
    editor.restyle(gap=20, corners=9, background="black", title="Hello")
    assert tiles(editor) == before
    assert [photo.reason[:12] for photo in editor.add([album[6], b"junk"])] == ["not an image"]
    assert sum(tiles(editor)[photo] == before[photo] for photo in before) == 5 and len(editor.slots) == 7
    editor.restyle(layout="grid")
    assert (editor.slot(2).direction.zoom, editor.slot(2).direction.caption) == (2, "Coffee")


def test_pan_follows_the_hand_and_paint_keeps_what_it_marks(album):
    editor = collage.Editor(collage.arrange(album[2:3], size=(200, 400), carrier="crop"))

    def left():
        return editor.project.render().cells[0].source_xy()[0, 0, 0]

    start = left()
    editor.pan(0, across=0.25)
    assert left() == pytest.approx(start - 50, abs=1)
    editor.pan(0, across=9)
    editor.paint(0, [(0.2, 0.5)], 0.1)
    editor.direct(0, pan=None)
    assert left() < 25 < start


def test_a_cut_face_and_a_blown_up_photo_are_marked_and_mended(editor, album):
    assert not advise(editor)
    editor.direct(0, zoom=1.6, pan=(0.9, 0.2))
    assert advise(editor)[0].problem == "A face is cut"
    advise(editor)[0].apply()
    _, width, height = shown_box(editor.project.render().cells[0].source_xy(), FACE)
    assert not advise(editor) and width / height == pytest.approx(0.9, abs=0.05)
    editor.resize((3600, 2400))
    assert advise(editor)[1].problem.startswith("Enlarged")
    advise(editor)[1].apply()
    assert 1 not in advise(editor)


def test_a_refused_step_changes_nothing(editor):
    before = editor.project
    for step in lambda: editor.restyle(gap=400), lambda: editor.swap(0, 99), lambda: editor.restyle(layout="pair"):
        with pytest.raises(collage.CollageError):
            step()
    assert editor.project is before and not editor.past


STEPS = {
    "swap": lambda editor, photo, album: editor.swap(photo, editor.slots[0].photo.index),
    "divider": lambda editor, photo, album: editor.dividers() and editor.move_divider(-1, photo / 7),
    "lock": lambda editor, photo, album: editor.direct(photo, locked=True),
    "bigger": lambda editor, photo, album: editor.direct(photo, weight=3),
    "uncut": lambda editor, photo, album: editor.direct(photo, uncut=True),
    "layout": lambda editor, photo, album: editor.restyle(layout=LAYOUTS[photo % len(LAYOUTS)]),
    "order": lambda editor, photo, album: editor.restyle(order=("free", "given")[photo % 2]),
    "add": lambda editor, photo, album: editor.add(album[: 1 + photo % 3]),
    "remove": lambda editor, photo, album: editor.remove(photo),
    "shuffle": lambda editor, photo, album: editor.shuffle(),
    "undo": lambda editor, photo, album: editor.undo(),
}


@settings(max_examples=80)
@given(st.lists(st.tuples(st.sampled_from(list(STEPS)), st.integers(0, 5)), min_size=3, max_size=10))
def test_any_steps_leave_each_photo_once_in_a_whole_canvas(album, steps):
    editor = collage.Editor(collage.arrange(album[:4], size=(900, 600), gap=4))
    for name, photo in steps:
        before = set(tiles(editor))
        with suppress(collage.CollageError):
            STEPS[name](editor, photo, album)
        assert is_partition(tiles_of(editor.slots)) and areas(tiles_of(editor.slots)).min() > 0
        assert len(tiles(editor)) == len(editor.slots) and (name == "undo" or before - set(tiles(editor)) <= {photo})
