"""Keeps up the rhythms of a zone: follows those that it has, and searches the rest of the motion for more.

Each level of the history is searched when it has gained two entries, but at most about four times a second.
All are searched once the motion stops. While the rhythms explain all that moves, none is.
"""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.history import RING
from repcam.cycles.hypothesis import Hypothesis
from repcam.cycles.lattice import Lattice
from repcam.cycles.rhythm import Rhythm
from repcam.cycles.search import Search
from repcam.motion.trace import Sample
from repcam.sources.frame import WHOLE_FRAME, Rect

_MOST_RHYTHMS = 3
_STOPPED_S = 0.3
_ATTEND_EVERY = 8  # frames


class Finder:
    def __init__(
        self,
        first: Sample,
        watched: Rect = WHOLE_FRAME,
        cycle_s: float | None = None,
        least_score: float = 0.0,
    ) -> None:
        self._search = Search(Lattice(first.grid, watched), first.since, cycle_s)
        self._history, self._least_score = self._search.history, least_score
        self.rhythms: list[Rhythm] = []
        self.forming_t = -math.inf
        """When other work last seemed to be under way."""
        self._due: dict[int, None] = {}  # levels, in turn
        self._seeking: Iterator[None] | None = None
        self._t, self._moved_t, self._moving_s = first.t, math.inf, 0.0
        self._attention = np.ones(self._history.lattice.nodes, np.float32)
        self._unexplained_frame = 0

    def feed(self, sample: Sample) -> None:
        self._t = t = sample.t
        if len(sample.cells):
            self._history.add(sample)
            self._moved_t, self._moving_s = t, self._moving_s + t - sample.since
            for rhythm in self.rhythms:
                rhythm.step()
            entries = self._history.frame + 1
            if entries % _ATTEND_EVERY == 0:
                self._attend()
            stride = entries & -entries
            if entries - self._unexplained_frame <= _ATTEND_EVERY + 4 * stride and (
                stride > 2 or entries % (4 if t - sample.since > 1 / 20 else 8) == stride
            ):
                self._ask([stride.bit_length() - 1])
        elif t - self._moved_t > _STOPPED_S:
            self._moved_t = math.inf
            self._ask_all()
        if self._due or self._seeking:
            for _ in range(min(round((t - sample.since) * 20), 20) or 1):  # a slow camera's frames do more
                self._work()

    def forget(self, rhythm: Rhythm) -> None:
        self.rhythms.remove(rhythm)

    def flush(self) -> None:
        """At the end of the stream."""
        self._ask_all()
        while self._due or self._seeking:
            self._work()

    def estimate(self) -> None:
        """For a whole recording only: if it is short, it may have been trimmed to its work."""
        self.flush()
        seconds = self._t - self._history.began_t
        is_short_and_busy = seconds < min(tuned.TRIMMED_S, self._moving_s / tuned.TRIMMED_SHARE)
        if is_short_and_busy and not self.rhythms:
            believed = [found for found in self._search.trimmed(seconds) if self.believes(found, 0)]
            if best := max(believed, key=lambda found: found.evidence.score, default=None):
                self.rhythms = [Rhythm(self._history, best, tuned.TRIMMED_MATCH, self._search.longest_s)]
                self.rhythms[0].begin(None)

    def believes(self, found: Hypothesis, least_score: float) -> bool:
        return found.evidence.score > least_score

    def _attend(self) -> None:
        """Turns the attention to what the rhythms leave out, and notes whether much has moved there."""
        attention = np.ones_like(self._attention)
        for rhythm in self.rhythms:
            if not rhythm.is_worn:
                attention *= rhythm.outside
        self._attention, frame, areas = (
            attention,
            self._history.frame,
            self._history.totals[0][:, -len(attention) :],
        )
        moved = areas[frame % RING] - areas[max(frame - 4 * _ATTEND_EVERY, 0) % RING]
        if moved @ (attention - tuned.LEAST_SHARE) > 0:
            self._unexplained_frame = frame

    def _ask(self, levels: Iterable[int]) -> None:
        for level in levels:
            if level < self._search.levels:
                self._due[level] = None

    def _ask_all(self) -> None:
        self._attend()
        since = self._history.frame - self._unexplained_frame
        self._ask(level for level in range(self._search.levels) if since <= _ATTEND_EVERY << level)

    def _work(self) -> None:
        if self._seeking is None and self._due:
            level = next(iter(self._due))
            del self._due[level]
            self._seeking = self._seek(level)
        if self._seeking and next(self._seeking, True):
            self._seeking = None

    def _seek(self, level: int) -> Iterator[None]:
        frame = self._history.frame
        if not (found := (yield from self._search.beside(self.rhythms, level, self._attention))):
            return
        if found.evidence.score > tuned.PROMISING:
            if min(found.cycles, found.seconds) < tuned.YOUNG and self._history.frame > frame:
                self._ask([level])
            if any(found.ended_t > old.matched_t + found.period_s for old in self.rhythms):
                self.forming_t = self._t
        is_long = found.cycles >= tuned.LEAST_CYCLES and found.seconds >= tuned.LEAST_S
        area = found.template.area
        here = [rhythm for rhythm in self.rhythms if 2 * area @ rhythm.halo > area.sum()]
        old = max(here, key=lambda rhythm: rhythm.matched_t, default=None)
        is_known = bool(old and old.has_period(found.period_s) and old.score > 0)
        if (
            is_long
            and self.believes(found, self._least_score - tuned.KNOWN * is_known)
            and (not old or _replaces(found, old))
        ):
            yield from self._adopt(found, old)

    def _adopt(self, found: Hypothesis, old: Rhythm | None) -> Iterator[None]:
        yield
        new = Rhythm(
            self._history, found, tuned.STRICTNESS * found.evidence.similarity, self._search.longest_s
        )
        yield
        new.begin(old if old and old.has_period(found.period_s) else None)
        if old and new.period_s > tuned.STEPS * old.period_s and old in self.rhythms:
            self.forget(old)
        # One that was lost is kept, in case the work goes back to what it was.
        kept = (one for one in self.rhythms if one is not old or one.spans is not new.spans)
        others = sorted(kept, key=lambda one: one.matched_t)
        self.rhythms = [*others[1 - _MOST_RHYTHMS :], new]
        self._attend()


def _replaces(found: Hypothesis, old: Rhythm) -> bool:
    """While the work goes on, only a better template of the same period does, so how beats pair stands.
    None does at another frame rate, as its past would be a mixture of both.

    Once it is lost, the new one must have done more than take someone's leaving for one more cycle. A far
    longer cycle, of which the old one is only a step or a tremble, always does.
    """
    if found.period_s > tuned.STEPS * old.period_s and found.is_whole:
        return True
    unmatched = (found.ended_t - old.matched_t) / found.period_s
    if unmatched < tuned.LEVEL:
        is_better = found.evidence.similarity > old.similarity + tuned.BETTER
        return is_better and old.has_period(found.period_s) and old.rate_change == 1
    return unmatched > tuned.BEYOND
