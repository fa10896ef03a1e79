"""Books, fonts, profiles and warnings through every front end."""

import json
import subprocess
import sys

import httpx
import numpy as np
import pymupdf_fonts
import pytest
from PIL import Image

import collage
from collage.apps.web import state
from tests.pdfs import cmyk_profile, pages_of, words_on


def run(*words):
    return subprocess.run([sys.executable, "-m", "collage", *map(str, words)], capture_output=True, text=True)


def kinds(result):
    return {(warning.kind, warning.photo) for warning in result.warnings}


def test_each_kind_of_warning_and_none_for_a_sound_collage(photos):
    assert not collage.make(photos, (600, 400)).warnings
    assert kinds(collage.make([photos[2]], (1190, 793))) == set()
    assert kinds(collage.make([photos[2]], (1230, 820))) == {("resolution", 0)}
    assert kinds(collage.make([photos[2]], (1230, 820), dpi=600)) == set()
    assert kinds(collage.make([photos[0]], (200, 200), directions={0: {"zoom": 2, "pan": (0.5, 0.5)}})) == {("head", 0)}
    assert kinds(collage.make([photos[2]], (200, 300), directions={0: {"uncut": True}})) == {("fill", 0)}
    assert kinds(collage.make([photos[2], photos[3], photos[2][2:, 2:]], (600, 300))) == {("twins", 2)}
    assert kinds(collage.make([photos[2]], (300, 200), order="time")) == {("date", 0)}
    assert not any(
        kind == "twins" for kind, _ in kinds(collage.make(photos[:2], (400, 300), shape="ring", repeat=True))
    )


def test_a_preview_warns_of_the_print_and_another_size_of_itself(photos):
    project = collage.arrange([photos[2]], size=(1800, 1200))
    assert project.preview(300).warnings == project.warnings and "100 ppi" in str(project.warnings[0])
    assert not project.render((600, 400)).warnings


def test_every_front_end_gives_the_same_warnings(folder, tmp_path, server):
    options = {"size": "2400x1600", "order": "time", "title": "A\u0378"}
    project = collage.arrange(folder, **options)
    expected = list(map(str, project.warnings))
    assert {warning.kind for warning in project.warnings} >= {"resolution", "date", "letter"}
    done = run("make", folder, "-o", tmp_path / "a.jpg", *(f"--{name}={value}" for name, value in options.items()))
    assert done.returncode == 0 and all(line.replace("\u0378", "\\u0378") in done.stderr for line in expected)
    job = {"photos": [folder], "output": tmp_path / "b.jpg", **options}
    assert [result.warnings for _ in range(2) for result in collage.batch([job])] == [expected] * 2
    files = [("photos", (str(path), path.read_bytes())) for path in sorted(folder.iterdir())]
    answer = httpx.post(f"{server.url}/api/collages", data=options, files=files, timeout=120)
    assert sorted(record["message"] for record in json.loads(answer.headers["X-Warnings"])) == sorted(expected)
    sheet = state._sheet(collage.Editor(project), "")
    shown = [*sheet["warnings"], *(line for cell in sheet["cells"] for line in cell["warnings"])]
    assert sorted(shown) == sorted(map(state.in_plain_words, expected))


def test_a_book_on_the_command_line_and_its_plan_for_a_press(folder, tmp_path):
    (tmp_path / "press.icc").write_bytes(cmyk_profile())
    words = ["--book", "--pages", 3, "--size", "6x4in", "--dpi", 100, "--title", "Two\nlines", "--cover", "2.jpg"]
    words += ["--page-break", "3.jpg", "--text", "2:0.1,0.1,0.5,0.2=The end", "--save-plan", tmp_path / "plan.json"]
    done = run("make", folder, "-o", tmp_path / "book.pdf", *words)
    assert "4 photos on 3 pages" in done.stdout, done.stderr
    done = run(
        "render",
        tmp_path / "plan.json",
        "-o",
        tmp_path / "book.pdf",
        "--crop-marks",
        "--profile",
        tmp_path / "press.icc",
    )
    cover, _, last = pages_of(tmp_path / "book.pdf")
    assert words_on(cover) == "Two lines" and "The end" in words_on(last), done.stderr
    assert cover.get_width() > 6 * 72 and b"DeviceCMYK" in (tmp_path / "book.pdf").read_bytes()


def test_a_book_over_http_with_a_font_and_a_profile(folder, server):
    files = [("photos", (path.name, path.read_bytes())) for path in sorted(folder.iterdir())]
    own = [("font", ("a.ttf", pymupdf_fonts.myfont("spacemo"))), ("profile", ("p.icc", cmyk_profile()))]
    data = {"book": "true", "size": "A6", "dpi": "72", "title": "Ours", "format": "pdf", "texts": '[{"text": "Free"}]'}
    answer = httpx.post(f"{server.url}/api/collages", data=data, files=files + own, timeout=120)
    assert answer.status_code == 200, answer.text
    cover = pages_of(answer.content)[0]
    assert sorted(words_on(cover).split()) == ["Free", "Ours"] and cover.get_width() == pytest.approx(297.64, abs=0.01)
    assert b"SpaceMono" in answer.content and b"DeviceCMYK" in answer.content
    plan = httpx.post(f"{server.url}/api/collages", data=data | {"result": "plan"}, files=files, timeout=120).json()
    assert plan["design"]["gap"] > 0 and plan["design"]["order"] == "time"
    for name in "font", "profile":  # a client cannot name a file of the server's
        assert httpx.post(f"{server.url}/api/collages", data={name: __file__}, files=files).status_code == 422


def test_a_batch_makes_a_books_pages_and_follows_its_font(folder, tmp_path):
    job = {
        "photos": [folder],
        "output": "out/book.png",
        "book": "TRUE",
        "size": "300x200",
        "font": "f.ttf",
        "title": "Hi",
    }
    (jobs := tmp_path / "jobs.jsonl").write_text(json.dumps(job, default=str))
    covers = []
    for font, status in ("spacemo", "made"), (None, "unchanged"), ("ubuntu", "made"):
        if font:
            (tmp_path / "f.ttf").write_bytes(pymupdf_fonts.myfont(font))
        [result] = collage.batch(jobs)
        assert result.status == status and len(result.files) > 1, result
        covers.append(np.array(Image.open(result.files[0])))
    assert not np.array_equal(covers[0], covers[2])
