import os
import shutil
import subprocess
import sys

import pytest

from repcam.jit.warm_up import warm_up
from repcam.kernels import CACHE


@pytest.fixture
def packaged(tmp_path):
    """A package that was built elsewhere: its code is a copy at another path."""
    warm_up(None)
    shutil.copytree(sys.modules["repcam"].__path__[0], tmp_path / "repcam")
    return shutil.copytree(CACHE, tmp_path / "share/repcam" / CACHE.name)


def compiled_by_a_new_user(prefix):
    script = "import sys; sys.prefix = '.'; from repcam.jit.warm_up import warm_up; warm_up(None)"
    env = os.environ | {"NUMBA_CACHE_DIR": "own"}
    subprocess.run([sys.executable, "-c", script], cwd=prefix, env=env, check=True)
    return [path.name.partition("-")[0] for path in (prefix / "own").rglob("*.nbc")]


def test_a_new_user_compiles_nothing_that_the_package_has(tmp_path, packaged):
    assert compiled_by_a_new_user(tmp_path) == []


def test_a_damaged_kernel_of_the_package_is_compiled_again_alone(tmp_path, packaged):
    for path in packaged.glob("*/glance._edges-*.nbc"):
        path.write_bytes(path.read_bytes()[:100])
    assert compiled_by_a_new_user(tmp_path) == ["glance._edges"]
