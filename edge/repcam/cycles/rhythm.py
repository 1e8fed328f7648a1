"""Follows one mover round its template, and gives out its cycles.

A cycle is counted when the best path crosses a fixed phase, three quarters of the way round from where the
work began, and only once that path's score is at a new best. So motion that merely resembles the work, as
someone leaves, adds nothing. A template never changes, so the count cannot creep. When the work has drifted
from it, a new rhythm takes over at the same phase.
"""

import math
import statistics
from bisect import bisect_left
from collections import deque

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.alignment import KEPT, SCORE, TIME, Alignment, Path
from repcam.cycles.history import RING, History
from repcam.cycles.hypothesis import Hypothesis
from repcam.cycles.lattice import PIXEL
from repcam.cycles.span import Span
from repcam.cycles.timing import Timing
from repcam.events import REPEATING

_LENGTHS = 8  # of the last cycles, that are kept


class Rhythm:
    def __init__(self, history: History, hypothesis: Hypothesis, match: float, longest_s: float) -> None:
        self._template = template = hypothesis.template
        self.score, self.share = hypothesis.evidence.score, hypothesis.share
        """As they were when it was adopted."""
        self.is_trimmed, self.period_s = bool(hypothesis.evidence.trimmed), hypothesis.period_s
        self.similarity = self._first_similarity = min(hypothesis.evidence.similarity, 1.0)
        """Of its last cycle or two with the template."""
        self.spans: deque[Span] = deque(maxlen=1024)
        """Its cycles, for the caller to take out. The last may not yet have ended."""
        self.area, self.halo = template.area, history.lattice.halo(template.area)
        self.outside, self._box = np.maximum(1 - 3 * self.halo, 0), history.lattice.box(template.area)
        self._history, self._match, self._phases = history, match, template.phases
        self.pause_s = max(tuned.PAUSE_CYCLES * self.period_s, tuned.PAUSE_S)
        """The rest after which the work has stopped."""
        self.memory_s = max(tuned.MEMORY * self.period_s, tuned.MEMORY_S)
        self._alignment = alignment = Alignment(history, self._phases)
        self._past = alignment.look_back(
            template, hypothesis.proposal, RING, match, min(self.memory_s, longest_s)
        )
        self._firm, self._stray, self._passed = self._past.last, 0.0, 0.0
        self._score = alignment.notes.item((alignment.samples - 1) % KEPT, SCORE)
        self.matched_t = self.busy_until = alignment.notes.item(self._firm % KEPT, TIME)
        """When it last saw its work, and until when that may have gone on unseen."""
        self.matched_frame = history.frame
        self._lengths: deque[float] = deque(maxlen=_LENGTHS)
        self._counted_at, self._counted_t = -math.inf, -math.inf
        self._goal = self._past.phases[0] + tuned.COUNTED_AT * self._phases
        folded = alignment.fold(self._past, template) if self._past.steps > self._phases else None
        self._timing = Timing(self._phases, self.period_s, self._past, folded)
        self._frame_s = history.frame_s

    def begin(self, before: "Rhythm | None") -> None:
        """Counts its past. It carries on the count of `before`, which followed the same work."""
        path = self._past
        if before:
            self.score = max(self.score, min(before.score, self.score + tuned.KNOWN))
            self._counted_t, self._lengths = before._counted_t, before._lengths.copy()
            self.spans = self.spans if before.is_lost else before.spans
            times = self._areas(0, path.last)[0]
            self._counted_at = path.last + float(np.interp(self._counted_t, times, range(1 - len(times), 1)))
            if self._counted_at > path.first:
                self._goal = self._counted_phase(path)
        self._goal = self._timing.after_rest(self._goal)
        self._goal = self._goal if before else self._timing.at_stroke(self._goal)
        self._timing.count_at(self._goal)
        # Cycles from before an interruption count too, if they are much like the rest.
        earlier = self._alignment.before(path, self._match, self.similarity - tuned.ALIKE)
        for stretch in reversed([path, *earlier]):
            self._count(stretch)

    @property
    def is_lost(self) -> bool:
        """Whether other motion has taken its place. One that only rests is not lost."""
        return self._stray > tuned.LOST

    @property
    def is_worn(self) -> bool:
        """Whether a new template might follow the work better."""
        is_rough = self.score < tuned.SURE and len(self._lengths) < _LENGTHS  # made from few or spoilt cycles
        return is_rough or self.is_lost or self.similarity < self._first_similarity - tuned.WORN

    @property
    def rate_change(self) -> float:
        """How many times longer a frame lasts than it did, beyond what is ignored."""
        rate = (self._history.frame_s + 1e-3) / (self._frame_s + 1e-3)
        return rate / tuned.SAME_RATE if rate > tuned.SAME_RATE else min(rate * tuned.SAME_RATE, 1)

    def has_period(self, period_s: float) -> bool:
        return 1 / tuned.SAME_PERIOD < period_s / self.period_s < tuned.SAME_PERIOD

    def step(self) -> None:
        """After each frame that the history takes."""
        alignment, template, match = self._alignment, self._template, self._match
        if (change := self.rate_change) != 1:
            # The same motion measures less, and differently, when a camera slows in the dark.
            template = template.amplified(change**tuned.RATE_GAIN)
            match *= min(change, 1 / change) ** tuned.RATE_LENIENCE
        if not alignment.follow(template, match):
            return
        last = alignment.samples - 1
        t, score, phase, distance = alignment.notes[last % KEPT].tolist()
        gain, self._score = score - self._score, min(score, tuned.FIRM)
        if gain > 0:  # or a hand that reaches in would pass for a change of the work
            self.similarity += (gain + (match - self.similarity) * distance) / 2
        if score < tuned.FIRM:
            if last == self._firm + 2 and self._was_approached():
                self.busy_until = self.matched_t + max(tuned.HIDDEN_S - self.pause_s, 0)
            self._stray += distance
            return
        passed = (phase - self._goal) % self._phases
        may_have_crossed = passed < self._passed or last > self._firm + 1
        self._firm, self._stray, self._passed = last, 0.0, passed
        self.matched_t, self.busy_until, self.matched_frame = t, t, self._history.frame
        if may_have_crossed:
            self._count(self._since_counted())

    def _since_counted(self) -> Path:
        return self._alignment.trace_back(self._firm, int(max(self._counted_at, 0)))

    def _counted_phase(self, path: Path) -> float:
        at = min(self._counted_at - path.first, len(path.phases) - 1)
        before, after = path.phases[math.floor(at)], path.phases[math.ceil(at)]
        return before + (after - before) * (at % 1)

    def _next_goal(self, path: Path) -> float:
        least = (
            self._counted_phase(path) + self._phases / 2 if self._counted_at >= path.first else path.phases[0]
        )
        return float(self._goal + self._phases * math.floor((least - self._goal) / self._phases + 1))

    def _count(self, path: Path) -> None:
        first, timing = self._next_goal(path), self._timing
        for turn in range(math.floor((path.phases[-1] - first) / self._phases) + 1):
            goal = first + turn * self._phases
            at, t = self._crossing(path, goal)
            length_s = t - self._counted_t
            if self._counted_at < path.first and length_s < 0.6 * (timing.head_s + timing.tail_s):
                continue  # a path that begins afresh within the cycle that was just counted
            held_s = 0.0
            if goal - self._phases / 2 >= path.phases[0]:
                held_s = t - self._crossing(path, goal - self._phases / 2)[1] - timing.head_s * 2 / 3
                timing.learn(t - self._crossing(path, goal - timing.gauge)[1])
            self._learn(length_s)
            self._counted_at, self._counted_t = at, t
            self._give(t, max(held_s, 0))

    def _learn(self, length_s: float) -> None:
        """From a cycle's length, unless it holds a stoppage."""
        if 0 < length_s < tuned.MEMORY / 2 * self.period_s:
            self._lengths.append(length_s)
            self.period_s = statistics.median_high([*self._lengths, self.period_s][-6:])
        rest_s = max(self._lengths, default=0.0) - self._timing.head_s - self._timing.tail_s
        self.pause_s = max(tuned.PAUSE_CYCLES * max(self.period_s, rest_s), tuned.PAUSE_S)
        self.memory_s = max(tuned.MEMORY * self.period_s, tuned.MEMORY_S)

    def _give(self, counted_t: float, held_s: float = 0.0) -> None:
        began_t = max(counted_t - self._timing.head_s - held_s, self._history.began_t)
        times = began_t, counted_t + self._timing.tail_s
        self.spans.append(Span(REPEATING, *times, self._first_similarity, self.pause_s, self._box))

    def _crossing(self, path: Path, phase: float) -> tuple[float, float]:
        """The sample, as a fraction, and the time at which the path reached a phase."""
        i = min(max(bisect_left(path.phases, phase), 1), len(path.phases) - 1)
        steps, notes = max(path.phases[i] - path.phases[i - 1], 1), self._alignment.notes
        left, sample = (path.phases[i] - phase) / steps, path.first + i
        before, t = notes.item((sample - 1) % KEPT, TIME), notes.item(sample % KEPT, TIME)
        # A sample that took far longer than usual began with a rest.
        usual_s = steps * self._timing.step_s(phase)
        return sample - left, t - left * min(t - before, 3 * usual_s)

    def _areas(self, first: int, last: int) -> tuple[np.ndarray, np.ndarray]:
        """The times of these samples, and the pixels that have moved at each node since the first."""
        alignment = self._alignment
        rows = np.arange(max(first, alignment.samples - KEPT, 0), last + 1) % KEPT
        areas = alignment.totals[rows, -len(self.halo) :]
        return alignment.notes[rows, TIME], (areas - areas[0]) / PIXEL

    def _was_approached(self) -> bool:
        """Whether something came from outside just before the work was lost. Who leaves gets there later."""
        times, areas = self._areas(self._firm - 14, self._firm)
        lately = areas[-1] - areas[min(times.searchsorted(times[-1] - 0.7), max(len(times) - 2, 0))]
        return bool(lately @ (1 - self.halo) > tuned.APPROACH * (lately @ self.halo))
