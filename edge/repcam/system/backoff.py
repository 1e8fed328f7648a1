"""The loop in which a lost camera or broker is tried again."""

import threading
import time
from collections.abc import Iterator

FIRST_WAIT_S, LONGEST_WAIT_S = 0.5, 10.0


class Backoff:
    def __init__(self) -> None:
        self._skip = threading.Event()

    def attempts(self) -> Iterator[None]:
        """Endless. The wait between two doubles, and starts afresh after an attempt that lasted."""
        wait_s = FIRST_WAIT_S
        while True:
            self._skip.clear()
            began = time.monotonic()
            yield
            if time.monotonic() - began > LONGEST_WAIT_S:
                wait_s = FIRST_WAIT_S
            self._skip.wait(wait_s)
            wait_s = min(2 * wait_s, LONGEST_WAIT_S)

    def wait(self, seconds: float) -> None:
        """Within an attempt, for a failure that calls for more patience."""
        self._skip.wait(seconds)

    def skip_wait(self) -> None:
        """For another thread, once it has changed what is to be tried."""
        self._skip.set()
