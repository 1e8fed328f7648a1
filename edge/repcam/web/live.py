"""The device at this moment, for the Live screen."""

from collections import deque

from repcam.events import Cycle, Event
from repcam.sinks.state import State

_BEATS = 40


class Live:
    def __init__(self) -> None:
        self.state: State | None = None
        self._beats: dict[str, deque[float]] = {}

    def send(self, event: Event) -> None:
        if isinstance(event, Cycle):
            self._beats.setdefault(event.zone, deque(maxlen=_BEATS)).append(event.ended_t - event.began_t)

    def beats(self, zone: str) -> list[float]:
        """How long its last cycles took."""
        return [round(seconds, 2) for seconds in self._beats.get(zone, deque()).copy()]
