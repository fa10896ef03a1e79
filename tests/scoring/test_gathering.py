import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from scoring.runtime.gathering import BATCH, Gathering


def answers(engine, requests):
    """The first batch holds the device until all the other requests wait for it."""
    is_first = threading.Semaphore()

    def slow_at_first(*arguments):
        if is_first.acquire(blocking=False):
            own = len(np.unique(arguments[1]))
            while len(gathering._waiting) < len(requests) - own:
                time.sleep(0.001)
        return engine(*arguments)

    gathering = Gathering(slow_at_first)
    with ThreadPoolExecutor(len(requests)) as pool:
        return [pool.submit(gathering, *request) for request in requests]


def test_threads_share_batches_of_one_size_and_each_gets_its_own_answer():
    batches = []

    def engine(stage, values):
        batches.append(len(values))
        return [values * {"double": 2, "triple": 3}[stage], -values]

    requests = [(("double", "triple")[at % 2], np.full((1, 2 + at // 36), at)) for at in range(40)]
    for (stage, values), answer in zip(requests, answers(engine, requests), strict=True):
        assert np.array_equal(answer.result(), [values * (2 if stage == "double" else 3), -values])
    assert set(batches) == {BATCH} and len(batches) <= 7


def test_a_failed_batch_fails_its_own_requests_alone():
    def engine(stage, values):
        if stage == "bad":
            raise MemoryError("out of memory")
        return [values]

    found = answers(engine, [(("good", "bad")[at % 2], np.full((1, 1), at)) for at in range(8)])
    assert [answer.result()[0].item() for answer in found[::2]] == [0, 2, 4, 6]
    for answer in found[1::2]:
        with pytest.raises(MemoryError):
            answer.result()
