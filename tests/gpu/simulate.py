"""Replay recorded kernel calls in the CUDA simulator. It must be chosen before numba loads, so this is a script."""

import importlib
import pickle
import sys
from pathlib import Path

import numpy as np

from carriers.backend import launch

if __name__ == "__main__":
    launch.GPU_LANES = 3
    sys.setswitchinterval(1e-4)  # the simulator polls in a busy loop, which starves threads that wait on its locks
    module, name, parts, arguments = pickle.loads(Path(sys.argv[1]).read_bytes())
    with np.errstate(all="ignore"):
        getattr(importlib.import_module(module), name).on_cuda(parts, *arguments)
    Path(sys.argv[1]).write_bytes(pickle.dumps(arguments))
