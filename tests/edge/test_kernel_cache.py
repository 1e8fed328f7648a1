import os
import subprocess
import sys

from repcam import kernels
from repcam.jit.warm_up import warm_up

COMPILED = """
import sys
import numba
sys.prefix = sys.argv[1]
from repcam.cycles import viterbi
from repcam.jit.warm_up import warm_up
warm_up(None)
print(sum(viterbi.decode.stats.cache_hits.values()), len(viterbi.decode.stats.cache_misses))
"""


def test_a_new_user_compiles_nothing_that_the_installer_has(tmp_path):
    warm_up(None)
    installed = tmp_path / "prefix/share/repcam"
    installed.mkdir(parents=True)
    (installed / kernels.CACHE.name).symlink_to(kernels.CACHE)
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "own")}
    command = [sys.executable, "-c", COMPILED, tmp_path / "prefix"]
    assert subprocess.check_output(command, env=env, text=True).split() == ["1", "0"]
