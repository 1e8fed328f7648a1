"""The page's children take turns, since a small Pi has the memory for only one."""

import threading
from typing import TypeVar

from repcam.errors import InputError, RepcamError
from repcam.system import child, memory
from repcam.web.refusal import RefusalError

T = TypeVar("T")

BUSY = 409
_LONGEST_S = 1800  # the most takes, on a Zero 2 W
_turn = threading.Lock()


class Child(child.Child):
    def __init__(self, module: str, needs_mb: float = 0) -> None:
        super().__init__(module, _LONGEST_S)
        self._killed, self._needs_mb = False, needs_mb + child.RESERVE_MB

    def check_memory(self) -> None:
        if (free_mb := memory.available_mb()) < self._needs_mb:
            raise RefusalError(
                f"That needs {self._needs_mb:.0f} MB of memory beside the counting, and only {free_mb:.0f} "
                "are free. Restart the device, or do it on a PC.",
                BUSY,
            )

    def run(self, job: object, result: type[T], *, wait: bool = True) -> T:
        """A request must not `wait` for its turn, since training can take minutes."""
        self._killed = False
        if not _turn.acquire(blocking=wait):
            raise RefusalError(
                "Teaching, a report or a backup is under way. Try again when it has ended.", BUSY
            )
        try:
            if self._killed:
                raise RefusalError("Cancelled.")
            self.check_memory()
            return self.ask(job, result)
        except RefusalError:
            raise
        except RepcamError as error:
            raise RefusalError(str(error), 400 if isinstance(error, InputError) else 500) from None
        finally:
            _turn.release()

    def kill(self) -> None:
        self._killed = True
        super().kill()
