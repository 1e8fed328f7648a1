"""Runs a job in a short-lived process, so that it takes neither the daemon's time nor its memory.

`python -m repcam.system.child MODULE` is that process. The module has `Job`, a type, and `work(job)`.
"""

import logging
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import TypeVar

import msgspec

from repcam.errors import InputError, RepcamError
from repcam.system.memory import available_mb

T = TypeVar("T")

RESERVE_MB = 20
"""What a child must leave free. With swap, Linux would thrash long before it killed one."""
_REFUSED, _LOOK_S = 3, 0.05

log = logging.getLogger(__name__)


class Child:
    def __init__(self, module: str, longest_s: float) -> None:
        # -P keeps the working folder out of the places that modules come from.
        self._command, self._longest_s = [sys.executable, "-P", "-m", __name__, module], longest_s
        self.process: subprocess.Popen[bytes] | None = None

    def ask(self, job: object, result: type[T]) -> T:
        """Raises `InputError` if the job is refused, and `RepcamError` if the process fails."""
        pipe = subprocess.PIPE
        with subprocess.Popen(self._command, stdin=pipe, stdout=pipe, stderr=pipe) as process:
            self.process = process
            answer, errors = self._outcome(process, msgspec.msgpack.encode(job))
        if process.returncode == _REFUSED:
            raise InputError(answer.decode(errors="replace"))
        if process.returncode < 0:
            raise RepcamError("That was stopped, perhaps for want of memory.")
        if process.returncode:
            log.error("%s failed: %s", self._command[-1], errors.decode(errors="replace"))
            raise RepcamError("That failed, and the device's log tells why.")
        return msgspec.msgpack.decode(answer, type=result)

    def _outcome(self, process: "subprocess.Popen[bytes]", job: bytes) -> tuple[bytes, bytes]:
        with ThreadPoolExecutor(1) as pool:
            talk, ends_at = pool.submit(process.communicate, job), time.monotonic() + self._longest_s
            while not wait([talk], _LOOK_S).done:
                if (is_short := available_mb() < RESERVE_MB) or time.monotonic() > ends_at:
                    process.kill()
                    cause = "left too little memory for the counting" if is_short else "took too long"
                    raise RepcamError(f"That {cause}, and was stopped.")
            return talk.result()

    def kill(self) -> None:
        if self.process:
            self.process.kill()


def _main(name: str) -> None:
    """It gives way to the daemon, in time and in memory, before it loads anything large."""
    os.nice(10)
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    sys.modules.setdefault("scipy", None)  # type: ignore[arg-type]  # Numba would load it for nothing
    module = import_module(name)
    try:
        result = module.work(msgspec.msgpack.decode(sys.stdin.buffer.read(), type=module.Job))
    except (RepcamError, OSError) as error:
        sys.stdout.buffer.write(str(error).encode(errors="replace"))
        sys.exit(_REFUSED)
    sys.stdout.buffer.write(msgspec.msgpack.encode(result))


if __name__ == "__main__":
    _main(sys.argv[1])
