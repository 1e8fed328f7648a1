"""What the daemon asks of each place that it reports to."""

from typing import NamedTuple, Protocol

from repcam.config.schema import Activities, Config
from repcam.events import Alarm, Event
from repcam.sinks.state import State


class SinkStatus(NamedTuple):
    busy: bool = False
    """It is still delivering, so a run on a file waits for it."""
    fault: str | None = None
    """For the device's health."""


class Sink(Protocol):
    """Only `close` may wait, and that for a bounded time. A sink that must lose no event takes them from a
    cursor on the journal, and ignores `send`."""

    def configure(self, config: Config, activities: Activities) -> None:
        """At the start and at each reload. If it raises, nothing has changed."""
        return None

    def send(self, event: Event | Alarm) -> None:
        """At once, without waiting for the journal."""
        return None

    def show(self, state: State) -> None:
        """After each start, stop and alarm, and several times a second."""
        return None

    def status(self) -> SinkStatus:
        """Raises `RepcamError` if the daemon must not go on."""

    def close(self) -> None:
        """Raises `RepcamError` if something was not delivered and never will be."""
