"""Preview, approve, print: a batch's defaults, and the plans that it saves."""

import json

import numpy as np
import pytest
from PIL import Image

import collage
from collage.options import styles
from collage.photos import option_files
from tests.apps.test_batch import statuses, write_jobs
from tests.apps.test_cli import run


def test_every_option_of_make_that_names_no_photo_is_a_flag():
    from typer.main import get_command

    from collage.apps.cli import app, making

    make, batch = ({each.name for each in get_command(app).commands[name].params} for name in ("make", "batch"))
    assert make - batch == {"photos", "alternatives", "save_plan", *making.DIRECTING}


def test_flags_are_defaults_and_one_that_is_not_given_leaves_the_style_alone(folder, monkeypatch):
    monkeypatch.chdir(folder)
    (folder.parent / "look.toml").write_text('gap = 9\ncrop_marks = true\nbackground = "red"')
    flags = ["--style", "../look.toml", "--background", "blue", "--logo", "0.jpg", "--text", "0,0,0.5,0.2=Proof"]
    assert run("batch", write_jobs(folder, 1), *flags, "--save-plans").exit_code == 0
    texts = [{"text": "Proof", "box": (0, 0, 0.5, 0.2)}]
    expected = collage.make(folder, (300, 200), gap=9, background="blue", logo="0.jpg", texts=texts)
    assert np.array_equal(Image.open("../out/0.png"), expected.image)
    assert collage.open_project("../out/0.json").design.crop_marks
    assert "1 made" in run("batch", "../jobs.jsonl", *flags, "--save-plans", "--no-crop-marks").stderr
    assert not collage.open_project("../out/0.json").design.crop_marks


def test_a_jobs_own_style_replaces_the_default_one(folder):
    (folder.parent / "look.toml").write_text("gap = 9")
    [result] = collage.batch(write_jobs(folder, 1, style="look.toml"), defaults={"style": "polaroid", "tone": "mono"})
    assert np.array_equal(Image.open(result.output), collage.make(folder, (300, 200), gap=9, tone="mono").image)


@pytest.mark.parametrize(
    ("field", "plan"), [({"save_plans": True}, "out/0.json"), ({"save_plan": "plans/a.collage"}, "plans/a.collage")]
)
def test_a_plan_redraws_its_job_and_counts_as_an_output(folder, field, plan):
    collage.batch(write_jobs(folder, 1))
    path, plan = write_jobs(folder, 1, **field), folder.parent / plan
    [result] = collage.batch(path)
    assert result.files == [result.output, str(plan)]
    assert np.array_equal(collage.open_project(plan).render().image, Image.open(result.output))
    assert statuses(collage.batch(path)) == ["unchanged"]
    plan.unlink()
    assert statuses(collage.batch(path)) == ["made"] and plan.exists()


def test_a_plan_replaces_neither_another_jobs_nor_the_job_file(folder):
    with pytest.raises(collage.CollageError, match=r"both write .*same\.json"):
        collage.batch(write_jobs(folder, 2, save_plan="same.json"))
    jobs = json.dumps(
        [{"photos": "photos", "output": "jobs.jpg"}, {"photos": "photos", "output": "a.jpg", "save_plan": "a.txt"}]
    )
    (path := folder.parent / "jobs.json").write_text(jobs)
    first, second = collage.batch(path, save_plans=True, overwrite=True)
    assert "overwrite" in first.error and "end its name in .json" in second.error and path.read_text() == jobs


def test_a_job_that_fails_leaves_no_plan(folder, monkeypatch):
    monkeypatch.setattr("collage.render.encoding.encode", lambda *arguments: 1 / 0)
    assert statuses(collage.batch(write_jobs(folder, 1), save_plans=True)) == ["failed"]
    assert not list((folder.parent / "out").iterdir())


def test_a_tables_own_column_about_plans_is_still_passed_over(folder):
    (path := folder.parent / "jobs.csv").write_text("photos,output,Plan,saved,Save plan\nphotos,a.png,gold,yes,a.json")
    assert collage.batch(path, defaults={"size": "300x200"})[0].files[1:] == [str(folder.parent / "a.json")]


def test_a_style_and_a_silhouette_are_read_once(folder, monkeypatch):
    (folder.parent / "look.toml").write_text("gap = 2")
    Image.fromarray(np.pad(np.zeros((60, 60), np.uint8), 20, constant_values=255)).save(folder.parent / "shape.png")
    styles.built_in()
    reads, parse, trace = [], styles.parse, option_files.outline_from
    monkeypatch.setattr(styles, "parse", lambda *arguments: reads.append("style") or parse(*arguments))
    monkeypatch.setattr(option_files, "outline_from", lambda picture: reads.append("shape") or trace(picture))
    assert statuses(collage.batch(write_jobs(folder, 2, style="look.toml", shape="shape.png"))) == ["made"] * 2
    assert reads == ["style", "shape"]
