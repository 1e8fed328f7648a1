"""A report: each zone's figures and lists, period by period."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np

from repcam.journal.history import spans
from repcam.reports.lines import Line, RaisedAlarm, Stoppage, Work, WorkSet
from repcam.reports.oee import measure_oee
from repcam.reports.periods import Periods, job_periods
from repcam.reports.query import By
from repcam.reports.zone import AlarmSpan, Columns, Set, Spans, ZoneHistory

MOST_LISTED = 16_000
"""Of stoppages, of sets and of alarms, shared among the zones."""
LISTS = "stoppages", "sets", "alarms"
_SLACK_S = 2.0  # a small step of the clock
_AT_ONCE = 256  # periods that are Python objects at one time


class Recording(NamedTuple):
    name: str
    began: int
    is_dated: bool
    """If not, `began` is only where its seconds count from."""


class _Lists(NamedTuple):
    """By period."""

    stoppages: dict[int, list[Stoppage]]
    sets: dict[int, list[WorkSet]]
    alarms: dict[int, list[RaisedAlarm]]


@dataclass
class Report:
    zones: list[ZoneHistory]
    periods: Periods
    by: By | None
    recording: Recording | None = None
    ongoing_from: int | None = None
    """A stoppage that ends after this time has not been seen to end."""
    warnings: dict[str, str] = field(default_factory=dict)
    """For the history, and for each list, that has turned out not to be whole."""
    host: str = ""
    device: str = ""
    sharing: int = 0
    """How many zones share the lists' room, if this is a part of a report."""

    @property
    def since(self) -> int:
        return int(self.periods.edges[0])

    @property
    def until(self) -> int:
        return int(self.periods.edges[-1])

    @property
    def most_listed(self) -> int:
        return MOST_LISTED // max(self.sharing, len(self.zones), 1)

    def lines(self, *, lists: Collection[str] = LISTS, activities: bool = True) -> Iterator[Line]:
        """Each period's zones, one period after the other. What is not asked for is left empty."""
        for part in self.parts():
            zones = [part.lines_of(zone, lists=lists, activities=activities) for zone in part.zones]
            yield from chain.from_iterable(zip(*zones, strict=True))

    def parts(self) -> list["Report"]:
        """Reports whose zones share their periods: by job one for each zone, and otherwise this one."""
        if self.by != "job":
            return [self]
        return [
            replace(
                self,
                zones=[zone],
                periods=job_periods(self.since, self.until, zone.jobs.began),
                sharing=len(self.zones),
            )
            for zone in self.zones
        ]

    def jobs_of(self, zone: ZoneHistory) -> list[str | None]:
        """For each period its job, unless it had none or several."""
        edges, names = self.periods.edges, zone.jobs.names
        firsts, lasts = zone.jobs.runs_at(edges[:-1]), zone.jobs.runs_at(edges[1:] - 1)
        jobs: list[str | None] = np.array(names, object)[firsts].tolist()
        for period in np.flatnonzero(firsts != lasts).tolist():
            own = set(names[firsts[period] : lasts[period] + 1]) - {None}
            jobs[period] = own.pop() if len(own) == 1 else None
        return jobs

    def lines_of(
        self, zone: ZoneHistory, *, lists: Collection[str] = (), activities: bool = True
    ) -> Iterator[Line]:
        periods, stamps = self.periods, self._stamps
        (cycles, parts, _, median, low, high, drift), works, ideal = zone.work(periods.edges)
        times, inferred, availability, performance, *shop, target = measure_oee(
            zone, periods.edges, parts, ideal
        )
        running, _, stopped, resting, blind, stops, changeover = times
        seconds, noted = np.diff(periods.edges) / 1000, running + stopped + resting + blind
        if (noted > seconds + _SLACK_S).any():
            self.warnings["overlap"] = (
                "a wrong clock has laid some work over other work; their times are scaled down to fit"
            )
        off, fit = (seconds - noted).clip(0).round(2), seconds / np.maximum(noted, seconds)
        figures = (
            cycles,
            parts,
            median,
            high - low,
            drift,
            *(fit * time_s for time_s in (running, stopped, resting, blind)),
            off,
            availability,
            performance,
            stops,
        )
        numbers = range(len(periods))
        return map(
            Line,
            *(repeat(zone.name), periods.labels, periods.shifts, stamps, stamps[1:]),
            *map(_values, figures),
            periods.are_partial(),
            inferred.tolist(),
            zone.odd(periods.edges).tolist(),
            *map(_values, (*shop, fit * changeover, target.round())),
            self.jobs_of(zone),
            _by_activity(works, len(periods)) if activities else repeat({}),
            *(map(listed.get, numbers, repeat(())) for listed in self._lists(zone, lists, int(stops.sum()))),
            repeat(zone.check),
        )

    def whole(self) -> "Report":
        """The same as one period."""
        return replace(self, periods=Periods(self.periods.edges[[0, -1]], ["all"], [None]), by=None)

    def last(self, count: int) -> "Report":
        """The same for its last periods only."""
        periods = self.periods
        periods = Periods(
            periods.edges[-count - 1 :], periods.labels[-count:], periods.shifts[-count:], periods.cut
        )
        return replace(
            self, periods=periods, zones=[zone.from_on(int(periods.edges[0])) for zone in self.zones]
        )

    def stoppages(self, zone: ZoneHistory, most: int) -> list[Stoppage]:
        """The longest, not cut into periods."""
        began, ended = zone.stoppages(self.most_listed)
        longest = (began - ended).argsort(kind="stable")[:most]
        return [self._stoppage(zone, int(began[index]), int(ended[index])) for index in longest]

    def set(self, one: Set) -> WorkSet:
        return WorkSet(**self.times(one.began, one.ended), activity=one.activity, reps=one.reps)

    def alarm(self, one: AlarmSpan) -> RaisedAlarm:
        return RaisedAlarm(**self.times(one.raised, one.cleared), alarm=one.alarm)

    def stamp(self, ms: int | None) -> str | None:
        if ms is None or (self.recording and not self.recording.is_dated):
            return None
        text = time.strftime("%Y-%m-%dT%H:%M:%S%z", time.localtime(ms // 1000))  # quicker than datetime
        return f"{text[:22]}:{text[22:24]}"

    def times(self, began: int, ended: int | None) -> dict[str, Any]:
        """The keys of a `Timed`."""
        duration_s = None if ended is None else (ended - began) / 1000
        keys: dict[str, Any] = {
            "began": self.stamp(began),
            "ended": self.stamp(ended),
            "duration_s": duration_s,
        }
        if self.recording:
            keys["began_t"] = (began - self.recording.began) / 1000
            keys["ended_t"] = ended and (ended - self.recording.began) / 1000
        return keys

    @cached_property
    def _stamps(self) -> list[str | None]:
        return [self.stamp(edge) for edge in self.periods.edges.tolist()]

    def _lists(self, zone: ZoneHistory, wanted: Collection[str], stops: int) -> _Lists:
        lists, most = _Lists(defaultdict(list), defaultdict(list), defaultdict(list)), self.most_listed
        stoppages = zone.stoppages(most) if "stoppages" in wanted else Spans(*np.zeros((2, 0), np.int64))
        sets, alarms = (
            zone.sets(most) if "sets" in wanted else [],
            zone.alarms(most) if "alarms" in wanted else [],
        )
        for name, count in zip(LISTS, (len(stoppages.began), len(sets), len(alarms)), strict=True):
            if count == most:
                self.warnings[name] = (
                    f"only {most:,} {name} of a zone are listed; for all, report on a shorter time"
                )
        if "stoppages" in wanted and len(stoppages.began) < stops:
            self.warnings.setdefault(
                "stoppages", "some short stoppages are too old to list; the sums have them"
            )
        pieces = spans.cut(*stoppages, self.periods.edges)
        for began, ended, period in zip(*(column.tolist() for column in pieces), strict=True):
            lists.stoppages[period].append(self._stoppage(zone, began, ended))
        for period, one in zip(self.periods.of([one.ended for one in sets]), sets, strict=True):
            lists.sets[period].append(self.set(one))
        for period, alarm in zip(self.periods.of([one.raised for one in alarms]), alarms, strict=True):
            lists.alarms[period].append(self.alarm(alarm))
        return lists

    def _stoppage(self, zone: ZoneHistory, began: int, ended: int) -> Stoppage:
        ongoing = self.ongoing_from is not None and ended == zone.seen_until > self.ongoing_from
        return Stoppage(**self.times(began, ended), ongoing=ongoing)


def _by_activity(activities: dict[str, Columns], periods: int) -> Iterable[dict[str, Work]]:
    works = [
        map(Work, *map(_values, (cycles, parts, busy, median, high - low, drift)))
        for cycles, parts, busy, median, low, high, drift in activities.values()
    ]
    if len(works) == 1:  # as most zones are, and a year by the hour has many lines
        (name,) = activities
        return ({name: work} if work.cycles else {} for work in works[0])
    rows = zip(*works, strict=True) if works else repeat((), periods)
    return ({name: work for name, work in zip(activities, row, strict=True) if work.cycles} for row in rows)


def _values(column: np.ndarray) -> Iterator[Any]:
    """To three places; whole numbers if all are, and None for NaN."""
    if not column.any():
        return repeat(0, len(column))
    column, is_known = column.round(3) + 0.0, np.isfinite(column)
    if is_known.all():
        column = column if (column % 1).any() else column.astype(np.int64)
        return chain.from_iterable(
            column[at : at + _AT_ONCE].tolist() for at in range(0, len(column), _AT_ONCE)
        )
    parts = (slice(at, at + _AT_ONCE) for at in range(0, len(column), _AT_ONCE))
    return chain.from_iterable(
        np.where(is_known[part], column[part], np.array(None)).tolist() for part in parts
    )
