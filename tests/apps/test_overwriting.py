"""No command destroys a file that it did not write, or one that it reads."""

import os
import shutil
import zipfile
from pathlib import Path

import pytest
import typer
from PIL import Image

import collage
from tests.apps.test_cli import run
from tests.photos.test_signature import as_version_0_1

MAKE = "make photos --size 300x200"


@pytest.fixture(autouse=True)
def beside_the_photos(folder, monkeypatch):
    monkeypatch.chdir(folder.parent)


def command(line):
    return run(*line.split())


def everything():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def names(pattern):
    return sorted(path.name for path in Path().glob(pattern))


def small(photos="photos", **options):
    return collage.arrange(photos, size=(300, 200), **options)


@pytest.mark.parametrize(
    ("line", "victim"),
    [
        (f"{MAKE} -o mine.jpg", "mine.jpg"),
        (f"{MAKE} -o mine.pdf --per-page 2", "mine.pdf"),
        (f"{MAKE} -o rome.jpg --per-page 2", "rome-2.jpg"),
        (f"{MAKE} -o best.png --alternatives 2", "best-2.png"),
        (f"{MAKE} -o best.png --alternatives 2 --save-plan best.json", "best-2.json"),
        (f"{MAKE} -o a.webp --save-plan package.json", "package.json"),
        (f"{MAKE} -o a.tif --save-plan mine.collage", "mine.collage"),
        ("demo", "demo.jpg"),
        ("render wall.json", "wall.jpg"),
        ("render wall.json --save-plan mine.json", "mine.json"),
        ("retarget photos/1.jpg --size 90x90 --carrier crop -o mine.jpg", "mine.jpg"),
        ("compare photos/1.jpg --size 60x40", "compare.jpg"),
        ("score photos/1.jpg photos/2.jpg --maps .", "2-2-maps.jpg"),
        ("batch . --each-folder --size 300x200 --force", "photos.jpg"),
    ],
)
def test_a_command_replaces_its_own_files_and_others_only_when_told(line, victim, analysed):
    if "render" in line:
        small(cache=False).save_plan("wall.json")
        analysed.clear()
    precious = b'{"pages": 3}' if victim.endswith("json") else Path("photos/0.jpg").read_bytes()
    Path(victim).write_bytes(precious)
    before, refused = everything(), command(line)
    assert refused.exit_code == 1 and victim in refused.output and "--overwrite" in refused.output
    assert everything() == before and not analysed
    assert command(f"{line} --overwrite").exit_code == 0 and Path(victim).read_bytes() != precious
    assert command(line).exit_code == 0


def test_a_forgotten_output_name_does_not_cost_the_first_photo():
    before = everything()
    assert run("make", "-o", *sorted(Path("photos").iterdir())).exit_code == 1 and everything() == before


def test_a_collage_of_the_first_release_is_replaced():
    Path("old.jpg").write_bytes(as_version_0_1("jpg"))
    assert command("make photos --size 90x90 -o old.jpg").exit_code == 0 and Image.open("old.jpg").size == (90, 90)


def test_a_bundle_with_something_added_is_the_users():
    small().save_plan("a.collage")
    with zipfile.ZipFile("a.collage", "a") as archive:
        archive.writestr("notes.txt", "mine")
    assert "--overwrite" in command(f"{MAKE} -o a.jpg --save-plan a.collage").stderr


@pytest.mark.parametrize(
    "line",
    [
        "make w.jpg photos/0.jpg -o w.jpg",
        "make w.jpg photos/0.jpg -o link.jpg",
        "make w.jpg photos/0.jpg -o hard.jpg",
        "make w-2.jpg photos/0.jpg -o w.jpg --per-page 1",
        "make photos -o w.jpg --background-photo w.jpg",
        "make photos -o photos/1.jpg --pick 1",
        "make photos -o a.jpg --layout template.json --save-plan template.json",
        "retarget w.jpg --size 90x90 -o w.jpg",
        "retarget photos/1.jpg --size 90x90 --protect w.jpg -o w.jpg",
        "compare w.jpg --size 90x90 -o link.jpg",
        "render w.json",
        "render w.json -o plan-link.jpg",
        "score w.jpg 1-w-maps.jpg --maps .",
    ],
)
def test_an_input_is_never_replaced(line):
    small().save("w.jpg")
    small("w.jpg").save_plan("w.json")
    Path("template.json").write_text("a b\nc d")
    Path("link.jpg").symlink_to("w.jpg")
    Path("plan-link.jpg").symlink_to("w.json")
    os.link("w.jpg", "hard.jpg")
    for name in "w-2.jpg", "1-w-maps.jpg":
        shutil.copy("w.jpg", name)
    before, result = everything(), command(f"{line} --overwrite")
    assert result.exit_code == 1 and "one of the input" in result.stderr and everything() == before


def test_a_named_collage_and_a_retargeted_photo_are_used():
    small().save("w-2.jpg")
    collage.retarget("photos/1.jpg", (90, 90)).save("photos/square.jpg")
    assert "6 photos" in command(f"{MAKE} w-2.jpg -o w.jpg").stdout


@pytest.mark.parametrize("plan", ["a.json", "a.collage"])
def test_render_updates_its_own_plan(plan):
    small().save_plan(plan)
    assert command(f"render {plan} --lock 1.jpg --save-plan {plan}").exit_code == 0
    assert sum(item.direction.locked for item in collage.open_project(plan).pages[0].items) == 1


