"""The benchmark kit, timing, and table output."""

import importlib.util
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from types import ModuleType
from unittest import mock

from carriers.backend.threads import CORES

os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
Kit = Path  # a folder with data/ and yardstick.py


def load_yardstick(kit: Path) -> ModuleType:
    """Import the outside measure, which judges geometry by human labels."""
    spec = importlib.util.spec_from_file_location("yardstick", kit / "yardstick.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def time_in_turns(jobs: dict[str, Callable[[], object]], repeats: int) -> dict[str, list[float]]:
    """Warm each job up, then time them in turns, so that a noisy spell hits all alike. Seconds."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(repeats + 1):
        for name, job in jobs.items():
            times[name].append(timed(job))
    return {name: taken[1:] for name, taken in times.items()}


def timed(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def peak_megabytes(*arguments: object) -> int:
    """Run a Python module, and return its peak resident memory as Linux counts it."""
    script = "import atexit, runpy, sys; atexit.register(lambda: print(open('/proc/self/status').read()))\n"
    script += "runpy.run_module(sys.argv.pop(1), run_name='__main__')"
    output = subprocess.check_output(
        [sys.executable, "-c", script, *map(str, arguments)], text=True, stderr=subprocess.DEVNULL
    )
    return round(int(output.split("VmHWM:")[1].split()[0]) * 1024 / 1e6)


@contextmanager
def scratch() -> Iterator[Path]:
    """Yield an empty folder, which is the cache and the web app's store too."""
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.dict(os.environ, dict.fromkeys(("COLLAGE_CACHE_DIR", "COLLAGE_DATA_DIR"), folder)),
    ):
        yield Path(folder)


def spread(times: list[float]) -> str:
    median = f"{1000 * statistics.median(times):.0f}"
    return f"{median} ({1000 * min(times):.0f} to {1000 * max(times):.0f})" if len(times) > 1 else median


def print_table(header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    header = list(header)
    for row in chain([header, ["---"] * len(header)], rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()


def print_machine() -> None:
    info = Path("/proc/cpuinfo")
    names = (
        [line.split(": ")[1] for line in info.read_text().splitlines() if "model name" in line] if info.exists() else []
    )
    commit = subprocess.run(["git", "describe", "--always", "--dirty"], capture_output=True, text=True).stdout.strip()
    print(f"{names[0] if names else platform.processor()}, {CORES} cores, commit {commit}\n")
