"""The editor on shapes, piles, blends and slanted templates."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import collage
from carriers.render.resample import resize
from tests.pictures import mean_difference

KINDS = {
    "shape": {"shape": "heart"},
    "letters": {"shape_text": "O", "border": 3},
    "pile": {"style": "polaroid", "captions": "name"},
    "pile in a shape": {"layout": "pile", "shape": "circle"},
    "blend": {"layout": "blend"},
    "slanted": {"layout": "streak", "corners": 6},
}


@pytest.fixture(params=KINDS)
def editor(request, album):
    return collage.Editor(collage.arrange(album, size=(700, 600), gap=5, **KINDS[request.param]))


def placement(editor, photo):
    return editor.project.find(photo)[1].placement


def test_a_plan_draws_the_same_and_at_any_size(editor):
    image = editor.project.render().image
    opened = collage.open_project(editor.project.bundle())
    assert np.array_equal(opened.render().image, image)
    assert mean_difference(resize(opened.render((2100, 1800)).image, (700, 600)), image) < 6


def test_swap_pan_and_zoom(editor):
    first, second = placement(editor, 0), placement(editor, 2)
    editor.swap(0, 2)
    assert placement(editor, 0).middle == pytest.approx(second.middle, abs=1)
    assert placement(editor, 2).middle == pytest.approx(first.middle, abs=1)
    editor.direct(0, zoom=3, pan=(0.5, 0.5))
    editor.pan(0, across=0.5)
    columns = editor.project.render().cells[0].warp.columns[1]
    assert np.ptp(columns) < 0.34 and columns.mean() == pytest.approx(0.5 - np.ptp(columns) / 2, abs=0.01)


def test_a_locked_photo_stays_through_a_shuffle_and_an_alternative(editor):
    editor.direct(1, locked=True)
    before = {photo: placement(editor, photo) for photo in range(8)}
    editor.shuffle()
    assert sum(placement(editor, photo) != before[photo] for photo in range(8)) >= 4
    editor.adopt_tiles(editor.project.alternatives(3)[-1])
    assert placement(editor, 1) == before[1]


def test_a_bigger_photo_is_clearly_bigger(editor):
    if editor.current_page.has_fixed_cells:
        with pytest.raises(collage.CollageError, match="fixed sizes"):
            editor.direct(3, weight=2)
        return
    editor.direct(3, weight=2)
    areas, at = editor.current_page.areas(), editor.current_page.place_of(3)
    assert editor.direction(3).weight == 2 and areas[at] >= 1.25 * np.delete(areas, at).max()


STEPS = st.sampled_from(
    [
        *(("restyle", options) for options in KINDS.values()),
        *(("restyle", {"layout": name}) for name in ("auto", "grid")),
        *(("restyle", options) for options in ({"shape": ""}, {"style": "noir"}, {"columns": 3}, {"title": "Hi"})),
        *(("direct", {"photo": 2, **changes}) for changes in ({"locked": True}, {"locked": False}, {"weight": 2})),
        *(("direct", {"photo": 4, **changes}) for changes in ({"uncut": True}, {"cell": 2}, {"caption": "Me"})),
        *(("resize", {"size": size}) for size in ((400, 600), "story")),
        *((name, {"photo": 5}) for name in ("remove", "turn", "mend")),
        *((name, {}) for name in ("shuffle", "add", "undo")),
    ]
)


@settings(max_examples=30)
@given(st.sampled_from(list(KINDS)), st.lists(STEPS, min_size=4, max_size=6))
def test_any_steps_leave_a_page_that_draws_and_saves(album, kind, steps):
    editor = collage.Editor(collage.arrange(album, size=(500, 400), **KINDS[kind]))
    for name, arguments in steps:
        before = editor.project
        try:
            getattr(editor, name)(**arguments or ({"photos": album[0]} if name == "add" else {}))
        except collage.CollageError:
            assert editor.project is before
    design, page = editor.project.design, editor.current_page
    assert bool(page.regions) == (design.has_shape and design.layout != "pile")
    assert bool(page.tiles) == (not design.has_shape and design.layout != "pile")
    cells = collage.open_project(editor.project.bundle()).preview(300).cells
    assert sorted(cell.photo for cell in cells) == sorted(editor.project.photos) and all(min(c.box[2:]) for c in cells)
