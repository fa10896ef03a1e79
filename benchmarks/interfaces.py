"""Each feature, with new photos, through each interface: ``python -m benchmarks.interfaces KIT``."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import httpx
import typer
from playwright.sync_api import Browser, sync_playwright

import collage
from benchmarks.common import Kit, peak_megabytes, print_machine, print_table, scratch, timed
from benchmarks.inputs import album
from benchmarks.web import first_preview, since_input, warm_server
from collage.apps.http.forms import MOST_BYTES
from tests.browser import CHROMIUM, Visit

ALBUMS = [*((count, "large", kind) for kind in ("jpg", "heic") for count in (3, 12, 50, 500)), (500, "small", "jpg")]
FEATURE_ALBUMS = [(12, "large", "jpg"), (50, "large", "jpg"), (12, "large", "heic")]
# A collage's options, its file type, and the web app's button for it.
FEATURES = {
    "heart": ({"shape": "heart"}, "jpg", "Shape"),
    "pile": ({"layout": "pile"}, "jpg", "Pile"),
    "blend": ({"layout": "blend"}, "jpg", "Blend"),
    "style and text": ({"style": "noir", "title": "Summer", "captions": "name"}, "jpg", None),
    "book": ({"book": True}, "pdf", "Book"),
}
CROPS = "400x400", "640x800", "1200x630"


@dataclass(frozen=True)
class Bench:
    url: str
    browser: Browser
    folder: Path

    def post(self, endpoint: str, files: list[tuple[str, Path]], fields: dict) -> None:
        uploads = [(field, (file.name, file.read_bytes())) for field, file in files]
        httpx.post(f"{self.url}/api/{endpoint}", files=uploads, data=fields, timeout=900).raise_for_status()

    def collage(self, photos: list[Path], options: dict, kind: str) -> tuple[list[str], int]:
        """Return the seconds in Python, on the command line and over HTTP, and the command's peak MB."""
        output = self.folder / f"out.{kind}"
        flags = [f"--{name}" if value is True else f"--{name}={value}" for name, value in options.items()]
        python = timed(lambda: collage.arrange(photos, cache=False, **options).save(output))
        start, peak = (
            time.perf_counter(),
            peak_megabytes("collage", "make", *photos, "-o", output, "--no-cache", *flags),
        )
        times = [python, time.perf_counter() - start]
        if fit_an_upload(photos):
            times.append(timed(lambda: self.post("collages", named("photos", photos), options | {"format": kind})))
        return seconds(*times), peak

    def mosaic(self, photos: list[Path]) -> list[object]:
        times, peak = self.collage(photos, {}, "jpg")
        if not fit_an_upload(photos):
            return [*times, *["past the upload limit"] * 2, peak]
        preview = first_preview(visit := Visit(self.browser, self.url), photos)
        visit.page.close()
        return [*times, *seconds(preview), peak]

    def features(self, photos: list[Path]) -> Iterator[tuple[str, list[str]]]:
        for name, (options, kind, _) in FEATURES.items():
            yield name, self.collage(photos, options, kind)[0]
        yield "three crops of each", self.crops(photos)
        yield "a plan, drawn again", self.plan(photos)
        scoring = (
            lambda: collage.score(photos, cache=False),
            lambda: peak_megabytes("collage", "score", *photos, "--no-cache"),
            lambda: self.post("score", named("photos", photos), {}),
        )
        yield "scores", seconds(*map(timed, scoring))

    def crops(self, photos: list[Path]) -> list[str]:
        """HTTP takes one photo in a request."""
        folder, sizes = self.folder / "crops", [f"--size={size}" for size in CROPS]
        ways = (
            lambda: list(collage.retarget_many(photos, CROPS, folder, cache=False)),
            lambda: peak_megabytes("collage", "retarget", *photos, "-o", folder, *sizes, "--no-cache"),
            lambda: [self.post("retarget", [("photo", photo)], {"size": CROPS}) for photo in photos],
        )
        return seconds(*map(timed, ways))

    def plan(self, photos: list[Path]) -> list[str]:
        plan, output = self.folder / "plan.json", self.folder / "again.jpg"
        collage.arrange(photos).save_plan(plan)
        ways = (
            lambda: collage.open_project(plan, cache=False).save(output),
            lambda: peak_megabytes("collage", "render", plan, "-o", output, "--no-cache"),
            lambda: self.post("render", [("plan", plan), *named("photos", photos)], {}),
        )
        return seconds(*map(timed, ways))

    def buttons(self, photos: list[Path]) -> dict[str, list[str]]:
        """Return the seconds that the web app takes to show photos that it has scored in each other way."""
        first_preview(visit := Visit(self.browser, self.url), photos)
        found = {}
        for name, (*_, button) in FEATURES.items():
            if button:
                visit.settle()
                visit.change(visit.button(button).click)
                found[name] = seconds(since_input(visit))
        visit.page.close()
        return found


def fit_an_upload(photos: list[Path]) -> bool:
    return sum(photo.stat().st_size for photo in photos) <= MOST_BYTES


def named(field: str, files: list[Path]) -> list[tuple[str, Path]]:
    return [(field, file) for file in files]


def seconds(*times: float) -> list[str]:
    return [f"{taken:.1f}" for taken in times]


def feature_column(bench: Bench, photos: list[Path]) -> dict[str, str]:
    in_browser = bench.buttons(photos)
    return {name: ", ".join(times + in_browser.get(name, [])) for name, times in bench.features(photos)}


def main(kit: Kit, most: int = 500) -> None:
    print_machine()
    with scratch() as folder, warm_server(folder, kit) as server, sync_playwright() as playwright:
        bench = Bench(server.url, playwright.chromium.launch(executable_path=CHROMIUM), folder)
        feature_column(bench, album(kit, 4, "small"))  # loads what each feature needs
        albums = {" ".join(map(str, which)): album(kit, *which) for which in ALBUMS if which[0] <= most}
        rows = ([name, *bench.mosaic(photos)] for name, photos in albums.items())
        print_table(["seconds", "Python", "command line", "HTTP", "browser", "command line's peak MB"], rows)
        columns = {
            f"{count} {kind}": feature_column(bench, album(kit, count, size, kind))
            for count, size, kind in FEATURE_ALBUMS
        }
    features = next(iter(columns.values()))
    rows = ([name, *(column[name] for column in columns.values())] for name in features)
    print_table(["seconds in Python, command line, HTTP, browser", *columns], rows)


if __name__ == "__main__":
    typer.run(main)
