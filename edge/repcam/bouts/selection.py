"""Chooses which of a zone's rhythms is reported, and under what name.

A zone has one bout at a time, and no moment is counted twice. With a bundle, only a rhythm that has a name is
reported. Among several the largest wins, and one that is a small part of the motion waits, in case the rest
turns out to be work too. A rhythm's cycles are held meanwhile, so waiting loses none.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from repcam.cycles.finder import Finder
from repcam.cycles.rhythm import Rhythm
from repcam.cycles.span import Span
from repcam.events import REPEATING, UNKNOWN
from repcam.motion.trace import RecentTrace, Sample
from repcam.recognition.model import Model, Window
from repcam.recognition.naming import Namer

WINDOW_S, WINDOW_CYCLES = 3.0, 2.5
"""A window on a rhythm covers the longer of these."""
_WAITING_S, _RUNNING_S = 0.4, 2.0  # from window to window
_WINDOWS_TO_CHANGE = 3
_FAR = 1.25  # radii beyond which motion is surely something else
_MOST, _WAIT_S, _LONGEST_WAIT_S = 0.7, 1.8, 12.0  # the share of the motion below which a rhythm waits
_FORMING_S, _HANDOVER_S = 0.8, 4.0  # after it was last seen, and in all
_LARGER = 2.0  # times the size of the one that runs, to take over


@dataclass
class _Watch:
    """What is known of a rhythm's name."""

    namer: Namer | None
    since_t: float
    name: str | None = None
    confidence: float | None = None
    rest_s: float = 0.0
    judged_t: float = -math.inf
    latest: Span | None = None


