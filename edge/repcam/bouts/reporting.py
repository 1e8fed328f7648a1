"""Passes on the cycles of one mover at a time, each once and under its name.

The mover that has the bout keeps it, unless another has a name and it has none, or is far larger. Cycles are
held while they wait for a name, so waiting loses none.
"""

import math
from collections.abc import Sequence
from itertools import takewhile

from repcam.bouts.asides import Asides
from repcam.bouts.labels import Label
from repcam.cycles import parameters as tuned
from repcam.cycles.counter import Counter
from repcam.cycles.span import Span
from repcam.cycles.track import Counted
from repcam.events import REPEATING, UNKNOWN
from repcam.motion.trace import RecentTrace, Sample
from repcam.recognition.model import IGNORE, Model

_STIRRED_S = 0.4  # after the last motion in a mover's place, which may still hide it
_BESIDE = 8  # cycles beside another's bout, that show a second mover and not a change of work


class Reporter:
    def __init__(
        self,
        counter: Counter,
        first: Sample,
        model: Model | None,
        names: Sequence[str],
        least_pause_s: float = 0.0,
        asides: Asides | None = None,
    ) -> None:
        """Only the activities in `names` are reported."""
        self.counter, self._model, self._names, self._asides = counter, model, names, asides or Asides()
        self._recent, self._least_pause_s = RecentTrace(first) if model else None, least_pause_s
        self._labels: dict[int, Label] = {}  # by mover
        self._last: Span | None = None
        self._size = 0.0  # of the mover that was last reported
        self._t, self._due_t, self._named_until = first.t, math.inf, -math.inf

    @property
    def busy_until(self) -> float:
        if not (reported := self._last):
            return -math.inf
        label, decoder = self._labels[reported.mover], self.counter.decoder
        if (name := label.name()) and not self._reported_as(name):
            return -math.inf
        # Someone may be passing in front, or other work may be taking over, which keeps a shared pin on.
        hidden_t = min(decoder.stirred_t(reported.mover) + _STIRRED_S, label.last.ended_t + tuned.HIDDEN_S)
        held_t = label.last.ended_t if label.held else -math.inf
        return max(self.counter.busy_t(reported.mover), hidden_t - reported.pause_s, held_t)

    def feed(self, sample: Sample) -> Sequence[Span]:
        self._t = sample.t
        if self._recent:
            self._recent.add(sample)
        counted = self.counter.feed(sample)
        return self.report(counted) if counted or sample.t > self._due_t else ()

    def drain(self) -> Sequence[Span]:
        return self.report(self.counter.drain(), is_last=True)

    def flush(self) -> Sequence[Span]:
        return self.report(self.counter.flush(), is_last=True)

    def report(self, counted: Sequence[Counted], is_last: bool = False) -> list[Span]:
        spans: list[Span] = []
        for one in counted:
            if not ((old := self._labels.get(one.span.mover)) and old.add(one)):
                spans += self._release(old, is_over=True) if old and old.held else []
                follows = old and one.span.began_t - old.last.ended_t < old.pause_s
                label = self._labels[one.span.mover] = Label(
                    self._model, one, old.name() if old and follows else None
                )
                self._asides.labels.append(label)
            self._note_rival(self._labels[one.span.mover])
        self._due_t = math.inf
        for mover, label in self._labels.items():
            if label.held:
                over_t = max(label.last.ended_t, self.counter.busy_t(mover)) + label.pause_s
                spans += self._release(label, is_last or self._t > over_t)
                self._due_t = min(self._due_t, over_t if label.held and self._t <= over_t else math.inf)
        return spans

    def _reported_as(self, name: str) -> str | None:
        name = name if name in self._names else UNKNOWN
        return name if name in self._names else None

    def _note_rival(self, label: Label) -> None:
        last, span = self._last, label.last
        if not last or last.mover == span.mover or span.ended_t > last.ended_t + last.pause_s:
            return
        label.beside += 1
        if label.beside >= _BESIDE and (name := label.name()) and self._reported_as(name):
            self._asides.rival_t = span.ended_t

    def _refuse(self, label: Label) -> None:
        """It is work all the same, unless it was taught as none or also runs beside work, like a fan."""
        decision = label.decision
        if label.beside >= _BESIDE or (decision and decision.nearest.name == IGNORE and decision.radii < 1):
            return
        for span in reversed([*takewhile(lambda one: one.ended_t > label.refused_t, reversed(label.held))]):
            began_t = label.refused_t if span.began_t - label.refused_t < label.pause_s else span.began_t
            self._asides.uncounted.append(span._replace(began_t=began_t))
            label.refused_t = span.ended_t

    def _release(self, label: Label, is_over: bool) -> list[Span]:
        if self._recent:
            label.judge(self._recent, self._t, is_over)
        if not (name := label.name(is_over)):
            return []
        if not (name := self._reported_as(name)):
            self._refuse(label)
            return []
        held, template, last, until_t = label.held, label.kept.template, self._last, -math.inf
        # Between the pixels of a cycle, which favour the slow, and those of a second, which favour the quick.
        size = float(template.area.sum()) / math.sqrt(template.period_s)
        if last:
            rank, is_other = _is_a_name(name) - _is_a_name(last.activity), last.mover != label.last.mover
            takes_over = is_other and (rank, size) > (0, tuned.LARGER * self._size)
            until_t = self._named_until if takes_over and rank else last.ended_t
            # A quick mover leaves no time uncounted, so a slower one that takes over keeps its newest cycle.
            is_slower = takes_over and 2 * _length(last) < _length(label.last)
            while held and held[0].ended_t + _length(held[0]) * (is_slower - 0.5) < until_t:
                held.popleft()
            if (
                is_other
                and not takes_over
                and label.last.ended_t < max(last.ended_t, self.busy_until) + last.pause_s
            ):
                return []
        confidence = label.decision.confidence if label.decision else label.last.confidence
        pause_s = max(label.pause_s, self._least_pause_s)
        spans = [
            one._replace(
                activity=name,
                began_t=max(one.began_t, until_t),
                ended_t=max(one.ended_t, until_t),
                confidence=confidence,
                pause_s=pause_s,
            )
            for one in held
        ]
        held.clear()
        if spans:
            self._last, self._size, label.reported = spans[-1], size, name
            self._named_until = spans[-1].ended_t if _is_a_name(name) else self._named_until
        return spans


def _length(span: Span) -> float:
    return span.ended_t - span.began_t


def _is_a_name(activity: str) -> bool:
    return activity not in (UNKNOWN, REPEATING)
