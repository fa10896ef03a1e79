import itertools
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import collage
from collage.layout import breaking
from collage.layout.tiles import is_partition, overlaps
from tests.books.conftest import OCCASIONS, save_dated
from tests.pdfs import pages_of, rendered, words_on
from tests.pictures import clouds, mean_difference

SMALL = {"book": True, "size": (600, 400), "language": "en_GB"}


def times_on(project, index):
    """Return a page's photos in reading order, each by its place in time."""
    page = project.pages[index]
    items = sorted(page.photo_items, key=lambda item: item.placement.box[1::-1])
    return [int(Path(project.photos[item.photo_id].name).stem) for item in items]


def inside(project):
    return [times_on(project, index) for index in range(1, len(project.pages))]


def look_alike(first, second):
    boxes = [np.reshape([item.placement.box for item in page.photo_items], (-1, 2, 2)) for page in (first, second)]
    corners = [(each.cumsum(1) - (each[:, 0].min(0) + each.sum(1).max(0)) / 2).reshape(-1, 4) for each in boxes]
    return len(boxes[0]) == len(boxes[1]) and overlaps(corners[0][:, None], corners[1]).max(1).mean() > 0.85


def test_forty_photos_of_six_occasions_on_fourteen_pages(book):
    pages = inside(book)
    in_order = list(itertools.chain(*pages))
    assert len(book.pages) == 14 and in_order == sorted(in_order)
    assert sorted(in_order + times_on(book, 0)) == list(range(40))
    assert all(len({OCCASIONS[at] for at in page}) <= 1 for page in pages)
    shown = [page for page in book.pages[1:] if page.photo_items]
    assert sum(not any(look_alike(page, other) for other in shown[:at]) for at, page in enumerate(shown)) >= 9
    assert not any(look_alike(*pair) for pair in itertools.pairwise(shown))


def test_the_title_is_on_the_cover_and_each_occasion_opens_with_its_date(book):
    cover, *words = map(words_on, pages_of(book.encode("pdf")))
    assert cover == "Our year"
    opened, months = set(), ["January", "March", "May", "July", "September", "November"]
    for number, (found, photos) in enumerate(zip(words, inside(book), strict=True), 1):
        occasion = OCCASIONS[photos[0]] if photos else None
        heading = "" if occasion in {*opened, None} else f"3 {months[occasion]} 2026 "
        opened.add(occasion)
        assert found == f"{heading}{number}" or (not heading and not found and len(photos) <= 1)


def test_the_pdf_is_the_preview(book):
    for index, page in enumerate(pages_of(book.encode("pdf"))):
        seen = Image.fromarray(rendered(page, 2700)).resize((150, 100), Image.Resampling.BOX)
        preview = Image.fromarray(book.preview(450, index).image).reduce(3)
        assert mean_difference(np.asarray(seen), np.asarray(preview)) < 6  # boxes round to other pixels


def test_the_margin_is_wider_at_the_fold(year):
    project = collage.arrange(year, **SMALL, margin=10, binding=50)
    for number, page in enumerate(project.pages):
        if number and page.photo_items and not page.bleeds:
            left = min(item.placement.box[0] for item in page.photo_items)
            right = 600 - max(item.placement.box[0] + item.placement.box[2] for item in page.photo_items)
            inner, outer = (left, right) if number % 2 else (right, left)
            assert inner >= 60 and outer >= 10 and inner - outer == pytest.approx(50, abs=1)


def test_pages_leave_white_space_rather_than_crop(book, year):
    filled = collage.arrange(year, per_page=3, size=(900, 600), order="time")
    assert book.mean_damage() < 0.5 * filled.mean_damage()
    assert not {warning.kind for warning in book.warnings} & {"head", "fill"}


def test_with_nothing_else_set_it_chooses_its_pages_and_its_title(year):
    project = collage.arrange(year, **SMALL)
    assert 8 <= len(project.pages) <= 21 and len(project.pages) % 2
    assert "January" in project.design.title + project.design.subtitle
    assert {1} < set(map(len, inside(project)))


