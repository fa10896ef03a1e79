"""The collage page, as a real server in a real browser."""

import base64
import tomllib
from pathlib import Path

import httpx
import numpy as np
import psutil
import pytest
from PIL import Image
from playwright.sync_api import expect

import collage
from collage.apps.serve import SETTINGS
from tests.browser import cell
from tests.pdfs import pages_of, words_on
from tests.pictures import decoded, encoded, mean_difference
from tests.servers import serving
from tests.web.conftest import file, hold, regions, swatches, tints

ROOT = Path(__file__).parents[2]


def flattened(table, prefix=""):
    for name, value in table.items():
        yield from flattened(value, f"{prefix}{name}.") if isinstance(value, dict) else [(prefix + name, value)]


def test_both_start_commands_are_for_this_computer_only(server, tmp_path):
    assert dict(flattened(tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text()))) == SETTINGS
    with serving("streamlit", "run", ROOT / "streamlit_app.py", "--server.port", folder=tmp_path) as other:
        for each in server, other:
            links = psutil.Process(each.pid).net_connections()
            assert [link.laddr for link in links if link.status == psutil.CONN_LISTEN] == [("127.0.0.1", each.port)]
            for path in "/", "/api/health", "/studio/static/board.js":
                answers = [httpx.get(each.url + path, headers={"Host": host}) for host in ("localhost", "a.example")]
                assert [answer.status_code for answer in answers] == [200, 400]


def test_upload_restyle_and_download_what_the_api_makes(visit, folder):
    (folder / "<b>**bad**.jpg").write_text("not a photo")
    Image.open(folder / "1.jpg").save(folder / "4.HEIC")
    visit.upload(files := sorted(folder.iterdir()), cells=5)
    expect(visit.page.get_by_text("Left out <b>**bad**.jpg: not an image")).to_be_in_viewport(ratio=1)
    visit.change(lambda: visit.choose("Size", "Square"))
    visit.choose("Format", "PNG")
    editor = collage.Editor(collage.arrange(files, gap=20))
    editor.resize((2400, 2400))
    assert np.array_equal(downloaded := decoded(visit.download()), editor.project.render().image)
    shown = visit.picture()
    assert mean_difference(editor.project.preview(len(shown)).image, shown) < 3  # a JPEG's error
    assert mean_difference(Image.fromarray(downloaded).resize(shown.shape[1::-1]), shown) < 5
    expect(visit.page.get_by_text("Before you print")).to_be_in_viewport()


def test_a_size_chosen_while_a_shuffle_is_in_flight_is_one_more_step(visit):
    visit.upload(swatches(), cells=3)
    first, release = visit.picture_url(), hold(visit, "**/actions")
    visit.button("Shuffle").click()
    visit.choose("Size", "Square")
    release()
    assert decoded(visit.download()).shape == (2400, 2400, 3)
    expect(visit.field("Exact size")).to_have_value("2400 × 2400")
    for _ in range(2):
        visit.change(visit.button("Undo").click)
    assert visit.picture_url() == first
    expect(visit.button("Undo")).to_be_disabled()
    expect(visit.field("Size")).to_have_value("3600x2400")


def test_a_title_that_was_just_typed_is_in_the_download(visit):
    visit.upload(swatches(), cells=3)
    visit.choose("Format", "PDF")
    visit.button("Text").click()
    visit.field("Title").press_sequentially("Just typed")
    with visit.page.expect_download() as download:
        visit.button("Download").dispatch_event("click")  # as in Safari, where a button takes no focus
    assert words_on(pages_of(download.value.path().read_bytes())[0]) == "Just typed"


def test_another_page_just_after_an_edit(visit):
    visit.upload(swatches(), cells=3)
    release = hold(visit, "**/actions")
    visit.page.locator(cell(1)).press("Delete")
    visit.go("Rate")
    expect(visit.field("Your name")).to_be_visible()
    release()
    visit.go("Collage")
    expect(visit.page.locator(".cell")).to_have_count(2)


def test_swap_divider_undo_and_redo(visit):
    visit.upload(swatches(), cells=3)
    first = regions(visit.picture())
    visit.change(lambda: visit.drag(visit.middle(cell(0)), visit.middle(cell(2))))
    swapped = regions(visit.picture())
    assert (swapped != first[::-1]).mean() < 0.002 and first.mean((1, 2)).min() > 0.15
    x, y = visit.middle(".divider.upright")
    visit.change(lambda: visit.drag((x, y - 30), (x + 60, y - 30)))
    moved, width = regions(visit.picture()), visit.page.locator(".stage").bounding_box()["width"]
    assert (moved != swapped).any((0, 1)).sum() == pytest.approx(300 * 60 / width, abs=4)
    visit.change(visit.button("Undo").click)
    assert np.array_equal(regions(visit.picture()), swapped)
    visit.change(visit.button("Redo").click)
    assert (regions(decoded(visit.download())) != moved).mean() < 0.005


