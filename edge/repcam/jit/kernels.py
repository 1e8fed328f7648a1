"""Compiles kernels into a cache that cannot go stale and that heals when damaged."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core.caching import FunctionCache

_Function = TypeVar("_Function", bound=Callable[..., Any])
_SOURCES = ("jit/kernels.py", "motion/*.py", "cycles/*.py", "recognition/features/*.py")


def _cache_folder() -> Path:
    """Numba misses edits to a callee in another file, so the folder's name hashes every stage."""
    digest = hashlib.sha256(numba.__version__.encode())
    package = Path(__file__).parents[1]
    for source in sorted(path for pattern in _SOURCES for path in package.glob(pattern)):
        digest.update(source.read_bytes())
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    root = os.environ.get("NUMBA_CACHE_DIR") or os.environ.get("CACHE_DIRECTORY") or Path(home, "repcam")
    return Path(root, f"kernels-{digest.hexdigest()[:16]}")


def _is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


CACHE = _cache_folder()
_cached = _is_writable(CACHE)
numba.config.CACHE_DIR = str(CACHE)


class _Cache(FunctionCache):
    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(OSError):  # on a full disk the kernel still runs, and is compiled again next time
            super().save_overload(signature, compiled)


# Sums may be reordered so that they vectorise; NaN keeps its meaning.
_OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "nsz", "contract"},
}


def _cached_if_possible(dispatcher: Any) -> Any:
    if _cached and not numba.config.DISABLE_JIT:
        dispatcher._cache = _Cache(dispatcher.py_func)  # what `cache=True` does, with our class
    return dispatcher


def kernel(function: _Function) -> _Function:
    """`njit` with our settings."""
    return _cached_if_possible(numba.njit(function, **_OPTIONS))


def frame_kernel(function: _Function) -> _Function:
    """A kernel that runs on every frame. It has no allocator, so an allocation fails to compile."""
    return _cached_if_possible(numba.njit(function, _nrt=False, **_OPTIONS))


def inlined(function: _Function) -> _Function:
    """A helper that is pasted into its callers, which lets it return a view without an allocator."""
    return numba.njit(function, inline="always")


def compile_healing(exercise: Callable[[], object]) -> None:
    """Runs `exercise`, which calls kernels. A power cut can leave cache files that fail in any way."""
    try:
        exercise()
    except Exception:
        for entry in CACHE.glob("*/*"):
            entry.unlink(missing_ok=True)
        exercise()
