"""Runs a job in a short-lived process, so that it takes neither the daemon's time nor its memory.

`python -m repcam.web.child MODULE` is that process. The module has `Job`, a type, and `work(job)`.
"""

import logging
import os
import subprocess
import sys
import threading
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import TypeVar

import msgspec

from repcam.errors import RepcamError
from repcam.web.refusal import RefusalError

T = TypeVar("T")

_LONGEST_S = 1800  # a first compile on a Zero 2 W
_REFUSED = 3
_turn = threading.Lock()  # a small Pi has the memory for one child

log = logging.getLogger(__name__)


class Child:
    def __init__(self, module: str) -> None:
        # -P keeps the working folder out of the places that modules come from.
        self._command = [sys.executable, "-P", "-m", __name__, module]
        self.process: subprocess.Popen[bytes] | None = None
        self._killed = False

    def run(self, job: object, result: type[T], *, wait: bool = True) -> T:
        """A request must not `wait` for its turn, since training can take minutes."""
        self._killed = False
        if not _turn.acquire(blocking=wait):
            raise RefusalError("Teaching is under way. Try again when it has ended.", 409)
        try:
            if self._killed:
                raise RefusalError("Cancelled.")
            return self._run(job, result)
        finally:
            _turn.release()

    def _run(self, job: object, result: type[T]) -> T:
        pipe = subprocess.PIPE
        with subprocess.Popen(self._command, stdin=pipe, stdout=pipe, stderr=pipe) as process:
            self.process = process
            try:
                answer, errors = process.communicate(msgspec.msgpack.encode(job), _LONGEST_S)
            except subprocess.TimeoutExpired:
                process.kill()
                raise RefusalError("That took too long, and was stopped.", 500) from None
        if process.returncode == _REFUSED:
            raise RefusalError(answer.decode(errors="replace"))
        if process.returncode < 0:
            raise RefusalError("That was stopped, perhaps for want of memory.", 500)
        if process.returncode:
            log.error("%s failed: %s", self._command[-1], errors.decode(errors="replace"))
            raise RefusalError("That failed, and the device's log tells why.", 500)
        return msgspec.msgpack.decode(answer, type=result)

    def kill(self) -> None:
        self._killed = True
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