@pytest.mark.parametrize("pages", [2, 4, 7, 30, 40])
def test_any_number_of_pages(year, pages):
    project = collage.arrange(year, **SMALL, pages=pages)
    in_order = list(itertools.chain(*inside(project)))
    assert len(project.pages) == pages and in_order == sorted(in_order) and len(in_order) == 39
    assert pages < 7 or all(len({OCCASIONS[at] for at in page}) <= 1 for page in inside(project))
    assert all(is_partition(page.tile_array()) for page in project.pages if page.photo_items)


def test_directions_force_a_break_a_cover_and_a_page_of_its_own(year):
    directions = {"2.jpg": {"page_break": True}, "3.jpg": {"page_break": True}, "30.jpg": {"cover": True}}
    project = collage.arrange(year, **SMALL, pages=14, directions=directions | {"17.jpg": {"weight": 3}})
    assert times_on(project, 0) == [30] and [2] in inside(project) and [17] in inside(project)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"pages": 41}, "2 to 40 pages"),
        ({"pages": 5, "per_page": 4}, "needs 11"),
        ({"shape": "heart"}, "no shape"),
        ({"book": False, "directions": {0: {"page_break": True}}}, "Only a book"),
    ],
)
def test_what_cannot_be_is_refused(year, options, cause):
    with pytest.raises(collage.CollageError, match=cause):
        collage.arrange(year, **SMALL | options)


@pytest.mark.parametrize("look", [{"style": "polaroid"}, {"layout": "grid", "captions": "name"}, {"layout": "blend"}])
def test_a_book_in_another_look(year, look):
    project = collage.arrange(year[:12], **SMALL, **look)
    assert len(pages_of(collage.open_project(project.bundle()).encode("pdf"))) == len(project.pages) > 3


def headings(tmp_path, photos, entries):
    paths = [save_dated(tmp_path / name, photos[at % 4], taken) for at, (name, taken) in enumerate(entries)]
    cover = save_dated(tmp_path / entries[0][0].replace(".jpg", "c.jpg"), photos[0], entries[0][1])
    project = collage.arrange([*paths, cover], **SMALL, directions={len(paths): {"cover": True}})
    return [(page.leaf.heading, page.leaf.subheading) for page in project.pages if page.leaf.has_heading]


def test_folders_name_their_occasions_with_or_without_dates(tmp_path, photos):
    day = datetime(2026, 5, 3, 10)
    entries = [("Rome/a.jpg", day), ("Rome/b.jpg", None), ("Ben's_party/c.jpg", None), ("Ben's_party/d.jpg", None)]
    assert headings(tmp_path, photos, entries) == [("Rome", "3 May 2026"), ("Ben's party", "")]


def test_two_cameras_and_a_party_past_midnight_are_one_occasion(tmp_path, photos):
    times = [datetime(2026, 5, 3, 22), datetime(2026, 5, 3, 23), datetime(2026, 5, 4, 0), datetime(2026, 5, 4, 1)]
    entries = [(f"{['Anna', 'Ben'][at % 2]}/{at}.jpg", taken) for at, taken in enumerate(times)]
    [(heading, _)] = headings(tmp_path, photos, entries)
    assert heading.replace("\u2009", "").replace(" \u2013 ", "\u2013") == "3\u20134 May 2026"


def with_panorama(photos, across):
    """A book in which a wide photo is to be large. It has a head this far across."""
    panorama = np.full((400, 1200, 3), (120, 160, 200), np.uint8)
    panorama[100:330, across - 110 : across + 110] = photos[0][:230, 115:335]
    directions = {0: {"cover": True}, 2: {"weight": 3}, 1: {"page_break": True}}
    return collage.arrange(
        [photos[2], photos[1], panorama, photos[3], photos[0]], **SMALL, pages=5, directions=directions
    )


