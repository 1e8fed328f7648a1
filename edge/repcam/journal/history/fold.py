"""Folds facts into the tables of `blocks`.

Within a bout each cycle begins where the last ended, so the time that the camera saw and no cycle covers
is a gap between bouts. A gap is a stoppage if it is clearly longer than the cycles before it. At either end
of a watch it must be longer still, since a cycle that was seen only in part is not counted. All goes by the
cycles' own times, so it does not matter how late they were recognised. A gap is settled by the cycle or
the loss of sight that ends it; until then it is carried from one fold to the next in a `Progress`.

A slot keeps its cycle times as a few quantiles, and their trend as moments, so that slots can be merged.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import msgspec
import numpy as np

from repcam.journal.history import spans
from repcam.journal.history.blocks import QUANTILES, Table
from repcam.journal.history.facts import BRIDGED_S, Kind, Series
from repcam.journal.shifts import DAY, MINUTE, Calendar

_RECENT = 5
_PAUSE_CYCLES, _PAUSE_MS = 1.5, 2000  # a little under what ends a bout
_EDGE_CYCLES, _EDGE_MS = 2, 3000  # the part of a cycle that was cut off, and the rest beside it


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


class Folder:
    def __init__(
        self,
        calendar: Calendar,
        series: Mapping[int, Series],
        progress: dict[str, Progress],
        cuts: Sequence[int] = (),
    ) -> None:
        """`progress` is kept up to date. Slots are also cut at the times in `cuts`."""
        self.rows: dict[tuple[Table, int], list[np.ndarray]] = defaultdict(list)
        """By table and series."""
        self._calendar, self._series, self.progress, self._cuts = calendar, series, progress, cuts

    def fold(self, facts: np.ndarray) -> None:
        """PACKED facts on the wall clock, in the order in which they were noted."""
        names = list(dict.fromkeys(series.zone for series in self._series.values()))
        zone_of = np.zeros(max(self._series, default=0) + 1, np.uint16)
        zone_of[list(self._series)] = [names.index(series.zone) for series in self._series.values()]
        for zone, own in _grouped(facts, zone_of[facts["series"]]):
            self._follow(
                names[zone], own.compress((own["kind"] <= Kind.SEEN) | (own["kind"] == Kind.UNCOUNTED))
            )
            for number in np.flatnonzero(np.bincount(own["series"])).tolist():
                self._tabulate(number, own.compress(own["series"] == number))

    def end_watches(self) -> None:
        """As if sight were lost now, for a report that must include the stoppage under way."""
        for progress in self.progress.values():
            self._end_watch(progress)

    def _tabulate(self, series: int, facts: np.ndarray) -> None:
        kind, ended, length = facts["kind"], facts["ended"], facts["length"]
        if (is_cycle := kind <= Kind.FIRST_CYCLE).any():
            self._add_cycles(series, ended[is_cycle], length[is_cycle], kind[is_cycle] == Kind.FIRST_CYCLE)
        for wanted, table, shares in (
            (Kind.SEEN, Table.SEEN, (1, 0, 0)),
            (Kind.BLIND, Table.BLIND, (0, 0, 1)),
        ):
            own = kind == wanted
            joined = spans.join(ended[own] - length[own], ended[own])
            self._add_spans(table, series, *joined)
            self._add_time(series, *joined, shares)
        is_alarm, is_inferred = (kind > Kind.BLIND) & (kind <= Kind.SLOW_CLEARED), kind == Kind.INFERRED
        self._add(Table.INFERRED, series, ended[is_inferred], length[is_inferred])
        self._add(Table.ALARMS, series, ended[is_alarm], length[is_alarm], kind[is_alarm])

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
                earlier = (progress.recent, progress.stood_until) if progress else ([], 0)
                progress = Progress(0, start, start, False, *earlier)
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
        limits = _PAUSE_CYCLES * usual
        if len(gaps) and gaps[0] == 0 and not progress.has_worked:
            limits[0] = self._edge_limit(progress, usual[0], 1)
        stoppages = gaps[began[gaps] - worked_until[gaps] > limits]
        self._add_stoppages(progress, worked_until[stoppages], began[stoppages])
        progress.gap_began, progress.has_worked, progress.stood_until = int(worked_until[-1]), True, 0
        progress.recent = times[-_RECENT:].tolist()

    def _end_watch(self, progress: Progress) -> None:
        began, ended = np.array([progress.gap_began]), np.array([progress.seen_until])
        usual = float(np.median(progress.recent or [0]))
        if ended[0] - began[0] > self._edge_limit(progress, usual, 1 if progress.has_worked else 2):
            self._add_stoppages(progress, began, ended)
            progress.stood_until = progress.seen_until
        elif not progress.has_worked:  # too short a look to tell
            self._add_spans(Table.BLIND, progress.series, began, ended)
            self._add_time(progress.series, began, ended, (-1, 0, 1))

    def _edge_limit(self, progress: Progress, usual: float, edges: int) -> float:
        settings = self._series[progress.series]
        usual = usual or 1000 * settings.cycle_s
        return max(edges * _EDGE_CYCLES * usual + _EDGE_MS, 1000 * settings.pause_s)

    def _add_stoppages(self, progress: Progress, began: np.ndarray, ended: np.ndarray) -> None:
        """One that was under way just before this watch goes on, but the time unseen adds to no sum."""
        if not len(began):
            return
        series, listed = progress.series, began.copy()
        is_near = progress.stood_until and 0 <= began[0] - progress.stood_until <= 1000 * BRIDGED_S
        goes_on = bool(is_near and began[0] == progress.gap_began)
        listed[0] = progress.stood_until if goes_on else began[0]
        is_long = ended - listed >= MINUTE
        self._add_spans(Table.STOPPAGES, series, listed[is_long], ended[is_long])
        self._add_spans(Table.SHORT_STOPPAGES, series, listed[~is_long], ended[~is_long])
        # A machine that still stands when work should begin again has stopped anew.
        resumed = self._calendar.planned(int(began[0]), int(ended[-1]))[:, 0]
        late = resumed[spans.within(np.column_stack([began + 1, ended]), resumed)]
        self._add_time(series, began, ended, (-1, 1, 0), np.append(began[goes_on:], late))

    def _add_cycles(self, series: int, ended: np.ndarray, length: np.ndarray, is_first: np.ndarray) -> None:
        self._add(Table.CYCLES, series, ended, length, is_first)
        firsts = np.union1d(0, np.flatnonzero(is_first))
        lasts = np.append(firsts[1:], len(ended)) - 1
        lasted = ended[lasts] - ended[firsts] + length[firsts]
        self._add(Table.SETS, series, ended[lasts], lasted, is_first[firsts], lasts - firsts + 1)

        edges = self._slot_edges(ended, ended)
        rows = []
        for slot, inside in _grouped(np.arange(len(ended)), edges.searchsorted(ended, "right") - 1):
            timed = inside[~is_first[inside]]
            sums = edges[slot + 1], edges[slot + 1] - edges[slot], len(inside), length[inside].sum()
            rows.append([*sums, *_digest(ended[timed] - edges[slot], length[timed])])
        self.rows[Table.WORK, series].append(np.array(rows, np.int64))

    def _add_time(
        self,
        series: int,
        began: np.ndarray,
        ended: np.ndarray,
        shares: tuple[int, int, int],
        stops: np.ndarray | None = None,
    ) -> None:
        """`shares` says how the spans count toward the time running, stopped and blind."""
        if len(began):
            edges = self._slot_edges(began, ended)
            time = spans.overlap(began, ended, edges)
            counts = np.zeros_like(time) if stops is None else np.histogram(stops, edges)[0]
            columns = edges[1:], np.diff(edges), *(share * time for share in shares), counts
            self._add(Table.TIME, series, *(column[time > 0] for column in columns))

    def _add_spans(self, table: Table, series: int, began: np.ndarray, ended: np.ndarray) -> None:
        """Cut into days, so that each lies within its block."""
        if len(began):
            days = np.arange(began.min() // DAY, ended.max() // DAY + 2) * DAY
            began, ended, _ = spans.cut(began, ended, days)
            self._add(table, series, ended, ended - began)

    def _add(self, table: Table, series: int, *columns: np.ndarray) -> None:
        if len(columns[0]):
            self.rows[table, series].append(np.column_stack(columns).astype(np.int64))

    def _slot_edges(self, began: np.ndarray, ended: np.ndarray) -> np.ndarray:
        edges = self._calendar.slot_edges(int(began.min()), int(ended.max()))
        return np.union1d(edges, np.array(self._cuts, np.int64).clip(edges[0], edges[-1]))


def _grouped(values: np.ndarray, keys: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Each key with its values, which keep their order."""
    order = keys.argsort(kind="stable")
    keys, values = keys[order], values.take(order)
    for first, last in pairwise(
        [0, *np.flatnonzero(keys[1:] != keys[:-1]) + 1, len(keys)] if len(keys) else []
    ):
        yield int(keys[first]), values[first:last]


def _digest(when: np.ndarray, times: np.ndarray) -> list[int]:
    """The columns of WORK from TIMED on."""
    if not (count := len(times)):
        return [0] * (4 + QUANTILES)
    centre = when.sum() / count
    width = np.sqrt((when - centre) @ (when - centre) / count)
    slope = (when - centre) @ times / count / width if width else 0  # for each `width` of time
    ranks = (np.arange(QUANTILES) + 0.5) / QUANTILES * count - 0.5
    quantiles = np.interp(ranks, np.arange(count), np.sort(times))
    return [count, round(centre), round(width), round(slope), *quantiles.round()]
