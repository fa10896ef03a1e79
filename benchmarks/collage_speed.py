"""A whole collage beside the libvips script: ``python -m benchmarks.collage_speed KIT``."""

import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import typer

import collage
from benchmarks.common import Kit, peak_megabytes, print_machine, print_table, scratch, spread, time_in_turns
from benchmarks.inputs import album, as_an_iphone_tags
from benchmarks.peers import vips_collage
from carriers.backend.batch import each
from collage.photos.photo import Photo

SIZE = (3600, 2400)


def run(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", *map(str, arguments)], check=True, capture_output=True)


def times_of(photos: list[Path], output: Path, repeats: int) -> Iterator[tuple[str, str]]:
    theirs = output.with_stem("libvips")
    ours, vips = ["collage", "make", *photos, "-o", output], ["benchmarks.peers", theirs, *photos]
    running = {
        "running process, libvips": lambda: vips_collage(photos, SIZE, theirs),
        "running process, decoding alone": lambda: list(each(lambda path: Photo(path, "").working_copy(), photos)),
        "running process, photos analysed before": lambda: collage.make(photos, SIZE).save(output),
        "running process, new photos": lambda: collage.make(photos, SIZE, cache=False).save(output),
    }
    fresh = {
        "fresh process, libvips": lambda: run(*vips),
        "fresh process, photos analysed before": lambda: run(*ours),
        "fresh process, `--no-cache`": lambda: run(*ours, "--no-cache"),
    }
    for jobs in running, fresh:
        (peer, reference), *others = time_in_turns(jobs, repeats).items()
        yield peer, spread(reference)
        for name, times in others:
            yield name, f"{spread(times)}, **{statistics.median(times) / statistics.median(reference):.2f}**"
    yield "peak MB, ours and libvips", f"{peak_megabytes(*ours, '--no-cache')}, {peak_megabytes(*vips)}"


def main(kit: Kit, repeats: int = 5) -> None:
    print_machine()
    albums = {f"{count} photos": album(kit, count) for count in (12, 50)}
    albums["12, in Display P3"] = as_an_iphone_tags(kit, albums["12 photos"])
    with scratch() as folder:
        columns = [dict(times_of(photos, folder / "out.jpg", repeats)) for photos in albums.values()]
    print_table(
        ["ms, and **over libvips**", *albums], ([name, *(column[name] for column in columns)] for name in columns[0])
    )
    print("`collage --help`, ms:", spread(time_in_turns({"": lambda: run("collage", "--help")}, repeats)[""]))


if __name__ == "__main__":
    typer.run(main)
