"""A card that is listed but cannot be used, played by stand-ins."""

import importlib.util
import sys
import types

import numpy as np
import pytest
import torch

import carriers
import scoring
from carriers.backend import device
from carriers.backend.launch import Kernel
from scoring.runtime import engines
from tests.gpu.jobs import IMAGE
from tests.gpu.strict_cupy import StrictCupy, unwrap

REMEMBERED = device.cuda_obstacle, device._tell_once, engines.engine_for, engines.torch_obstacle


@pytest.fixture(autouse=True)
def listed_card(monkeypatch):
    find_spec = importlib.util.find_spec
    runtime = types.SimpleNamespace(getDeviceCount=lambda: 1)
    monkeypatch.setattr(importlib.util, "find_spec", lambda name, *a: name in ("cupy", "numba_cuda") or find_spec(name))
    monkeypatch.setitem(sys.modules, "cupy", StrictCupy())
    monkeypatch.setattr(StrictCupy.cuda, "runtime", runtime, raising=False)
    monkeypatch.setattr(device, "has_cuda_driver", lambda: True)
    monkeypatch.setattr(engines, "has_cuda_driver", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    for function in REMEMBERED:
        function.cache_clear()
    yield
    for function in REMEMBERED:
        function.cache_clear()


def no_kernels(*arguments, **options):
    raise RuntimeError("no kernel image is available\nand much advice")


def does_nothing(*arguments, **options):
    pass


@pytest.mark.parametrize(("launch", "reason"), [(no_kernels, "no kernel image"), (does_nothing, "wrong result")])
def test_carriers_fall_back_and_say_so_once(launch, reason, monkeypatch, caplog):
    monkeypatch.setattr(Kernel, "on_cuda", launch)
    found = [carriers.retarget(IMAGE, (9, 9), device=name).image for name in ("auto", "auto", "cpu")]
    assert np.array_equal(found[0], found[2])
    [message] = [message for message in caplog.messages if "on the CPU" in message]
    assert reason in message and "advice" not in message
    with pytest.raises(ValueError, match=f"'cuda' cannot be used.*{reason}"):
        carriers.retarget(IMAGE, (9, 9), device="cuda")


@pytest.mark.parametrize(("job", "reason"), [(no_kernels, "no kernel image"), (lambda: np.nan, "wrong result")])
def test_scoring_falls_back_and_says_so_once(job, reason, photos, monkeypatch, caplog):
    real = engines._tiny_job
    monkeypatch.setattr(engines, "_tiny_job", lambda name: job() if name == "cuda" else real(name))
    assert [len(scoring.analyse(photos[0]).faces) for _ in range(2)] == [1, 1]
    [message] = [message for message in caplog.messages if "on the CPU" in message]
    assert reason in message and scoring.model_identity("auto") == scoring.model_identity("cpu")
    with pytest.raises(scoring.ModelError, match=f"'cuda' cannot be used.*{reason}"):
        scoring.analyse(photos[0], device="cuda")


def test_a_card_that_works_is_used(monkeypatch):
    real = engines._tiny_job
    monkeypatch.setattr(Kernel, "on_cuda", lambda kernel, parts, *values, stream: kernel.on_cpu(1, *unwrap(values)))
    monkeypatch.setattr(engines, "_tiny_job", lambda name: real("cpu"))
    assert device.device_namespace("auto") is sys.modules["cupy"] and engines.engine_for("auto") == "cuda"


def test_a_card_without_torch_is_passed_over_with_the_way_to_use_it(monkeypatch, caplog):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    assert engines.engine_for("auto") == "cpu" and "'gpu' extra" in caplog.text
