"""Nothing is lost, and nobody else sees it."""

import os
import time
from pathlib import Path

import httpx
import numpy as np
import pytest
from playwright.sync_api import expect

import collage
from collage.apps.web import cookie, store
from tests.browser import Visit, cell
from tests.pictures import encoded
from tests.servers import free_port, serving
from tests.web.conftest import file, hold, swatches, tints


def edited(visit):
    """Return the addresses of a collage's picture before and after an edit."""
    visit.upload(swatches(), cells=3)
    first = visit.picture_url()
    visit.change(visit.button("Shuffle").click)
    return first, visit.picture_url()


def locker_of(visit):
    [value] = [each["value"] for each in visit.context.cookies() if each["name"] == cookie.NAME]
    return store.Store().locker_of(value)


def test_a_reload_back_and_a_new_tab_find_the_work_and_its_undo(visit):
    first, second = edited(visit)
    visit.page.reload()
    assert visit.picture_url() == second
    visit.page.goto(f"{visit.url}/api/health")
    visit.page.go_back()
    assert visit.picture_url() == second
    visit.page = visit.new_tab()
    expect(visit.page.get_by_text("Your collages")).to_be_visible()
    visit.button("Open 0.PNG, 1.PNG").click()
    visit.change(visit.button("Undo").click)
    assert visit.picture_url() == first


def test_an_edit_that_was_not_sent_outlives_a_reload(visit):
    visit.upload(swatches(), cells=3)
    visit.page.route("**/actions", lambda route: route.abort())
    visit.page.locator(cell(0)).press("Delete")
    expect(visit.page.get_by_text("cannot be reached")).to_be_in_viewport()
    visit.page.goto(f"{visit.url}/api/health")
    visit.page.unroute("**/actions")
    visit.page.goto(visit.url)
    expect(visit.page.locator(".cell")).to_have_count(2)


def test_a_restart_of_the_server(browser, tmp_path):
    start = {"folder": tmp_path, "port": free_port(), "COLLAGE_DATA_DIR": str(tmp_path / "data")}
    with serving("collage", "serve", "--port", **start) as server:
        first, _ = edited(visit := Visit(browser, server.url))
        shown = visit.picture()
    visit.page.locator(cell(0)).dispatch_event("keydown", {"key": "l"})  # while the server is down
    with serving("collage", "serve", "--port", **start):
        expect(visit.page.locator(cell(0))).to_contain_text("locked")
        visit.page.reload()
        assert np.array_equal(visit.picture(), shown)
        for _ in range(2):
            visit.change(visit.button("Undo").click)
        assert visit.picture_url() == first
    visit.close()


@pytest.mark.parametrize("meanwhile", ["a setting", "more photos", "another page"])
def test_photos_arrive_whatever_is_done_while_they_are_scored(visit, meanwhile):
    visit.upload(tints(5), cells=5)
    release = hold(visit, "**/uploads?*")
    visit.upload(tints(9 if meanwhile == "more photos" else 12, 5))
    if meanwhile == "a setting":
        visit.change(lambda: visit.choose("Size", "Square"))
    elif meanwhile == "more photos":
        visit.upload(tints(3, 14))
    else:
        visit.go("Rate")
        expect(visit.field("Your name")).to_be_visible()
    release()
    visit.go("Collage")
    expect(visit.page.locator(".cell")).to_have_count(17)


def test_a_connection_that_is_cut_during_scoring(visit):
    """The server gets and scores the first photos, but its answers never come back."""
    visit.upload(tints(5), cells=5)
    visit.page.route("**/uploads?*", lambda route: (route.fetch(), route.abort()))
    visit.page.route("**/api/health", lambda route: route.abort())
    visit.upload(tints(12, 5))
    expect(visit.page.get_by_text("cannot be reached")).to_be_in_viewport()
    visit.page.unroute_all(behavior="wait")
    expect(visit.page.locator(".cell")).to_have_count(17)
    visit.settle()
    expect(visit.page.get_by_role("alert")).to_have_count(0)


def test_an_answer_that_is_lost_does_not_repeat_the_step(visit):
    first, _ = edited(visit)
    visit.page.route("**/actions", lambda route: (route.fetch(), route.abort()), times=1)
    visit.change(visit.button("Shuffle").click)
    for _ in range(2):
        visit.change(visit.button("Undo").click)
    assert visit.picture_url() == first


def test_an_upload_that_fails_is_named_and_can_be_sent_again(visit):
    visit.page.route("**/uploads?name=t1.png*", lambda route: route.abort())
    visit.upload(tints(3), cells=2)
    expect(visit.page.get_by_text("t1.png did not arrive")).to_be_in_viewport()
    visit.page.unroute_all()
    visit.button("Try again").click()
    expect(visit.page.locator(".cell")).to_have_count(3)


def test_a_reload_in_the_middle_takes_what_arrived_and_names_the_rest(visit):
    hold(visit, "**/uploads?name=t3.png*")
    visit.upload(tints(4))
    expect(visit.page.get_by_text("3 done")).to_be_visible()
    visit.page.reload()
    expect(visit.page.locator(".cell")).to_have_count(3)
    expect(visit.page.get_by_text("t3.png did not arrive")).to_be_in_viewport()


def test_a_tab_that_is_behind_changes_nothing_and_catches_up(visit):
    visit.upload(swatches(), cells=3)
    behind, visit.page = visit.page, visit.new_tab()
    visit.button("Open 0.PNG, 1.PNG").click()
    visit.change(visit.button("Shuffle").click)
    latest = visit.picture_url()
    visit.page = behind
    behind.locator(cell(0)).dispatch_event("keydown", {"key": "Delete"})
    expect(behind.get_by_text("changed in another tab")).to_be_visible()
    assert visit.picture_url() == latest


