"""One piece of teaching at a time, on a thread of its own, with its progress for every viewer to see."""

import logging
import threading
from collections.abc import Callable
from typing import Literal

import msgspec
from msgspec.structs import replace

from repcam.errors import RepcamError
from repcam.system.memory import TEACHING_MB
from repcam.web.child import Child
from repcam.web.refusal import RefusalError
from repcam.web.teaching.jobs import Outcome

_ANSWER_S = 600.0

log = logging.getLogger(__name__)


class Progress(msgspec.Struct, frozen=True):
    number: int = 0
    phase: Literal["none", "recording", "filming", "training", "asking", "done", "failed"] = "none"
    zone: str = ""
    label: str = ""
    cycles: int = 0
    seconds: int = 0
    text: str = ""
    outcome: Outcome | None = None


class Turns:
    def __init__(self) -> None:
        self.progress, self.child = Progress(), Child("repcam.web.teaching.worker", TEACHING_MB)
        self.enough = threading.Event()
        """The user has ended the take."""
        self._agreed, self._busy, self._cancelled = threading.Event(), threading.Lock(), False

    def begin(self, work: Callable[[], None], phase: str, zone: str, label: str) -> None:
        if not self._busy.locked():
            self.child.check_memory()  # before she has worked in front of the camera for nothing
        if not self._busy.acquire(blocking=False):
            waits = self.progress.phase == "asking"
            cause = "A change waits for an answer, under Teach." if waits else "Other teaching is under way."
            raise RefusalError(f"{cause} Try again when that is over.", 409)
        self.enough.clear()
        self._cancelled = False
        self.progress = replace(Progress(self.progress.number + 1), phase=phase, zone=zone, label=label)
        threading.Thread(target=self._run, args=(work,), name="teaching", daemon=True).start()

    def stop(self, *, discard: bool) -> None:
        self._cancelled |= discard
        self.enough.set()
        if discard:
            self._agreed.set()
            self.child.kill()

    def tell(self, **changes: object) -> None:
        """Raises once the user has cancelled."""
        if self._cancelled:
            raise RefusalError("Cancelled.")
        self.progress = replace(self.progress, **changes)

    def ask(self, outcome: Outcome) -> None:
        """Returns once the user has seen what the change will do, and agrees."""
        self._agreed.clear()
        self.tell(phase="asking", outcome=outcome)
        if not self._agreed.wait(_ANSWER_S):
            raise RefusalError("No one agreed to the change in time.")
        self.tell(phase="training")

    def agree(self, number: int) -> None:
        if (number, "asking") != (self.progress.number, self.progress.phase):
            raise RefusalError("That change no longer waits for an answer.", 409)
        self._agreed.set()

    def withdraw(self) -> None:
        """After an undo, the last outcome no longer holds."""
        if self.progress.phase == "done":
            self.progress = replace(self.progress, phase="none")

    def _run(self, work: Callable[[], None]) -> None:
        try:
            work()
            ending = {"phase": "done"}
        except (RepcamError, OSError) as error:
            ending = {"phase": "none" if self._cancelled else "failed", "text": str(error)}
        except Exception:
            log.exception("teaching failed")
            ending = {"phase": "failed", "text": "Teaching failed, and the device's log tells why."}
        self.progress = replace(self.progress, **ending)
        self._busy.release()
