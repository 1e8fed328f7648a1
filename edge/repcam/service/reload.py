"""One reload, from the thread that asks for it to the main loop that adopts it."""

import threading
from concurrent.futures import Future, wait

from repcam.errors import RepcamError

READY_S = 1800.0  # as long as systemd gives a start, since kernels may have to be compiled
ADOPT_S = 60.0


class Reload(Future[None]):
    """Only the first to claim it may settle it, so one that was given up is never adopted later."""

    def __init__(self) -> None:
        super().__init__()
        self._claimed = threading.Lock()

    def claim(self) -> bool:
        return self._claimed.acquire(blocking=False)

    def refuse(self, error: Exception) -> None:
        if self.claim():
            self.set_exception(error)

    def wait(self, limit_s: float) -> None:
        """Returns once it is adopted. Raises the cause if it is refused, or is not claimed in time."""
        if not wait([self], limit_s).done:
            self.refuse(RepcamError(f"the new settings were not in use after {limit_s:g} s; restart repcam"))
        if not wait([self], ADOPT_S).done:
            raise RepcamError("repcam hangs while it takes the new settings; restart it")
        self.result()
