"""The daemon's own look at the history. It goes through the reports' code, so the two always agree."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from repcam.config.schema import Config, ZoneConfig
from repcam.journal.history.bookings import REACH_MS
from repcam.journal.history.snapshot import read_snapshot
from repcam.journal.shifts import Calendar
from repcam.reports.lines import Line
from repcam.reports.periods import Periods
from repcam.reports.report import Report
from repcam.reports.zone import ZoneHistory


class Glance:
    def __init__(
        self, folder: Path, config: Config, zones: Sequence[ZoneConfig], since: int, now: int
    ) -> None:
        self._calendar, self._config, self.now = Calendar(config.shifts), config, now
        names = [zone.name for zone in zones]
        self._snapshot = read_snapshot(folder, self._calendar, since, now + 1, now, names)

    def history(self, zone: ZoneConfig, since: int, until: int) -> ZoneHistory:
        target = self._config.shop.target_percent if self._config.shop else None
        return ZoneHistory(
            self._snapshot, zone, since, until, self._calendar.planned(since, until), None, target
        )


def recent_history(folder: Path, config: Config, zone: ZoneConfig, now: int) -> ZoneHistory:
    """As far back as entries can be made."""
    return Glance(folder, config, [zone], now - REACH_MS, now).history(zone, now - REACH_MS, now + 1)


def line_of(history: ZoneHistory) -> Line:
    periods = Periods(np.array([history.since, history.until]), [""], [None])
    return next(Report([history], periods, None).lines(lists=(), activities=False))
