"""Groups a stream of cycles into bouts, by the pauses between them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from repcam.cycles.span import CycleCounter, Span
from repcam.events import IDLE, UNKNOWN, Cycle, Event, Reason, Start, Status, Stop
from repcam.motion.trace import Sample

_PAUSE_CYCLES, _PAUSE_S = 1.6, 1.7  # by default, a pause beyond both ends a bout
_MOVING_FOR_S = 0.5


class Grouper:
    def __init__(
        self, counter: CycleCounter, zone: str, cycle_s: float, min_cycles: int, max_pause_s: float | None
    ) -> None:
        """`cycle_s` is the least length that sets the default pause."""
        self._counter, self._zone = counter, zone
        self._cycle_s, self._min_cycles, self._max_pause_s = cycle_s, min_cycles, max_pause_s
        self._first: Span | None = None
        self._last: Cycle | None = None
        self._held: list[Cycle] = []  # until there are enough for a start
        self._t = self._moved_t = -_MOVING_FOR_S

    def feed(self, sample: Sample) -> Sequence[Event]:
        self._t, self._moved_t = sample.t, sample.t if len(sample.cells) else self._moved_t
        events = [event for span in self._counter.feed(sample) for event in self._add(span)]
        events += self._release()
        if self._last and self._is_over(sample.t - max(self._counter.busy_until, self._last.ended_t)):
            events += self._stop("ended")
        return events

    def interrupt(self) -> Sequence[Event]:
        """Ends the bout but keeps the counter, which would need cycles to learn the work again."""
        return self._stop("camera_lost")

    def finish(self, reason: Reason) -> Sequence[Event]:
        return [*(event for span in self._counter.flush() for event in self._add(span)), *self._stop(reason)]

    @property
    def status(self) -> Status:
        if self._first and self._last and not self._held:
            last = self._last
            return Status(last.activity, True, last.count, self._cadence_hz, self._first.confidence)
        return Status(UNKNOWN if self._t - self._moved_t < _MOVING_FOR_S else IDLE)

    @property
    def _cadence_hz(self) -> float | None:
        """From end to end, since the first cycle has no rest before it."""
        assert self._first and self._last
        span_s = self._last.ended_t - self._first.ended_t
        return (self._last.count - 1) / span_s if span_s > 0 else None

    def _is_over(self, pause_s: float) -> bool:
        usual_s = max(self._cycle_s, 1 / (self._cadence_hz or float("inf")))
        return pause_s > (self._max_pause_s or max(_PAUSE_CYCLES * usual_s, _PAUSE_S))

    def _add(self, span: Span) -> Iterator[Event]:
        if self._last and self._is_over(span.began_t - self._last.ended_t):
            yield from self._stop("ended")
        elif self._last and self._last.activity != span.activity:
            yield from self._stop("changed")
        self._first = self._first or span
        # Each begins where the last one ended, so a rest belongs to the cycle that follows it.
        began_t, count = (self._last.ended_t, self._last.count + 1) if self._last else (span.began_t, 1)
        self._last = Cycle(span.activity, self._zone, self._t, began_t, max(span.ended_t, began_t), count)
        self._held.append(self._last)

    def _release(self) -> Iterator[Event]:
        """The cycles that were held, after the start if that is still to come."""
        if not (self._first and self._held and self._held[-1].count >= self._min_cycles):
            return
        if self._held[0].count == 1:
            first = self._first
            yield Start(
                first.activity, self._zone, self._t, first.confidence, self._cadence_hz, first.began_t
            )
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
                    self._cadence_hz,
                    *times,
                )
            )
        self._first, self._last, self._held = None, None, []
        return events
