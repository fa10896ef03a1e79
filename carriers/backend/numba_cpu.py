"""numba, set up for the CPU."""

import logging
from typing import Any

import numba
from numba.core import caching, event
from numba.core.runtime import rtsys

logger = logging.getLogger(__name__)
inline = numba.njit(inline="always")


def jit(body: Any, **options: Any) -> Any:
    """The result is kept on disk, if any folder can be written."""
    function = numba.njit(nogil=True, error_model="numpy", **options)(body)
    try:
        function._cache = _QuickCache(body)
    except RuntimeError:
        logger.debug("Compiled loops cannot be kept", exc_info=True)
    return function


class _QuickCache(caching.FunctionCache):
    """Before it loads a function, numba imports all that it could compile: 0.3 s. Loading needs only its runtime."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        return super().load_overload(signature, _ForLoading(context))


class _ForLoading:
    def __init__(self, context: Any) -> None:
        self._context = context

    def refresh(self) -> None:
        rtsys.initialize(self._context)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)


class _FirstCompilation(event.Listener):
    told = False

    def on_start(self, happening: Any) -> None:
        if not self.told and happening.data["dispatcher"].py_func.__module__.startswith(("carriers.", "collage.")):
            self.told = True
            logger.info("Compiling loops for this processor. This happens once for each, and takes a few seconds.")

    def on_end(self, happening: Any) -> None:
        pass


event.register("numba:compile", _FirstCompilation())
