"""What the journal remembers of this device's standing on a topic."""

import time

from repcam.journal.journal import Journal
from repcam.system.device import Device


class Tenure:
    def __init__(self, journal: Journal, device: Device, topic: str) -> None:
        # With the device's name, since a cloned card carries the notes to another.
        self._held_key, self._left_key = (f"{what} {device.name} {topic}" for what in ("held", "left"))
        self._journal, self.topic = journal, topic
        self._held_s = float(journal.note(self._held_key) or 0)
        self._since: float | None = None

    @property
    def has_left(self) -> bool:
        """It outlasts a restart, or after a power cut the first device up would take the other's topic."""
        return bool(self._journal.note(self._left_key))

    def held_s(self) -> float:
        return self._held_s + (0 if self._since is None else time.monotonic() - self._since)

    def hold(self) -> None:
        """Call it now and then, to have the time saved."""
        self._held_s, self._since = self.held_s(), time.monotonic()
        self._journal.set_note(self._held_key, f"{self._held_s:.1f}")

    def leave(self) -> None:
        self._held_s, self._since = self.held_s(), None
        self._journal.set_note(self._left_key, "yes")

    def ask_again(self) -> None:
        self._journal.set_note(self._left_key, "")