def test_a_drag_follows_the_pointer_without_the_server(visit):
    visit.upload(swatches(), cells=3)
    release, (x, y) = hold(visit, "**/actions"), visit.middle(cell(0))
    visit.button("Pan").click()
    visit.drag((x, y), (x + 40, y + 25))
    assert visit.middle(".ghost") == pytest.approx((x + 40, y + 25), abs=2)
    release()
    expect(visit.page.locator(".ghost")).to_have_count(0)


def test_quick_arrow_keys_all_move_one_divider_past_another(visit):
    project = collage.arrange([each["buffer"] for each in tints(4)], size=(1000, 600), layout="grid")
    page = project.pages[0].with_layout("auto")
    tiles = np.array([(0, 0, 0.45, 0.5), (0.45, 0, 1, 0.5), (0, 0.5, 0.52, 1), (0.52, 0.5, 1, 1)])
    visit.upload([file("a.collage", project.with_pages(page.on_tiles(tiles, project.design)).bundle())], cells=4)
    visit.page.locator('[data-key~="divider-0-1"]').focus()
    for presses in 6, 3:  # the second burst comes after the two have passed each other
        for _ in range(presses):
            visit.page.keyboard.press("ArrowRight")
        visit.settle()
    tiles = visit.project().pages[0].tiles
    assert (tiles[1][0], tiles[3][0]) == pytest.approx((0.45 + 9 * 0.02, 0.52))


def test_the_keyboard_swaps_removes_once_and_undoes(visit):
    visit.upload(swatches(), cells=3)
    first = regions(visit.picture())
    visit.page.locator(cell(0)).press("s")
    visit.change(lambda: visit.page.locator(cell(2)).press("Enter"))
    assert (regions(visit.picture()) != first[::-1]).mean() < 0.002
    visit.page.locator(cell(1)).focus()
    for _ in range(8):
        visit.page.keyboard.down("Delete")
        visit.page.wait_for_timeout(80)
    visit.page.keyboard.up("Delete")
    assert regions(visit.picture()).any((1, 2)).tolist() == [True, False, True]
    for _ in range(2):
        visit.change(lambda: visit.page.keyboard.press("Control+z"))
    assert np.array_equal(regions(visit.picture()), first)


def test_edits_in_a_cell_a_remedy_paint_and_an_alternative(visit):
    page = visit.page
    visit.button("Try the samples").click()
    page.locator(cell(0)).click()
    visit.change(lambda: visit.field("Zoom").fill("1.3"))
    visit.button("Pan").click()
    x, y = visit.middle(cell(0))
    visit.change(lambda: visit.drag((x, y), (x, y - 200)))
    expect(page.get_by_text("A head in astronaut.png is cut")).to_be_visible()
    visit.change(visit.button("Show it whole").click)
    page.locator(cell(1)).click()
    visit.change(lambda: visit.choose("Fitted by", "seam"))
    visit.button("Keep").click()
    for item in 2, 3:
        page.locator(cell(item)).click()
        expect(page.locator(".items .dab")).to_have_count(item - 1)
    assert visit.middle(".items .dab >> nth=0") == pytest.approx(visit.middle(cell(2)), abs=30)
    visit.button("Erase").click()
    page.mouse.click(*visit.middle(".items .dab >> nth=1"))
    expect(page.locator(".items .dab")).to_have_count(1)
    visit.button("Layout").click()
    visit.button("Show other layouts").click()
    visit.change(visit.button("Layout 3").click)
    directions = list(map(collage.Editor(visit.project()).direction, range(4)))
    assert directions[0].uncut and directions[1].carrier == "seam" and directions[2].keep and not directions[3].keep


def test_own_photos_replace_the_samples_and_their_canvas(visit):
    visit.button("Try the samples").click()
    expect(visit.page.locator(".cell")).to_have_count(6)
    visit.upload(swatches(), cells=3)
    assert decoded(visit.download()).shape == (2400, 3600, 3)


