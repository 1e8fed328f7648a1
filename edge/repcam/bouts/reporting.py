"""Passes on the cycles of one mover at a time, each under its name.

The mover that has the bout keeps it, unless another has a name and it has none, or is far larger. Cycles are
held while they wait for a name, so waiting loses none.
"""

import math
from collections import deque
from collections.abc import Sequence

from repcam.bouts.labels import Label
from repcam.cycles import parameters as tuned
from repcam.cycles.counter import Counter
from repcam.cycles.span import Span
from repcam.cycles.track import Counted
from repcam.events import REPEATING, UNKNOWN
from repcam.motion.trace import RecentTrace, Sample
from repcam.recognition.model import Model


class Reporter:
    def __init__(
        self,
        counter: Counter,
        first: Sample,
        model: Model | None,
        names: Sequence[str],
        least_pause_s: float = 0.0,
        seen: deque[Label] | None = None,
    ) -> None:
        """Only the activities in `names` are reported. Each new label is added to `seen`."""
        self.counter, self._model, self._names, self._seen = counter, model, names, seen
        self._least_pause_s = least_pause_s
        self.recent = RecentTrace(first) if model else None
        self._labels: dict[int, Label] = {}  # by lane
        self._running: tuple[Label, Span, tuple[int, float]] | None = None
        self._t, self._due_t, self._named_until = first.t, math.inf, -math.inf

    @property
    def busy_until(self) -> float:
        if not self._running:
            return -math.inf
        lane = self._running[1].mover
        label = self._labels[lane]
        if (name := label.name(is_over=False)) and not self._reported_as(name):
            return -math.inf
        return max(self.counter.decoder.busy_t(lane), label.last.ended_t if label.held else -math.inf)

    def feed(self, sample: Sample) -> Sequence[Span]:
        self._t = sample.t
        if self.recent:
            self.recent.add(sample)
        cycles = self.counter.feed(sample)
        return self.report(cycles) if cycles or sample.t > self._due_t else ()

    def drain(self) -> Sequence[Span]:
        return self.report(self.counter.drain(), is_last=True)

    def flush(self) -> Sequence[Span]:
        return self.report(self.counter.flush(), is_last=True)

    def report(self, cycles: Sequence[Counted], is_last: bool = False) -> list[Span]:
        spans: list[Span] = []
        for kept, span in cycles:
            if kept.step_of:
                continue
            label = self._labels.get(span.mover)
            if (
                not label
                or (span.began_t - label.last.ended_t > label.pause_s and label.name(False))
                or span.began_t - label.last.ended_t > tuned.FORGOTTEN * label.pause_s
                or (kept is not label.kept and kept.name not in (None, label.kept.name))
            ):
                spans += self._release(label, True) if label and not label.name(False) else []
                label = self._labels[span.mover] = Label(self._model, kept, span)
                if self._seen is not None:
                    self._seen.append(label)
            label.add(kept, span)
        self._due_t = math.inf
        for lane, label in self._labels.items():
            over_t = max(label.last.ended_t, self.counter.decoder.busy_t(lane)) + label.pause_s
            if label.held:
                spans += self._release(label, is_last or self._t > over_t)
            if label.held and self._t <= over_t:
                self._due_t = min(self._due_t, over_t)
        return spans

    def _reported_as(self, name: str) -> str | None:
        name = name if name in self._names else UNKNOWN
        return name if name in self._names else None

    def _release(self, label: Label, is_over: bool) -> list[Span]:
        if self.recent:
            label.judge(self.recent, self._t, is_over)
        if not ((name := label.name(is_over)) and (name := self._reported_as(name))):
            return []
        held, template, until_t = label.held, label.kept.template, -math.inf
        weight = (
            name not in (UNKNOWN, REPEATING),
            not label.kept.step_of,
            template.area.sum() / math.sqrt(template.period_s),
        )
        if self._running:
            _, last, old = self._running
            until_t, is_other = last.ended_t, last.mover != label.last.mover
            outranks = is_other and weight > (*old[:2], tuned.LARGER * old[2])
            if outranks and weight[0] > old[0]:
                until_t = self._named_until
            # A quick mover leaves no time uncounted, so a larger one keeps the cycle that it is in.
            while (
                held and (held[0].ended_t if outranks else (held[0].began_t + held[0].ended_t) / 2) < until_t
            ):
                held.popleft()
            if (
                is_other
                and not outranks
                and label.last.ended_t < max(last.ended_t, self.busy_until) + last.pause_s
            ):
                return []
        pause_s = max(label.pause_s, self._least_pause_s)
        confidence = label.decision.confidence if label.decision else label.last.confidence
        spans = [
            span._replace(
                activity=name,
                began_t=min(max(span.began_t, until_t), span.ended_t),
                confidence=confidence,
                pause_s=pause_s,
            )
            for span in held
        ]
        held.clear()
        if spans:
            self._running, label.reported = (label, spans[-1], weight), name
            self._named_until = spans[-1].ended_t if weight[0] else self._named_until
        return spans
