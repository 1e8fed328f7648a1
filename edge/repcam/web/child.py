"""The page's children take turns, since a small Pi has the memory for only one."""

import threading
from typing import TypeVar

from repcam.errors import InputError, RepcamError
from repcam.system import child
from repcam.web.refusal import RefusalError

T = TypeVar("T")

BUSY = 409
_LONGEST_S = 1800  # a first compile on a Zero 2 W
_turn = threading.Lock()


class Child(child.Child):
    def __init__(self, module: str) -> None:
        super().__init__(module, _LONGEST_S)
        self._killed = False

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
