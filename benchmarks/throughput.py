"""A long batch beside a libvips loop, and many HTTP clients at once: ``python -m benchmarks.throughput KIT``."""

import itertools
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import httpx
import numpy as np
import psutil
import typer

import collage
from benchmarks.common import Kit, print_machine, print_table, scratch, timed
from benchmarks.inputs import album
from benchmarks.peers import vips_collage
from carriers.backend.threads import CORES
from tests.servers import serving

SIZE, PHOTOS, CLIENTS = (1200, 800), 6, 16


def draws(photos: list[Path], count: int) -> list[list[Path]]:
    rng = np.random.default_rng(0)
    return [[photos[at] for at in rng.choice(len(photos), PHOTOS, replace=False)] for _ in range(count)]


def batch(label: str, albums: list[list[Path]], folder: Path) -> None:
    count, memory = len(albums), []
    outputs = [folder / f"{label}, {n}.jpg" for n in range(count)]

    def ours() -> None:
        jobs = [{"photos": own, "output": output, "size": SIZE} for own, output in zip(albums, outputs, strict=True)]
        results = collage.batch(
            jobs, cache=False, on_result=lambda _: memory.append(psutil.Process().memory_info().rss)
        )
        assert {result.status for result in results} == {"made"}

    def vips() -> None:
        with ProcessPoolExecutor(CORES, get_context("spawn")) as pool:
            list(pool.map(vips_collage, albums, itertools.repeat(SIZE), outputs, itertools.repeat(1)))

    rates = {"ours": count / timed(ours), f"libvips, {CORES} processes": count / timed(vips)}
    print_table(
        [f"{count} jobs that {label}", "collages a second"], ([name, f"{rate:.1f}"] for name, rate in rates.items())
    )
    print("MB in memory, by fifths of the batch:", [int(part.max() / 1e6) for part in np.array_split(memory, 5)], "\n")


def clients(photos: list[Path], seconds: float, folder: Path) -> None:
    albums = draws(photos, 40)
    expected = [collage.make(own, SIZE).encode() for own in albums]
    with serving("collage", "serve", "--api-only", "--port", folder=folder) as server:

        def ask(session: httpx.Client, at: int) -> tuple[float, bool]:
            files, start = [("photos", (photo.name, photo.read_bytes())) for photo in albums[at]], time.perf_counter()
            answer = session.post(f"{server.url}/api/collages", files=files, data={"size": "{}x{}".format(*SIZE)})
            return time.perf_counter() - start, answer.content == expected[at]

        def client(number: int) -> list[tuple[float, bool]]:
            turns = itertools.takewhile(lambda _: time.monotonic() < end, itertools.count(3 * number))
            with httpx.Client(timeout=120) as session:
                return [ask(session, turn % len(albums)) for turn in turns]

        ask(httpx.Client(timeout=600), 0)
        end = time.monotonic() + seconds
        with ThreadPoolExecutor(CLIENTS) as pool:
            latencies, right = zip(*itertools.chain(*pool.map(client, range(CLIENTS))), strict=True)
    percentiles = (f"{value:.2f}" for value in np.percentile(latencies, (50, 90, 99)))
    header = f"{CLIENTS} clients", "answers", "wrong or lost", "median, s", "90th percentile", "99th"
    print_table(header, [[f"{seconds:.0f} s", len(right), right.count(False), *percentiles]])


def main(kit: Kit, jobs: int = 500, seconds: float = 60) -> None:
    print_machine()
    with scratch() as folder:
        collage.make(album(kit, 3), cache=False)  # loads the network and the compiled loops
        batch("share no photo", np.reshape(album(kit, 80 * PHOTOS), (-1, PHOTOS)).tolist(), folder)
        for count in 100, 400:
            batch(f"draw on {count} photos", draws(album(kit, count), jobs), folder)
        if seconds:
            clients(album(kit, 100), seconds, folder)


if __name__ == "__main__":
    typer.run(main)
