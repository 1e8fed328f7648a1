"""Declares kernels: `njit` with our settings and our cache."""

import functools
import gc
from collections.abc import Callable
from typing import Any, TypeVar

import numba
from numba.core.types.misc import unliteral

from repcam.kernels.cache import CACHE, KernelCache

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Sums may be reordered so that they vectorise; NaN keeps its meaning.
_OPTIONS = {
    "nogil": True,
    "no_cfunc_wrapper": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "nsz", "contract"},
}


def _jit(function: _Function, *, cached: bool = True, **options: Any) -> _Function:
    dispatcher: Any = numba.njit(function, **_OPTIONS, **options)
    if not numba.config.DISABLE_JIT:
        if cached:
            dispatcher._cache = KernelCache(function)  # what `cache=True` does, with our class
        # Numba would compile it once more for each constant that another kernel passes to it.
        typed = dispatcher.get_call_template
        dispatcher.get_call_template = lambda types, named: typed(tuple(map(unliteral, types)), named)
    return dispatcher


def kernel(function: _Function) -> _Function:
    """`njit` with our settings."""
    return _jit(function)


def frame_kernel(function: _Function) -> _Function:
    """A kernel that runs on every frame. It has no allocator, so an allocation fails to compile."""
    return _jit(function, _nrt=False)


def helper(function: _Function) -> _Function:
    """A frame kernel that only other kernels may call, which makes it quicker to compile."""
    return _jit(function, cached=False, _nrt=False, no_cpython_wrapper=True)


def inlined(function: _Function) -> _Function:
    """A helper that is pasted into its callers, which lets it return a view without an allocator."""
    return numba.njit(function, inline="always")


def for_any_plane(*others: Any) -> Callable[[_Function], _Function]:
    """For a kernel that takes a camera's plane first, and then arguments of these types.

    One compilation serves padded, cropped and read-only planes, so no camera causes another mid-run.
    """

    def wrap(dispatcher: Any) -> Any:
        # The dispatcher would search for a conversion at every call.
        plane = numba.types.Array(numba.types.uint8, 2, "A", readonly=True)
        compiled = functools.cache(lambda: dispatcher.compile((plane, *others)))

        def call(luma: Any, *rest: Any) -> Any:
            return compiled()(luma if luma.strides[1] == 1 else luma.copy(), *rest)

        vars(call)["dispatcher"] = dispatcher  # for reading its assembly
        return call

    return wrap


def compile_healing(exercise: Callable[[], object]) -> None:
    """Runs `exercise`, which calls kernels. A power cut can leave cache files that fail in any way."""
    thresholds = gc.get_threshold()
    gc.set_threshold(30_000)  # at the usual 700, collecting is a sixth of the time
    try:
        exercise()
    except Exception:
        for entry in CACHE.glob("*/*"):
            entry.unlink(missing_ok=True)
        exercise()
    finally:
        gc.set_threshold(*thresholds)
