"""Compiles kernels into a cache that cannot go stale and that heals when damaged."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba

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


# Sums may be reordered so that they vectorise; NaN keeps its meaning.
_OPTIONS = {
    "cache": _cached,
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "nsz", "contract"},
}


def kernel(function: _Function) -> _Function:
    """`njit` with our settings."""
    return numba.njit(function, **_OPTIONS)


def frame_kernel(function: _Function) -> _Function:
    """A kernel that runs on every frame. It has no allocator, so an allocation fails to compile."""
    return numba.njit(function, _nrt=False, **_OPTIONS)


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
