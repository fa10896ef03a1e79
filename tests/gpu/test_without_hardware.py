"""All that can be checked of the GPU path without a GPU."""

import copy
import gc
import importlib.util
import os
import pickle
import re
import subprocess
import sys
import threading
from pathlib import Path

import numba
import numpy as np
import pytest
from PIL import Image

import carriers
import collage
from carriers.backend import device
from carriers.backend.batch import each
from carriers.backend.launch import Kernel
from carriers.methods.registry import planner
from carriers.render.compositing import composite, mix_channels
from carriers.render.resample import resize
from carriers.render.turning import turn
from tests.gpu.jobs import IMAGE, JOBS, LOOKS, run
from tests.gpu.strict_cupy import DeviceArray, Stream, StrictCupy, unwrap

for _name in carriers.names():
    planner(_name)  # which imports its kernels
KERNELS = {kernel.body.__name__: kernel for kernel in gc.get_objects() if type(kernel) is Kernel}
needs_numba_cuda = pytest.mark.skipif(not importlib.util.find_spec("numba_cuda"), reason="needs numba-cuda")


def stand_in(patch):
    """Put the stand-in in CuPy's place, and list each launch: the kernel's name, its blocks and its arguments."""
    launches = []

    def launch(kernel, parts, *arguments, stream):
        launches.append((kernel.body.__name__, parts, copy.deepcopy(unwrap(arguments))))
        kernel.on_cpu(parts, *unwrap(arguments))

    patch.setitem(sys.modules, "cupy", StrictCupy())
    patch.setattr(device, "cuda_obstacle", lambda: None)
    patch.setattr(device, "LARGE_STEP", 0)
    patch.setattr("carriers.backend.launch.GPU_BLOCKS", 3)
    patch.setattr(Kernel, "on_cuda", launch)
    return launches


@pytest.fixture
def launches(monkeypatch):
    return stand_in(monkeypatch)


@pytest.fixture(scope="module")
def calls():
    """The blocks and arguments of each kernel's first launch."""
    with pytest.MonkeyPatch.context() as patch:
        launches = stand_in(patch)
        run("seam exact", "cuda")
        image, cover = (DeviceArray(values.copy()) for values in (IMAGE, IMAGE[:9, :8, 1]))
        composite(image, 2, 3, DeviceArray(np.dstack([IMAGE, IMAGE[..., 0]])[:9, :8]), cover)
        mix_channels(image, np.full((3, 3), 0.4))
        resize(image, (14, 9))
        turn(image[:9, :8], cover, np.array([[0.8, 0.6, -3], [-0.6, 0.8, 2]]), (12, 11))
    return {name: (parts, arguments) for name, parts, arguments in reversed(launches)}


@needs_numba_cuda
@pytest.mark.parametrize("name", sorted(KERNELS))
def test_every_kernel_compiles_to_ptx_without_float64(name, calls):
    from numba import cuda

    from carriers.backend.numba_gpu import for_cuda

    signature = tuple(map(numba.typeof, (0, 1, *calls[name][1])))
    ptx, _ = cuda.compile_ptx(for_cuda(KERNELS[name].body), signature, device=False, abi="numba", cc=(9, 0))
    assert ".entry" in ptx and "%tid.x" in ptx and not re.findall(r"\w+(?:\.\w+)*\.f64.*", ptx)


@needs_numba_cuda
def test_kernels_for_the_gpu_have_a_cache_of_their_own():
    kernel = KERNELS["_mix_rows"]
    on_gpu, on_cpu = (one._cache._cache_file._index_path for one in (kernel._cuda, kernel._cpu.dispatcher))
    assert on_gpu != on_cpu and Path(on_gpu).parent == Path(on_cpu).parent


@needs_numba_cuda
@pytest.mark.parametrize("name", sorted(KERNELS))
def test_every_kernel_gives_the_cpus_result_in_the_simulator(name, calls, tmp_path):
    (parts, given), exchange = calls[name], tmp_path / "call.pickle"
    assert parts == (1 if name == "_carve" else 3)
    exchange.write_bytes(pickle.dumps((KERNELS[name].body.__module__, name, parts, given)))
    KERNELS[name].on_cpu(parts, *(expected := copy.deepcopy(given)))
    command, simulator = [sys.executable, "-m", "tests.gpu.simulate", exchange], {"NUMBA_ENABLE_CUDASIM": "1"}
    subprocess.run(command, env=os.environ | simulator, cwd=Path(__file__).parents[2], check=True, timeout=120)
    assert not all(map(np.array_equal, given, expected))
    for found, wanted in zip(pickle.loads(exchange.read_bytes()), expected, strict=True):
        tolerance = {"u": 1, "f": 2e-3}.get(np.asarray(wanted).dtype.kind, 0)  # pixels may round the other way
        assert np.allclose(np.asarray(found, float), wanted, atol=tolerance, rtol=1e-5 * bool(tolerance))


@pytest.mark.parametrize("job", JOBS)
def test_array_code_keeps_host_and_device_arrays_apart(job, launches):
    expected, fitted = run(job, "cpu"), run(job, "cuda")
    assert launches and np.array_equal(fitted.image, expected.image)
    assert np.array_equal(fitted.source_xy(), expected.source_xy(), equal_nan=True)


@pytest.mark.parametrize(("large", "kernels"), [(IMAGE.size // 3, {"_carve", "_remap"}), (IMAGE.size, {"_remap"})])
def test_only_a_large_step_of_a_search_goes_to_the_device(large, kernels, launches, monkeypatch):
    monkeypatch.setattr(device, "LARGE_STEP", large)
    carriers.retarget(IMAGE, (44, 24), np.ones((2, 2)), exact=True, device="cuda")
    assert {name for name, *_ in launches} == kernels


@pytest.mark.parametrize("look", LOOKS)
def test_a_page_is_drawn_on_the_device(album, photos, launches, look):
    """The photos are scored already, since the stand-in does not play torch."""
    translucent = collage.score(Image.fromarray(np.dstack([photos[1], photos[1][..., 0]])), device="cpu").photos
    given, options = [*album[:4], *translucent], LOOKS[look] | {"logo": photos[1], "size": (300, 200)}
    found, count = collage.make(given, **options, device="cuda"), len(launches)
    assert np.array_equal(found.image, collage.make(given, **options, device="cpu").image) and len(launches) == count
    assert sum(name == "_mix_rows" for name, *_ in launches) >= 2 * len(given)


def test_each_thread_keeps_one_stream_that_does_not_block(launches):
    cupy = sys.modules["cupy"]
    used = [
        pair for _ in range(3) for pair in each(lambda _: (threading.get_ident(), Stream.current()), range(40), xp=cupy)
    ]
    assert len(set(used)) == len(dict(used)) and all(stream.non_blocking for _, stream in used)


@pytest.mark.skipif(device.cuda_obstacle() is None, reason="there is a GPU")
def test_asking_for_cuda_without_one_is_a_clear_error():
    with pytest.raises(ValueError, match="'cuda' cannot be used"):
        carriers.retarget(IMAGE, (9, 9), device="cuda")
