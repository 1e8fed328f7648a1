"""Keeps up the rhythms of a zone: follows those that it has, and searches the rest of the motion for more.

Each level of the history is searched when it has gained two entries, but at most about four times a second.
All are searched once the motion stops. A search and the fit of what it proposes are spread over frames.
"""

import math
from collections.abc import Generator, Iterator

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.autocorrelation import LONGEST_LAG, Autocorrelation, Proposal
from repcam.cycles.history import RING, History
from repcam.cycles.hypothesis import Fitter, Hypothesis
from repcam.cycles.lattice import Lattice
from repcam.cycles.rhythm import Rhythm
from repcam.motion.trace import Sample
from repcam.sources.frame import WHOLE_FRAME, Rect

_MOST_RHYTHMS = 3
_FRAME_HZ = 31  # the most that a trace has
_STOPPED_S = 0.3
_SAME_PERIOD, _STEPS = 1.4, 3  # ratios of two periods
_LEVEL, _BEYOND = 0.15, 1.3  # cycles that a hypothesis has matched since a rhythm last did
_PROMISING, _PROMISING_SCORE = (2.2, 3.2), -6  # cycles within which a hypothesis is fitted again at once


class Finder:
    def __init__(
        self,
        first: Sample,
        watched: Rect = WHOLE_FRAME,
        cycle_s: float | None = None,
        least_score: float = 0.0,
    ) -> None:
        self._is_meant, self._least_score = bool(cycle_s), least_score
        self._lengths_s = (0.0, tuned.LONGEST_S)
        if cycle_s:
            self._lengths_s = cycle_s / tuned.MEANT_WITHIN, cycle_s * tuned.MEANT_WITHIN
        self._longest_s = max(self._lengths_s[1], tuned.LONGEST_S)
        self._levels = max(math.ceil(math.log2(self._lengths_s[1] * _FRAME_HZ / LONGEST_LAG)), 0) + 1
        self._history = History(Lattice(first.grid, watched), self._levels, first.since)
        self._autocorrelation = Autocorrelation(self._history)
        # A cycle of several steps needs more phases to keep them apart.
        self._fitter = Fitter(self._history, 48 if cycle_s else 24, self._longest_s)
        self.rhythms: list[Rhythm] = []
        self.forming_t = -math.inf
        """When other work last seemed to be under way."""
        self._due: dict[int, None] = {}  # levels, in turn
        self._search: Iterator[None] | None = None
        self._t, self._moved_t, self._moving_s = first.t, math.inf, 0.0
        self._attention = np.ones(self._history.lattice.nodes, np.float32)

    def feed(self, sample: Sample) -> None:
        self._t = t = sample.t
        self._moving_s += (t - sample.since) * bool(len(sample.cells))
        if len(sample.cells):
            self._history.add(sample)
            self._moved_t = t
            for rhythm in self.rhythms:
                rhythm.step()
            entries = self._history.frame + 1
            level = entries & -entries
            if level > 2 or entries % (4 if t - sample.since > 1 / 20 else 8) == level:
                self._ask(level.bit_length() - 1)
        elif t - self._moved_t > _STOPPED_S:
            self._moved_t = math.inf
            self._ask(*range(self._levels))
        if self._due or self._search:
            for _ in range(round((t - sample.since) * 20) or 1):  # a slow camera's frames each do more
                self._work()

    def forget(self, rhythm: Rhythm) -> None:
        self.rhythms.remove(rhythm)

    def flush(self) -> None:
        """At the end of the stream. That is also when a clip is known to be trimmed to its work."""
        self._ask(*range(self._levels))
        while self._due or self._search:
            self._work()
        seconds = self._t - self._history.began_t
        is_short_and_busy = seconds < min(tuned.TRIMMED_S, self._moving_s / tuned.TRIMMED_SHARE)
        if is_short_and_busy and not any(rhythm.score > 0 for rhythm in self.rhythms):
            best = max(self.trimmed(), key=lambda found: found.evidence.score, default=None)
            if best and best.evidence.score > 0:
                self.rhythms = [Rhythm(self._history, best, tuned.TRIMMED_MATCH, self._longest_s)]
                self.rhythms[0].begin(None)
        for rhythm in self.rhythms:
            rhythm.flush(self._t)

    def hypothesis(self, level: int, is_trimmed: bool = False) -> Generator[None, None, Hypothesis | None]:
        attention = np.ones_like(self._attention) if is_trimmed else self._attention
        least, cycles = (-1, tuned.LEAST_TRIMMED) if is_trimmed else (tuned.WORTH_FITTING, _PROMISING[0])
        frame, proposal = (
            self._history.frame,
            self._autocorrelation.propose(level, attention, self._lengths_s, least),
        )
        if proposal and not is_trimmed:
            proposal = self._within_its_time(proposal)
        found = proposal and (yield from self._fitter.fit(proposal, attention, cycles))
        if (
            not found
            or found.share < tuned.LEAST_SHARE
            or not self._lengths_s[0] < found.period_s < self._lengths_s[1]
        ):
            return None
        evidence = found.evidence._replace(trimmed=is_trimmed, meant=self._is_meant)
        found = found._replace(
            evidence=evidence._replace(loops=0) if self._is_meant and found.is_whole else evidence
        )
        seconds = found.cycles * found.period_s
        if is_trimmed:
            return found if seconds > tuned.TRIMMED_SHARE * (self._t - self._history.began_t) else None
        if (
            (found.cycles < _PROMISING[1] or seconds < _PROMISING[1])
            and found.evidence.score > _PROMISING_SCORE
            and self._history.frame > frame
        ):
            self._ask(level)
        if found.evidence.score > _PROMISING_SCORE and any(
            found.ended_t > old.matched_t + found.period_s for old in self.rhythms
        ):
            self.forming_t = self._t
        return found if found.cycles >= tuned.LEAST_CYCLES and seconds >= tuned.LEAST_S else None

    def trimmed(self) -> Iterator[Hypothesis]:
        """What fills the stream from its beginning to now."""
        for level in range(self._levels):
            if found := finished(self.hypothesis(level, is_trimmed=True)):
                yield found

    def _ask(self, *levels: int) -> None:
        self._due |= dict.fromkeys(level for level in levels if level < self._levels)

    def _work(self) -> None:
        if self._search is None and self._due:
            del self._due[level := next(iter(self._due))]
            self._search = self._seek(level) if self._is_unexplained(level) else None
        if self._search and next(self._search, True):
            self._search = None

    def _within_its_time(self, proposal: Proposal) -> Proposal | None:
        """Motion that a rhythm has counted says nothing for another at a somewhat different pace."""
        for old in self.rhythms:
            ratio = proposal.period_s / old.period_s
            if (
                not old.outside[proposal.node]
                and ratio < _STEPS
                and not 1 / _SAME_PERIOD < ratio < _SAME_PERIOD
            ):
                proposal = proposal._replace(since=max(proposal.since, old.matched_frame))
        return (
            proposal if self._history.frame - proposal.since > tuned.LEAST_TRIMMED * proposal.frames else None
        )

    def _is_unexplained(self, level: int) -> bool:
        """Whether enough has moved outside the rhythms that are followed. It sets the attention to that."""
        self._attention[:] = 1
        for rhythm in self.rhythms:
            if not rhythm.is_worn:
                self._attention *= rhythm.outside
        totals, last = self._history.totals[level], self._history.last(level)
        nodes = len(self._attention)
        moved = totals[last % RING, -nodes:] - totals[max(last - LONGEST_LAG, 0) % RING, -nodes:]
        return bool(moved @ (self._attention - tuned.LEAST_SHARE) > 0)

    def _seek(self, level: int) -> Iterator[None]:
        found = yield from self.hypothesis(level)
        if not found or found.evidence.score <= self._least_score:
            return
        area = found.template.area
        old = next((rhythm for rhythm in self.rhythms if 2 * area @ rhythm.halo > area.sum()), None)
        is_same = old is not None and 1 / _SAME_PERIOD < found.period_s / old.period_s < _SAME_PERIOD
        if old and not _replaces(found, old, is_same):
            return
        yield
        new = Rhythm(self._history, found, tuned.STRICTNESS * found.evidence.similarity, self._longest_s)
        others = sorted(
            (rhythm for rhythm in self.rhythms if rhythm is not old), key=lambda one: one.matched_t
        )
        new.begin(old if is_same else None)
        self.rhythms = [*others[1 - _MOST_RHYTHMS :], new]


def _replaces(found: Hypothesis, old: Rhythm, is_same: bool) -> bool:
    """While the work goes on, only a better template of the same period does, so how beats pair stands.

    Once it is lost, the new one must have done more than take someone's leaving for one more cycle. A far
    longer cycle, of which the old one is only a step or a tremble, always does.
    """
    if found.period_s > _STEPS * old.period_s and found.is_whole:
        return True
    unmatched = (found.ended_t - old.matched_t) / found.period_s
    if unmatched < _LEVEL:
        return is_same and found.evidence.similarity > old.similarity + tuned.BETTER
    return unmatched > _BEYOND


def finished(work: Generator[None, None, Hypothesis | None]) -> Hypothesis | None:
    while True:
        try:
            next(work)
        except StopIteration as stop:
            return stop.value
