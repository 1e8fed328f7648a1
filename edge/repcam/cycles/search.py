"""Looks for a rhythm at one level of the history: a proposal, its fit, and whether it is long enough."""

import math
from collections.abc import Generator, Iterator, Sequence

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.autocorrelation import LONGEST_LAG, Autocorrelation, Proposal
from repcam.cycles.history import History
from repcam.cycles.hypothesis import Fitter, Hypothesis, main_harmonic
from repcam.cycles.lattice import Lattice
from repcam.cycles.rhythm import Rhythm

_FRAME_HZ = 31  # the most that a trace has

Work = Generator[None, None, Hypothesis | None]
"""It yields between its costly parts, so that no frame bears them all."""


class Search:
    def __init__(self, lattice: Lattice, began_t: float, cycle_s: float | None) -> None:
        self._is_meant, self._lengths_s = bool(cycle_s), (0.0, tuned.LONGEST_S)
        if cycle_s:
            self._lengths_s = cycle_s / tuned.MEANT_WITHIN, cycle_s * tuned.MEANT_WITHIN
        self.longest_s = max(self._lengths_s[1], tuned.LONGEST_S)
        self.levels = max(math.ceil(math.log2(self._lengths_s[1] * _FRAME_HZ / LONGEST_LAG)), 0) + 1
        self.history = History(lattice, self.levels, began_t)
        self._autocorrelation = Autocorrelation(self.history)
        # A cycle of several steps needs more phases to keep them apart.
        self._fitter = Fitter(self.history, 48 if cycle_s else 24, self.longest_s)

    def beside(self, rhythms: Sequence[Rhythm], level: int, attention: np.ndarray) -> Work:
        """What else goes on. Motion that a rhythm has counted says nothing for one at another pace."""
        # Work that has just taken over would be drowned by what came before it.
        frame = self.history.frame
        frames = min([tuned.LEAST_FRAMES, *(frame - old.matched_frame for old in rhythms if old.is_lost)])
        proposal = self._autocorrelation.propose(
            level, attention, self._lengths_s, frames=max(frames, tuned.LEAST_FRAMES // 2)
        )
        if not proposal:
            return None
        for old in (rhythm for rhythm in rhythms if not rhythm.outside[proposal.node]):
            if old.has_period(proposal.period_s):  # a renewal, for which the work as it is now counts
                cycles = max(tuned.RENEWED_FROM, 1.5 * tuned.LEAST_S / proposal.period_s)
                proposal = proposal._replace(since=max(frame - round(cycles * proposal.frames), 0))
            elif proposal.period_s < tuned.STEPS * old.period_s:
                proposal = proposal._replace(since=max(proposal.since, old.matched_frame))
        for other in rhythms:
            if other.outside[proposal.node] and not other.is_lost:
                attention = attention * other.outside
        if self.history.frame - proposal.since < (tuned.FORMING - 0.5) * proposal.frames:
            return None
        return (yield from self._fit(proposal, attention, tuned.FORMING))

    def trimmed(self, seconds: float) -> Iterator[Hypothesis]:
        """What fills the whole of a stream that has lasted so long."""
        attention = np.ones(self.history.lattice.nodes, np.float32)
        for level in range(self.levels):
            proposal = self._autocorrelation.propose(level, attention, self._lengths_s, is_trimmed=True)
            found = proposal and _finished(self._fit(proposal, attention, tuned.LEAST_TRIMMED))
            if found and found.seconds > tuned.TRIMMED_SHARE * seconds:
                yield found._replace(evidence=found.evidence._replace(trimmed=1))

    def _fit(self, proposal: Proposal, attention: np.ndarray, least_cycles: float) -> Work:
        found = yield from self._fitter.fit(proposal, attention, least_cycles)
        shortest_s, longest_s = self._lengths_s
        if not (found and found.share >= tuned.LEAST_SHARE and shortest_s < found.period_s < longest_s):
            return None
        if found.period_s > tuned.PART * found.proposal.period_s:  # its template is only a part of the cycle
            return None
        if (
            not self._is_meant
            and found.evidence.loops > tuned.BEATS
            and found.evidence.score > tuned.PLAUSIBLE
        ):
            # Beats are counted singly wherever they can be, whichever was proposed first.
            beat = found.proposal.divided(max(main_harmonic(found.template), 2))
            single = yield from self._fitter.fit(beat, attention, least_cycles)
            return single if single and single.evidence.score > tuned.PLAUSIBLE / 2 else found
        if self._is_meant:
            loops = 0 if found.is_whole else found.evidence.loops
            return found._replace(evidence=found.evidence._replace(meant=1, loops=loops))
        return found


def _finished(work: Work) -> Hypothesis | None:
    while True:
        try:
            next(work)
        except StopIteration as stop:
            return stop.value
