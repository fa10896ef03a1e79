import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import collage
import scoring
from collage.options import Design
from tests.pictures import mean_difference

RELEASED = Path(__file__).parent / "released"
SHORT_FIELD = {"grid": [4, 4], "step": [0.25, 0.25], "cut": None, "points": "AAAA"}
DIRECTIONS = {0: {"zoom": 2, "pan": (0.4, 0.3), "caption": "Señora"}, 1: {"carrier": "seam"}, 2: {"uncut": True}}


@pytest.fixture
def project(folder):
    look = {"size": (600, 400), "gap": 8, "corners": 10, "title": "May", "background_photo": folder / "2.jpg"}
    return collage.arrange(folder, **look, directions=DIRECTIONS)


@pytest.mark.parametrize("name", ["plan.json", "plan.collage"])
def test_a_plan_draws_the_same_after_its_folder_moves(project, folder, name):
    expected = project.render().image
    project.save_plan(folder / name)
    moved = folder.rename(folder.with_name("moved"))
    assert np.array_equal(collage.open_project(moved / name).render().image, expected)


def test_a_bundle_holds_photos_that_were_never_files(photos):
    project = collage.arrange([photos[0], Image.fromarray(photos[1]).convert("P")], size=(300, 200))
    assert np.array_equal(collage.open_project(project.bundle()).render().image, project.render().image)


def test_every_size_shows_the_same(project):
    large = Image.fromarray(project.render((2400, 1600)).image)
    assert mean_difference(large.reduce(4), project.render().image) < 4
    assert mean_difference(large.reduce(8), project.preview(300).image) < 6


def test_a_missing_or_changed_photo_is_named(project, folder):
    project.save_plan(folder / "plan.json")
    (folder / "0.jpg").unlink()
    Image.open(folder / "1.jpg").rotate(180).save(folder / "1.jpg")
    with pytest.raises(collage.CollageError, match=r"0\.jpg is missing.*\n.*1\.jpg has changed"):
        collage.open_project(folder / "plan.json")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda plan: plan.update(version=3, novelty=1), "version 3"),
        (lambda plan: plan.pop("format"), "not a plan"),
        (lambda plan: plan["pages"][0]["tiles"].popitem(), "overlap or leave holes"),
        (lambda plan: plan["pages"][0]["items"].pop(), "exactly one item"),
        (lambda plan: plan["pages"][0].update(id=0), "the same id"),
        (lambda plan: plan["pages"][0]["items"][0]["warp"]["geometry"]["rows"][1].reverse(), "must rise"),
        (lambda plan: plan["pages"][0]["items"][1]["warp"].update(geometry=SHORT_FIELD), "damaged"),
        (lambda plan: plan["design"].update(size=[60_000, 60_000]), "300 megapixels"),
        (lambda plan: plan.update(photos=dict.fromkeys(range(2001), plan["photos"]["0"])), "more than 2000 photos"),
    ],
)
def test_a_bad_plan_says_why(project, folder, spoil, message):
    project.save_plan(path := folder / "plan.json")
    spoil(plan := json.loads(path.read_text()))
    path.write_text(json.dumps(plan))
    with pytest.raises(collage.CollageError, match=message):
        collage.open_project(path).render()


def test_a_bundle_reads_nothing_outside_itself_and_does_not_balloon(project, folder):
    def bundle(files):
        with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in files.items():
                archive.writestr(name, data)
        return file.getvalue()

    project.save_plan(folder / "plan.json")
    plan = (folder / "plan.json").read_text().replace('"path": "', f'"path": "{folder.as_posix()}/')
    for data, message in (
        (bundle({"plan.json": plan}), "is missing"),
        (bundle({"plan.json": plan, "zeros": bytes(30_000_000)}), "unpacks to more"),
        (project.bundle()[:-99], "not a whole"),
    ):
        with pytest.raises(collage.CollageError, match=message):
            collage.open_project(data)


