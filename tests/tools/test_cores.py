import os
import signal
import subprocess
import sys

import pytest

from repcam.errors import RepcamError
from repcam_tools.cores import map_on_cores

WAITING = """
import time
from repcam_tools.cores import map_on_cores

try:
    for _ in map_on_cores(time.sleep, [0] + [600] * 9):
        print(flush=True)
except KeyboardInterrupt:
    print("interrupted")
"""


def test_results_come_in_order_and_a_fault_is_raised():
    assert list(map_on_cores(int, "3141")) == [3, 1, 4, 1]
    with pytest.raises(ValueError, match="x"):
        list(map_on_cores(int, "1x2"))


def test_ctrl_c_ends_the_workers_without_a_traceback():
    with subprocess.Popen(
        [sys.executable, "-c", WAITING],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as parent:
        parent.stdout.readline()
        os.killpg(parent.pid, signal.SIGINT)
        assert parent.communicate(timeout=60) == (b"interrupted\n", b"")


def test_the_workers_end_with_a_parent_that_is_killed():
    with subprocess.Popen(
        [sys.executable, "-c", WAITING], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as parent:
        parent.stdout.readline()
        parent.kill()
        assert b"Traceback" not in parent.communicate(timeout=60)[1]  # a worker would hold the pipes open


def test_a_killed_worker_is_one_line():
    with pytest.raises(RepcamError, match="worker process was killed"):
        list(map_on_cores(signal.raise_signal, [signal.SIGKILL] * 3))
