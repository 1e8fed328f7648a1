"""Groups a stream of cycles into bouts, by the pauses between them."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace

from repcam.cycles.balance import MOST
from repcam.cycles.parameters import HIDDEN_S
from repcam.cycles.span import UNREPORTED, CycleCounter, Span
from repcam.events import IDLE, UNKNOWN, Cycle, Event, Reason, Start, Status, Stop
from repcam.motion.trace import Sample

_STEADY, _PAUSED = 1.5, 1.75  # among cycles within the first ratio, one beyond the second holds a pause
_MOVING_FOR_S = 0.5


class Grouper:
    def __init__(self, counter: CycleCounter, zone: str, min_cycles: int, max_pause_s: float | None) -> None:
        self._counter, self._zone = counter, zone
        self._min_cycles, self._max_pause_s, self._pause_s = min_cycles, max_pause_s, 0.0
        self._lengths: deque[float] = deque(maxlen=4)
        self._timed, self._timed_s = 0, 0.0
        self._first: Span | None = None
        self._last: Cycle | None = None
        self._held: list[Cycle] = []  # until there are enough for a start
        self._owed = 0  # cycles that ran backwards and were not reported
        self._t = self._moved_t = -_MOVING_FOR_S

    def feed(self, sample: Sample) -> Sequence[Event]:
        self._t, self._moved_t = sample.t, sample.t if len(sample.cells) else self._moved_t
        events: list[Event] = []
        if spans := self._counter.feed(sample):
            events += [*(event for span in spans for event in self._add(span)), *self._release()]
        over_t = sample.t - self._pause_s
        if self._last and self._last.ended_t < over_t and self._counter.busy_until < over_t:
            events += self._stop("ended")
        return events

    def interrupt(self) -> Sequence[Event]:
        """Ends the bout but keeps the counter, which would need cycles to learn the work again."""
        return [
            *(event for span in self._counter.drain() for event in self._add(span)),
            *self._stop("camera_lost"),
        ]

    def finish(self, reason: Reason) -> Sequence[Event]:
        return [*(event for span in self._counter.flush() for event in self._add(span)), *self._stop(reason)]

    @property
    def status(self) -> Status:
        if self._first and self._last and not self._held:
            last = self._last
            return Status(last.activity, True, last.count, self._recent_hz, self._first.confidence)
        return Status(UNKNOWN if self._t - self._moved_t < _MOVING_FOR_S else IDLE)

    @property
    def _recent_hz(self) -> float | None:
        return len(self._lengths) / seconds if (seconds := sum(self._lengths)) else None

    def _add(self, span: Span) -> Iterator[Event]:
        if span.activity == UNREPORTED:
            self._owe(span.net < 0)
            return
        if span.began_t < span.resumed_t <= span.ended_t:  # the standstill was no work
            span = span._replace(began_t=span.resumed_t)
        # A bout that is still open has waited for this cycle, unless it came late itself or stood meanwhile.
        # But what only passed by in the meantime makes no long standstill into work.
        last = self._last
        rest_s = span.began_t - last.ended_t if last else 0
        if last and not (last.t == self._t or span.resumed_t > last.ended_t):
            rest_s -= HIDDEN_S + self._pause_s / 2
        if rest_s > max(self._pause_s, self._max_pause_s or span.pause_s):
            yield from self._stop("ended")
        elif self._first and (self._first.activity, self._first.mover) != (span.activity, span.mover):
            yield from self._stop("changed")
        if span.net > 0 and self._owed:
            span, self._owed = span._replace(net=0), self._owed - 1
        self._first, self._pause_s = self._first or span, self._max_pause_s or span.pause_s
        # Each begins where the last one ended, so a rest belongs to the cycle that follows it.
        began_t, count = (self._last.ended_t, self._last.count + 1) if self._last else (span.began_t, 1)
        self._last = Cycle(
            *(span.activity, self._zone, self._t, began_t, max(span.ended_t, began_t), count),
            *(span.match, span.size, span.inferred, span.net, span.template, span.inside),
        )
        self._held.append(self._last)
        if count > 1:  # the first cycle has no rest before it
            self._time(self._last.ended_t - began_t)

    def _owe(self, cycles: int) -> None:
        self._owed = min(self._owed + cycles, MOST)

    def _time(self, length_s: float) -> None:
        lengths = self._lengths
        is_steady = len(lengths) > 1 and max(lengths) < _STEADY * min(lengths)
        if not (is_steady and length_s > _PAUSED * max(lengths)):
            self._timed, self._timed_s = self._timed + 1, self._timed_s + length_s
        lengths.append(length_s)

    def _release(self) -> Iterator[Event]:
        """The cycles that were held, after the start if that is still to come."""
        if not (self._first and self._held and self._held[-1].count >= self._min_cycles):
            return
        if self._held[0].count == 1:
            first = self._first
            yield Start(first.activity, self._zone, self._t, first.confidence, self._recent_hz, first.began_t)
        yield from (replace(cycle, t=self._t) for cycle in self._held)
        self._held.clear()

    def _stop(self, reason: Reason) -> list[Event]:
        events = list(self._release())
        if (first := self._first) and (last := self._last) and not self._held:
            times, duration_s = (first.began_t, last.ended_t), last.ended_t - first.began_t
            events.append(
                Stop(
                    reason,
                    last.activity,
                    self._zone,
                    self._t,
                    duration_s,
                    last.count,
                    self._timed / self._timed_s if self._timed_s else None,
                    *times,
                )
            )
        self._owe(sum(cycle.net < 0 for cycle in self._held))
        self._first, self._last, self._held, self._timed, self._timed_s = None, None, [], 0, 0.0
        self._lengths.clear()
        return events
