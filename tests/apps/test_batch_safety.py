"""A batch loses no file, and reports no job as done that is not."""

import json
import os
import shutil
import threading
from pathlib import Path

import pymupdf_fonts
import pytest

import collage
from collage.project import saving
from scoring.runtime.weights import SHIPPED, WEIGHTS
from tests.apps.test_batch import statuses
from tests.apps.test_cli import run

VIDEO = b"\0\0\0\x18ftypmp42\0\0\0\0mp42isom" + bytes(99)


@pytest.fixture(autouse=True)
def beside_the_photos(folder, monkeypatch):
    monkeypatch.chdir(folder.parent)


def job(photos, output, **fields):
    return {"photos": photos, "output": output, "size": "300x200", "carrier": "crop", **fields}


@pytest.mark.parametrize("bad", ["gone.jpg", "junk.jpg", "clip.mp4", "none/*.jpg"])
def test_a_named_photo_that_cannot_be_read_fails_its_job(bad):
    Path("junk.jpg").write_text("junk")
    Path("clip.mp4").write_bytes(VIDEO)
    jobs = [job(["photos", bad], "a.jpg")]
    [failed] = collage.batch(jobs)
    assert failed.status == "failed" and bad in failed.error and not Path("a.jpg").exists()
    [made] = collage.batch(jobs, skip_unreadable=True)
    assert made.status == "made" and bad in made.skipped[0]
    assert statuses(collage.batch(jobs)) == ["failed"]


def test_skip_unreadable_is_a_field_a_default_and_a_flag():
    rows = [f"photos/1.jpg|gone.jpg,{n}.jpg,90x90,{value}" for n, value in enumerate(["TRUE", "", "no", "perhaps"])]
    Path("jobs.csv").write_text("\n".join(["photos,output,size,Skip unreadable", *rows]))
    assert statuses(collage.batch("jobs.csv")) == ["made", "failed", "failed", "failed"]
    results = collage.batch("jobs.csv", defaults={"skip_unreadable": True})
    assert statuses(results) == ["made", "made", "failed", "failed"] and "Bad skip_unreadable" in results[3].error
    assert "2 made, 0 unchanged, 2 failed" in run("batch", "jobs.csv", "--skip-unreadable").stderr


def test_a_folder_may_hold_other_files_but_a_skipped_photo_is_tried_again():
    jobs = [job("photos", "a.jpg"), job("photos/*", "b.jpg")]
    Path("photos/clip.mp4").write_bytes(VIDEO)
    for status in "made", "unchanged":
        assert [(result.status, len(result.skipped)) for result in collage.batch(jobs)] == [(status, 1)] * 2
    Path("photos/half.jpg").write_bytes(Path("photos/0.jpg").read_bytes()[:9000])
    for _ in range(2):
        assert [(result.status, len(result.skipped)) for result in collage.batch(jobs)] == [("made", 2)] * 2


def test_another_model_or_font_makes_a_job_again(monkeypatch):
    jobs, pictures = [job("photos/1.jpg", "a.png", title="May")], set()
    collage.batch(jobs)
    monkeypatch.setenv("COLLAGE_FONT", "font.ttf")
    for font in "figbo", "figit":
        Path("font.ttf").write_bytes(pymupdf_fonts.myfont(font))
        assert statuses(collage.batch(jobs) + collage.batch(jobs)) == ["made", "unchanged"]
        pictures.add(Path("a.png").read_bytes())
    assert len(pictures) == 2
    (shutil.copytree(SHIPPED, Path("mine")) / WEIGHTS).write_bytes(b"retrained")
    monkeypatch.setenv("COLLAGE_MODEL_DIR", "mine")
    assert statuses(collage.batch(jobs) + collage.batch(jobs)) == ["made", "unchanged"]


def test_overwrite_is_a_field_and_a_keyword_but_reaches_no_jobs_photo():
    for name in "abcd":
        shutil.copy("photos/0.jpg", f"{name}.jpg")
    jobs = [job("photos", "a.jpg"), job("photos", "b.jpg", overwrite=True), job("photos", "c.jpg", overwrite=False)]
    jobs += [job("photos", "d.jpg", overwrite=True), job("d.jpg", "e.jpg", gap=-1)]
    assert statuses(collage.batch(jobs)) == ["failed", "made", "failed", "failed", "failed"]
    assert statuses(collage.batch(jobs, overwrite=True)) == ["made", "unchanged", "failed", "failed", "failed"]
    assert Path("c.jpg").read_bytes() == Path("d.jpg").read_bytes() == Path("photos/0.jpg").read_bytes()


def test_a_named_collage_is_used_and_not_overwritten():
    collage.batch([job("photos", "w.jpg")])
    before = Path("w.jpg").read_bytes()
    assert statuses(collage.batch([job(["w.jpg", "photos/0.jpg"], "w.jpg")])) == ["failed"]
    assert statuses(collage.batch([job("photos", "w.jpg", seed=4), job("w.jpg", "x.jpg")])) == ["failed", "made"]
    assert Path("w.jpg").read_bytes() == before


@pytest.mark.parametrize(("videos", "per_page", "name"), [(1, 4, "book.jpg"), (6, 1, "book-2.jpg")])
def test_names_that_skipped_videos_would_bring_are_reserved(videos, per_page, name):
    for number in range(videos):
        Path(f"photos/{number}.mp4").write_bytes(VIDEO)
    book = job("photos", "book.jpg", per_page=per_page, overwrite=True)
    with pytest.raises(collage.CollageError, match="both write"):
        collage.batch([book, job("photos", name)])
    shutil.copy("photos/0.jpg", name)
    assert statuses(collage.batch([book, job(name, "other.jpg")])) == ["failed", "made"]
    assert Path(name).read_bytes() == Path("photos/0.jpg").read_bytes()


def test_a_shorter_book_deletes_its_leftover_pages_but_not_another_jobs_photo():
    collage.batch([job("photos", "book.jpg", per_page=1)])
    jobs = [job(["photos/0.jpg", "photos/1.jpg"], "book.jpg", per_page=1), job("book-4.jpg", "book-9.jpg")]
    Path("jobs.jsonl").write_text("\n".join(map(json.dumps, jobs)))
    assert statuses(collage.batch("jobs.jsonl")) == ["made", "made"]
    assert sorted(path.stem for path in Path().glob("*.jpg")) == ["book-1", "book-2", "book-4", "book-9"]


def test_ctrl_c_does_not_wait_for_a_running_job_which_then_leaves_nothing(monkeypatch):
    drafted, released, threads, waits = threading.Event(), threading.Event(), [], []
    encoded_files = saving.encoded_files

    def stall_after_a_page(project, *arguments):
        for data in encoded_files(project, *arguments):
            yield data
            threads.append(threading.current_thread())
            drafted.set()
            waits.append(released.wait(20))

    def interrupt(pool, futures):
        drafted.wait(60)
        raise KeyboardInterrupt

    monkeypatch.setattr(saving, "encoded_files", stall_after_a_page)
    monkeypatch.setattr("collage.apps.batch.pools.LocalPool.first_done", interrupt)
    with pytest.raises(KeyboardInterrupt):
        collage.batch([job("photos", "out/book.jpg", per_page=2)])
    left = os.listdir("out")
    released.set()
    threads[0].join()
    assert waits == [True] and left == os.listdir("out") == []
