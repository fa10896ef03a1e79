"""The web app in Chromium, which shares the cores with the server: ``python -m benchmarks.web KIT``."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
import typer
from playwright.sync_api import Browser, sync_playwright

import collage
from benchmarks.common import Kit, print_machine, print_table, scratch, spread, timed
from benchmarks.inputs import album
from tests.browser import CHROMIUM, Visit, cell
from tests.pictures import decoded
from tests.servers import Server, serving

# The page times itself, from the last upload's end or the last gesture to the moment that a new picture has loaded.
STOPWATCH = """() => {
  window.lastInput = 0;
  const mark = (time) => { lastInput = Math.max(lastInput, time) };
  for (const kind of ["pointerup", "keydown"]) addEventListener(kind, () => mark(performance.now()), true);
  const uploads = (list) => list.getEntries().filter((entry) => entry.name.includes("upload_file"));
  new PerformanceObserver((list) => uploads(list).forEach((e) => mark(e.responseEnd))).observe({ type: "resource" });
}"""


@contextmanager
def warm_server(folder: Path, kit: Kit, *options: str) -> Iterator[Server]:
    """No analysis is reused, so every photo is new to it."""
    with serving("collage", "serve", "--no-cache", *options, "--port", folder=folder) as server:
        files = [("photos", photo.read_bytes()) for photo in album(kit, 3)]
        httpx.post(f"{server.url}/api/collages", files=files, timeout=600).raise_for_status()
        yield server


def since_input(visit: Visit) -> float:
    return visit.page.evaluate("performance.now() - lastInput") / 1000


def first_preview(visit: Visit, photos: list[Path]) -> float:
    """Return the seconds from the end of the upload to the picture."""
    visit.page.locator("input[type=file]").first.wait_for(state="attached")
    visit.page.evaluate(STOPWATCH)
    visit.upload(photos)
    shown = (
        "() => [...document.querySelectorAll('div')].some(e => e.shadowRoot?.querySelector('.picture')?.naturalWidth)"
    )
    visit.page.wait_for_function(shown, polling=30, timeout=600_000)
    return since_input(visit)


def edit_times(visit: Visit) -> Iterator[tuple[str, str]]:
    edits = {
        "swap": lambda turn: visit.drag(visit.middle(cell(turn)), visit.middle(cell(turn + 5))),
        "move a divider": lambda turn: visit.page.locator(".divider.upright").nth(turn % 3).press("ArrowLeft"),
        "zoom": lambda turn: visit.page.locator(cell(turn)).press("+"),
        "undo": lambda turn: visit.button("Undo").click(),
        "shuffle": lambda turn: visit.button("Shuffle").click(),
    }
    for name, edit in edits.items():
        times = []
        for turn in range(5):
            visit.page.wait_for_timeout(1600 if turn == 0 else 200)
            visit.change(lambda edit=edit, turn=turn: edit(turn))
            times.append(since_input(visit))
        yield name, spread(times)


def column(browser: Browser, url: str, photos: list[Path], repeats: int) -> dict[str, str]:
    times = []
    for turn in range(repeats):
        times.append(first_preview(visit := Visit(browser, url), photos))
        if turn < repeats - 1:
            visit.page.close()
    found = {"upload finished to preview": spread(times), **dict(edit_times(visit))}
    found["download a JPEG"] = spread([timed(visit.download)])
    visit.page.close()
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


def main(kit: Kit) -> None:
    print_machine()
    with scratch() as folder, warm_server(folder, kit) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        first_preview(first := Visit(browser, server.url), album(kit, 3))
        first.page.close()
        few, many = (column(browser, server.url, album(kit, count), repeats) for count, repeats in ((12, 3), (100, 1)))
        print_table(["ms", "12 photos of 12 MP", "100"], ([name, few[name], many[name]] for name in few))
        print(four_visitors(browser, server.url, album(kit, 48)))


if __name__ == "__main__":
    typer.run(main)
