"""Chooses which of a zone's rhythms is reported, and under what name.

A zone has one bout at a time, and no mover's cycle is counted twice. Each rhythm is named apart, and one with
a name comes before one without. Among equals the largest wins, and one that is a small part of the
motion waits, in case the rest turns out to be work too. A rhythm's cycles are held meanwhile, and while its
name is in doubt, so waiting loses none.
"""

import math
from collections import deque
from collections.abc import Sequence

from repcam.bouts.watch import Watch
from repcam.cycles.finder import Finder
from repcam.cycles.rhythm import Rhythm
from repcam.cycles.span import Span
from repcam.events import REPEATING, UNKNOWN
from repcam.motion.trace import Box, RecentTrace, Sample
from repcam.recognition.model import Model

_MOST, _WAIT_S, _LONGEST_WAIT_S = 0.7, 1.8, 12.0  # the share of the motion below which a rhythm waits
_MOST_IF_NAMED, _LONGEST_NAMED_WAIT_S = 0.25, 7.0
_FORMING_S, _HANDOVER_S = 1.2, 4.0  # after it was last seen, and in all
_RAGGED_S = 8.0  # the longest that named work goes on without its rhythm
_LOOK_S, _LOOK_AHEAD_S = 1.0, 0.2  # between looks at it, and from a look to the stop that it may prevent
_LARGER = 2.0  # times the size of the one that runs, to take over


