"""Bouts of the activities that cross the picture, such as walking. They have a name, but no cycles."""

from collections.abc import Sequence

from repcam.bouts.grouping import Grouper
from repcam.events import UNKNOWN, Event, Reason, Start, Status, Stop
from repcam.motion.trace import RecentTrace, Sample
from repcam.recognition.features import travel
from repcam.recognition.model import Model
from repcam.recognition.naming import FAR, Namer
from repcam.recognition.windows import SHORT_WINDOW_S, Window

_EVERY_S = 0.5


class Passing:
    """Fills the time between a grouper's bouts."""

    def __init__(
        self, grouper: Grouper, first: Sample, model: Model, zone: str, names: Sequence[str]
    ) -> None:
        self._grouper, self._zone, self._names = grouper, zone, names
        self._recent, self._model = RecentTrace(first), model
        self._namer: Namer | None = None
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
            self._namer = None
            return self._stop("ended")
        is_first, self._namer = self._namer is None, self._namer or Namer(self._model)
        decision = self._namer.judge(trace, Window(t - SHORT_WINDOW_S, t))
        if self._start and (decision.name != self._start.activity or decision.radii > FAR):
            return self._stop("ended")
        self._seen_t, name = t, decision.name
        if self._start or is_first or decision.in_doubt or decision.radii >= 1:
            return ()
        if name is None or name == UNKNOWN or name not in self._names or not decision.nearest.travels:
            return ()
        began_t = max(t - SHORT_WINDOW_S, self._free_t)
        self._start = Start(name, self._zone, t, decision.confidence, None, began_t)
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
