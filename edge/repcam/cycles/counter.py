"""Samples in, cycles out: the decoder follows a zone's templates, and the search adds to them."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.autocorrelation import LONGEST_LAG
from repcam.cycles.evidence import Hypothesis, weigh
from repcam.cycles.fold import Fold
from repcam.cycles.history import History
from repcam.cycles.lattice import Lattice
from repcam.cycles.memory import Kept, Memory
from repcam.cycles.origin import from_its_beginning
from repcam.cycles.repertoire import Repertoire
from repcam.cycles.rivals import lies_between, may_be_a_step, outdoes, steps_of
from repcam.cycles.search import Search, Trial
from repcam.cycles.steps.inspector import Inspector
from repcam.cycles.template import Template
from repcam.cycles.track import Counted
from repcam.motion.trace import Sample

_FRAME_HZ = 31  # the most that a trace has
_STOPPED_S = 0.3
_UNSEEN_S = 1.0  # between two frames


class Counter:
    def __init__(
        self,
        lattice: Lattice,
        began_t: float,
        memory: Memory,
        cycle_s: float | None = None,
        is_vouched: bool = False,
    ) -> None:
        """Work needs less evidence if something else vouches for it: a bundle's name, or `cycle_s`."""
        self._least_score = -tuned.VOUCHED if is_vouched or cycle_s else 0.0
        self._cycle_s = cycle_s
        self._meant_s, lengths_s = math.inf, (0.0, tuned.LONGEST_S)
        if cycle_s:  # a machine that has slowed far beyond it is still counted, if nothing shorter repeats
            self._meant_s = cycle_s * tuned.MEANT_WITHIN
            lengths_s = cycle_s / tuned.MEANT_WITHIN, self._meant_s * tuned.MEANT_WITHIN
        levels = max(math.ceil(math.log2(lengths_s[1] * _FRAME_HZ / LONGEST_LAG)), 0) + 1
        self._history = History(lattice, levels, began_t)
        self._search = Search(self._history, lengths_s)
        self._repertoire = Repertoire(self._history, memory, self._least_score - tuned.VOUCHED)
        self.decoder = self._repertoire.decoder
        self.inspector = Inspector(self._history, memory, self._repertoire.tracks)
        self._due: dict[int, None] = {}  # levels, in turn
        self._t, self._moved_t = began_t, math.inf

    def feed(self, sample: Sample) -> Sequence[Counted]:
        """A level is searched when it has two new entries, and all are when the motion stops."""
        self._t, passes = sample.t, self.decoder.feed(sample)
        counted = () if passes is None else self._repertoire.count(passes)
        if len(sample.cells):
            self._moved_t, frame, quiet = sample.t, self._history.frame, self._search.quiet
            level = (frame & -frame).bit_length() - 1
            if level < len(quiet) and frame >= quiet[level] and (level or frame & 2):
                self._due[level] = None
        elif sample.t - self._moved_t > _STOPPED_S:
            self._rest()
        if (self._due or self._search.probation) and self._search.can_afford(sample.t):
            turns = min(round((sample.t - sample.since) * 20), 20)  # a slow camera's frames do more
            for _ in range(turns or 1):
                counted = [*counted, *self._seek()]
        if sample.t - sample.since > _UNSEEN_S:
            self.inspector.gaps.add(sample.since, sample.t)
        self.inspector.gaps.regain(sample.t)
        return self.inspector.add(counted, sample.t)

    def busy_t(self, mover: int) -> float:
        """The last time at which a cycle that is yet to be given out may have been under way."""
        return max(self.inspector.busy_t(mover), self.decoder.busy_t(mover))

    def drain(self, found: Sequence[Counted] = ()) -> Sequence[Counted]:
        """When the stream breaks off: the cycles that are all but done, after those just `found`."""
        self.inspector.gaps.add(self._t)
        return self.inspector.add(
            [*found, *self._repertoire.count(self.decoder.drain())], self._t, is_last=True
        )

    def flush(self) -> Sequence[Counted]:
        """At the end of the stream."""
        self._rest()
        return self.drain([one for _ in range(3 * self._history.levels) for one in self._seek()])

    def estimate(self) -> Sequence[Counted]:
        """For a recording in which nothing was counted: if it is short, it may be trimmed to its work."""
        seconds = self._t - self._history.began_t
        found = self._search.trimmed(seconds) if seconds < tuned.TRIMMED_S else None
        if not found or found.score < -tuned.TRIMMED:
            return []
        self._repertoire.add(Kept(from_its_beginning(found.fold)[0]), 0)
        return self.drain()

    def believes(self, found: Hypothesis) -> bool:
        """One that is a small part of the motion waits, in case the rest turns out to be work too."""
        template, period_s, edges = found.fold.template, found.fold.template.period_s, found.fold.edges
        is_over = self._moved_t == math.inf or self._history.frame - edges[-1, -1] > 1.5 * template.frames
        counted = [
            one.kept.template
            for one in self._repertoire.tracks.values()
            if one.is_warm(found.fold.times[0, 1] - period_s)
        ]
        share = 1 if counted else found.onset * (1 if is_over else found.share)
        wait_s = min(tuned.LEAST_S / (share**2 + 1e-6), tuned.LONGEST_WAIT_S)
        is_long = found.cycles >= tuned.LEAST_CYCLES and found.cycles * period_s >= wait_s
        off = math.log(period_s / self._cycle_s, tuned.MEANT_WITHIN) if self._cycle_s else 0
        return is_long and found.score > self._needed(found, counted) * max(1 - off**2, 0)

    def _needed(self, found: Hypothesis, counted: Sequence[Template]) -> float:
        """The score for new work. `counted` are the templates that were at work as it began."""
        tracks = self._repertoire.near(template := found.fold.template)
        stands = not any(one.is_warm(self._t - template.period_s) for one in tracks)
        # What moves where an exact machine stands is a fitter's hand, unless it is plainly work or goes on.
        if stands and any(one.kept.is_machine for one in tracks):
            return max(tuned.INTRUDER * (1 - found.cycles / tuned.INTRUDER_CYCLES), self._least_score)
        # Where work has just been counted, the question is only what its cycle is.
        return -tuned.VOUCHED if any(map(template.shares_place, counted)) else self._least_score

    def _rest(self) -> None:
        self._moved_t, self._due = math.inf, dict.fromkeys(range(self._history.levels))

    def _seek(self) -> list[Counted]:
        """One piece of work, so that no frame bears them all."""
        if found := self._search.retry(is_resting=self._moved_t == math.inf):
            return self._admit(found) if self.believes(found) and not self._search.is_outdone(found) else []
        if self._due:
            del self._due[level := next(iter(self._due))]
            self._search.look(level, self._repertoire.explained(self._t))
        return []

    def _admit(self, found: Hypothesis) -> list[Counted]:
        search, fold = self._search, found.fold
        parts = search.settle(found)
        self._set_apart(fold)
        if lies_between(fold, self._repertoire.runs):
            return []
        rivals = self._repertoire.near(fold.template)
        if (beats := search.spotter.beats(fold, parts)) is not fold:
            search.put_on_probation(Trial(weigh(beats), fold.edges[0, 0] - 1))
            return []
        if (steps := steps_of(fold, rivals, search.spotter, fold.template.period_s > self._meant_s)) is None:
            return []
        others = [one for one in rivals if one not in steps]
        if any(may_be_a_step(fold, one, self.decoder) for one in others) or not outdoes(
            fold, others, self.decoder
        ):
            # It goes on without what is counted, unless a longer cycle may be taking several for one.
            since = max(
                one.counted if one.kept.template.loops < 2 else fold.edges[0, 0] - 1 for one in others
            )
            search.put_on_probation(
                Trial(found, since, due=self._history.frame + fold.template.frames, has_rested=True)
            )
            return []
        template, began = from_its_beginning(fold)
        self._repertoire.add(Kept(template), began, [one.kept for one in steps])
        return self._repertoire.count(self.decoder.drain(self._t))

    def _set_apart(self, fold: Fold) -> None:
        """Takes out of its focus another mover, such as a fan, that has carried on all through its cycles."""
        for track in self._repertoire.tracks.values():
            old, new = track.kept.template, fold.template
            frames = sum(np.ptp(one["edges"]) for one in track.passes if one["edges"][0] > fold.edges[-1, 0])
            most = (1 - tuned.FAINT if track.kept.is_whole else 0.5) * new.area.sum()
            if frames > tuned.COVERED * new.frames and new.area @ old.halo < most:
                fold.template = replace(new, focus=new.focus * (1 - old.halo))