def test_the_picture_and_the_plan_cannot_be_one_file(analysed):
    Path("a.json").symlink_to("a.jpg")
    assert "same file" in command(f"{MAKE} -o a.jpg --save-plan a.json").stderr and not analysed


def test_a_name_that_will_not_be_written_is_no_obstacle():
    Path("photos/clip.mp4").write_bytes(b"\0\0\0\x18ftypmp42" + bytes(99))
    for name in "rome.jpg", "rome-3.jpg":
        shutil.copy("photos/0.jpg", name)
    assert "2 pages" in command(f"{MAKE} -o rome.jpg --per-page 2").stdout
    assert Path("rome.jpg").read_bytes() == Path("rome-3.jpg").read_bytes() == Path("photos/0.jpg").read_bytes()


def test_python_replaces_the_very_name_but_no_derived_one():
    for name in "a.jpg", "b.jpg", "c.pdf", "d.json", "book-2.jpg":
        Path(name).write_text("mine")
    book = small(per_page=2)
    small().render().save("a.jpg")
    small().save("b.jpg")
    book.save("c.pdf")
    book.save_plan("d.json")
    with pytest.raises(collage.CollageError, match=r"book-2\.jpg: it exists"):
        book.save("book.jpg")
    assert [name for name in names("*.*") if Path(name).read_bytes() == b"mine"] == names("book*") == ["book-2.jpg"]
    assert book.save("book.jpg", overwrite=True) == book.save("book.jpg")


def test_python_spares_every_kind_of_input(folder, monkeypatch):
    Image.linear_gradient("L").resize((451, 300)).save("mask.png")
    with open("photos/2.jpg", "rb") as file:
        results = {"photos/2.jpg": collage.retarget(file, (90, 90), "crop")}
    results["mask.png"] = collage.retarget("photos/1.jpg", (90, 90), "crop", protect="mask.png")
    picked = small(pick=1)
    results[picked.left_out[0].name] = picked
    Path("template.png").write_text("a b\nc d")
    results["template.png"] = small(layout="template.png")
    monkeypatch.chdir(folder)
    for name, result in results.items():
        with pytest.raises(collage.CollageError, match="one of the input"):
            result.save(folder.parent / name)


def test_a_file_that_appears_during_the_drawing_is_spared():
    with pytest.raises(collage.CollageError, match=r"book-2\.jpg: it exists"):
        small(per_page=2).save("book.jpg", progress=lambda *step: Path("book-2.jpg").write_text("mine"))
    assert names("*book*") == ["book-2.jpg"] and Path("book-2.jpg").read_text() == "mine"


def test_pages_appear_together_or_not_at_all():
    small(per_page=1).save("book.jpg")
    before = everything()

    def interrupt_the_second_page(stage, done, total):
        if done == 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        small(per_page=2).save("book.jpg", progress=interrupt_the_second_page)
    assert everything() == before


def test_a_plan_that_cannot_be_written_leaves_no_picture():
    small().save_plan("a.collage")
    before = everything()
    assert "is not a file" in command("render a.collage --save-plan a.json").stderr and everything() == before


def test_leftover_pages_go_whatever_the_numbering(album):
    twelve = [*album, *album[:4]]
    for photos, per_page, expected in [
        (twelve, 1, [f"book-{n:02}.jpg" for n in range(1, 13)]),
        (album[:3], 1, ["book-1.jpg", "book-2.jpg", "book-3.jpg"]),
        (album[:3], 2, ["book-1.jpg", "book-2.jpg"]),
        (album[:3], 3, ["book.jpg"]),
        (album[:3], 2, ["book-1.jpg", "book-2.jpg"]),
    ]:
        small(photos, per_page=per_page, carrier="crop").save("book.jpg")
        assert names("book*") == expected


def test_only_this_books_own_untouched_pages_go(album):
    small(album, per_page=1, carrier="crop").save("book.jpg")
    for name in "book.jpg", "book-3.jpg", "book-2024.jpg":
        small(album[:2]).save(name)  # separate collages, which delete nothing either
    for copy in "book-44.jpg", "book-4.png", "Book-4.jpg":
        shutil.copy("book-4.jpg", copy)
    edited = Image.open("book-5.jpg")
    edited.rotate(180).save("book-5.jpg", **edited.info)
    before = set(names("*ook*"))
    small([album[0], "book-6.jpg"], per_page=1).save("book.jpg")
    assert before - set(names("*ook*")) == {"book-4.jpg", "book-7.jpg", "book-8.jpg"}


def test_training_replaces_only_its_own_model(monkeypatch):
    from scoring.runtime.weights import SHIPPED, WEIGHTS
    from scoring.training import __main__ as training

    written = []
    monkeypatch.setattr(training, "fit_ranker", lambda table, seed, start: start)
    monkeypatch.setattr(training, "write_model", lambda model, folder: written.append(folder.name))
    Path("ratings.csv").write_text("rater,photo,carrier,grade\na,photos/0.jpg,crop,good")
    ours, theirs, ratings = shutil.copytree(SHIPPED, Path("ours")), Path("theirs"), Path("ratings.csv")
    theirs.mkdir()
    (theirs / WEIGHTS).write_bytes(b"another program's")
    with pytest.raises(typer.BadParameter, match="--overwrite"):
        training.train(theirs, ratings=ratings)
    training.train(theirs, ratings=ratings, overwrite=True)
    training.train(ours, ratings=ratings)
    monkeypatch.setenv("COLLAGE_MODEL_DIR", str(ours))
    with pytest.raises(typer.BadParameter, match="starts from"):
        training.train(ours, ratings=ratings, overwrite=True)
    assert written == ["theirs", "ours"]
