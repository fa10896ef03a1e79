"""A whole collage beside the libvips script: ``python -m benchmarks.collage_speed FOLDER_OF_PHOTOS``."""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import typer

from benchmarks.common import print_machine, print_table, spread, time_in_turns

SIZE = (3600, 2400)


def peak_megabytes(command: list[str]) -> int:
    """Run a command, and return its peak resident memory as Linux counts it."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed")
    return round(usage.ru_maxrss * 1024 / 1e6)


def main(folder: Path, repeats: int = 7) -> None:
    print_machine()
    photos = sorted(folder.iterdir())
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "out.jpg")
        os.environ["COLLAGE_CACHE_DIR"] = scratch
        vips = [sys.executable, "-m", "benchmarks.peers", str(output), *map(str, photos)]
        ours = [sys.executable, "-m", "collage", "make", str(folder), "-o", str(output)]
        # A child's peak starts from its parent's size, so memory is measured before this process grows.
        print(f"Peak memory: ours {peak_megabytes([*ours, '--no-cache'])} MB, libvips {peak_megabytes(vips)} MB\n")

        import collage
        from benchmarks.peers import vips_collage

        running = {
            "libvips": lambda: vips_collage(photos, SIZE, output),
            "ours, nothing cached": lambda: collage.make(photos, SIZE, cache=False).save(output),
            "ours, analyses cached": lambda: collage.make(photos, SIZE).save(output),
        }
        fresh = {
            "libvips": lambda: peak_megabytes(vips),
            "ours, nothing cached": lambda: peak_megabytes([*ours, "--no-cache"]),
            "ours, analyses cached": lambda: peak_megabytes(ours),
        }
        for title, jobs in (("running process", running), ("fresh process", fresh)):
            times = time_in_turns(jobs, repeats)
            peer = statistics.median(times["libvips"])
            rows = [[name, spread(taken), f"{statistics.median(taken) / peer:.2f}"] for name, taken in times.items()]
            print_table([f"{len(photos)} photos, {title}", "ms, median (range)", "over libvips"], rows)


if __name__ == "__main__":
    typer.run(main)