class Selector:
    def __init__(
        self,
        finder: Finder,
        first: Sample,
        model: Model | None,
        names: Sequence[str],
        least_pause_s: float = 0.0,
        seen: deque[Watch] | None = None,
    ) -> None:
        """Only the activities in `names` are reported. Each rhythm's watch is added to `seen`."""
        self._names, self._seen = names, seen
        self.finder, self._model, self._least_pause_s = finder, model, least_pause_s
        self._recent = RecentTrace(first) if model else None
        self._watches: dict[Rhythm, Watch] = {}
        self.rhythm: Rhythm | None = None
        """The last that was reported."""
        self._last: Span | None = None
        self._mover = 0
        self._ragged_until = self._looked_for = -math.inf
        self._t, self._counted_until, self._named_until = first.t, -math.inf, -math.inf

    @property
    def busy_until(self) -> float:
        """A bout waits a little for work that is taking over, so that a pin that follows both stays on."""
        if not (rhythm := self.rhythm) or self._is_refused(rhythm):
            return -math.inf
        handover_t = min(self.finder.forming_t + _FORMING_S, rhythm.matched_t + _HANDOVER_S)
        return max(rhythm.busy_until, max(handover_t, self._ragged_until) - rhythm.pause_s)

    def feed(self, sample: Sample) -> Sequence[Span]:
        self._t = sample.t
        if self._recent:
            self._recent.add(sample)
        self.finder.feed(sample)
        if (
            self._recent
            and self.rhythm
            and sample.t + _LOOK_AHEAD_S > self.rhythm.matched_t + self.rhythm.pause_s
        ):
            self._outlast(self.rhythm, self._recent)
        for rhythm in self.finder.rhythms:  # most frames have nothing to decide
            if rhythm.spans or rhythm not in self._watches or sample.t - rhythm.matched_t > rhythm.memory_s:
                return self._select(is_last=False)
        return ()

    def flush(self) -> Sequence[Span]:
        self.finder.flush()
        return self.drain()

    def drain(self) -> Sequence[Span]:
        return [span._replace(ended_t=min(span.ended_t, self._t)) for span in self._select(is_last=True)]

    def _is_refused(self, rhythm: Rhythm) -> bool:
        """Whether it has become work that this zone does not report, however well it still repeats."""
        watch = self._watches.get(rhythm)
        name = watch.decision.name if watch and watch.decision else None
        return name is not None and name not in self._names and UNKNOWN not in self._names

    def _outlast(self, rhythm: Rhythm, recent: RecentTrace) -> None:
        """Just before a named bout would stop, looks whether its work has only lost its rhythm."""
        if self._t > rhythm.matched_t + _RAGGED_S or not (
            self._last and (watch := self._watches.get(rhythm))
        ):
            return
        stop_t = max(self.busy_until, self._last.ended_t) + rhythm.pause_s
        if stop_t - _LOOK_AHEAD_S < self._t <= stop_t and stop_t > self._looked_for + _LOOK_AHEAD_S:
            self._looked_for = stop_t
            if watch.is_still_at_work(recent, rhythm.matched_t, self._t):
                self._ragged_until = stop_t + _LOOK_S

    def _select(self, is_last: bool) -> list[Span]:
        spans, rhythms, has_judged = [], self.finder.rhythms, False
        for rhythm in sorted(rhythms, key=_size, reverse=True) if len(rhythms) > 1 else rhythms[:]:
            watch = self._watches.get(rhythm) or self._watch(rhythm)
            rested_s = self._t - rhythm.matched_t
            if rhythm.spans:
                is_over = is_last or rested_s > max(rhythm.pause_s, watch.rest_s)
                watch.note(rhythm.spans)
                if self._recent and (is_last or not has_judged):  # a frame has time for one window
                    has_judged = watch.judge(self._recent, self._t, is_over)
                name = self._name(rhythm, watch, is_over)
                if name and (rhythm is self.rhythm or self._may_take_over(rhythm, watch, name, is_over)):
                    self._mover += bool(self.rhythm and _are_apart(self.rhythm, rhythm))
                    self.rhythm = rhythm
                    spans += self._take(rhythm, watch, name, math.inf if is_last else self._t)
            if rested_s > max(rhythm.memory_s, 2 * watch.rest_s, 7 * self._least_pause_s):
                self.finder.forget(rhythm)
        return spans

    def _watch(self, rhythm: Rhythm) -> Watch:
        if renewed := next(
            (old for old in self._watches if old.spans is rhythm.spans and not old.is_lost), None
        ):
            self.rhythm = rhythm if self.rhythm is renewed else self.rhythm
            self._watches[rhythm] = self._watches.pop(renewed)
            return self._watches[rhythm]
        since_t = rhythm.spans[0].began_t if rhythm.spans else self._t
        last, before = self._last, None
        # A change of pace can make a new rhythm of the same set.
        if last and self.rhythm and rhythm.spans and since_t < last.ended_t + last.pause_s:
            before = self._watches.get(self.rhythm) if _overlap(last.box, rhythm.spans[0].box) else None
        new = Watch(self._model, since_t, before)
        self._watches = {one: self._watches[one] for one in self.finder.rhythms if one in self._watches}
        self._watches[rhythm] = new
        if self._seen is not None:
            self._seen.append(new)
        return new

    def _name(self, rhythm: Rhythm, watch: Watch, is_over: bool) -> str | None:
        """Under which its cycles can be reported now. Those from before a change of work are dropped."""
        while watch.decision and rhythm.spans and _middle(rhythm.spans[0]) < watch.decision.since_s:
            rhythm.spans.popleft()
        name = watch.name(is_over)
        name = name if name is None or name in self._names else UNKNOWN
        return name if name in self._names else None

    def _may_take_over(self, rhythm: Rhythm, watch: Watch, name: str, is_over: bool) -> bool:
        running, last, spans = self.rhythm, self._last, rhythm.spans
        is_named = name not in (UNKNOWN, REPEATING)
        if running and last:
            is_apart = _are_apart(running, rhythm)
            rank = is_named - (last.activity not in (UNKNOWN, REPEATING))
            is_larger = _size(rhythm) >= _LARGER * _size(running)
            # A cycle that is mostly within counted time was counted, if only by this mover's shadow. But a
            # quick mover leaves no time uncounted, so a larger one keeps the cycle that it is in.
            counted_until = self._named_until if is_apart and rank > 0 else self._counted_until
            cuts_in = is_apart and is_larger and rank == 0
            while spans and (spans[0].ended_t if cuts_in else _middle(spans[0])) < counted_until:
                spans.popleft()
            if len(spans) < (1 if cuts_in else 2):
                return False
            if rank > 0:
                self._counted_until = counted_until
                return True
            is_running = self._t - max(running.matched_t, last.ended_t) < running.pause_s
            if (
                is_running
                and running in self.finder.rhythms
                and not running.is_lost
                and (rank or not is_larger)
            ):
                return False
        wait_s = min(_WAIT_S / rhythm.share**2, _LONGEST_NAMED_WAIT_S if is_named else _LONGEST_WAIT_S)
        # A name is enough, unless the rest of the motion is far larger and has not been refused.
        is_rest_refused = any(one.name(is_over=False) == UNKNOWN for one in self._watches.values())
        least = _MOST if not is_named else 0 if is_rest_refused else _MOST_IF_NAMED
        return is_over or rhythm.share > least or self._t - watch.since_t > wait_s

    def _take(self, rhythm: Rhythm, watch: Watch, name: str, until_t: float) -> list[Span]:
        spans = []
        while rhythm.spans and rhythm.spans[0].ended_t <= until_t:
            span = rhythm.spans.popleft()
            if self._last and self._last.activity == name and span.began_t < self._ragged_until:
                span = span._replace(began_t=min(span.began_t, self._last.ended_t))  # so the bout has no gap
            self._last = span._replace(
                activity=name,
                mover=self._mover,
                began_t=max(span.began_t, self._counted_until),
                confidence=watch.decision.confidence if watch.decision else span.confidence,
                pause_s=max(span.pause_s, watch.rest_s, self._least_pause_s),
            )
            spans.append(self._last)
            self._counted_until, watch.reported = span.ended_t, name
            self._named_until = self._named_until if name == UNKNOWN else span.ended_t
        return spans


def _are_apart(one: Rhythm, other: Rhythm) -> bool:
    return one is not other and all(
        2 * a.area @ b.halo < a.area.sum() for a, b in ((one, other), (other, one))
    )


def _middle(span: Span) -> float:
    return (span.began_t + span.ended_t) / 2


def _overlap(one: Box, other: Box) -> bool:
    """Whether either has the other's middle in it."""
    return any(
        2 * a[0] <= b[0] + b[2] <= 2 * a[2] and 2 * a[1] <= b[1] + b[3] <= 2 * a[3]
        for a, b in ((one, other), (other, one))
    )


def _size(rhythm: Rhythm) -> float:
    """Between the pixels of a cycle, which favour the slow, and those of a second, which favour the quick."""
    return float(rhythm.area.sum()) / math.sqrt(rhythm.period_s)