def test_another_browser_sees_none_of_it_and_discarding_deletes_at_once(visit, browser, server):
    visit.upload([*swatches(), file("again.png", swatches()[0]["buffer"])], cells=3)  # twins are used once
    bundle, locker = visit.download("Save project"), locker_of(visit)
    assert len(list(locker.folder.glob("photos/*"))) == 3
    assert os.name == "nt" or locker.folder.stat().st_mode & 0o077 == 0
    other = Visit(browser, server.url)
    expect(other.button("Try the samples")).to_be_visible()
    expect(other.page.get_by_text("Your collages")).to_have_count(0)
    for url in visit.picture_url(), visit.downloaded_from:
        assert [each.context.request.get(url).status for each in (visit, other)] == [200, 404]
        assert httpx.get(url).status_code == 422
    other.upload([file("mine.collage", bundle)], cells=3)
    assert np.array_equal(other.picture(), visit.picture())
    other.close()
    visit.go("Method lab")
    expect(visit.page.get_by_text("Download the sheet")).to_be_visible()
    visit.go("Collage")
    visit.button("Discard").click()
    visit.button("Delete for good?").click()
    expect(visit.button("Try the samples")).to_be_visible()
    assert [path.parent.name for path in locker.folder.rglob("*") if path.is_file()] == ["lab"]


def test_a_project_of_over_200_megabytes_opens(visit, tmp_path):
    noise = np.random.default_rng(0).integers(0, 255, (1800, 2400, 3), np.uint8)
    photos = [encoded(noise + at, "BMP") for at in range(17)]
    collage.arrange(photos, size=(900, 600)).save_plan(path := tmp_path / "big.collage")
    assert path.stat().st_size > 210e6
    visit.upload([path], cells=17)
    assert sum(photo.stat().st_size for photo in locker_of(visit).folder.glob("photos/*")) == sum(map(len, photos))


@pytest.fixture
def client(server):
    with httpx.Client(base_url=f"{server.url}/studio", timeout=60) as client:
        client.get(server.url, headers={"Accept": "text/html"})
        yield client


def act(client, id, kind, **more):
    action = {"kind": kind, "key": os.urandom(8).hex(), "tab": "a", "seen": 0} | more
    return client.post(f"/collages/{id}/actions", json=action).json()


def test_a_visitor_cannot_name_a_file_of_the_servers(client, folder):
    id = client.post("/collages").json()["id"]
    revision = act(client, id, "samples")["revision"]
    (folder / "look.toml").write_text("gap = 5")
    for name in "style", "layout", "shape", "font", "profile", "logo", "background_photo":
        answer = act(client, id, "restyle", changes={name: str(folder / ("look.toml" if name == "style" else "0.jpg"))})
        assert answer["refusal"] and answer["revision"] == revision


def test_photos_that_cannot_be_taken_stay_queued(client):
    id = client.post("/collages").json()["id"]
    for at, each in enumerate(tints(2)):
        client.put(f"/collages/{id}/uploads", params={"name": each["name"], "key": at}, content=each["buffer"])
        state = act(client, id, "take")
        act(client, id, "direct", item=0, changes={"locked": not at})
    assert "locked" in state["refusal"] and state["waiting"] == 1
    assert act(client, id, "take")["photos"] == 2


def test_the_store_is_bounded_and_work_expires(tmp_path, monkeypatch):
    monkeypatch.setenv("COLLAGE_DATA_DIR", str(tmp_path))
    monkeypatch.setenv("COLLAGE_DATA_GB", "0.000005")
    locker = (kept := store.Store()).locker_of("someone")
    for work, days in ("old", 31), ("new", 29):
        digests = [locker.keep_bytes(work.encode() * 500), locker.keep_bytes(b"shared")]
        locker.write(f"work/{work}/record.json", str({"digests": digests}).replace("'", '"').encode())
        os.utime(locker.folder / "work" / work / "record.json", (0, time.time() - days * 86_400))
    with pytest.raises(store.Full):
        locker.keep_bytes(bytes(2500))
    (foreign := Path(kept.folder, "notes", "mine.txt")).parent.mkdir()
    foreign.write_text("not this program's")
    kept.tidy()
    assert sorted(path.read_bytes() for path in locker.folder.glob("photos/*")) == [b"new" * 500, b"shared"]
    assert [work.name for work in locker.works()] == ["new"] and foreign.exists() and locker.keep_bytes(bytes(2500))


def test_twins_in_an_upload_are_used_once_and_a_sidecar_gives_its_date(visit, photos):
    sidecar = file("b.jpg.supplemental-metadata.json", b'{"photoTakenTime": {"timestamp": "1600000000"}}')
    first, second = encoded(photos[1], "JPEG"), encoded(photos[2], "JPEG")
    visit.upload([file("a.heic", encoded(photos[1], "HEIF")), file("a.jpg", first), file("b.jpg", second), sidecar], 2)
    expect(visit.page.get_by_text("Left out a.heic: the same photo as a.jpg.")).to_be_visible()
    visit.upload([file("copy.jpg", second)])
    expect(visit.page.get_by_text("Left out copy.jpg: the same photo as b.jpg.")).to_be_visible()
    taken = [photo.original.taken for photo in visit.project().photos.values()]
    assert taken[0] is None and taken[1].timestamp() == 1_600_000_000
