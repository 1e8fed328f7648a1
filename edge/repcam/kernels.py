"""Compiles kernels into a cache that cannot go stale and that heals when damaged."""

import functools
import gc
import hashlib
import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.core.types.misc import unliteral

_Function = TypeVar("_Function", bound=Callable[..., Any])
_SOURCES = ("kernels.py", "motion/*.py", "view/*.py", "cycles/**/*.py", "recognition/features/*.py")
# A cache is pickles, so the one that all users share lies with the code, and has the same owner.
_INSTALLED = Path(sys.prefix, "share/repcam")


def _cache_folder() -> Path:
    """Numba misses edits to a callee in another file, so the folder's name hashes every stage."""
    digest = hashlib.sha256(numba.__version__.encode())
    package = Path(__file__).parent
    for source in sorted(path for pattern in _SOURCES for path in package.glob(pattern)):
        digest.update(source.read_bytes())
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    root = os.environ.get("NUMBA_CACHE_DIR") or os.environ.get("CACHE_DIRECTORY") or Path(home, "repcam")
    return Path(root, f"kernels-{digest.hexdigest()[:16]}")


def _prepare(folder: Path) -> bool:
    """Whether the cache can be written. A new one begins as a copy of the installer's."""
    try:
        if not folder.exists() and (installed := _INSTALLED / folder.name).is_dir():
            shutil.copytree(installed, folder)
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


CACHE = _cache_folder()
_cached = _prepare(CACHE)
numba.config.CACHE_DIR = str(CACHE)


class _Cache(FunctionCache):
    def load_overload(self, signature: object, context: Any) -> Any:
        """Numba's own first imports all that it can compile, which takes many MB that loading can spare."""
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(OSError):  # on a full disk the kernel still runs, and is compiled again next time
            super().save_overload(signature, compiled)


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
        if cached and _cached:
            dispatcher._cache = _Cache(function)  # what `cache=True` does, with our class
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
