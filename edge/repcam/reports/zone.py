"""One zone's history within a report's time: its sums for any periods, and its lists."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from functools import cached_property
from itertools import product
from typing import NamedTuple, TypeVar

import numpy as np

from repcam.config.schema import ZoneConfig
from repcam.journal.history import blocks, spans
from repcam.journal.history.blocks import ENDED, LENGTH, Table
from repcam.journal.history.facts import Kind
from repcam.journal.history.jobs import Jobs
from repcam.journal.history.snapshot import Booked, Snapshot
from repcam.reports.checks import Check
from repcam.reports.downtime import Downtime, Times
from repcam.reports.pace import measure_pace

Columns = list[np.ndarray]
"""Each has a value for each period."""
_Key = TypeVar("_Key")


class Spans(NamedTuple):
    began: np.ndarray
    ended: np.ndarray


class Rated(NamedTuple):
    """For each period, of the cycles that have an ideal time."""

    parts: np.ndarray
    ideal_s: np.ndarray
    """Of those in planned time."""


class Set(NamedTuple):
    began: int
    ended: int
    activity: str
    reps: int


class AlarmSpan(NamedTuple):
    alarm: str
    raised: int
    cleared: int | None


class ZoneHistory:
    def __init__(
        self,
        snapshot: Snapshot,
        zone: ZoneConfig,
        since: int,
        until: int,
        planned: np.ndarray,
        check: Check | None = None,
        target_percent: float | None = None,
    ) -> None:
        """`planned` has the spans in which work was planned."""
        self.name, self.since, self.until = zone.name, since, until
        self._snapshot, self.planned = snapshot, planned
        own = {number: one for number, one in snapshot.series.items() if one.zone == zone.name}
        self._series = {number: one for number, one in own.items() if not one.step}
        self._steps = {number: step for number, one in own.items() if (step := one.step)}
        self._held: dict[tuple[Table, int], np.ndarray] | None = None
        self._sums: dict[tuple[int, ...], Times] = {}  # a Pareto needs them again
        self.ideal_cycle_s, self.check = zone.ideal_cycle_s, check
        self.activities = sorted({one.activity for one in self._series.values()} - {""})
        self.booked, self._zone = snapshot.booked.get(zone.name, Booked()), zone
        self.withdrawn = [one for one in snapshot.withdrawn if one.zone == zone.name]
        self.jobs, self.target_percent = Jobs(self.booked.jobs), target_percent
        self.has_entries = bool(target_percent) or any(self.booked)
        """Whether its reports show jobs, scrap and OEE."""
        self.has_sets = zone.has_sets and not (self._steps or self.jobs)
        self.seen_until = watch.seen_until if (watch := snapshot.progress.get(zone.name)) else 0

    @contextmanager
    def unpacked(self) -> Iterator[None]:
        """Keeps its slots at hand meanwhile, for summing them more than once. A year's are some 8 MB."""
        self._held = {}
        try:
            yield
        finally:
            self._held = None

    def from_on(self, since: int) -> "ZoneHistory":
        later = copy(self)
        later.since = since
        return later

    def work(self, edges: np.ndarray) -> tuple[Columns, dict[str, Columns], Rated]:
        """Cycles, parts, busy time, median, lower and upper quartile and drift: of the zone, and of each
        activity."""
        found: dict[str, list[tuple[np.ndarray, np.ndarray]]] = {}
        rated = Rated(*np.zeros((2, len(edges) - 1)))
        for number, series in self._series.items():
            if len(rows := self._slots(Table.WORK, number)):
                middles, cycles, own = _middles(rows), rows[:, blocks.CYCLES], series.parts_per_cycle
                parts, period = self.jobs.parts_at(middles, own) * cycles, periods_of(rows, edges)
                found.setdefault(series.activity, []).append((rows, parts))
                usual_s = self.ideal_cycle_s and (series.ideal_cycle_s or self.ideal_cycle_s)
                ideal_s = self.jobs.ideal_at(middles, usual_s or 0)
                columns = parts * (ideal_s > 0), ideal_s * cycles * self._is_planned(rows) * np.sign(own)
                for sums, values in zip(rated, columns, strict=True):
                    sums += np.bincount(period, values, len(sums))
        each = {activity: _work_columns(found[activity], edges) for activity in sorted(found)}
        if len(each) == 1:
            return next(iter(each.values())), each, rated
        return _work_columns([one for ones in found.values() for one in ones], edges), each, rated

    def ideal_part_s(self, times: np.ndarray) -> np.ndarray:
        """The ideal time of one part; NaN where neither a job nor the zone has one."""
        ideal_s = self.jobs.ideal_at(times, self.ideal_cycle_s or np.nan)
        return np.asarray(ideal_s / self.jobs.parts_at(times, self._zone.parts_per_cycle))

    def time(self, edges: np.ndarray) -> Times:
        if (ends := (self.since, *edges[[0, -1]].tolist())) in self._sums and len(edges) == 2:
            return self._sums[ends]
        found = [rows for one in self._series if len(rows := self._slots(Table.TIME, one))]
        rows = found[0] if len(found) == 1 else np.concatenate([Table.TIME.empty(), *found])
        period, planned = periods_of(rows, edges), self._is_planned(rows)
        running, stopped, blind = (rows[:, column] / 1000 for column in range(blocks.RUNNING, blocks.STOPS))
        # Trial pieces are a part of the changeover.
        is_changing = planned & spans.within(self.jobs.changeovers, _middles(rows))
        running, stopped = running * ~is_changing, stopped + running * is_changing
        columns = [running, running * planned, stopped * planned, stopped * ~planned, blind]
        columns += [rows[:, blocks.STOPS] * planned, stopped * is_changing]
        times = Times(*(np.bincount(period, values, len(edges) - 1).clip(0) for values in columns))
        if len((rests := self.spans(Table.RESTS)).began):
            times = times._replace(resting=times.resting + spans.overlap(*rests, edges) / 1000)
        times = self.downtime.with_reasons(times, edges) if self.booked.reasons else times
        self._sums[ends] = Times(*(column.sum(keepdims=True) for column in times))
        return times

    @cached_property
    def downtime(self) -> Downtime:
        tables = product((Table.STOPPAGES, Table.SHORT_STOPPAGES), self._series)
        rows = np.concatenate([Table.STOPPAGES.empty(), *(self._snapshot.rows(*one) for one in tables)])
        stoppages = spans.join(rows[:, ENDED] - rows[:, LENGTH], rows[:, ENDED])
        return Downtime(
            stoppages,
            self.spans(Table.SEEN),
            self.planned,
            self.booked.reasons,
            self.jobs,
            self._zone.down_after_s,
        )

    def odd(self, edges: np.ndarray) -> np.ndarray:
        """The odd cycles of each period."""
        rows = np.concatenate([Table.ODD_SUMS.empty(), *self.slots(Table.ODD_SUMS).values()])
        return np.bincount(periods_of(rows, edges), rows[:, blocks.CYCLES], len(edges) - 1).astype(int)

    def slots(self, table: Table) -> dict[str, np.ndarray]:
        """By activity, for those that have any."""
        return _gathered((one.activity, self._slots(table, number)) for number, one in self._series.items())

    def steps(self) -> dict[tuple[str, int, str], np.ndarray]:
        """Rows of STEPS, by activity, place and name."""
        return _gathered((step, self._slots(Table.STEPS, number)) for number, step in self._steps.items())

    def left_out(self) -> dict[tuple[str, int, str], np.ndarray]:
        """Rows of LEFT_OUT, likewise."""
        return _gathered(
            (step, self._singles(Table.LEFT_OUT, number)) for number, step in self._steps.items()
        )

    def has_record(self, edges: np.ndarray) -> np.ndarray:
        """For each period, whether any time or cycle was noted in it."""
        found = np.zeros(len(edges) - 1, bool)
        for table, series in product((Table.TIME, Table.WORK), self._series):
            found[periods_of(self._slots(table, series), edges)] = True
        return found

    def inferred(self, edges: np.ndarray) -> Columns:
        """The cycles that were not seen, and their planned seconds that are booked as blind."""
        rows = np.concatenate(
            [Table.INFERRED.empty(), *(self._snapshot.rows(Table.INFERRED, one) for one in self._series)]
        )
        rows = rows[(self.since <= rows[:, ENDED]) & (rows[:, ENDED] < self.until)]
        period, blind_s = edges[1:-1].searchsorted(rows[:, ENDED], "right"), np.zeros(len(rows))
        if len(rows):
            ends = np.column_stack([rows[:, ENDED] - rows[:, LENGTH], rows[:, ENDED]])
            blind_s = spans.overlap_each(*self.spans(Table.BLIND), ends) / 1000 * self._is_planned(rows)
        return [np.bincount(period, values, len(edges) - 1) for values in (None, blind_s)]

    def spans(self, *tables: Table) -> Spans:
        return Spans(
            *self._joined([self._snapshot.rows(table, one) for table in tables for one in self._series])
        )

    def stoppages(self, most: int) -> Spans:
        """Their parts in planned time; the longest, if there are too many. Short ones are then the newest."""
        rows = [self._snapshot.rows(Table.STOPPAGES, number) for number in self._series]
        rows += [self._snapshot.rows(Table.SHORT_STOPPAGES, number, most) for number in self._series]
        began, ended = spans.common(*self._joined(rows), self.planned)
        kept = np.sort((began - ended).argsort(kind="stable")[:most])
        return Spans(began[kept], ended[kept])

    def sets(self, most: int) -> list[Set]:
        """The newest bouts that ended in this time."""
        pieces = [
            (row, series.activity)
            for number, series in self._series.items()
            for row in _newest(self._snapshot.rows(Table.SETS, number, 2 * most), self.until, 2 * most)
        ]
        sets: list[Set] = []
        places: dict[tuple[str, int], int] = {}  # by activity and end, as a wrong clock may interleave two
        for (ended, length, is_first, reps), activity in sorted(pieces):
            place = places.pop((activity, ended - length), len(sets) - 1)
            if not is_first and sets and sets[place].activity == activity:
                sets[place] = sets[place]._replace(ended=ended, reps=sets[place].reps + reps)
            else:
                place = len(sets)
                sets.append(Set(ended - length, ended, activity, reps))
            places[activity, ended] = place
        return [one for one in sets if self.since <= one.ended < self.until][-most:]

    def alarms(self, most: int) -> list[AlarmSpan]:
        """The newest that were raised in this time."""
        rows = [
            row for one in self._series for row in self._snapshot.rows(Table.ALARMS, one, 2 * most).tolist()
        ]
        found: list[AlarmSpan] = []
        places: dict[str, int] = {}
        for at, _, kind in sorted(rows, key=lambda row: row[ENDED]):
            alarm, state = Kind(kind).name.lower().split("_")
            if state == "raised":
                places[alarm] = len(found)
                found.append(AlarmSpan(alarm, at, None))
            elif (place := places.pop(alarm, None)) is not None:
                found[place] = found[place]._replace(cleared=at)
        return [one for one in found if self.since <= one.raised < self.until][-most:]

    def cycles(self, table: Table = Table.CYCLES, newest: int | None = None) -> dict[str, np.ndarray]:
        """By activity, the rows of the single cycles that are still kept: all, or at least the `newest`."""
        return _gathered(
            (one.activity, self._singles(table, number, newest)) for number, one in self._series.items()
        )

    def _singles(self, table: Table, series: int, newest: int | None = None) -> np.ndarray:
        rows = self._snapshot.rows(table, series, newest, self.since)
        return rows[(self.since <= rows[:, ENDED]) & (rows[:, ENDED] < self.until)]

    def _slots(self, table: Table, series: int) -> np.ndarray:
        if (rows := (self._held or {}).get((table, series))) is None:
            rows = self._snapshot.rows(table, series, since=self.since)
        if self._held is not None:
            self._held[table, series] = rows
        inside = (self.since < rows[:, ENDED]) & (rows[:, ENDED] - rows[:, LENGTH] < self.until)
        return rows if inside.all() else rows[inside]

    def _is_planned(self, slots: np.ndarray) -> np.ndarray:
        return spans.within(self.planned, _middles(slots))

    def _joined(self, parts: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        rows = np.concatenate([Table.SEEN.empty(), *parts])
        began, ended = spans.join(rows[:, ENDED] - rows[:, LENGTH], rows[:, ENDED])
        return spans.cut(began, ended, np.array([self.since, self.until]))[:2]


def periods_of(slots: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """By its middle: a shift that was changed later may cut through a slot."""
    return edges[1:-1].searchsorted(_middles(slots), "right")


def _middles(slots: np.ndarray) -> np.ndarray:
    return slots[:, ENDED] - slots[:, LENGTH] // 2


def _gathered(found: Iterable[tuple[_Key, np.ndarray]]) -> dict[_Key, np.ndarray]:
    joined: dict[_Key, np.ndarray] = {}
    for key, rows in found:
        if len(rows):
            joined[key] = np.concatenate([joined[key], rows]) if key in joined else rows
    return joined


def _work_columns(found: list[tuple[np.ndarray, np.ndarray]], edges: np.ndarray) -> Columns:
    rows, parts = found[0] if found else (Table.WORK.empty(), np.zeros(0))
    if len(found) > 1:
        rows, parts = map(np.concatenate, zip(*found, strict=True))
    period, count = periods_of(rows, edges), len(edges) - 1
    sums = [
        np.bincount(period, values, count)
        for values in (rows[:, blocks.CYCLES], parts, rows[:, blocks.BUSY] / 1000)
    ]
    pace = measure_pace(rows, period, count)
    return [*sums, pace.median, pace.low, pace.high, pace.drift]


def _newest(rows: np.ndarray, until: int, most: int) -> list[list[int]]:
    return list(rows[rows[:, ENDED] - rows[:, LENGTH] < until][-most:].tolist())
