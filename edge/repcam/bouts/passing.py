"""Bouts of the activities that cross the picture, such as walking. They have a name, but no cycles."""

from collections.abc import Sequence

from repcam.bouts.grouping import Grouper
from repcam.events import UNKNOWN, Event, Reason, Start, Status, Stop
from repcam.motion.trace import RecentTrace, Sample
from repcam.recognition.features import travel
from repcam.recognition.model import Model, Window
from repcam.recognition.naming import Namer

WINDOW_S = 1.6
_EVERY_S = 0.5
_FAR = 1.25  # radii beyond which it is over


class Passing:
    """Fills the time between a grouper's bouts."""

    def __init__(
        self, grouper: Grouper, first: Sample, model: Model, zone: str, names: Sequence[str]
    ) -> None:
        self._grouper, self._zone, self._names = grouper, zone, names
        self._recent, self._namer = RecentTrace(first), Namer(model)
        self._start: Start | None = None
        self._t = self._judged_t = self._seen_t = self._free_t = first.since

    def feed(self, sample: Sample) -> Sequence[Event]:
        self._t = t = sample.t
        self._recent.add(sample)
        if (events := self._grouper.feed(sample)) or self._grouper.status.running:
            self._free_t = t
            return [*self._stop("changed"), *events]
        if t - self._judged_t < _EVERY_S:
            return ()
        self._judged_t, trace = t, self._recent.trace
        if not travel.is_travelling(trace.between(t - travel.WINDOW_S, t)):
            self._namer.forget()
            return self._stop("ended")
        decision = self._namer.judge(trace, Window(t - WINDOW_S, t))
        if self._start and self._namer.relative_distance(self._start.activity) > _FAR:
            return self._stop("ended")
        self._seen_t = t
        is_named = decision.name != UNKNOWN and decision.name in self._names
        if self._start or not (is_named and decision.nearest.travels and decision.streak > 1):
            return ()
        began_t = max(t - WINDOW_S, self._free_t)
        self._start = Start(decision.name, self._zone, t, decision.confidence, None, began_t)
        return [self._start]

    def interrupt(self) -> Sequence[Event]:
        return [*self._stop("camera_lost"), *self._grouper.interrupt()]

    def finish(self, reason: Reason) -> Sequence[Event]:
        return [*self._stop(reason), *self._grouper.finish(reason)]

    @property
    def status(self) -> Status:
        start = self._start
        return Status(start.activity, True, 0, None, start.confidence) if start else self._grouper.status

    def _stop(self, reason: Reason) -> list[Event]:
        start, self._start = self._start, None
        if not start:
            return []
        self._free_t, times = self._t, (start.began_t, self._seen_t)
        return [Stop(reason, start.activity, self._zone, self._t, times[1] - times[0], 0, None, *times)]
