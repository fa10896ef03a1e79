import csv
import io
import json
import re
import subprocess
import sys

import cv2
import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

import carriers
import collage
from collage.apps.cli import app
from tests.pictures import mean_difference


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_make_draws_what_the_api_draws_and_names_what_it_skips(folder, tmp_path):
    (folder / "notes.jpg").write_text("not a photo")
    result = run("make", folder, "-o", tmp_path / "out.png", "--size", "500x400", "--gap", 4, "--seed", 3)
    assert result.exit_code == 0 and "notes.jpg: not an image" in result.stderr
    assert np.array_equal(Image.open(tmp_path / "out.png"), collage.make(folder, (500, 400), gap=4, seed=3).image)


def test_a_rerun_does_not_take_its_own_output_as_a_photo(folder):
    for _ in range(2):
        assert "4 photos" in run("make", folder, "-o", folder / "out.jpg", "--size", "300x200").stdout


@pytest.mark.parametrize(
    ("output", "message"), [("1.jpg", "input photos"), ("out.doc", "Unknown output type"), ("no/a.jpg", "not exist")]
)
def test_a_bad_destination_is_refused_before_the_work(folder, output, message, analysed):
    result = run("make", folder, "-o", folder / output)
    assert result.exit_code == 1 and message in result.stderr and not analysed


def test_an_empty_folder_is_an_error(tmp_path):
    result = run("make", tmp_path, "-o", tmp_path / "out.jpg")
    assert result.exit_code == 1 and "No usable photo" in result.stderr and not (tmp_path / "out.jpg").exists()