@pytest.mark.parametrize("carrier", ["auto", "seam", "shiftmap", "sns"])
def test_a_plan_prints_the_same_after_the_model_changes(folder, monkeypatch, carrier):
    project = collage.arrange(folder, size=(900, 300), layout="quad", carrier=carrier, captions="name", bleed=4)
    bundle, real = project.bundle(), scoring.analyse_many

    def retrained(*arguments, **options):
        return [
            replace(
                a,
                importance=1 - a.importance,
                found=a.found._replace(
                    faces=a.found.faces[:0],
                    heads=a.found.heads[:0],
                    facing=a.found.facing[:0],
                    is_animal=a.found.is_animal[:0],
                ),
            )
            for a in real(*arguments, **options)
        ]

    monkeypatch.setattr(scoring, "analyse_many", retrained)
    opened = collage.open_project(bundle, cache=False)
    assert np.array_equal(opened.render().image, project.render().image)
    assert np.array_equal(opened.render((1800, 600)).image, project.render((1800, 600)).image)
    assert np.array_equal(collage.open_project(opened.bundle(), cache=False).render().image, project.render().image)
    afresh = collage.arrange(folder, size=(900, 300), layout="quad", carrier=carrier, bleed=4, cache=False)
    assert mean_difference(afresh.render().image, project.render().image) > 5


def test_a_stored_warp_gives_way_when_something_else_is_asked(project):
    editors = [collage.Editor(each) for each in (project, collage.open_project(project.bundle()))]
    for editor in editors:
        editor.direct(3, zoom=3)
        editor.move_divider(0, editor.dividers()[0].position + 0.1)
    assert np.array_equal(editors[0].project.render().image, editors[1].project.render().image)


def test_ids_turns_and_each_pages_state_are_stored(folder):
    editor = collage.Editor(collage.arrange([b"junk", folder], size=(300, 200), gap=3, per_page=2))
    editor.turn(1)
    editor.move_divider(0, 0.4)
    editor.remove(4)
    editor.add_page()
    editor.resize((450, 300))
    opened = collage.open_project(editor.project.bundle())
    plain = [page.with_photo_items([i.model_copy(update={"warp": None}) for i in page.items]) for page in opened.pages]
    assert tuple(plain) == editor.project.pages and opened.photos[1].original.turn == 90
    assert opened.resized((600, 400)).design.gap == 6
    assert collage.Editor(opened).replace(2, folder / "3.jpg") == 5


def test_a_released_plan_opens_whole():
    project = collage.open_project(RELEASED / "edited.json")
    assert mean_difference(project.render().image, Image.open(RELEASED / "edited.png")) < 1.5
    stored, [page] = json.loads((RELEASED / "edited.json").read_text()), project.pages
    assert project.design == Design.checked(**stored["design"]) and page.handmade and page.hand_set
    assert stored["design"].items() <= json.loads(project.design.model_dump_json()).items()
    for item, cell in zip(page.items, stored["pages"][0], strict=True):
        assert item.direction == collage.Direction(**cell["direction"]) and list(page.tiles[item.id]) == cell["tile"]
    assert np.array_equal(collage.open_project(project.bundle()).render().image, project.render().image)


def test_a_released_bundle_opens_whole_and_its_short_last_page_can_be_edited():
    editor = collage.Editor(collage.open_project(RELEASED / "book.collage"))
    boxes = [[item.placement.pixel_box for item in page.items] for page in editor.project.pages]
    assert len(editor.project.render().drawn.texts) == 3  # each photo's name
    assert boxes == [[(0, 0, 100, 200), (100, 0, 100, 200), (200, 0, 100, 200)], [(0, 0, 99, 200), (99, 0, 201, 200)]]
    assert [(page.layout, page.seed) for page in editor.project.pages] == [("triptych", 7), ("auto", 7)]
    editor.direct(3, weight=2)
    assert editor.project.render(page=1).cells[0].box[2] > 165


def test_an_outline_written_by_hand_on_a_tiled_item_lasts(album):
    project = collage.arrange(album[:2], size=(400, 200))
    page, outline = project.pages[0], {"angle": 5.0, "clip": ((0, 0), (1, 0), (0.5, 1)), "feather": 4.0}
    item = page.photo_items[0]
    project = project.with_pages(page.with_item(item.at(item.placement.model_copy(update=outline))))
    editor = collage.Editor(collage.open_project(project.bundle()).resized((800, 400)))
    editor.move_divider(0, 0.4)
    assert editor.project.find(0)[1].placement.model_dump(include=set(outline)) == outline | {"feather": 8.0}
