"""The history as the journal holds it between two commits, and the counts of today and the last shifts."""

import secrets
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from repcam.config.schema import Config
from repcam.events import Alarm, Cycle
from repcam.journal.history import clock as clocks
from repcam.journal.history.blocks import CYCLES, ENDED, LENGTH, Table
from repcam.journal.history.facts import Fact, Kind, Series
from repcam.journal.history.jobs import FAR, Jobs
from repcam.journal.history.recorder import Recorder
from repcam.journal.history.rows import grouped
from repcam.journal.history.tables import Batch, HistoryTables
from repcam.journal.shifts import MINUTE, Calendar, day_around

Period = Literal["today", "shift", "last_shift"]
Span = tuple[int, int]


class Stored(NamedTuple):
    """What the disk has of some periods. A series here has its job's parts a cycle."""

    counts: dict[Span, Counter[Series]]
    jobs: dict[str, Jobs]


class Keeper:
    """The journal's lock guards it."""

    def __init__(self) -> None:
        self.recorder = Recorder(clocks.since_boot)
        self.must_recount = True
        """Whether the counts must be read from the disk, as after a start or a step of the clock."""
        self.jobs: dict[str, Jobs] = {}
        """Of the zones that have had any, as far back as the periods go."""
        self.bookings = 0
        """How many there have been in this run, by which a recount tells that it is out of date."""
        self._run, self._clock, self._calendar = secrets.randbits(47), clocks.read_clock(), Calendar()
        self._is_clock_saved = True  # there is no fact yet that needs it
        self._renames: list[tuple[str, str]] = []
        self._periods: dict[Period, Span] = {}
        self._minute, self._counts = -1, dict[Span, Counter[Series]]()

    def adopt(self, config: Config, renames: Sequence[tuple[str, str]]) -> None:
        self.recorder.adopt_zones(config.zones)
        self._calendar, self._minute = Calendar(config.shifts), -1
        self._renames += renames
        self.recorder.put_back(_renamed(self.recorder.take(), renames))
        self._rename(renames)

    def add(self, event: Cycle | Alarm) -> None:
        self._count(
            [self.recorder.add(event, has_job=bool((jobs := self.jobs.get(event.zone)) and jobs.last))]
        )

    def made(self, zone: str, period: Period) -> tuple[int, float] | None:
        """Its cycles and parts; None if there is no such shift."""
        if not (span := self.periods().get(period)):
            return None
        own = [(series.parts_per_cycle, n) for series, n in self._counts[span].items() if series.zone == zone]
        return sum(cycles for _, cycles in own), sum(parts * cycles for parts, cycles in own)

    def periods(self) -> dict[Period, Span]:
        """Each begins on a whole minute. A shift that has just ended keeps its count."""
        if (minute := (clocks.since_boot() + self._clock.offset) // MINUTE) != self._minute:
            this, last = self._calendar.this_and_last(now := minute * MINUTE)
            self._minute, self._periods = minute, {"today": day_around(now)}
            if this:
                self._periods["shift"] = this.began, this.ended
            if last:
                self._periods["last_shift"] = last.began, last.ended
            self.must_recount |= any(span not in self._counts for span in self._periods.values())
            self._counts = {span: self._counts.get(span, Counter()) for span in self._periods.values()}
        return self._periods

    def recount(self, stored: Stored) -> None:
        """Unless the periods have moved on while those were read."""
        if stored.counts.keys() == set(self.periods().values()):
            (self._counts, self.jobs), self.must_recount = stored, False
            self._rename(self._renames)
            self._count(self.recorder.facts)

    def take(self, clock: clocks.Clock, *, is_last: bool) -> Batch | None:
        """What to commit, if anything is due."""
        if not (is_same := clock.agrees_with(self._clock)) or clock.is_set > self._clock.is_set:
            self._run = secrets.randbits(47) if self._clock.is_set else self._run
            self._clock = clock._replace(offset=self._clock.offset) if is_same else clock
            self._is_clock_saved, self.must_recount = False, True
        if not (self.recorder.is_due or self._renames or is_last) and self._is_clock_saved:
            return None
        self.recorder.note_time(to_the_end=is_last)
        renames, self._renames, self._is_clock_saved = self._renames, [], True
        now = clocks.since_boot()
        return Batch(self._run, self._clock, now, self.recorder.take(), renames, self._calendar)

    def put_back(self, batch: Batch) -> None:
        self.recorder.put_back(_renamed(batch.facts, self._renames))
        self._renames[:0], self._is_clock_saved = batch.renames, False

    def _count(self, facts: Iterable[Fact]) -> None:
        self.periods()
        for fact in (fact for fact in facts if fact.kind <= Kind.FIRST_CYCLE):
            series, at = fact.series, fact.ended + self._clock.offset
            if jobs := self.jobs.get(series.zone):
                series = series._replace(parts_per_cycle=float(jobs.parts_at(at, series.parts_per_cycle)))
            for (began, ended), counts in self._counts.items():
                if began <= at < ended:
                    counts[series] += 1

    def _rename(self, renames: Sequence[tuple[str, str]]) -> None:
        for old, new in renames:
            self.jobs = {new if zone == old else zone: jobs for zone, jobs in self.jobs.items()}
            for counts in self._counts.values():
                for series in [series for series in counts if series.zone == old]:
                    counts[series._replace(zone=new)] += counts.pop(series)


def read_stored(tables: HistoryTables, spans: Sequence[Span]) -> Stored:
    since = min(began for began, _ in spans)
    jobs = {zone: tables.jobs(zone, since, FAR) for zone in tables.bookings.zones()}
    return Stored({span: count_cycles(tables, *span, jobs) for span in spans}, jobs)


def count_cycles(tables: HistoryTables, since: int, until: int, jobs: dict[str, Jobs]) -> Counter[Series]:
    """Those that are stored, and ended in this time."""
    series, counts, none = tables.series(), Counter[Series](), Jobs()

    def add(own: Series, times: np.ndarray, cycles: np.ndarray) -> None:
        parts = jobs.get(own.zone, none).parts_at(times, own.parts_per_cycle)
        for each in np.unique(parts).tolist():
            counts[own._replace(parts_per_cycle=each)] += int(cycles[parts == each].sum())

    for number, settings in series.items():
        rows = tables.rows(Table.WORK, number, since, until)
        rows = rows[(since < rows[:, ENDED]) & (rows[:, ENDED] <= until)]
        add(settings, rows[:, ENDED] - rows[:, LENGTH], rows[:, CYCLES])
    for facts in tables.unfolded():
        wanted = (facts["kind"] <= Kind.FIRST_CYCLE) & (since <= facts["ended"]) & (facts["ended"] < until)
        for number, ended in grouped(facts["ended"][wanted], facts["series"][wanted]):
            add(series[number], ended, np.ones(len(ended)))
    return counts


def _renamed(facts: Sequence[Fact], renames: Sequence[tuple[str, str]]) -> list[Fact]:
    for old, new in renames:
        facts = [f._replace(series=f.series._replace(zone=new)) if f.series.zone == old else f for f in facts]
    return list(facts)
