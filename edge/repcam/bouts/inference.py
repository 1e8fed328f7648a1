"""Adds the cycles that a steady machine made while it was hidden for a moment."""

import math
import statistics
from collections import deque
from collections.abc import Iterator, Sequence

from repcam.bouts.asides import Asides
from repcam.cycles.span import CycleCounter, Span
from repcam.motion.trace import Sample

LONGEST_S = 15.0
"""That a machine may be hidden for."""
_STEADY = 4  # cycle times that show the pace
_FRAME_S, _IN_PHASE = 0.04, 0.12  # the least error in a cycle's end, and the most that is allowed, in cycles
_LATE_S = 1.4  # the looks may miss so much of a hidden spell


class Inference:
    """They are added only if the work comes back on the beat, which one that had stopped would seldom do."""

    def __init__(self, counter: CycleCounter, asides: Asides) -> None:
        self._counter, self._asides = counter, asides
        self._last: Span | None = None
        self._times: deque[float] = deque(maxlen=2 * _STEADY)
        self._moved_s = self._usual_s = 0.0  # in which anything moved: since the last cycle, and in that

    @property
    def busy_until(self) -> float:
        return self._counter.busy_until

    def feed(self, sample: Sample) -> Sequence[Span]:
        self._moved_s += sample.t - sample.since if len(sample.cells) else 0
        spans = self._counter.feed(sample)
        return [one for span in spans for one in self._up_to(span)] if spans else ()

    def drain(self) -> Sequence[Span]:
        self._last = None
        return self._counter.drain()

    def flush(self) -> Sequence[Span]:
        return [one for span in self._counter.flush() for one in self._up_to(span)]

    def _up_to(self, span: Span) -> Iterator[Span]:
        last, self._last, covered = self._last, span, self._asides.covered
        covered = covered if covered and covered[0] < span.ended_t else None
        if not last or (last.activity, last.mover) != (span.activity, span.mover):
            self._times.clear()
        elif not covered:
            self._add_time(span.ended_t - last.ended_t)
            self._usual_s = self._moved_s
        elif (cycles := self._cycles(last.ended_t, *covered, span.ended_t)) > 1:
            step_s = (span.ended_t - last.ended_t) / cycles
            for number in range(cycles - 1):
                began_t = last.ended_t + number * step_s
                unseen = span.inspected(began_t, began_t + step_s, span.inside.unseen())
                yield unseen._replace(match=0, size=0, inferred=True)
        if covered:
            self._asides.covered = None
        self._moved_s = 0.0
        yield span

    def _add_time(self, seconds: float) -> None:
        """After a rest or a change of pace, the pace must be shown anew."""
        if self._times and not 0.75 < seconds / (self._times[-1] + 1e-6) < 1.33:
            self._times.clear()
        self._times.append(seconds)

    def _cycles(self, since_t: float, first_t: float, last_t: float, until_t: float) -> int:
        """That have ended from `since_t` to `until_t`, or 0 if that cannot be told."""
        if len(times := self._times) < _STEADY or last_t - first_t > LONGEST_S:
            return 0
        period_s = statistics.fmean(times)
        cycles = round((until_t - since_t) / period_s)
        in_view_s = max(first_t - since_t, until_t - last_t - period_s)
        hidden_s = last_t - first_t + _LATE_S
        is_missing = in_view_s > period_s + _LATE_S or cycles - 1 > math.ceil(hidden_s / period_s)
        if is_missing or self._moved_s < (cycles - 0.25 - hidden_s / period_s) * min(self._usual_s, period_s):
            return 0  # it was seen to stand
        error_s = 2 * statistics.pstdev(times) * math.sqrt(cycles) + _FRAME_S
        off_s = abs(until_t - since_t - cycles * period_s)
        return cycles if off_s <= min(error_s, _IN_PHASE * period_s) and error_s < period_s / 2 else 0
