"""Lasting threads, shared by everything that spreads work over the cores."""

import contextvars
import functools
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, Generic, TypeVar

from carriers.backend.stopping import check_stop

Result = TypeVar("Result")
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def spread(threads: int, work: Callable[..., Result], *arguments: Iterable[Any]) -> Iterator[Result]:
    """Like `map`, on the lasting pool that has this many threads.

    If no thread has begun the call whose result is due, the caller makes it. So nobody waits for a free thread: nested
    use cannot deadlock, and a long job does not hold up a short one.
    """
    # The pool's queue holds only numbers. A cancelled entry stays in it for a while, and must not keep arrays alive.
    calls = {index: functools.partial(work, *values) for index, values in enumerate(zip(*arguments, strict=False))}

    def call(index: int) -> Result:
        check_stop()
        return calls.pop(index)()

    if len(calls) == 1:
        yield call(0)
        return
    futures: dict[int, Future[Result]] = {}
    try:
        for index in range(len(calls)):
            futures[index] = _pool(threads).submit(contextvars.copy_context().run, call, index)
        for index in range(len(futures)):
            yield call(index) if futures[index].cancel() else futures[index].result()
            del futures[index]
    except KeyboardInterrupt:
        _cancel(futures.values())
        raise
    except BaseException:
        wait(_cancel(futures.values()))  # so that no work outlives its caller
        raise
    finally:
        calls.clear()


def ahead(count: int, work: Callable[[Any], Result], values: Iterable[Any]) -> Iterator[Result]:
    """Like `map`, on this many threads, which never get more than one result ahead of the caller."""
    begun: deque[Future[Result]] = deque()
    pool = ThreadPoolExecutor(count, thread_name_prefix="carriers-ahead")

    def call(value: Any) -> Result:
        check_stop()
        return work(value)

    try:
        for value in values:
            begun.append(pool.submit(contextvars.copy_context().run, call, value))
            if len(begun) > count:
                yield begun.popleft().result()
        while begun:
            yield begun.popleft().result()
    finally:
        pool.shutdown(wait=sys.exc_info()[0] is not KeyboardInterrupt, cancel_futures=True)


class cached_property(Generic[Result]):
    """Like that of `functools`, which in Python 3.11 makes all threads wait while any instance's value is computed."""

    def __init__(self, compute: Callable[[Any], Result]) -> None:
        self._compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> Result:
        if instance is None:
            return self  # type: ignore[return-value]
        return vars(instance).setdefault(self._compute.__name__, self._compute(instance))


def _cancel(futures: Iterable[Future[Result]]) -> list[Future[Result]]:
    """Return those that had already begun."""
    return [future for future in futures if not future.cancel()]


@functools.cache
def _pool(threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads, thread_name_prefix="carriers")


if hasattr(os, "register_at_fork"):  # a forked child has none of its parent's threads
    os.register_at_fork(after_in_child=_pool.cache_clear)