def test_a_spread_runs_on_across_the_fold(photos):
    project = with_panorama(photos, 900)
    assert [page.leaf.extent for page in project.pages[2:4]] == ["spread", "margins"]
    reopened = collage.open_project(project.bundle())
    left, right = (reopened.render(page=index) for index in (2, 3))
    assert [cell.photo for cell in left.cells + right.cells] == [2, 2]
    assert mean_difference(np.hstack([left.image, right.image]), project.sources[2]) < 1
    assert np.nanmean(right.cells[0].source_xy()[..., 0]) == pytest.approx(900, abs=2)
    assert not [warning for warning in project.warnings if warning.kind == "blank"]


def test_no_head_falls_in_the_fold(photos):
    assert "spread" not in [page.leaf.extent for page in with_panorama(photos, 600).pages]


def test_editing_keeps_the_book_whole(photos, book):
    editor = collage.Editor(book)
    editor.page = next(at for at, page in enumerate(book.pages) if len(page.photo_items) > 3)
    last = editor.current_page.photo_items[-1].photo_id
    steps = [
        editor.shuffle,
        lambda: editor.break_before(last),
        lambda: editor.edit_page(heading="At the lake"),
        lambda: editor.move_to_page(last, 0),
        lambda: editor.add([clouds(300, 200)]),
        lambda: editor.move_page(3, 1),
        lambda: editor.restyle(title_position="below", size=(600, 800)),
        lambda: editor.delete_page(0),
        lambda: editor.restyle(book=False),
        lambda: editor.restyle(book=True),
    ]
    for step in steps:
        before = editor.project
        step()
        reopened = collage.open_project(editor.project.bundle())
        numbers = [page.leaf.number for page in reopened.pages if page.leaf]
        assert editor.project is not before and numbers == list(range(len(reopened.pages) * reopened.design.book))
        assert np.array_equal(reopened.render(page=-1).image, editor.project.render(page=-1).image)


def test_a_spread_that_loses_its_place_goes_within_the_margins(photos):
    editor = collage.Editor(with_panorama(photos, 900))
    editor.delete_page(1)
    assert not editor.project.pages[1].bleeds
    assert [(warning.kind, warning.page) for warning in editor.project.warnings if warning.photo is None] == [
        ("blank", 2)
    ]


def every_book(costs, spreads, start=0, runs=()):
    if start == len(costs):
        yield runs
        return
    yield from every_book(costs, spreads, start + 1, (*runs, breaking.Run(start, 1, True)))
    for length in range(1, min(costs.shape[1], len(costs) - start) + 1):
        yield from every_book(costs, spreads, start + length, (*runs, breaking.Run(start, length)))


def cost_of(runs, costs, spreads, pages):
    total, number, before = 0.0, 1, None
    for run in runs:
        if run.spreads:
            total += np.inf if number % 2 else spreads[run.start]
        else:
            alike = breaking.FACING_ALIKE if number % 2 else breaking.FOLLOWING_ALIKE
            total += costs[run.start, run.length - 1] + alike * (run.length == before)
        number, before = number + 1 + run.spreads, None if run.spreads else run.length
    if pages:
        return total if number - 1 == pages else np.inf
    return total + breaking.ODD_COUNT * ((number - 1) % 2)


@settings(max_examples=150)
@given(st.integers(1, 7), st.integers(1, 4), st.none() | st.integers(1, 8), st.integers(0, 999))
def test_the_breaks_cost_no_more_than_any_others(photos, most, pages, seed):
    rng = np.random.default_rng(seed)
    costs, spreads = rng.random((photos, most)) / 2, rng.random(photos) - 0.3
    costs[rng.random(costs.shape) < 0.15] = np.inf
    least = min(cost_of(runs, costs, spreads, pages) for runs in every_book(costs, spreads))
    found = breaking.cheapest_breaks(costs, spreads, pages)
    assert (cost_of(found, costs, spreads, pages) if found else np.inf) == pytest.approx(least, abs=1e-5)
