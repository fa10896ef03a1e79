"""One collage of new photos through each interface: ``python -m benchmarks.interfaces KIT``."""

import time
from collections.abc import Iterator
from pathlib import Path

import httpx
import typer
from playwright.sync_api import Browser, sync_playwright

import collage
from benchmarks.common import Kit, peak_megabytes, print_machine, print_table, scratch, timed
from benchmarks.inputs import album
from benchmarks.web import first_preview, warm_server
from collage.apps.http.forms import MOST_BYTES
from tests.browser import CHROMIUM, Visit

ALBUMS = [
    *((count, "large", "jpg") for count in (3, 12, 50, 500)),
    *((count, "small", "jpg") for count in (3, 12, 50, 500)),
    *((count, "large", "heic") for count in (3, 12, 50)),
]


def row(photos: list[Path], url: str, browser: Browser, output: Path) -> Iterator[str]:
    def post() -> None:
        files = [("photos", (photo.name, photo.read_bytes())) for photo in photos]
        httpx.post(f"{url}/api/collages", files=files, timeout=600).raise_for_status()

    yield f"{timed(lambda: collage.make(photos, cache=False).save(output)):.1f}"
    start, peak = time.perf_counter(), peak_megabytes("collage", "make", *photos, "-o", output, "--no-cache")
    yield f"{time.perf_counter() - start:.1f}"
    if sum(photo.stat().st_size for photo in photos) > MOST_BYTES:
        yield from ["past the upload limit"] * 2
    else:
        yield f"{timed(post):.1f}"
        yield f"{first_preview(visit := Visit(browser, url), photos):.1f}"
        visit.page.close()
    yield str(peak)


def main(kit: Kit, most: int = 500) -> None:
    print_machine()
    with scratch() as folder, warm_server(folder, kit) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        collage.make(album(kit, 3), cache=False)
        rows = (
            [f"{count} {size} {kind}", *row(album(kit, count, size, kind), server.url, browser, folder / "out.jpg")]
            for count, size, kind in ALBUMS
            if count <= most
        )
        print_table(["seconds", "Python", "command line", "HTTP", "browser", "command line's peak MB"], rows)


if __name__ == "__main__":
    typer.run(main)
