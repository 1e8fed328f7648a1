"""Looks for work in the motion that no template explains, and keeps what is doubtful on probation.

A seed is tried on the last few cycles only. If it is not hopeless it goes on probation, where it is refined
and weighed again and again on all the cycles that the history holds. So ragged work is believed late, with
the cycles that it took, and a lucky spell of swaying is outweighed by the rest.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.autocorrelation import LONGEST_LAG, Autocorrelation
from repcam.cycles.evidence import Hypothesis, weigh
from repcam.cycles.fold import Fold, find_focus
from repcam.cycles.history import History
from repcam.cycles.lattice import AREA
from repcam.cycles.repertoire import Run
from repcam.cycles.spotting import Spotter
from repcam.cycles.template import Template

_ON_PROBATION = 3
_LEAST_WAIT = 4  # frames


class Trial(NamedTuple):
    found: Hypothesis
    since: float
    """The position before which nothing may speak for it."""
    level: int = 0
    due: float = 0.0
    """The position at which it is weighed again. That also happens when the motion stops."""
    has_rested: bool = False


class Search:
    def __init__(self, history: History, lengths_s: tuple[float, float]) -> None:
        self._history, self._lengths_s = history, lengths_s
        self._autocorrelation, self.spotter = Autocorrelation(history), Spotter(history)
        self.probation: list[Trial] = []
        self._paid = -np.inf
        self.quiet = [0.0] * history.levels
        """For each level, the position until which another look would find nothing new."""

    def can_afford(self, t: float) -> bool:
        """Whatever moves, the search takes only so much of the processor. It saves up a little when idle."""
        self._paid = max(self._paid, tuned.SPOTS_A_SECOND * t - tuned.SAVED - self.spotter.spots)
        return self._paid + self.spotter.spots < tuned.SPOTS_A_SECOND * t

    def look(self, level: int, runs: Sequence[Run]) -> None:
        """At one level of the history. `runs` are what has been counted lately, the oldest first."""
        history, window = self._history, LONGEST_LAG << level
        first = max(history.frame - window, 0)
        sure = [run for run in runs if run.is_sure and run.ended > first]
        spans = [(first, history.frame), *((max(run.began, first), run.ended) for run in sure)]
        moved, *counted = history.motion(np.array(spans))[:, 0, AREA]
        left = moved - sum(area * run.kept.template.halo for area, run in zip(counted, sure, strict=True))
        attention = np.minimum(np.maximum(left / (moved + 1e-6) * (2 / (1 - tuned.COVERED)) - 1, 0), 1)
        if moved @ (attention - tuned.LEAST_SHARE) <= 0:
            self.quiet[level] = history.frame + max(window / 2, tuned.LEAST_FRAMES)
        elif not (proposal := self._autocorrelation.propose(level, attention, self._lengths_s)):
            self.quiet[level] = history.frame + (_LEAST_WAIT << max(level, 1))
        else:
            focus, since = find_focus(history.lattice, proposal.agreement), 0.0
            for kept, _, ended, _ in {run.kept: run for run in runs if run.is_sure}.values():
                is_recent = history.frame - ended < 2 * proposal.frames
                if kept.template.halo[proposal.node] < 0.5:  # another mover
                    focus = focus * (1 - kept.template.halo) if is_recent else focus
                elif kept.is_whole or not is_recent or proposal.frames < 1.7 * kept.template.frames:
                    since = max(since, ended)  # those cycles can be no steps of this one
            self.quiet[level] = history.frame + max(
                tuned.LEAST_CYCLES * tuned.RETRY * proposal.frames, _LEAST_WAIT + 2
            )
            if moved @ focus < tuned.LEAST_SHARE * moved.sum():
                return
            if found := self._weighed(self.spotter.grow(proposal.frames, focus, since)):
                self.put_on_probation(Trial(found, since, level))

    def retry(self, is_resting: bool) -> Hypothesis | None:
        """Weighs one that is due again, if there is any, with its refined template."""
        frame = self._history.frame
        due = (i for i, one in enumerate(self.probation) if frame >= one.due or is_resting > one.has_rested)
        if (place := next(due, None)) is None:
            return None
        trial = self.probation.pop(place)
        fold = self.spotter.fit(trial.found.fold.template, trial.since)
        if (
            not fold
            or fold.alternates
            or frame - fold.edges[-1, -1] > tuned.WARM_CYCLES * fold.template.frames
        ):
            return None
        if found := self._weighed(fold):
            later = frame + max(tuned.RETRY * found.cycles * fold.template.frames, _LEAST_WAIT)
            self.quiet[trial.level] = max(self.quiet[trial.level], later)
            self.put_on_probation(trial._replace(found=found, due=later, has_rested=is_resting))
        return found

    def put_on_probation(self, trial: Trial) -> None:
        """In the place of a worse one for the same work."""
        ratios = [self._ratio(one.found, trial.found) for one in self.probation]
        is_rival = [tuned.ALIKE < ratio < 1 / tuned.ALIKE for ratio in ratios]
        scores = (one.found.score for one, rival in zip(self.probation, is_rival, strict=True) if rival)
        if trial.found.score > max([tuned.DOUBTFUL, *scores]):
            others = (one for one, rival in zip(self.probation, is_rival, strict=True) if not rival)
            self.probation = sorted([*others, trial], key=lambda one: -one.found.score)[:_ON_PROBATION]

    def settle(self, found: Hypothesis) -> list[Template]:
        """Ends the probation of this work, and of its parts. Returns those."""
        ratios = [(one, self._ratio(one.found, found)) for one in self.probation]
        self.probation = [one for one, ratio in ratios if not 0 < ratio < 1.5]
        return [one.found.fold.template for one, ratio in ratios if 0 < ratio < tuned.NEARLY]

    def is_outdone(self, found: Hypothesis) -> bool:
        """Whether another on probation repeats far more exactly: the cycle that this is a step of, or one of
        two movers that this takes together."""
        unlikeness = tuned.NEARLY * (1 - found.fold.likeness) - 0.02
        for other in (one.found for one in self.probation if 1 - one.found.fold.likeness < unlikeness):
            ratio, is_throughout = self._ratio(other, found), other.fold.edges[0, 0] < found.fold.edges[-2, 0]
            is_one_of_two = ratio and is_throughout and other.share < tuned.COVERED * other.evidence.own
            if found.fold.template.frames > tuned.LEAPING_FRAMES and (ratio > 1.5 or is_one_of_two):
                return True
        return False

    def trimmed(self, seconds: float) -> Hypothesis | None:
        """The best for a recording of this length that has one kind of work in it from end to end."""
        frames, tried = self._history.frame, []
        for cycles in np.geomspace(2, 32, 13):
            fold = (
                self.spotter.grow(frames / cycles, np.ones_like(self._history.lattice.x), 0)
                if frames > 3 * cycles
                else None
            )
            if found := self._weighed(fold and self.spotter.fit(fold.template, 0)):
                tried += [found] * (
                    len(found.fold.edges) * found.fold.template.period_s > tuned.COVERED * seconds
                )
        return max(tried, key=lambda found: found.score, default=None)

    def _weighed(self, fold: Fold | None) -> Hypothesis | None:
        return (
            weigh(fold) if fold and self._lengths_s[0] < fold.template.period_s < self._lengths_s[1] else None
        )

    @staticmethod
    def _ratio(one: Hypothesis, other: Hypothesis) -> float:
        """Of their lengths; 0 if they are of different movers."""
        a, b = one.fold.template, other.fold.template
        return a.frames / b.frames if a.shares_place(b) else 0.0
