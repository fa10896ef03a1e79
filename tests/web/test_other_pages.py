"""Why this layout, the method lab, and Rate."""

import csv
import io
import zipfile

import numpy as np
from PIL import Image
from playwright.sync_api import expect

import carriers
import collage
from collage.lab.explaining import reason_for
from scoring.training import datasets
from scoring.training.ratings import read_ratings
from scoring.vocabulary import ATTRIBUTES
from tests.pictures import decoded, encoded
from tests.web.conftest import file


def pick(visit, label, option):
    visit.page.get_by_role("combobox", name=label).click()
    visit.page.get_by_role("option", name=option).first.click()


def test_a_reason_follows_from_the_cell(album):
    def reason(size, **direction):
        project = collage.arrange(album[:1], size=size, directions={0: direction})
        return reason_for(project.planned(project.pages[0]), project.pages[0].photo_items[0])

    assert "keeps its" in reason((300, 300)) and reason((300, 300)).endswith("all of it shows.")
    assert "narrower cell" in reason((200, 300)) and "33% of its area is cropped" in reason((200, 300), carrier="crop")
    assert reason((200, 300), uncut=True).startswith("You asked to see all of it; a soft fill")


def test_why_has_a_sentence_for_each_photo_of_every_page_and_both_fillings(visit):
    page = visit.page
    visit.button("Try the samples").click()
    expect(page.locator(".cell")).to_have_count(6)
    visit.go("Why this layout")
    expect(page.locator(".reason")).to_have_count(6)
    expect(page.get_by_text("Matters most")).to_be_visible()
    page.get_by_role("tab", name="In detail").click()
    expect(page.get_by_text("Bears reshaping")).to_be_visible()
    page.get_by_role("tab", name="Two fillings").click()
    expect(page.get_by_text("Harm to the average photo")).to_have_count(2)
    visit.go("Collage")
    visit.change(visit.button("Book").click)
    book = visit.project()
    visit.go("Why this layout")
    expect(page.locator(".reason")).to_contain_text("It is on the cover")
    pick(visit, "Page", "Page 1")
    expect(page.locator(".reason").first).to_contain_text(book.photos[book.pages[1].photo_items[0].photo_id].name)


def test_the_lab_remembers_and_downloads_at_full_size(visit, photos):
    page, large = visit.page, Image.fromarray(photos[2]).resize((1500, 1000))
    visit.go("Method lab")
    expect(page.get_by_text("Download the sheet")).to_be_visible()
    expect(page.get_by_test_id("stImage")).to_have_count(3 + len(carriers.names()))  # the source, its map and auto
    expect(page.get_by_text("It chooses among crop, aad")).to_be_visible()
    visit.upload([file("mine.png", encoded(large))], to="Or upload a photo")
    expect(visit.button("Discard my uploads")).to_be_visible()
    expect(page.locator("[data-test-script-state=notRunning]")).to_have_count(1)
    pick(visit, "New shape", "1:2")
    expect(page.get_by_test_id("stImage").locator("img").last).to_have_js_property("naturalWidth", 214)
    page.reload()
    assert decoded(visit.download("Download seam at full size", "link")).shape == (1000, 500, 3)
    assert decoded(visit.download("Download the sheet", "link")).shape[1] > 800
    theirs = np.asarray(large)[:, 300:1000]
    visit.upload([file("theirs.png", encoded(theirs))], to="Upload a retargeted version of this photo")
    expect(page.get_by_test_id("stMetric").first).to_contain_text(f"{collage.assess(large, theirs):.2f}")


def rate(visit, folder):
    visit.go("Rate")
    expect(visit.field("Your name")).to_be_enabled()
    visit.upload(sorted(folder.iterdir()))
    expect(visit.field("Photo").locator("option")).to_have_count(4)
    visit.choose("Photo", visit.field("Photo").locator("option", has_text="0.jpg").inner_text())
    visit.settle()


def exported(visit, folder):
    zipfile.ZipFile(io.BytesIO(visit.download("Export"))).extractall(folder)
    return [list(csv.DictReader((folder / name).read_text().splitlines())) for name in ("ratings.csv", "pairs.csv")]


def pressed(visit, name, state=True):
    expect(visit.button(name)).to_have_attribute("aria-pressed", str(state).lower())


def mark(visit, x, y):
    visit.button("Mark what matters").click()
    expect(visit.page.locator(".marker img")).to_have_js_property("naturalWidth", 512)
    visit.page.locator(".marker img").click(position={"x": x, "y": y})
    visit.button("Grade").click()


def test_two_raters_with_a_page_change_between(visit, folder, tmp_path):
    rate(visit, folder)
    visit.field("Your name").fill("Ann")
    for name in "Result 1: poor", "People", "Result 2: good":
        visit.button(name).click()
    mark(visit, 100, 100)
    visit.go("Collage")
    expect(visit.button("Try the samples")).to_be_visible()
    visit.go("Rate")
    expect(visit.field("Your name")).to_have_value("Ann")
    pressed(visit, "Result 1: poor")
    visit.field("Your name").fill("=Ben")
    pressed(visit, "People", False)
    pressed(visit, "Result 1: poor", False)
    visit.button("Result 1: good").click()
    mark(visit, 400, 400)
    visit.field("Your name").fill(" ann")
    pressed(visit, "People")
    for name in "Result 1: acceptable", "Result 3: poor", "Undo":
        visit.button(name).click()
    visit.page.reload()
    grades, _ = exported(visit, out := tmp_path / "out")
    assert [tuple(row.values()) for row in grades] == [
        ("Ann", "images/0.jpg", "crop", "acceptable", "people", "0.jpg"),
        ("Ann", "images/0.jpg", "aad", "good", "people", "0.jpg"),
        ("'=Ben", "images/0.jpg", "crop", "good", "none", "0.jpg"),
    ]
    ratings = read_ratings(out / "ratings.csv")
    assert ratings.grades[0, :, 0].tolist() == [0.5, 1] and ratings.ticks[
        0, :, ATTRIBUTES.index("people")
    ].tolist() == [1, 0]
    ann, ben = (np.asarray(Image.open(out / "marks" / name / "0.png")) for name in ("Ann", "_Ben"))
    assert (ann[100, 100], ann[400, 400], ben[100, 100], ben[400, 400]) == (255, 0, 0, 255)
    [sample] = [s for split in ("train", "validation", "test") for s in datasets.load(out, "ecssd", split)]
    assert sample.objects()[100, 100] == 128


def test_a_double_click_votes_once_and_the_tally_waits(visit, folder, tmp_path):
    rate(visit, folder)
    visit.button("Blind pairs").click()
    for count, delay in enumerate((0, 120), 1):  # before the server has answered, and after
        visit.button("A is better").dblclick(delay=delay)
        expect(visit.page.get_by_text(f"{count} vote")).to_be_visible()
    visit.button("No difference").click()
    expect(visit.page.get_by_text("3 votes")).to_be_visible()
    assert not set(visit.page.locator(".rate").inner_text().split()) & set(carriers.names())
    _, pairs = exported(visit, tmp_path / "out")
    assert [(bool(row["winner"]), bool(row["tied"])) for row in pairs] == [(True, False), (True, False), (False, True)]
    visit.button("Results").click()
    expect(visit.page.locator(".tally")).to_contain_text(pairs[0]["winner"])
