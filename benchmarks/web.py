"""The web app in Chromium, which shares the cores with the server: ``python -m benchmarks.web KIT``."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil
import typer
from playwright.sync_api import Browser, sync_playwright

import collage
from benchmarks.common import Kit, print_machine, print_table, scratch, spread, timed
from benchmarks.inputs import album
from tests.browser import CHROMIUM, Visit, cell
from tests.pictures import decoded
from tests.servers import Server, serving

# The page times itself, from the last gesture or choice of files to the moment that a new picture has loaded.
STOPWATCH = """() => {
  const root = [...document.querySelectorAll("div")].find((each) => each.shadowRoot).shadowRoot;
  for (const kind of ["pointerup", "keydown"]) addEventListener(kind, () => (window.asked = performance.now()), true);
  root.addEventListener("change", () => (window.asked = performance.now()), true);
  root.addEventListener("load", ({ target }) => target.matches(".picture") && (window.shown = performance.now()), true);
}"""


@contextmanager
def warm_server(folder: Path, kit: Kit, *options: str) -> Iterator[Server]:
    """No analysis is reused, so every photo is new to it."""
    with serving("collage", "serve", "--no-cache", *options, "--port", folder=folder) as server:
        files = [("photos", photo.read_bytes()) for photo in album(kit, 3)]
        httpx.post(f"{server.url}/api/collages", files=files, timeout=600).raise_for_status()
        yield server


def since_input(visit: Visit) -> float:
    return visit.page.evaluate("shown - asked") / 1000


def first_preview(visit: Visit, photos: list[Path]) -> float:
    """Return the seconds from choosing the files to the picture."""
    visit.button("Try the samples").wait_for()
    visit.page.evaluate(STOPWATCH)
    visit.upload(photos)
    visit.page.wait_for_function("window.shown", polling=100, timeout=1_800_000)
    return since_input(visit)


def edit_times(visit: Visit) -> Iterator[tuple[str, str]]:
    edits = {
        "swap": lambda turn: visit.drag(visit.middle(cell(turn)), visit.middle(cell(turn + 5))),
        "move a divider": lambda turn: visit.page.locator(".divider.upright").nth(turn % 3).press("ArrowLeft"),
        "zoom": lambda turn: visit.page.locator(cell(turn)).press("+"),
        "undo": lambda turn: visit.button("Undo").click(),
        "shuffle, 0.2 s after the last": lambda turn: visit.button("Shuffle").click(),
        "shuffle, 1 s after the last": lambda turn: (visit.page.wait_for_timeout(800), visit.button("Shuffle").click()),
    }
    for name, edit in edits.items():
        times = []
        for turn in range(5):
            visit.page.wait_for_timeout(3000 if name == "swap" and turn == 0 else 200)
            visit.change(lambda edit=edit, turn=turn: edit(turn))
            times.append(since_input(visit))
        yield name, spread(times)


def column(browser: Browser, url: str, photos: list[Path], repeats: int) -> dict[str, str]:
    times = []
    for turn in range(repeats):
        times.append(first_preview(visit := Visit(browser, url), photos))
        if turn < repeats - 1:
            visit.close()
    found = {"choosing the files to preview": spread(times), **dict(edit_times(visit))}
    found["download a JPEG"] = spread([timed(visit.download)])
    visit.close()
    return found


def four_visitors(browser: Browser, url: str, photos: list[Path]) -> str:
    visits, albums = [Visit(browser, url) for _ in range(4)], [photos[start::4][:12] for start in range(4)]
    start = time.perf_counter()
    for visit, own in zip(visits, albums, strict=True):
        visit.upload(own)
    for visit in visits:
        visit.page.locator(".cell").first.wait_for()
    seconds = time.perf_counter() - start
    right = [
        (decoded(visit.download()) == decoded(collage.make(own, gap=20).encode())).all()
        for visit, own in zip(visits, albums, strict=True)
    ]
    return (
        f"Four visitors with 12 photos each, uploads included: {seconds:.1f} s; {sum(right)} downloads equal Python's."
    )


def megabytes(server: Server) -> int:
    return round(psutil.Process(server.pid).memory_info().rss / 1e6)


def discard(visit: Visit) -> None:
    visit.button("Discard").click()
    visit.button("Delete for good?").click()
    visit.button("Try the samples").wait_for()


def rounds(browser: Browser, server: Server, photos: list[Path]) -> str:
    visit, held = Visit(browser, server.url), []
    for turn in range(20):
        visit.upload(photos[turn : turn + 12], cells=12)
        discard(visit)
        held.append(megabytes(server))
    return f"The server's MB after 1, 10 and 20 rounds of 12 photos and Discard: {held[0]}, {held[9]}, {held[19]}."


def library(browser: Browser, server: Server, photos: list[Path]) -> str:
    seconds = first_preview(visit := Visit(browser, server.url), photos)
    held, pages = megabytes(server), visit.page.locator(".leaf").count()
    visit.change(visit.button("Page 2").click)
    visit.settle()
    visit.change(lambda: visit.page.locator(".cell").first.press("+"))
    edit = since_input(visit)
    discard(visit)
    return (
        f"{len(photos)} photos: {pages} pages after {seconds:.0f} s, an edit in {1000 * edit:.0f} ms, "
        f"{held} MB, and {megabytes(server)} MB after Discard."
    )


def main(kit: Kit, most: int = 2000) -> None:
    print_machine()
    with scratch() as folder, warm_server(folder, kit) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        first_preview(first := Visit(browser, server.url), album(kit, 3))
        first.close()
        print(rounds(browser, server, album(kit, 48)), end="\n\n")
        few, many = (column(browser, server.url, album(kit, count), repeats) for count, repeats in ((12, 3), (100, 1)))
        print_table(["ms", "12 photos of 12 MP", "100"], ([name, few[name], many[name]] for name in few))
        print(four_visitors(browser, server.url, album(kit, 48)))
        if most:
            print(library(browser, server, album(kit, most)))


if __name__ == "__main__":
    typer.run(main)
