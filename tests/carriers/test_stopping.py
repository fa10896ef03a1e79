"""Work stops when it is told to, on every thread, and exact seam carving has a limit."""

import threading

import numpy as np
import pytest
from PIL import Image

import carriers
from carriers.backend.stopping import StoppableBuffer, Stopped, stopped_by
from carriers.backend.threads import ahead, spread
from carriers.solvers import carving
from tests.pictures import noise


@pytest.mark.parametrize("mapping", [spread, ahead])
def test_the_flag_reaches_nested_threads_and_no_other_work(mapping):
    flag, done = threading.Event(), []

    def step(number):
        done.append(number)
        flag.set()

    with pytest.raises(Stopped), stopped_by(flag):
        list(mapping(2, lambda _: list(mapping(2, step, range(50))), range(50)))
    assert len(done) < 10
    assert list(mapping(2, abs, range(50))) == list(range(50))


def test_an_encoder_stops_when_it_writes():
    flag = threading.Event()
    with pytest.raises(Stopped), stopped_by(flag):
        flag.set()
        Image.new("RGB", (9, 9)).save(StoppableBuffer(), "PNG")


def test_seams_are_the_same_in_several_launches_and_stop_between_them(monkeypatch):
    grey, bias = noise(60, 40, 0)[..., 0], np.zeros((40, 60), np.int16)
    whole = carving.carve(grey, bias, 25)
    monkeypatch.setattr(carving, "LAUNCH", 60 * 40 * 7)
    assert np.array_equal(carving.carve(grey, bias, 25), whole)
    flag = threading.Event()
    monkeypatch.setattr(carving._carve, "on_cpu", lambda *arguments: flag.set())
    with pytest.raises(Stopped), stopped_by(flag):
        carving.carve(grey, bias, 25)


@pytest.mark.parametrize(
    ("source", "size", "is_taken"),
    [
        ((6000, 4000), (1000, 4000), True),
        ((6000, 4000), (12000, 4000), True),
        ((9504, 6336), (6336, 6336), True),
        ((20000, 15000), (19999, 15000), False),
        ((30000, 2000), (2000, 2000), False),
        ((4000, 6000), (4000, 18000), False),
    ],
)
def test_exact_seams_take_real_photos_and_refuse_endless_work(source, size, is_taken, monkeypatch):
    def begin(*arguments):
        raise InterruptedError

    monkeypatch.setattr("carriers.methods.seam.choose_columns", begin)
    image = np.broadcast_to(np.zeros(3, np.uint8), (*source[::-1], 3))
    with pytest.raises(InterruptedError) if is_taken else pytest.raises(ValueError, match="Shrink the photo"):
        carriers.retarget(image, size, np.ones((2, 2)), exact=True)
