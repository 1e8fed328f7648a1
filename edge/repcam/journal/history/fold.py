"""Folds facts into `rows`, and finds the stoppages and rests between them.

Within a bout each cycle begins where the last ended, so the time that the camera saw and no cycle covers
is a gap between bouts. A gap is a stoppage if it is clearly longer than the cycles before it. At either end
of a watch it must be longer still, since a cycle that was seen only in part is not counted. All goes by the
cycles' own times, so it does not matter how late they were recognised. A gap is settled by the cycle or
the loss of sight that ends it; until then it is carried from one fold to the next in a `Progress`. A short
time unseen only parts a gap into pieces, which are weighed together.
"""

from collections.abc import Callable, Mapping
from itertools import pairwise

import msgspec
import numpy as np

from repcam.journal.history import spans
from repcam.journal.history.blocks import Table
from repcam.journal.history.facts import BRIDGED_S, Kind, Series
from repcam.journal.history.rows import Rows, grouped
from repcam.journal.shifts import MINUTE, Calendar

_RECENT = 5
_PAUSE_CYCLES, _PAUSE_MS = 1.5, 2000  # a little under what ends a bout
_EDGE_CYCLES, _EDGE_MS = 2, 3000  # the part of a cycle that was cut off, and the rest beside it
_MOST_UNSURE = 64
_REST_MS = 10 * MINUTE  # the longest between two sets


class Progress(msgspec.Struct, omit_defaults=True):
    """A zone's last watch: an unbroken time in which the camera saw."""

    series: int
    seen_until: int
    gap_began: int
    has_worked: bool = False
    recent: list[int] = []
    """The last cycle times."""
    stood_until: int = 0
    """When an earlier watch ended within a stoppage, if no work has been seen since."""
    unsure: list[tuple[int, int, int]] = []
    """The pieces of this gap that are too short to tell: began, ended, and at how many ends sight broke."""
    is_resting: bool = False
    """The last work was a set, so this gap is a rest."""


