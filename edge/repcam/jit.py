"""Compiles kernels into a cache that cannot go stale and that heals when damaged."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba

_Function = TypeVar("_Function", bound=Callable[..., Any])
_STAGES = ("motion", "features", "rhythm")


def _cache_folder() -> Path:
    """Numba misses edits to a callee in another file, so the folder's name hashes every stage."""
    digest = hashlib.sha256(numba.__version__.encode())
    here = Path(__file__)
    for source in [here, *sorted(path for stage in _STAGES for path in (here.parent / stage).glob("*.py"))]:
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


def kernel(function: _Function) -> _Function:
    """`njit` with our settings. Sums may be reordered so that they vectorise; NaN keeps its meaning."""
    compiled = numba.njit(
        function, cache=_cached, nogil=True, error_model="numpy", fastmath={"reassoc", "nsz", "contract"}
    )
    return compiled


def compile_healing(exercise: Callable[[], object]) -> None:
    """Runs `exercise`, which calls kernels. A power cut can leave cache files that fail in any way."""
    try:
        exercise()
    except Exception:
        for entry in CACHE.glob("*/*"):
            entry.unlink(missing_ok=True)
        exercise()
