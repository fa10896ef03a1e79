import io
import json
import zipfile

import numpy as np
import pytest
from PIL import Image

import collage
from tests.pictures import mean_difference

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
        (lambda plan: plan.update(version=2, novelty=1), "version 2"),
        (lambda plan: plan.pop("format"), "not a plan"),
        (lambda plan: plan["pages"][0].pop(), "overlap or leave holes"),
        (lambda plan: plan["design"].update(size=[60_000, 60_000]), "300 megapixels"),
        (lambda plan: plan.update(pages=plan["pages"] * 501), "more than 2000 photos"),
    ],
)
def test_a_bad_plan_says_why(project, folder, spoil, message):
    project.save_plan(path := folder / "plan.json")
    spoil(plan := json.loads(path.read_text()))
    path.write_text(json.dumps(plan))
    with pytest.raises(collage.CollageError, match=message):
        collage.open_project(path)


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