class Folder:
    def __init__(
        self,
        calendar: Calendar,
        series: Mapping[int, Series],
        progress: dict[str, Progress],
        cuts: Callable[[str, int, int], np.ndarray],
    ) -> None:
        """`progress` is kept up to date. `cuts` gives where a zone's slots must also be cut."""
        self.rows = Rows(calendar, lambda number, *ends: cuts(series[number].zone, *ends))
        self._calendar, self._series, self.progress = calendar, series, progress
        self._set_ends = np.zeros(0, np.int64)  # of the zone at hand: when the reps of its sets ended

    def fold(self, facts: np.ndarray) -> None:
        """PACKED facts on the wall clock, in the order in which they were noted."""
        names = list(dict.fromkeys(series.zone for series in self._series.values()))
        zone_of = np.zeros(max(self._series, default=0) + 1, np.uint16)
        zone_of[list(self._series)] = [names.index(series.zone) for series in self._series.values()]
        for zone, own in grouped(facts, zone_of[facts["series"]]):
            self._set_ends = own["ended"][own["kind"] == Kind.REP_OF_SET]
            self._follow(
                names[zone], own.compress((own["kind"] <= Kind.SEEN) | (own["kind"] == Kind.UNCOUNTED))
            )
            for number in np.flatnonzero(np.bincount(own["series"])).tolist():
                self.rows.tabulate(number, own.compress(own["series"] == number))

    def end_watches(self) -> None:
        """As if sight were lost now, for a report that must include the stoppage under way."""
        for progress in self.progress.values():
            self._end_watch(progress)
            self._end_gap(progress)

    def _follow(self, zone: str, facts: np.ndarray) -> None:
        """Splits a zone's cycles and sight into watches."""
        places = np.flatnonzero(facts["kind"] == Kind.SEEN)
        seen, progress = facts.take(places), self.progress.get(zone)
        before = np.append(progress.seen_until if progress else -1, seen["ended"])[:-1]
        began = seen["ended"] - seen["length"]
        is_new = began != before
        # A watch opens with an empty span. Where that is missing, as after a step of the clock, the cycles
        # since the last span are already the new watch's.
        breaks = np.where(seen["length"] == 0, places, np.append(0, places + 1)[:-1])[is_new]
        starts = [None, *began[is_new].tolist()]
        for start, (first, last) in zip(starts, pairwise([0, *breaks, len(facts)]), strict=True):
            watch = facts[first:last]
            if start is not None:
                if progress:
                    self._end_watch(progress)
                    if not 0 <= start - progress.seen_until <= 1000 * BRIDGED_S:
                        self._end_gap(progress)
                earlier = (
                    (progress.recent, progress.stood_until, progress.unsure) if progress else ([], 0, [])
                )
                progress = Progress(0, start, start, False, *earlier, bool(progress and progress.is_resting))
                self.progress[zone] = progress
            if progress:
                is_seen = watch["kind"] == Kind.SEEN
                for mark in watch[np.flatnonzero(is_seen)[-1:]]:
                    progress.series, progress.seen_until = int(mark["series"]), int(mark["ended"])
                if not is_seen.all():
                    self._find_gaps(progress, watch.compress(~is_seen))

    def _find_gaps(self, progress: Progress, cycles: np.ndarray) -> None:
        worked_until = np.maximum.accumulate(np.append(progress.gap_began, cycles["ended"]))
        began = cycles["ended"] - cycles["length"]
        is_timed = cycles["kind"] != Kind.FIRST_CYCLE
        times = np.append(np.array(progress.recent, np.int64), cycles["length"][is_timed])
        gaps = np.flatnonzero(began - worked_until[:-1] > _PAUSE_MS)
        # A zone's very first gap has no cycles before it, and takes those after it.
        known = times if len(times) else cycles["length"]
        latest = np.maximum(len(progress.recent) + is_timed.cumsum()[gaps], min(_RECENT, len(known)))
        usual = np.median(known[np.maximum(latest[:, None] - 1 - np.arange(_RECENT), 0)], axis=1)
        is_stoppage = began[gaps] - worked_until[gaps] > _PAUSE_CYCLES * usual
        is_set = np.isin(cycles["ended"], self._set_ends)
        progress.is_resting |= bool(is_set[0] and not progress.recent)
        is_rest = np.append(progress.is_resting, is_set)[gaps] & (
            began[gaps] - worked_until[gaps] <= _REST_MS
        )
        if len(gaps) and gaps[0] == 0 and not progress.has_worked:
            is_stoppage[0] = False
            self._weigh(progress, int(began[0]), usual[0], 1)
        self._end_gap(progress)
        for add, own in (
            (self._add_stoppages, gaps[is_stoppage & ~is_rest]),
            (self._add_rests, gaps[is_stoppage & is_rest]),
        ):
            add(progress.series, worked_until[own], began[own])
        progress.is_resting = bool(is_set[-1])
        progress.gap_began, progress.has_worked = int(worked_until[-1]), True
        progress.recent = times[-_RECENT:].tolist()

    def _end_watch(self, progress: Progress) -> None:
        usual = float(np.median(progress.recent or [0]))
        self._weigh(progress, progress.seen_until, usual, 1 if progress.has_worked else 2)

    def _weigh(self, progress: Progress, ended: int, usual: float, edges: int) -> None:
        """A piece of a gap, next to a time unseen. Each cut may have cost a cycle; the rest is standing."""
        settings, length, unsure = self._series[progress.series], ended - progress.gap_began, progress.unsure
        usual = usual or 1000 * settings.cycle_s
        if length <= 0:
            return
        unsure.append((progress.gap_began, ended, edges))
        together = usual + sum(max(last - first - cuts * usual, 0) for first, last, cuts in unsure)
        is_shown = any(
            ms > max(cuts * _EDGE_CYCLES * usual + _EDGE_MS, 1000 * settings.pause_s)
            for ms, cuts in ((length, edges), (together * (len(unsure) > 1), 1))
        )
        if is_shown or (progress.stood_until and length > usual):
            for first, last, _ in unsure:
                if progress.is_resting and unsure[-1][1] - unsure[0][0] <= _REST_MS:
                    self._add_rests(progress.series, np.array([first]), np.array([last]))
                else:
                    self._add_stoppages(
                        progress.series, np.array([first]), np.array([last]), progress.stood_until
                    )
                progress.stood_until = last
            unsure.clear()
        elif len(unsure) > _MOST_UNSURE:
            self._end_gap(progress)

    def _end_gap(self, progress: Progress) -> None:
        """What was too short to tell is blind, unless it can be the pieces of one cycle that was cut."""
        unsure, cycle = progress.unsure, _PAUSE_CYCLES * np.median(progress.recent or [0]) + _PAUSE_MS
        is_more = len(unsure) > 1 and sum(last - first for first, last, _ in unsure) > cycle
        if looks := [(first, last) for first, last, edges in unsure if edges == 2 or is_more]:
            began, ended = np.array(looks).T
            self.rows.add_spans(Table.BLIND, progress.series, began, ended)
            self.rows.add_time(progress.series, began, ended, (-1, 0, 1))
        progress.unsure, progress.stood_until = [], 0

    def _add_stoppages(self, series: int, began: np.ndarray, ended: np.ndarray, stood_until: int = 0) -> None:
        """The first goes on from `stood_until`, if that is given, but the time unseen adds to no sum."""
        if not len(began):
            return
        listed, goes_on = np.append(stood_until or began[0], began[1:]), bool(stood_until)
        is_long = ended - listed >= MINUTE
        self.rows.add_spans(Table.STOPPAGES, series, listed[is_long], ended[is_long])
        self.rows.add_spans(Table.SHORT_STOPPAGES, series, listed[~is_long], ended[~is_long])
        # A machine that still stands when work should begin again has stopped anew.
        resumed = self._calendar.planned(int(began[0]), int(ended[-1]))[:, 0]
        late = resumed[spans.within(np.column_stack([began + 1, ended]), resumed)]
        self.rows.add_time(series, began, ended, (-1, 1, 0), np.append(began[goes_on:], late))

    def _add_rests(self, series: int, began: np.ndarray, ended: np.ndarray) -> None:
        self.rows.add_spans(Table.RESTS, series, began, ended)
        self.rows.add_time(series, began, ended, (-1, 0, 0))