class Selector:
    def __init__(
        self,
        finder: Finder,
        first: Sample,
        model: Model | None,
        names: Sequence[str],
        least_pause_s: float = 0.0,
    ) -> None:
        """Only the activities in `names` are reported."""
        self._names = names
        self.finder, self._model, self._least_pause_s = finder, model, least_pause_s
        self._recent = RecentTrace(first) if model else None
        self._watches: dict[Rhythm, _Watch] = {}
        self.rhythm: Rhythm | None = None
        """The last that was reported."""
        self._t, self._counted_until = first.t, -math.inf

    @property
    def busy_until(self) -> float:
        """A bout waits a little for work that is taking over, so that a pin that follows both stays on."""
        if not (rhythm := self.rhythm):
            return -math.inf
        handover_t = min(self.finder.forming_t + _FORMING_S, rhythm.matched_t + _HANDOVER_S)
        return max(rhythm.busy_until, handover_t - rhythm.pause_s)

    def feed(self, sample: Sample) -> Sequence[Span]:
        self._t = sample.t
        if self._recent:
            self._recent.add(sample)
        self.finder.feed(sample)
        return self._select(is_last=False) if self.finder.rhythms else ()

    def flush(self) -> Sequence[Span]:
        self.finder.flush()
        return [span._replace(ended_t=min(span.ended_t, self._t)) for span in self._select(is_last=True)]

    def _select(self, is_last: bool) -> list[Span]:
        spans, rhythms = [], self.finder.rhythms
        for rhythm in sorted(rhythms, key=_size, reverse=True) if len(rhythms) > 1 else rhythms[:]:
            watch = self._watches.get(rhythm) or self._watch(rhythm)
            rested_s = self._t - rhythm.matched_t
            if rhythm.spans:
                if watch.namer and rhythm.spans[-1] is not watch.latest:
                    self._judge(rhythm, watch, watch.namer)
                is_over = is_last or rested_s > rhythm.pause_s
                if watch.name in self._names and (
                    rhythm is self.rhythm or self._may_take_over(rhythm, watch, is_over)
                ):
                    spans += self._take(rhythm, watch, math.inf if is_last else self._t)
            if rested_s > max(rhythm.memory_s, 2 * watch.rest_s, 7 * self._least_pause_s):
                self.finder.forget(rhythm)
        return spans

    def _watch(self, rhythm: Rhythm) -> _Watch:
        if before := next(
            (old for old in self._watches if old.spans is rhythm.spans and not old.is_lost), None
        ):
            self.rhythm = rhythm if self.rhythm is before else self.rhythm
            self._watches[rhythm] = self._watches.pop(before)
            return self._watches[rhythm]
        since_t = rhythm.spans[0].began_t if rhythm.spans else self._t
        new = _Watch(Namer(self._model), since_t) if self._model else _Watch(None, since_t, REPEATING)
        self._watches = {
            one: self._watches.get(one, new) for one in self._watches.keys() & set(self.finder.rhythms)
        } | {rhythm: new}
        return new

    def _may_take_over(self, rhythm: Rhythm, watch: _Watch, is_over: bool) -> bool:
        running = self.rhythm
        # A cycle that is mostly within counted time was counted, by this mover's shadow if by nothing else.
        while rhythm.spans and rhythm.spans[0].began_t + rhythm.spans[0].ended_t < 2 * self._counted_until:
            rhythm.spans.popleft()
        if not rhythm.spans or (running and len(rhythm.spans) < 2):
            return False
        is_running = (
            running in self.finder.rhythms and running and self._t - running.matched_t < running.pause_s
        )
        if running and is_running and not running.is_lost and _size(rhythm) < _LARGER * _size(running):
            return False
        wait_s = min(_WAIT_S / rhythm.share**2, _LONGEST_WAIT_S)
        return is_over or bool(watch.namer) or rhythm.share > _MOST or self._t - watch.since_t > wait_s

    def _take(self, rhythm: Rhythm, watch: _Watch, until_t: float) -> list[Span]:
        spans = []
        while rhythm.spans and rhythm.spans[0].ended_t <= until_t:
            span = rhythm.spans.popleft()
            spans.append(
                span._replace(
                    activity=watch.name or UNKNOWN,
                    began_t=max(span.began_t, self._counted_until),
                    confidence=watch.confidence or span.confidence,
                    pause_s=max(span.pause_s, watch.rest_s, self._least_pause_s),
                )
            )
            self.rhythm, self._counted_until = rhythm, span.ended_t
        return spans

    def _judge(self, rhythm: Rhythm, watch: _Watch, namer: Namer) -> None:
        assert self._recent and self._model
        span = rhythm.spans[-1]
        if self._t - watch.judged_t < (_WAITING_S if watch.name in (None, UNKNOWN) else _RUNNING_S):
            return
        watch.latest, watch.judged_t = span, self._t
        decision = namer.judge(
            self._recent.trace, window(self._model, watch.since_t, span, self._t, self._recent.frame_hz)
        )
        if decision.name != UNKNOWN and (
            watch.name in (None, UNKNOWN) or decision.streak >= _WINDOWS_TO_CHANGE
        ):
            watch.name, watch.confidence = decision.name, decision.confidence
            watch.rest_s = decision.nearest.rest_s
        elif (
            watch.name
            and watch.name != UNKNOWN
            and namer.relative_distance(watch.name) > _FAR
            and decision.streak >= _WINDOWS_TO_CHANGE
        ) or (watch.name is None and decision.streak >= _WINDOWS_TO_CHANGE):
            watch.name = UNKNOWN
        if watch.name == UNKNOWN and UNKNOWN not in self._names and decision.relative_distance > _FAR:
            while len(rhythm.spans) > WINDOW_CYCLES and rhythm.spans[0].ended_t < self._t - WINDOW_S:
                rhythm.spans.popleft()


def window(model: Model | None, since_t: float, span: Span, t: float, frame_hz: float) -> Window:
    """What is classified at `t`, when `span` has just been counted."""
    length_s = max(WINDOW_S, WINDOW_CYCLES * (span.ended_t - span.began_t))
    if model and model.recipe.reads_moments:
        length_s = model.recipe.window_frames / frame_hz
    end_t = min(span.ended_t, t)
    return Window(max(since_t, end_t - length_s), end_t, span.box)


def _size(rhythm: Rhythm) -> float:
    """Between the pixels of a cycle, which favour the slow, and those of a second, which favour the quick."""
    return float(rhythm.area.sum()) / math.sqrt(rhythm.period_s)
