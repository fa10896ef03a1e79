"""The GPU's tests, then its speed beside two CPU cores: ``python -m benchmarks.gpu``. Needs no model or photos."""

import functools
import statistics
import sys

import pytest

import carriers
from benchmarks.common import print_machine, print_table, spread, time_in_turns
from carriers.backend import batch, launch
from carriers.backend.device import cuda_obstacle, device_namespace
from tests.pictures import box_map, clouds

IMAGE = clouds(1920, 1080)
IMPORTANCE = box_map((192, 108), (20, 20, 40, 70), (120, 30, 50, 60))
BATCH = 32


def halve(device: str, count: int, **how: object) -> None:
    """Results come back to the host, so the time includes both transfers and all of the device's work."""

    def one(_: int) -> carriers.RetargetedImage:
        return carriers.retarget(IMAGE, (960, 1080), IMPORTANCE, device=device, **how)

    list(batch.each(device_namespace(device), one, range(count)))


def row(label: str, count: int, **how: object) -> list[str]:
    times = time_in_turns({device: functools.partial(halve, device, count, **how) for device in ("cpu", "cuda")}, 3)
    speed_up = statistics.median(times["cpu"]) / statistics.median(times["cuda"])
    return [label, spread(times["cpu"]), spread(times["cuda"]), f"{speed_up:.1f}×"]


def main() -> None:
    if obstacle := cuda_obstacle():
        sys.exit(f"No GPU can be used: {obstacle}.")
    if pytest.main(["-q", "tests/gpu/test_on_hardware.py"]):
        sys.exit("The GPU tests failed, so nothing was timed.")
    print_machine()
    print(device_namespace("cuda").cuda.runtime.getDeviceProperties(0)["name"].decode(), "\n")
    launch.CORES = batch.CPU_WORKERS = 2
    rows = [row("`seam`, exact", 1, exact=True), row(f"`seam`, exact, batch of {BATCH // 2}", BATCH // 2, exact=True)]
    for name in ["auto", *carriers.names()]:
        rows += [row(f"`{name}`", 1, carrier=name), row(f"`{name}`, batch of {BATCH}", BATCH, carrier=name)]
    print_table(["1920×1080 to half width, ms", "two CPU threads", "GPU", "speed-up"], rows)


if __name__ == "__main__":
    main()