def test_each_kind_is_shown_on_the_visitors_photos_and_can_be_chosen(visit):
    visit.upload(swatches() + tints(3), cells=6)
    for kind in "Grid", "Pile", "Blend", "Book", "Mosaic", "Shape":
        thumbnail = visit.button(kind).locator("img")
        expect(thumbnail).to_have_js_property("naturalHeight", 200)
        assert regions(decoded(visit.context.request.get(visit.url + thumbnail.get_attribute("src")).body())).any()
        visit.change(visit.button(kind).click)
        expect(visit.button(kind)).to_have_attribute("aria-pressed", "true")
    visit.change(visit.button("Circle").click)
    visit.field("Letters or digits").fill("WWWW 2026")
    visit.field("Letters or digits").press("Enter")
    assert "Add some." in visit.page.get_by_text("This shape needs at least").inner_text()
    silhouette = np.pad(np.zeros((50, 80), np.uint8), 10, constant_values=255)
    visit.change(lambda: visit.upload([file("s.png", encoded(silhouette))], to="Upload a silhouette"))
    visit.button("Style").click()
    visit.change(visit.button("Noir").click)
    visit.change(lambda: visit.upload(tints(1, 20), to="A logo"))
    project = visit.project()
    assert project.design.shape.startswith("POLYGON") and project.design.tone == "mono" and project.logo
    assert len(project.pages) == 1 and not project.design.title


def test_prints_and_text_move_turn_and_resize(visit):
    visit.upload(swatches(), cells=3)
    visit.change(visit.button("Pile").click)
    visit.button("Text").click()
    visit.change(visit.button("Add text").click)
    visit.change(lambda: visit.field("Words").fill("Hello"))
    start = visit.project().pages[0]
    stage = visit.page.locator(".stage").bounding_box()
    for item in start.text_items[0], start.photo_items[-1]:
        x, y = np.array(item.placement.middle) * stage["width"] / 3600 + (stage["x"], stage["y"])
        to = (x, stage["y"] + 30) if item.kind == "text" else (x + 30, y)
        visit.change(lambda: visit.drag((x, y), to))  # noqa: B023
        visit.settle()
        middle = np.array(visit.middle(".frame"))
        assert middle == pytest.approx(to, abs=3)
        corner = np.array(visit.middle(".handle.size"))
        visit.change(lambda: visit.drag(corner, middle + 0.5 * (corner - middle)))  # noqa: B023
        visit.settle()
        top = np.array(visit.middle(".handle.turn")) - middle
        visit.change(lambda: visit.drag(middle + top, middle + np.array([-top[1], top[0]])))  # noqa: B023
        [now] = [each for each in visit.project().pages[0].items if each.id == item.id]
        assert now.placement.box[2] == pytest.approx(item.placement.box[2] / 2, rel=0.05)
        assert now.placement.angle == pytest.approx(item.placement.angle + 90, abs=4)
    assert visit.project().pages[0].text_items[0].text == "Hello"


def test_a_book_is_edited_in_spreads(visit):
    visit.upload(tints(14), cells=14)
    visit.change(visit.button("Book").click)
    visit.change(visit.button("Page 2").click)
    visit.settle()
    expect(visit.page.locator(".stage")).to_have_count(2)
    before = visit.project().pages
    left, right = before[2].photo_items[0], before[3].photo_items[0]
    visit.change(lambda: visit.drag(visit.middle(cell(left.id)), visit.middle(cell(right.id))))
    visit.settle()
    visit.drag(visit.middle(cell(left.id)), visit.middle(f'.leaf[data-page="{before[1].id}"]'))
    visit.button("Page 1").click()
    expect(visit.page.locator(".stage")).to_have_count(1)
    visit.settle()
    expect(visit.page.locator(cell(left.id))).to_be_visible()
    visit.button("Layout").click()
    visit.change(lambda: visit.field("Heading").fill("Spring"))
    after = visit.project()
    assert [after.find(item.photo_id)[0].id for item in (left, right)] == [before[1].id, before[2].id]
    assert words_on(pages_of(visit.download())[1]) == "Spring 1"


DROP = """async (target, files) => {
  const dataTransfer = new DataTransfer();
  for (const [name, data] of files)
    dataTransfer.items.add(new File([Uint8Array.from(atob(data), (letter) => letter.charCodeAt())], name));
  target.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, composed: true, cancelable: true }));
}"""


def test_replace_drop_and_keep_the_best(visit):
    def drop(files, selector):
        visit.page.locator(selector).evaluate(
            DROP, [[each["name"], base64.b64encode(each["buffer"]).decode()] for each in files]
        )

    visit.upload(tints(3), cells=3)
    red, green, blue = swatches()
    visit.page.locator(cell(0)).click()
    visit.change(lambda: visit.upload([red], to="Replace"))
    visit.page.locator(cell(1)).click()
    visit.change(lambda: drop([green], cell(1)))
    expect(visit.page.locator(".cell")).to_have_count(3)
    visit.change(lambda: drop([blue], cell(2)))
    assert [photo.name for photo in visit.project().photos.values()] == ["t2.png", "0.PNG", "1.PNG", "2.PNG"]
    visit.button("Layout").click()
    visit.field("How many photos to keep").fill("2")
    visit.button("Keep the best").click()
    expect(visit.page.locator(".cell")).to_have_count(2)
