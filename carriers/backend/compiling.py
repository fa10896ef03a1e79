"""Compile loops with numba on first use, and keep them on disk. Until then numba, which is slow to import, is not."""

import functools
from collections.abc import Callable, Mapping
from types import CodeType, FunctionType
from typing import Any


class helper:
    """Decorator for a function that is inlined into loops. Keep it in their file: the cache sees no other change."""

    def __init__(self, body: Callable[..., Any]) -> None:
        self.body = body

    def __call__(self, *arguments: Any) -> Any:
        return self.body(*arguments)


class compiled:
    """Decorator for a function that runs on the CPU, without the interpreter's lock. `options` are numba's."""

    def __init__(self, body: Callable[..., Any], **options: Any) -> None:
        self.body, self._options = body, options

    def __call__(self, *arguments: Any) -> Any:
        return self.dispatcher(*arguments)

    @functools.cached_property
    def dispatcher(self) -> Any:
        from carriers.backend import numba_cpu

        return numba_cpu.jit(linked(self.body, numba_cpu.inline), **self._options)


def linked(function: Any, inline: Callable[[Any], Any], primitives: Mapping[str, Any] | None = None) -> FunctionType:
    """Return a copy of a function that calls these `primitives`, and what `inline` makes of each helper."""
    scope = dict(function.__globals__)
    for name in _global_names(function.__code__):
        if primitives and name in primitives:
            scope[name] = primitives[name]
        elif isinstance(scope.get(name), helper):
            scope[name] = inline(linked(scope[name].body, inline, primitives))
        elif isinstance(scope.get(name), compiled):
            scope[name] = scope[name].dispatcher
    return FunctionType(function.__code__, scope, function.__name__)


def _global_names(code: CodeType) -> set[str]:
    """Before Python 3.12, a comprehension has code of its own."""
    inner = [_global_names(constant) for constant in code.co_consts if isinstance(constant, CodeType)]
    return set(code.co_names).union(*inner)
