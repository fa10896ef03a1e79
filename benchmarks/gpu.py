"""The GPU's tests, then its speed beside two CPU cores: ``python -m benchmarks.gpu``. It needs no photos."""

import functools
import importlib.util
import json
import os
import statistics
import subprocess
import sys
from collections.abc import Callable

import numpy as np
import pytest
from skimage import data

import carriers
import scoring
from benchmarks.common import print_machine, print_table, spread, time_in_turns
from carriers.backend import Device
from carriers.backend.batch import each
from carriers.backend.device import cuda_obstacle, device_namespace
from carriers.render.resample import resize
from carriers.retargeting import fit

BATCH = 64


def jobs(device: Device) -> dict[str, Callable[[], object]]:
    """Results come back to the host, so the times include both transfers."""
    photos = [resize(photo, (2000, 1500)) for photo in (data.astronaut(), data.chelsea(), data.coffee(), data.rocket())]
    analyses = scoring.analyse_many(photos, device=device)

    def batch(work: Callable[[int], object], count: int) -> None:
        list(each(work, np.arange(count) % len(photos), xp=device_namespace(device)))

    def score(at: int) -> scoring.Analysis:
        return scoring.analyse(photos[at], device=device)

    def draw(at: int, carrier: str = "auto", analysis: scoring.Analysis | None = None, **settings: bool) -> None:
        fit((analysis or analyses[at]).content(photos[at], device=device), (1200, 1400), carrier, **settings)

    found = {
        f"score {BATCH} photos": lambda: batch(score, BATCH),
        "fit and draw them": lambda: batch(draw, BATCH),
        "both": lambda: batch(lambda at: draw(at, analysis=score(at)), BATCH),
    }
    for name in carriers.names():
        found[f"`{name}`, 16 photos"] = functools.partial(batch, functools.partial(draw, carrier=name), 16)
    exact = functools.partial(draw, carrier="seam", exact=True)
    return found | {f"`seam`, exact, {count}": functools.partial(batch, exact, count) for count in (1, 16)}


def times_on(device: Device, cores: list[int]) -> dict[str, list[float]]:
    """Each device has a process of its own, whose thread pools are sized by the cores that it may use."""
    command = [sys.executable, "-m", "benchmarks.gpu", device]
    return json.loads(subprocess.check_output(command, preexec_fn=lambda: os.sched_setaffinity(0, cores)))


def main() -> None:
    if obstacle := cuda_obstacle():
        sys.exit(f"No GPU can be used: {obstacle}.")
    tests = ["tests/gpu/test_on_hardware.py", "tests/gpu/test_network_on_hardware.py"]
    tests += ["tests/gpu/test_collages_on_hardware.py"] if importlib.util.find_spec("ortools") else []
    if pytest.main(["-q", *tests]):
        sys.exit("The GPU tests failed, so nothing was timed.")
    print_machine()
    print(device_namespace("cuda").cuda.runtime.getDeviceProperties(0)["name"].decode(), "\n")
    cores = sorted(os.sched_getaffinity(0))
    columns = times_on("cpu", cores[:2]), times_on("cpu", cores), times_on("cuda", cores)
    rows = (
        [name, *map(spread, times), f"{statistics.median(times[0]) / statistics.median(times[2]):.1f}×"]
        for name, *times in zip(columns[0], *(column.values() for column in columns), strict=True)
    )
    print_table(["ms, photos of 3 MP", "two cores", "all cores", "GPU and all cores", "over two cores"], rows)


if __name__ == "__main__":
    if sys.argv[1:]:
        print(json.dumps(time_in_turns(jobs(sys.argv[1]), 2)))
    else:
        main()
