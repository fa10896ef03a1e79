"""Every figure in docs/benchmarks.md: ``python -m benchmarks KIT``. Each part runs in a process of its own."""

import subprocess
import sys

import typer

from benchmarks.common import Kit
from scoring.training.__main__ import DEFAULT_CACHE

PARTS = "quality subjects layouts scoring_quality assessment collage_speed crops interfaces web throughput"
PARTS += " carrier_speed methods shapes books"


def main(kit: Kit) -> None:
    parts = PARTS.split() + ["ablations"] * DEFAULT_CACHE.exists()  # without its stages, that would train the network
    for part in parts:
        print(f"## {part}\n", flush=True)
        subprocess.run([sys.executable, "-m", f"benchmarks.{part}", kit], check=True)


typer.run(main)
