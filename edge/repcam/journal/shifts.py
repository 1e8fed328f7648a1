"""Local hours, days and shifts, as spans of milliseconds since 1970, in the system's time zone."""

import time
from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from repcam.config.schema import DAYS, ShiftConfig

MINUTE, QUARTER, HOUR, DAY = 60_000, 900_000, 3_600_000, 86_400_000


class Shift(NamedTuple):
    name: str
    began: int
    ended: int
    work: tuple[tuple[int, int], ...]
    """Its spans between the breaks."""


def local(ms: int) -> datetime:
    return datetime.fromtimestamp(ms / 1000).astimezone()


def stamp(ms: int) -> str:
    return local(ms).isoformat(timespec="milliseconds")


def instant(day: date, minutes: int = 0) -> int:
    """When the local clock first reads this time or later: summer time skips some times, and repeats some."""
    reading = datetime(day.year, day.month, day.day) + timedelta(minutes=minutes)
    while datetime.fromtimestamp(seconds := reading.timestamp()) != reading:
        reading += timedelta(minutes=1)
    return round(seconds * 1000)


def day_around(ms: int) -> tuple[int, int]:
    day = local(ms).date()
    return instant(day), instant(day, 24 * 60)


def day_edges(since: int, until: int) -> np.ndarray:
    return np.array([instant(day) for day in _days(since, until + 2 * DAY)])


def hour_edges(since: int, until: int) -> np.ndarray:
    """Every time zone's hours begin on a quarter hour of UTC."""
    quarters = _quarters(since - HOUR, until + HOUR)
    return quarters[[time.localtime(seconds).tm_min == 0 for seconds in (quarters // 1000).tolist()]]


class Calendar:
    """With no shifts, work is planned at all times."""

    def __init__(self, shifts: Sequence[ShiftConfig] = ()) -> None:
        self.has_shifts = bool(shifts)
        self._shifts_on = lru_cache(1024)(lambda day: _shifts_on(shifts, day))

    def shifts(self, since: int, until: int) -> list[Shift]:
        """Those that touch this time, in order."""
        days = _days(since - 2 * DAY, until) if self.has_shifts else ()
        return [
            one for day in days for one in self._shifts_on(day) if one.began <= until and one.ended > since
        ]

    def at(self, ms: int) -> tuple[str | None, bool]:
        """The shift's name, and whether work is planned."""
        for shift in self.shifts(ms, ms):
            return shift.name, any(began <= ms < ended for began, ended in shift.work)
        return None, not self.has_shifts

    def this_and_last(self, ms: int) -> tuple[Shift | None, Shift | None]:
        """The one under way, and the last that has ended."""
        found = self.shifts(ms - 8 * DAY, ms)
        this = found.pop() if found and found[-1].ended > ms else None
        return this, found[-1] if found else None

    def planned(self, since: int, until: int) -> np.ndarray:
        """(span, began or ended), in order. Shifts that follow each other make one span."""
        if not self.has_shifts:
            return np.array([[since - DAY, until + DAY]])
        edges = [edge for shift in self.shifts(since - 1, until) for span in shift.work for edge in span]
        values, times = np.unique(np.array(edges, np.int64), return_counts=True)
        return values[times % 2 == 1].reshape(-1, 2)

    def slot_edges(self, since: int, until: int) -> np.ndarray:
        """Quarter hours, cut again where a shift or a break begins or ends. They reach past both ends."""
        shifts = self.shifts(since - QUARTER, until + QUARTER)
        edges = [edge for one in shifts for span in ((one.began, one.ended), *one.work) for edge in span]
        quarters = _quarters(since, until)
        return np.union1d(quarters, np.array(edges, np.int64).clip(quarters[0], quarters[-1]))


def _shifts_on(shifts: Sequence[ShiftConfig], day: date) -> list[Shift]:
    found = []
    for shift in shifts:
        if DAYS[day.weekday()] in shift.days:
            edges = [instant(day, minutes) for minutes in shift.edges]
            work = tuple(zip(edges[::2], edges[1::2], strict=True))
            found.append(Shift(shift.name, edges[0], edges[-1], work))
    return sorted(found, key=lambda shift: shift.began)


def _quarters(since: int, until: int) -> np.ndarray:
    return np.arange(since // QUARTER, until // QUARTER + 2, dtype=np.int64) * QUARTER


def _days(since: int, until: int) -> Iterator[date]:
    first, last = (datetime.fromtimestamp(max(ms, 0) / 1000).toordinal() for ms in (since, until))
    return map(date.fromordinal, range(first, last + 1))
