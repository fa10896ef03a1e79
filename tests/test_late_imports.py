"""Requests on a server's threads may be the first to need a library at the same moment."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
USERS_OF_SHAPELY = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts)
    for path in sorted(ROOT.glob("collage/**/*.py"))
    if any(f"\n{word} shapely" in path.read_text("utf-8") for word in ("import", "from"))
]
RACE = """
import importlib, sys, time
from concurrent.futures import ThreadPoolExecutor
import collage.api

pool, late = ThreadPoolExecutor(1), []

def meanwhile(event, arguments):
    if event == "import" and arguments[0].startswith("shapely.") and not late:
        late.append(pool.submit(importlib.import_module, sys.argv[1]))
        time.sleep(0.3)

sys.addaudithook(meanwhile)
import shapely
late[0].result()
"""


@pytest.mark.parametrize("module", USERS_OF_SHAPELY)
def test_a_module_loads_while_another_thread_is_loading_shapely(module):
    """Naming a submodule first locks it before its package, which is the reverse of the other thread's order."""
    subprocess.run([sys.executable, "-c", RACE, module], cwd=ROOT, check=True, timeout=120)
