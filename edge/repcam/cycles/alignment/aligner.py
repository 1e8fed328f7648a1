"""Counts cycles of about a given length, whatever their shape: finds one, then follows its template."""

import math
from collections import deque

import numpy as np

from repcam.cycles.alignment import parameters as tuned
from repcam.cycles.alignment.samples import Sampler
from repcam.cycles.alignment.search import Search
from repcam.cycles.alignment.template import Template
from repcam.cycles.history import TICK_HZ, TICKS, History
from repcam.cycles.light import was_light
from repcam.cycles.span import Span
from repcam.motion.trace import Sample

_QUICKEST_LAG = 3


class Aligner:
    def __init__(self, first: Sample, cycle_s: float) -> None:
        # Only motion is sampled, and that may fill the whole cycle or a hundredth of it, so each octave of
        # rates has a search of its own.
        slowest = max(2 * cycle_s * tuned.MEANT_WITHIN * TICK_HZ / tuned.LONGEST_LAG, 1)
        self._rates = [
            (Sampler(1 << octave), Search(tuned.SHORTEST_LAG if octave else _QUICKEST_LAG, cycle_s))
            for octave in range(int(math.log2(slowest)) + 1)
        ]
        self._history, self._memory_s = History(first), tuned.MEMORY * cycle_s
        self._following: tuple[Sampler, Template] | None = None
        self._counted: deque[Span] = deque()  # and still to end
        self._t, self._counted_until = first.t, -math.inf

    @property
    def busy_until(self) -> float:
        """A match is known only once its sample is whole, and the next follows a step later."""
        return self._matched_t + (self._following[0].step_s * (tuned.SPAN / 2 + 1) if self._following else 0)

    @property
    def _matched_t(self) -> float:
        return self._following[1].matched_t if self._following else -math.inf

    def feed(self, sample: Sample) -> list[Span]:
        history, before, self._t = self._history, self._history.tick, sample.t
        history.add(sample)
        for tick in range(max(before, history.tick - TICKS) + 1, history.tick + 1):
            self._step(tick, history.totals[tick % TICKS].copy(), history.seconds(tick))
        ended = []
        while self._counted and self._counted[0].ended_t <= sample.t:
            ended.append(self._counted.popleft())
        return ended

    def flush(self) -> list[Span]:
        return [span._replace(ended_t=self._t) for span in self._counted]

    def _step(self, tick: int, totals: np.ndarray, t: float) -> None:
        if t - self._matched_t > self._memory_s:
            self._following = None  # or one day something else would pass for a single cycle of it
        for sampler, search in self._rates:
            if tick % sampler.stride:
                break
            search.add(motion := sampler.sample(totals, t))
            if self._following and self._following[0] is sampler:
                self._counted += self._following[1].add(motion)
        self._adopt(t - self._memory_s)
        self._counted_until = self._counted[-1].ended_t if self._counted else self._counted_until

    def _adopt(self, oldest_t: float) -> None:
        """Follows the best hypothesis if it is believed, and has had two cycles that no template matched."""
        found = [(search.best, sampler, search) for sampler, search in self._rates if search.best]
        if not found:
            return
        best, sampler, search = max(found, key=lambda one: one[0].score)
        if (
            not best.is_believed
            or len(search.past) < 2 * best.lag
            or search.past[-2 * best.lag].t < max(self._matched_t, oldest_t)
        ):
            return
        past, since = list(search.past), max(self._counted_until, oldest_t)
        template = Template(past, best.lag, sampler.step_s)
        spans = [span for motion in past if motion.t >= since for span in template.add(motion)]
        for _, other in self._rates:
            other.forget()
        if spans and not was_light(self._history, 2 * best.lag * sampler.stride):
            self._following = sampler, template
            self._counted += spans
