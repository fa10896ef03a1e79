"""One shot that a folder holds twice, and names that the disk spells in another way than the user."""

import os
import shutil
import sys
import unicodedata

import pytest
from PIL import Image, ImageOps
from typer.testing import CliRunner

import collage
from collage.apps.cli import app


@pytest.fixture
def export(tmp_path, photos):
    """Four shots, as a phone and Takeout export them, and a fifth that another camera gave the same name."""
    (folder := tmp_path / "export" / "album").mkdir(parents=True)
    astronaut, cat, coffee, rocket = map(Image.fromarray, photos)
    files = {
        "IMG_1.HEIC": astronaut,
        "IMG_1.JPG": astronaut,
        "IMG_2-edited.jpg": ImageOps.autocontrast(cat.crop((90, 30, 380, 280)).convert("L")),
        "IMG_2.jpg": cat,
        "IMG_3.jpg": coffee,
        "IMG_E3.jpg": coffee.rotate(90, expand=True),
        "IMG_4.jpg": rocket,
        "IMG_4.png": ImageOps.flip(cat),
    }
    for name, image in files.items():
        image.save(folder.parent / name, quality=90)
    shutil.copy(folder.parent / "IMG_4.jpg", folder / "a launch.jpg")
    return folder.parent


def names(photos):
    return sorted(os.path.basename(photo.name) for photo in photos)


def test_twins_in_a_folder_are_used_once_and_reported(export):
    project = collage.arrange(export, size=(600, 400))
    assert names(project.photos.values()) == ["IMG_1.JPG", "IMG_2-edited.jpg", "IMG_4.jpg", "IMG_4.png", "IMG_E3.jpg"]
    assert names(project.left_out) == ["IMG_1.HEIC", "IMG_2.jpg", "IMG_3.jpg", "a launch.jpg"]
    assert all(twin.reason.startswith("the same photo as") for twin in project.left_out) and not project.skipped
    assert len(collage.arrange(collage.score(export).photos, size=(600, 400)).photos) == 5


def test_what_is_named_or_directed_is_kept(export):
    assert len(collage.arrange(sorted(export.rglob("*.*")), size=(600, 400)).photos) == 9
    project = collage.arrange([export / "IMG_1.HEIC", export], size=(600, 400), directions={"IMG_2.jpg": {"weight": 2}})
    assert names(project.photos.values())[:2] == ["IMG_1.HEIC", "IMG_2.jpg"] and len(project.photos) == 5


def test_the_editor_adds_no_twin_of_what_it_has(export):
    editor = collage.Editor(collage.arrange(export / "IMG_3.jpg", size=(600, 400)))
    assert "IMG_E3.jpg" in names(editor.add(export)) and len(editor.project.photos) == 5


def test_the_command_and_a_batch_report_twins(export, tmp_path):
    done = CliRunner().invoke(app, ["make", str(export), "-o", str(tmp_path / "a.jpg"), "--size", "600x400"])
    assert "5 photos" in done.stdout and done.stderr.count("the same photo as") == 4
    jobs = [
        {"photos": export, "output": tmp_path / "b.jpg"},
        {"photos": list(export.glob("*3.*")), "output": tmp_path / "c.jpg"},
    ]
    assert [len(result.skipped) for result in collage.batch(jobs, defaults={"size": "600x400"})] == [4, 0]


@pytest.mark.parametrize(("stored", "typed"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_names_match_in_either_unicode_form(tmp_path, photos, stored, typed):
    def path(name, form):
        return tmp_path / unicodedata.normalize(form, name)

    path("Été", stored).mkdir()
    Image.fromarray(photos[1]).save(path("Été/Zoë.jpg", stored))
    path("Été/décor.toml", stored).write_text("gap = 7")
    for name in "Été", "Été/Zoë.jpg", "Été/*ë.jpg":
        project = collage.arrange(path(name, typed), size=(90, 60), style=path("Été/décor.toml", typed))
        assert len(project.photos) == 1 and project.design.gap == 7
    project.save_plan(tmp_path / "plan.json")
    path("Été/Zoë.jpg", stored).rename(path("Été", stored) / unicodedata.normalize(typed, "Zoë.jpg"))
    assert len(collage.open_project(tmp_path / "plan.json").photos) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_in_an_old_encoding_breaks_no_command(tmp_path, photos, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = os.fsdecode(b"\xe9t\xe9")
    os.mkdir(folder)
    Image.fromarray(photos[1]).save(os.fsdecode(b"\xe9t\xe9/caf\xe9.jpg"))
    commands = [
        f"make {folder} -o a.pdf --size 300x200 --captions name --save-plan a.json",
        f"make {folder} -o b.jpg --size 300x200 --save-plan b.collage",
        "render a.json -o c.jpg",
        "render b.collage -o d.jpg",
        f"score {folder} --csv --maps maps",
        f"score {folder} --json",
        f"retarget {folder} -o crops --size 1:1 --json",
        f"compare {folder} --size 50x50 --carrier crop -o sheet.jpg",
        "batch . --each-folder -o collages --size 300x200 --json",
    ]
    for command in commands:
        done = CliRunner().invoke(app, command.split())
        assert done.exit_code == 0, (ascii(command), done.output, done.exception)
