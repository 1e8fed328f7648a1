"""Finds compiled kernels, first the package's and then the user's own, and loads them in little memory."""

import functools
import hashlib
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

import llvmlite.binding as llvm
import numba
from numba.core import caching
from numba.core.runtime import nrtdynmod, rtsys

_SOURCES = ("kernels/*.py", "motion/*.py", "view/*.py", "cycles/**/*.py", "recognition/features/*.py")
# Compiled kernels are pickles, so those that all users share lie with the code, and have the same owner.
_PACKAGED = Path(sys.prefix, "share/repcam")


def _cache_folder() -> Path:
    """Numba misses edits to a callee in another file, so the folder's name hashes every stage."""
    digest = hashlib.sha256(numba.__version__.encode())
    package = Path(__file__).parents[1]
    for source in sorted(path for pattern in _SOURCES for path in package.glob(pattern)):
        digest.update(source.read_bytes())
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
    root = os.environ.get("NUMBA_CACHE_DIR") or os.environ.get("CACHE_DIRECTORY") or Path(home, "repcam")
    return Path(root, f"kernels-{digest.hexdigest()[:16]}")


CACHE = _cache_folder()
"""The user's own, for what no package has brought."""

with suppress(FileNotFoundError):
    # Numba takes only what was compiled for the processor that it is told of. A package names its oldest.
    numba.config.CPU_NAME, numba.config.CPU_FEATURES = (_PACKAGED / "processor").read_text().strip(), ""


def _file(root: Path, module: str, name: str) -> Any:
    """By the module's name and not by its path, since a package is not built where it is installed."""
    return caching.IndexDataCacheFile(str(root / CACHE.name / module), name, CACHE.name)


def _load(module: str, name: str, key: object) -> Any:
    with suppress(Exception):  # a damaged file can fail in any way, and the package's cannot be wiped
        if found := _file(_PACKAGED, module, name).load(key):
            return found
    with suppress(OSError):
        return _file(CACHE.parent, module, name).load(key)


class _Locator(caching._CacheLocator):
    """Tells Numba to save where `_file` looks."""

    def __init__(self, function: Any) -> None:
        self._function = function

    @classmethod
    def from_function(cls, function: Any, file: str) -> "_Locator":
        return cls(function)

    def get_cache_path(self) -> str:
        return str(CACHE / self._function.__module__)

    def get_source_stamp(self) -> str:
        return CACHE.name

    def get_disambiguator(self) -> str:
        return str(self._function.__code__.co_firstlineno)


class _Located(caching.CompileResultCacheImpl):
    _locator_classes: ClassVar = [_Locator]


class KernelCache(caching.FunctionCache):
    _impl_class = _Located

    def load_overload(self, signature: object, context: Any) -> Any:
        """Numba's own first imports all that it can compile, which takes many MB that loading can spare."""
        rtsys.initialize(context)
        key = self._index_key(signature, context.codegen())
        if not (saved := _load(self._py_func.__module__, self._impl.filename_base, key)):
            return None
        compiled = self._impl.rebuild(context, saved)
        # Beside the machine code lies a form for compiling its callers, which takes 18 MB once it is parsed.
        _, _, (_, bitcode) = saved[0]
        compiled.library._shared_module.close()
        compiled.library._get_module_for_linking = functools.cache(lambda: llvm.parse_bitcode(bitcode))
        return compiled

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(OSError):  # on a full disk the kernel still runs, and is compiled again next time
            super().save_overload(signature, compiled)


def _runtime(context: Any) -> Any:
    """Numba compiles its reference counting anew at each start, and so brings 18 MB of LLVM into memory."""
    name, key = f"counts.{sys.implementation.cache_tag}", context.codegen().magic_tuple()
    if saved := _load("numba", name, key):
        return context.codegen().unserialize_library(saved)
    module, library = nrtdynmod.create_nrt_module(context)
    library.enable_object_caching()
    library.add_ir_module(module)
    library.finalize()
    with suppress(OSError):
        (CACHE / "numba").mkdir(parents=True, exist_ok=True)
        _file(CACHE.parent, "numba", name).save(key, library.serialize_using_object_code())
    return library


nrtdynmod.compile_nrt_functions = _runtime
