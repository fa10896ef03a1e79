"""All that can be checked of the GPU path without a GPU."""

import copy
import gc
import importlib.util
import os
import pickle
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest
from PIL import Image

import carriers
import collage
from carriers.backend import device
from carriers.backend.launch import Kernel, for_cuda
from carriers.methods.registry import planner
from carriers.render.compositing import composite
from tests.gpu.jobs import IMAGE, JOBS, run
from tests.gpu.strict_cupy import StrictCupy, unwrap

for _name in carriers.names():
    planner(_name)  # which imports its kernels
KERNELS = {kernel.body.__name__: kernel for kernel in gc.get_objects() if type(kernel) is Kernel}
needs_numba_cuda = pytest.mark.skipif(not importlib.util.find_spec("numba_cuda"), reason="needs numba-cuda")


@pytest.fixture(scope="module")
def calls():
    """The arguments of each kernel's first call."""
    recorded, launch = {}, Kernel.on_cpu

    def record(kernel, parts, *arguments):
        recorded.setdefault(kernel.body.__name__, copy.deepcopy(arguments))
        launch(kernel, parts, *arguments)

    run(next(iter(JOBS)), "cpu")  # numba must meet the real np.empty first
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Kernel, "on_cpu", record)
        patch.setattr(np, "empty", np.zeros)  # scratch space that a kernel leaves alone must compare equal
        for job in JOBS:
            run(job, "cpu")
        composite(IMAGE.copy(), 2, 3, np.dstack([IMAGE, IMAGE[..., 0]])[:9, :8], IMAGE[:9, :8, 1])
    return recorded


@needs_numba_cuda
@pytest.mark.parametrize("name", sorted(KERNELS))
def test_every_kernel_compiles_to_ptx(name, calls):
    from numba import cuda

    signature = tuple(map(numba.typeof, (0, 1, *calls[name])))
    ptx, _ = cuda.compile_ptx(for_cuda(KERNELS[name].body), signature, device=False, abi="numba", cc=(9, 0))
    assert ".entry" in ptx and "%tid.x" in ptx


@needs_numba_cuda
@pytest.mark.parametrize("name", sorted(KERNELS))
def test_every_kernel_gives_the_cpus_result_in_the_simulator(name, calls, tmp_path):
    kernel, expected, exchange = KERNELS[name], copy.deepcopy(calls[name]), tmp_path / "call.pickle"
    exchange.write_bytes(pickle.dumps((kernel.body.__module__, name, 1, expected)))
    kernel.on_cpu(1, *expected)
    command, simulator = [sys.executable, "-m", "tests.gpu.simulate", exchange], {"NUMBA_ENABLE_CUDASIM": "1"}
    subprocess.run(command, env=os.environ | simulator, cwd=Path(__file__).parents[2], check=True, timeout=120)
    assert not all(map(np.array_equal, calls[name], expected))
    for found, wanted in zip(pickle.loads(exchange.read_bytes()), expected, strict=True):
        tolerance = {"u": 1, "f": 2e-3}.get(np.asarray(wanted).dtype.kind, 0)  # pixels may round the other way
        assert np.allclose(np.asarray(found, float), wanted, atol=tolerance, rtol=1e-5 * bool(tolerance))


@pytest.fixture
def launched(monkeypatch):
    """Puts the stand-in in CuPy's place, and lists the kernels launched on its arrays."""
    kernels = []

    def launch(kernel, parts, *arguments, stream):
        kernels.append(kernel)
        kernel.on_cpu(1 if parts == 1 else 2, *unwrap(arguments))

    monkeypatch.setitem(sys.modules, "cupy", StrictCupy())
    monkeypatch.setattr(device, "cuda_obstacle", lambda: None)
    monkeypatch.setattr(Kernel, "on_cuda", launch)
    return kernels


@pytest.mark.parametrize("job", JOBS)
def test_array_code_keeps_host_and_device_arrays_apart(job, launched):
    expected, fitted = run(job, "cpu"), run(job, "cuda")
    assert launched and np.array_equal(fitted.image, expected.image)
    assert np.array_equal(fitted.source_xy(), expected.source_xy(), equal_nan=True)


def test_a_collage_is_assembled_on_the_device(photos, launched):
    translucent = Image.fromarray(np.dstack([photos[1], photos[1][..., 0]]))
    given = collage.score([*photos, translucent], device="cpu").photos  # the stand-in does not play torch
    look = {"size": (300, 200), "gap": 3, "corners": 6, "background": "#0008", "background_photo": photos[2]}
    look["directions"] = {0: {"caption": "Hello", "zoom": 1.5}, 1: {"uncut": True}, 2: {"keep": [(0.9, 0.5, 0.1)]}}
    expected = collage.make(given, **look, device="cpu")
    assert not launched
    assert np.array_equal(collage.make(given, **look, device="cuda").image, expected.image) and launched


@pytest.mark.parametrize("look", [{"shape": "heart", "style": "glass"}, {"style": "vintage"}, {"layout": "blend"}])
def test_a_free_layout_is_assembled_on_the_device(photos, launched, look):
    given = collage.score(photos, device="cpu").photos
    look = look | {"size": (300, 200), "logo": photos[1], "captions": "name", "keep_clear": "story"}
    expected = collage.make(given, **look, device="cpu")
    assert np.array_equal(collage.make(given, **look, device="cuda").image, expected.image) and launched


@pytest.mark.skipif(device.cuda_obstacle() is None, reason="there is a GPU")
def test_asking_for_cuda_without_one_is_a_clear_error():
    with pytest.raises(ValueError, match="'cuda' cannot be used"):
        carriers.retarget(IMAGE, (9, 9), device="cuda")
