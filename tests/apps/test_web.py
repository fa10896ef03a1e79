"""The web app, as a real server in a real browser."""

import io
import tomllib
import zipfile
from pathlib import Path

import httpx
import numpy as np
import psutil
import pytest
from PIL import Image
from playwright.sync_api import expect

import carriers
import collage
from collage.apps.serve import SETTINGS
from collage.apps.web import visitor as visitors
from collage.options import MachineOptions
from scoring.training import datasets
from scoring.training.ratings import read_ratings
from tests.browser import Visit, cell
from tests.pictures import decoded, encoded, mean_difference
from tests.servers import serving

ROOT = Path(__file__).parents[2]
COLOURS = [(220, 30, 30), (30, 200, 30), (30, 30, 220)]


@pytest.fixture
def visit(browser, server):
    yield (visit := Visit(browser, server.url))
    assert not visit.errors and not visit.page.get_by_test_id("stException").count()
    assert all(url.startswith((server.url, "blob:", "data:")) for url in visit.requests)
    visit.page.close()


def file(name, data):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": data}


def swatches():
    return [file(f"{at}.PNG", encoded(Image.new("RGB", (2400, 1800), colour))) for at, colour in enumerate(COLOURS)]


def regions(image):
    """Where each of the colours shows, on a coarse grid."""
    small = np.asarray(Image.fromarray(image).resize((300, 200), Image.Resampling.NEAREST), int)
    return np.array([np.abs(small - colour).max(2) < 40 for colour in COLOURS])


def test_both_start_commands_are_for_this_computer_only(server, tmp_path):
    sections = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text())
    assert {f"{name}.{key}": value for name, keys in sections.items() for key, value in keys.items()} == SETTINGS
    with serving("streamlit", "run", ROOT / "streamlit_app.py", "--server.port", folder=tmp_path) as other:
        for each in server, other:
            links = psutil.Process(each.pid).net_connections()
            assert [link.laddr for link in links if link.status == psutil.CONN_LISTEN] == [("127.0.0.1", each.port)]
            for path in "/", "/api/health":
                answers = [httpx.get(each.url + path, headers={"Host": host}) for host in ("localhost", "a.example")]
                assert [answer.status_code for answer in answers] == [200, 400]


def test_upload_restyle_and_download_what_the_api_makes(visit, folder):
    (folder / "<b>**bad**.jpg").write_text("not a photo")
    Image.open(folder / "1.jpg").save(folder / "4.HEIC")
    visit.upload(files := sorted(folder.iterdir()), cells=5)
    expect(visit.page.get_by_text("<b>**bad**.jpg: not an image")).to_be_visible()
    visit.change(lambda: visit.choose("Size", "Square"))
    visit.choose("Format", "PNG")
    visit.page.wait_for_timeout(500)
    editor = collage.Editor(collage.arrange(files, gap=20))
    editor.resize((2400, 2400))
    assert np.array_equal(downloaded := decoded(visit.download()), editor.project.render().image)
    assert mean_difference(Image.fromarray(downloaded).resize((1600, 1600)), visit.picture()) < 3


def test_swap_divider_undo_save_and_reopen(visit, browser, server):
    visit.upload(swatches(), cells=3)
    first = regions(visit.picture())
    visit.change(lambda: visit.drag(visit.middle(cell(0)), visit.middle(cell(2))))
    swapped = regions(visit.picture())
    assert (swapped != first[::-1]).mean() < 0.002 and first.mean((1, 2)).min() > 0.15

    x, y = visit.middle(".divider.upright")
    visit.change(lambda: visit.drag((x, y - 30), (x + 60, y - 30)))
    moved = regions(visit.picture())
    assert (moved != swapped).any((0, 1)).sum() == pytest.approx(
        300 * 60 / visit.page.locator(".stage").bounding_box()["width"], abs=4
    )
    visit.change(visit.button("Undo").click)
    assert np.array_equal(regions(visit.picture()), swapped)
    visit.change(visit.button("Redo").click)
    assert (regions(decoded(visit.download())) != moved).mean() < 0.005

    other = Visit(browser, server.url, width=390)
    expect(other.page.get_by_role("button", name="Try the samples")).to_be_visible()
    assert not other.page.locator(".cell").count()
    other.upload([file("mine.collage", visit.download("Save project"))], cells=3)
    assert other.picture_url() == visit.picture_url()
    assert other.page.locator(".stage").bounding_box()["width"] == pytest.approx(360, abs=25)
    other.page.close()


