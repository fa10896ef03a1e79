"""Run what many threads ask of the network in shared batches, as a GPU needs."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import NamedTuple

import numpy as np

Engine = Callable[..., list[np.ndarray]]  # takes the name of a stage of `Model`, and its arrays
BATCH = 16


class _Request(NamedTuple):
    kind: tuple[object, ...]  # the stage and the shapes, which a batch shares
    arrays: tuple[np.ndarray, ...]
    outputs: Future[list[np.ndarray]]


class Gathering:
    """An engine for one photo at a time. Whoever gets the device also runs the like requests that came meanwhile.

    Every batch is padded to one size, so that a photo's result does not depend on how many came with it.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._waiting: list[_Request] = []
        self._queue, self._device = threading.Lock(), threading.Lock()

    def __call__(self, stage: str, *arrays: np.ndarray) -> list[np.ndarray]:
        own = _Request((stage, *(array.shape for array in arrays)), arrays, Future())
        with self._queue:
            self._waiting.append(own)
        with self._device:
            if not own.outputs.done():
                self._run(stage, self._take(own))
        return own.outputs.result()

    def _take(self, own: _Request) -> list[_Request]:
        with self._queue:
            others = [request for request in self._waiting if request.kind == own.kind and request is not own]
            batch = [own, *others[: BATCH - 1]]
            self._waiting = [request for request in self._waiting if not any(request is taken for taken in batch)]
        return batch

    def _run(self, stage: str, batch: list[_Request]) -> None:
        padded = batch + batch[:1] * (BATCH - len(batch))
        try:
            outputs = self._engine(stage, *map(np.concatenate, zip(*(each.arrays for each in padded), strict=True)))
        except BaseException as error:  # each of the threads raises it
            for request in batch:
                request.outputs.set_exception(error)
        else:
            for at, request in enumerate(batch):
                request.outputs.set_result([output[at : at + 1].copy() for output in outputs])
