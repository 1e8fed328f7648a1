"""The history as the journal holds it between two commits, and each zone's count for today."""

import secrets
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from repcam.config.schema import Config
from repcam.events import Alarm, Cycle
from repcam.journal.history import clock as clocks
from repcam.journal.history.blocks import CYCLES, ENDED, Table, unpack
from repcam.journal.history.facts import Fact, Kind, Series
from repcam.journal.history.recorder import Recorder
from repcam.journal.history.tables import Batch, HistoryTables
from repcam.journal.shifts import Calendar, day_around


class Keeper:
    """The journal's lock guards it."""

    def __init__(self) -> None:
        self.recorder = Recorder(clocks.since_boot)
        self.must_recount = True
        """Whether today's counts must be read from the disk, as after a start or a step of the clock."""
        self._run, self._clock, self._calendar = secrets.randbits(47), clocks.read_clock(), Calendar()
        self._is_clock_saved = True  # there is no fact yet that needs it
        self._renames: list[tuple[str, str]] = []
        self._day, self._today = (0, 0), Counter[Series]()

    def adopt(self, config: Config, renames: Sequence[tuple[str, str]]) -> None:
        self.recorder.adopt_zones(config.zones)
        self._calendar = Calendar(config.shifts)
        self._renames += renames
        self._today = _renamed(self._today, renames)

    def add(self, event: Cycle | Alarm) -> None:
        self._count([self.recorder.add(event)])

    def today(self, zone: str) -> tuple[int, float]:
        """Its cycles and parts."""
        self.day()
        own = [(series.parts_per_cycle, n) for series, n in self._today.items() if series.zone == zone]
        return sum(cycles for _, cycles in own), sum(parts * cycles for parts, cycles in own)

    def day(self) -> tuple[int, int]:
        if not self._day[0] <= (now := clocks.since_boot() + self._clock.offset) < self._day[1]:
            self._day, self._today = day_around(now), Counter()
        return self._day

    def recount(self, stored: Counter[Series]) -> None:
        self._today, self.must_recount = stored, False
        self._count(self.recorder.facts)
        self._today = _renamed(self._today, self._renames)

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
        self.recorder.put_back(list(batch.facts))
        self._renames[:0], self._is_clock_saved = batch.renames, False

    def _count(self, facts: Iterable[Fact]) -> None:
        midnight = self.day()[0] - self._clock.offset
        self._today.update(f.series for f in facts if f.kind <= Kind.FIRST_CYCLE and f.ended >= midnight)


def count_day(tables: HistoryTables, since: int, until: int) -> Counter[Series]:
    """The stored cycles of a day."""
    series, counts = tables.series(), Counter[Series]()
    for number, settings in series.items():
        rows = unpack(Table.WORK, tables.blocks(Table.WORK, number, since, until))
        if cycles := int(rows[(since < rows[:, ENDED]) & (rows[:, ENDED] <= until), CYCLES].sum()):
            counts[settings] += cycles
    for facts in tables.unfolded():
        wanted = (facts["kind"] <= Kind.FIRST_CYCLE) & (since <= facts["ended"]) & (facts["ended"] < until)
        for number, cycles in zip(*np.unique(facts["series"][wanted], return_counts=True), strict=True):
            counts[series[number]] += int(cycles)
    return counts


def _renamed(counts: Counter[Series], renames: Sequence[tuple[str, str]]) -> Counter[Series]:
    for old, new in renames:
        for series in [series for series in counts if series.zone == old]:
            counts[series._replace(zone=new)] += counts.pop(series)
    return counts