def test_the_keyboard_swaps_resizes_removes_and_undoes(visit):
    visit.upload(swatches(), cells=3)
    first = regions(visit.picture())
    visit.page.locator(cell(0)).press("s")
    visit.change(lambda: visit.page.locator(cell(2)).press("Enter"))
    assert (regions(visit.picture()) != first[::-1]).mean() < 0.002
    visit.change(lambda: visit.page.locator(".divider.upright").first.press("ArrowLeft"))
    visit.change(lambda: visit.page.locator(cell(1)).press("Delete"))
    assert regions(visit.picture()).any((1, 2)).tolist() == [True, False, True]
    for _ in range(3):
        visit.change(lambda: visit.page.keyboard.press("Control+z"))
    assert np.array_equal(regions(visit.picture()), first)


def test_edits_in_a_cell_a_remedy_an_alternative_and_an_added_photo(visit):
    page = visit.page
    page.get_by_role("button", name="Try the samples").click()
    page.locator(cell(0)).click()
    visit.change(lambda: page.get_by_label("Zoom").fill("1.3"))
    visit.button("Pan").click()
    x, y = visit.middle(cell(0))
    visit.change(lambda: visit.drag((x, y), (x, y - 200)))
    expect(page.get_by_text("A face is cut")).to_be_visible()
    visit.change(visit.button("Show it whole").click)
    page.locator(cell(1)).click()
    visit.change(lambda: page.locator(".carrier").select_option("seam"))
    visit.button("Keep").click()
    page.locator(cell(2)).click()
    expect(page.locator(cell(2))).to_contain_text("painted")
    visit.change(visit.button("Layout 3").click)
    visit.upload(swatches()[:1], cells=7)
    directions = list(map(collage.Editor(collage.open_project(visit.download("Save project"))).direction, range(3)))
    assert directions[0].uncut and directions[1].carrier == "seam" and directions[2].keep
    assert regions(visit.picture())[0].mean() > 0.03


def test_the_explanation_and_the_lab(visit, photos):
    page = visit.page
    page.get_by_role("button", name="Try the samples").click()
    expect(page.locator(".cell")).to_have_count(6)
    page.get_by_role("link", name="Why this layout").click()
    expect(page.get_by_test_id("stMetric").nth(1)).to_have_text("Faces1")
    page.get_by_role("tab", name="With and without").click()
    expect(page.get_by_test_id("stImage")).to_have_count(1)
    aware = page.get_by_test_id("stImage").locator("img").get_attribute("src")
    page.get_by_text("Use retargetability").click()
    expect(page.get_by_test_id("stImage").locator("img")).not_to_have_attribute("src", aware)

    page.get_by_role("link", name="Method lab").click()
    expect(page.get_by_text("predicted best")).to_have_count(1)
    expect(page.get_by_test_id("stImage")).to_have_count(1 + len(carriers.names()))
    page.locator("input[type=file]").last.set_input_files(file("theirs.png", encoded(photos[0][:, 100:400])))
    expect(page.get_by_test_id("stMetric").first).to_contain_text(
        f"{collage.assess(photos[0], photos[0][:, 100:400]):.2f}"
    )


def test_ratings_export_as_training_reads_them(visit, tmp_path):
    page = visit.page
    page.get_by_role("link", name="Rate").click()
    page.get_by_label("Your name").fill("=1+1")
    page.get_by_text("Poor", exact=True).first.click()
    page.get_by_text("people", exact=True).click()
    visit.button("Save grades").click()
    expect(page.get_by_text("1 grades so far")).to_be_visible()
    page.get_by_role("tab", name="Blind pairs").click()
    visit.button("A is better").click()
    expect(page.get_by_text("1 votes")).to_be_visible()
    page.get_by_role("tab", name="Mark what matters").click()
    unmarked = page.locator(".marker img").get_attribute("src")
    page.locator(".marker").press("Enter")
    expect(page.locator(".marker img")).not_to_have_attribute("src", unmarked)

    zipfile.ZipFile(io.BytesIO(visit.download("Export"))).extractall(tmp_path)
    assert read_ratings(tmp_path / "ratings.csv").mean_grades[0, 0] == 0
    assert '"\'=1+1"' in (tmp_path / "ratings.csv").read_text()
    [sample] = [s for split in ("train", "validation", "test") for s in datasets.load(tmp_path, "ecssd", split)]
    assert sample.objects()[256, 256] == 255 and sample.objects().mean() < 10


def test_a_visitor_is_bounded_and_forgotten(album, monkeypatch):
    visitor = visitors.Visitor(MachineOptions(), collage.Editor(collage.arrange(album)))
    for photos, size in (visitors.MOST_PHOTOS, 0), (1, visitors.MOST_BYTES + 1):
        with pytest.raises(collage.CollageError, match="holds up to"):
            visitor.make_room(photos, size)
    monkeypatch.setitem(visitors.present, "someone", visitor)
    monkeypatch.setattr(visitors, "GRACE", -1)
    visitors.tidy(lambda session: True)
    assert visitor.editor
    visitors.tidy(lambda session: False)
    assert visitor.editor is None
