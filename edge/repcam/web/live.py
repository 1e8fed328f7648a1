"""The device at this moment, for the Live screen."""

import time
from collections import deque

from repcam.events import Cycle, Event
from repcam.sinks.state import State

_BEATS, _ENDS = 40, 4000


class Live:
    def __init__(self) -> None:
        self.state: State | None = None
        self._beats: dict[str, deque[float]] = {}
        self._ends: dict[str, deque[float]] = {}
        self.began_at = time.monotonic()

    def send(self, event: Event) -> None:
        if isinstance(event, Cycle):
            self._beats.setdefault(event.zone, deque(maxlen=_BEATS)).append(event.ended_t - event.began_t)
            ended_at = time.monotonic() - (event.t - event.ended_t)
            self._ends.setdefault(event.zone, deque(maxlen=_ENDS)).append(ended_at)

    def ends(self, zone: str) -> deque[float]:
        """When its last cycles ended, by `time.monotonic`."""
        return self._ends.get(zone, deque()).copy()

    def beats(self, zone: str) -> list[float]:
        """How long its last cycles took."""
        return [round(seconds, 2) for seconds in self._beats.get(zone, deque()).copy()]