def test_demo_needs_no_input(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "6 photos" in run("demo").stdout and np.asarray(Image.open("demo.jpg")).std() > 40


def test_retarget(folder, tmp_path):
    result = run("retarget", folder / "1.jpg", "-o", tmp_path / "out.jpg", "--size", "200×300", "--carrier", "Seam")
    assert "carrier seam" in result.stdout and Image.open(tmp_path / "out.jpg").size == (200, 300)


def test_score_prints_a_table_or_json(folder):
    records = json.loads(run("score", folder, "--json").stdout)
    assert [record["size"] for record in records[:2]] == [[512, 512], [451, 300]] and len(records[0]["faces"]) == 1
    rows = run("score", folder).stdout.splitlines()[1:]
    assert [float(row.split()[0]) for row in rows] == pytest.approx([r["retargetability"] for r in records], abs=0.006)


@pytest.mark.parametrize(
    ("module", "absent"),
    [
        ("collage.apps.cli", {"numpy", "torch", "streamlit"}),
        ("collage.api", {"numba", "torch", "streamlit", "fastapi", "ortools.sat", "scipy.sparse"}),
        ("scoring.runtime.network", {"collage"}),
        ("carriers", {"collage", "scoring", "torch"}),
    ],
)
def test_imports_go_one_way_and_stay_light(module, absent):
    loaded = subprocess.check_output([sys.executable, "-c", f"import sys, {module}; print(*sys.modules)"], text=True)
    assert module in loaded.split() and not absent & set(loaded.split())


def test_a_command_loads_its_compiled_loops_without_the_compiler(folder, tmp_path):
    script = "import sys; from collage.apps.cli import app; app(standalone_mode=False); print(*sys.modules)"
    command = [sys.executable, "-c", script, "make", folder, "-o", tmp_path / "out.jpg", "--no-cache"]
    *_, loaded = (subprocess.check_output(command, text=True).split() for _ in range(2))
    assert "numba" in loaded and "numba.np.arraymath" not in loaded


def test_retarget_takes_masks_and_settings(folder, tmp_path):
    mask, output = Image.new("L", (256, 256)), tmp_path / "out.png"
    mask.paste(255, (200, 60, 256, 200))
    mask.save(tmp_path / "mask.png")
    start = "retarget", folder / "0.jpg", "-o", output, "--size", "200x512", "--carrier"
    run(*start, "crop", "--protect", tmp_path / "mask.png")
    assert np.array_equal(Image.open(output), np.asarray(Image.open(folder / "0.jpg"))[:, 312:])
    run(*start, "pad", "--fill", "#0A0")
    assert Image.open(output).getpixel((0, 0)) == (0, 170, 0)
    for setting, message in (["pad", "--fill", "blurple"], "blurple"), (["crop", "--exact"], "no setting 'exact'"):
        result = run(*start, *setting)
        assert result.exit_code == 1 and message in result.stderr


def test_the_help_names_every_carrier():
    assert all(name in run("retarget", "--help").stdout for name in carriers.names())


def test_compare_shows_every_carrier(folder, tmp_path):
    result = run("compare", folder / "1.jpg", "--size", "200x300", "-o", tmp_path / "sheet.png")
    assert re.findall(r"(\w+) \(\d+ ms", result.stdout) == ["auto", *carriers.names()]
    assert result.stdout.count("winner") == result.stdout.count("predicted") == 1
    sheet = np.asarray(Image.open(tmp_path / "sheet.png"))
    for carrier in "crop", "sns":
        tile = collage.retarget(folder / "1.jpg", (200, 300), carrier).image
        assert cv2.matchTemplate(sheet, tile, cv2.TM_SQDIFF_NORMED).min() < 1e-4


def test_compare_takes_a_folder_and_some_carriers_and_sums_them_up(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (folder / "broken.jpg").write_bytes(b"no photo")
    arguments = "compare", folder, "--size", "700x900", "--carrier", "Scale, crop", "--carrier", "pad"
    found = json.loads(run(*arguments, "--json", "--results", "full").stdout)
    assert len(found["skipped"]) == 1 and not list(tmp_path.glob("compare*"))
    for photo in found["photos"]:
        qualities = {result["carrier"]: result["quality"] for result in photo["results"]}
        assert list(qualities) == ["scale", "crop", "pad"] and photo["winner"] == max(qualities, key=qualities.get)
        assert photo["predicted"] == collage.retarget(photo["photo"], (700, 900), "select").carrier
    crops = [photo["results"][1]["quality"] for photo in found["photos"]]
    [summary] = [row for row in found["summary"] if row["carrier"] == "crop"]
    assert summary["quality"] == pytest.approx(np.mean(crops), abs=1e-4)
    written = np.asarray(Image.open(tmp_path / "full" / "2-1-crop.png"))
    assert np.array_equal(written, collage.retarget(folder / "1.jpg", (700, 900), "crop").image)
    rows = list(csv.DictReader(io.StringIO(run(*arguments, "--csv", "-o", "sheet.jpg").stdout)))
    assert len(rows) == 3 * len(crops) + 3 and len(list(tmp_path.glob("sheet-*.jpg"))) == len(crops)
    assert sum(float(row["winner"]) for row in rows[-3:]) == pytest.approx(1, abs=1e-3)
    assert "Unknown carrier 'crap'" in run("compare", folder, "--size", "70x90", "--carrier", "crap").stderr


def test_assess_scores_each_result(folder, tmp_path):
    source = Image.open(folder / "0.jpg")
    source.crop((100, 0, 356, 512)).save(tmp_path / "a.jpg")
    source.resize((256, 512)).save(tmp_path / "b.jpg")
    results = tmp_path / "a.jpg", tmp_path / "b.jpg"
    cropped, squeezed = json.loads(run("assess", folder / "0.jpg", *results, "--json").stdout)
    assert cropped["quality"] == pytest.approx(collage.assess(source, results[0]), abs=1e-3)
    assert cropped["quality"] > squeezed["quality"] and cropped["lost"] > squeezed["lost"]
    assert "gone.jpg" in run("assess", folder / "0.jpg", tmp_path / "gone.jpg").stderr


def test_score_prints_csv_that_cannot_become_a_formula(folder, monkeypatch):
    monkeypatch.chdir(folder)
    (folder / "0.jpg").rename('=1+1,"x".jpg')
    [row] = csv.DictReader(io.StringIO(run("score", '=1+1,"x".jpg', "--csv").stdout))
    assert row["photo"] == './=1+1,"x".jpg' and row["faces"] == "1" and float(row["people"]) > 0.5


def test_score_lists_testable_photos_and_draws_their_maps(folder, tmp_path, photos):
    Image.fromarray(np.hstack([photos[0][:, 130:], photos[0][:, :320]])).save(folder / "two.jpg")
    hard = [r["photo"] for r in json.loads(run("score", folder, "--json").stdout) if r["retargetability"] <= 0.75]
    listed = json.loads(run("score", folder, "--json", "--testable", "--maps", tmp_path / "maps").stdout)
    assert [record["photo"] for record in listed] == hard and 0 < len(hard) < 5
    sheets = sorted((tmp_path / "maps").iterdir())
    assert len(sheets) == len(hard) and sheets[-1].name.endswith("two-maps.jpg") and Image.open(sheets[0]).width > 1000


def test_make_takes_directions_and_render_draws_its_plan_at_any_size(folder, tmp_path):
    (tmp_path / "mine.txt").write_text("a a b\nc d d")
    options = ["--layout", tmp_path / "mine.txt", "--pin", "3.JPG=2", "--zoom", "0.jpg=2", "--pan", "0.jpg=0.4,0.2"]
    run("make", folder, "-o", tmp_path / "a.png", "--size", "600x400", *options, "--save-plan", tmp_path / "plan.json")
    directions = {3: {"cell": 2}, 0: {"zoom": 2, "pan": (0.4, 0.2)}}
    expected = collage.make(folder, (600, 400), template="a a b/c d d", directions=directions)
    assert np.array_equal(Image.open(tmp_path / "a.png"), expected.image) and expected.cells[3].box == (
        400,
        0,
        200,
        200,
    )
    run("render", tmp_path / "plan.json", "-o", tmp_path / "b.png", "--size", "1200x800")
    assert mean_difference(Image.open(tmp_path / "b.png").reduce(2), expected.image) < 3
    run("render", tmp_path / "plan.json", "--lock", "1.jpg", "--shuffle", "--save-plan", tmp_path / "next.json")
    assert collage.open_project(tmp_path / "next.json").render().cells[1].box == expected.cells[1].box


def test_make_writes_pages_or_alternatives_and_says_what_it_left_out(folder):
    for _ in range(2):
        result = run("make", folder, "-o", folder / "book.jpg", "--size", "300x200", "--pick", 3, "--per-page", 2)
        assert (
            "3 photos on 2 pages" in result.stdout
            and result.stderr.count("Left out") == 1
            and "Skipped" not in result.stderr
        )
    run("make", folder, "-o", folder / "try.png", "--size", "300x200", "--alternatives", 2)
    assert mean_difference(Image.open(folder / "try-1.png"), Image.open(folder / "try-2.png")) > 10
