"""What people and an MES have entered: jobs, reasons, scrap and corrections.

They lie beside the history and never change what the camera has noted. A mistake is withdrawn, not erased.
docs/reference/files.md has the format.
"""

import sqlite3
from typing import Literal, NamedTuple

from repcam.journal.history.clock import STEP_MS, Clock
from repcam.journal.shifts import DAY

MOST = 200_000
REACH_MS = 14 * DAY
"""How far back a booking can be made or withdrawn. The single cycles of that time must still be kept."""
HOLDS_MS = 31 * DAY
"""The longest that one reason holds, so that a report need look no further back."""

TABLE = """bookings (number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, zone TEXT NOT NULL,
    kind TEXT NOT NULL, at INTEGER NOT NULL, name TEXT, parts REAL NOT NULL, ideal_cycle_s REAL,
    quantity REAL, is_planned INTEGER NOT NULL, lasts INTEGER, may_last INTEGER NOT NULL, note TEXT NOT NULL,
    login TEXT NOT NULL, made INTEGER NOT NULL, digest INTEGER NOT NULL, is_withdrawn INTEGER NOT NULL,
    boot TEXT, offset INTEGER)"""
INDEX = "CREATE INDEX bookings_by_time ON bookings (kind, zone, at)"

BookingKind = Literal["job", "reason", "scrap", "correction", "template"]
"""The last is repcam's own: the template in `name` was at work then, and so belongs to that time's job."""


class Booking(NamedTuple):
    """Times are milliseconds on the wall clock."""

    id: str
    zone: str
    kind: BookingKind
    at: int
    name: str | None = None
    """Of the job or the reason. None ends the job, or leaves a stoppage unexplained."""
    parts: float = 0
    """A job's parts a cycle; or those scrapped, or added to the count."""
    ideal_cycle_s: float | None = None
    quantity: float | None = None
    is_planned: bool = False
    lasts: int | None = None
    """A job's changeover, once it is over. For a reason, the stoppage as far as it was then known."""
    may_last: int = 0
    """How far a reason can grow with a stoppage that was under way when it was given."""
    note: str = ""
    login: str = ""
    made: int = 0
    digest: int = 0
    """Of the request, which tells one that is sent again from another with its id."""
    is_withdrawn: bool = False


_SELECT = f"SELECT {', '.join(Booking._fields)} FROM bookings"
_IN_FORCE = f"{_SELECT} WHERE kind = ? AND zone = ? AND NOT is_withdrawn"


class Bookings:
    """Its caller owns the transaction."""

    def __init__(self, link: sqlite3.Connection) -> None:
        self._link = link

    def find(self, wanted: str) -> Booking | None:
        return next(iter(self._read(f"{_SELECT} WHERE id = ?", wanted)), None)

    def zones(self) -> list[str]:
        """Those that have had a job."""
        return [
            zone for (zone,) in self._link.execute("SELECT DISTINCT zone FROM bookings WHERE kind = 'job'")
        ]

    def between(self, kind: BookingKind, zone: str, since: int, until: int) -> list[Booking]:
        """In order of time."""
        return self._read(f"{_IN_FORCE} AND at >= ? AND at < ? ORDER BY at, number", kind, zone, since, until)

    def in_force(self, kind: BookingKind, zone: str, since: int, until: int) -> list[Booking]:
        """The same, after the last one before `since`."""
        before = f"{_IN_FORCE} AND at < ? ORDER BY at DESC, number DESC LIMIT 1"
        return self._read(before, kind, zone, since) + self.between(kind, zone, since, until)

    def withdrawn(self, since: int, until: int) -> list[Booking]:
        return self._read(f"{_SELECT} WHERE is_withdrawn AND at >= ? AND at < ?", since, until)

    def jobs_of_template(self, zone: str, template: int | None) -> list[str]:
        """The jobs under which it has been at work, or with None any has; the latest first."""
        query = (
            "SELECT (SELECT name FROM bookings WHERE kind = 'job' AND zone = seen.zone AND at <= seen.at "
            "AND NOT is_withdrawn ORDER BY at DESC, number DESC LIMIT 1) "
            "FROM bookings AS seen WHERE kind = 'template' AND zone = ? AND name = coalesce(?, name) "
            "ORDER BY at DESC"
        )
        names = (name for (name,) in self._link.execute(query, (zone, template)))
        return list(dict.fromkeys(filter(None, names)))

    def add(self, booking: Booking, clock: Clock) -> None:
        row = *booking, None if clock.is_set else clock.boot, clock.offset
        added = self._link.execute(f"INSERT INTO bookings VALUES (NULL{', ?' * len(row)})", row)
        # The oldest make room, but for a job that may still run.
        self._link.execute(
            "DELETE FROM bookings AS old WHERE number <= ? AND (kind != 'job' OR is_withdrawn OR EXISTS "
            "(SELECT * FROM bookings WHERE kind = 'job' AND zone = old.zone AND at > old.at "
            "AND NOT is_withdrawn))",
            ((added.lastrowid or 0) - MOST,),
        )

    def withdraw(self, wanted: str) -> None:
        self._link.execute("UPDATE bookings SET is_withdrawn = 1 WHERE id = ?", (wanted,))

    def end_changeover(self, wanted: str, lasts: int | None) -> None:
        self._link.execute("UPDATE bookings SET lasts = ? WHERE id = ?", (lasts, wanted))

    def end_reasons(self, zone: str, now: int) -> None:
        """None grows beyond this time."""
        self._link.execute(
            "UPDATE bookings SET may_last = min(may_last, :now - at) "
            "WHERE kind = 'reason' AND zone = :zone AND at BETWEEN :now - :most AND :now",
            {"zone": zone, "now": now, "most": HOLDS_MS},
        )

    def move_before(self, start: Booking, to: int) -> None:
        """Parts that were booked to the job before this start stay with that job, as the start moves back."""
        self._link.execute(
            "UPDATE bookings SET at = ? WHERE kind IN ('scrap', 'correction') AND zone = ? "
            "AND at >= ? AND at < ? AND made >= ?",
            (to - 1, start.zone, to, start.at, start.at),
        )

    def rename(self, old: str, new: str) -> None:
        self._link.execute("UPDATE bookings SET zone = ? WHERE zone = ?", (new, old))

    def follow_clock(self, clock: Clock, old_offset: int | None, since_boot: int) -> None:
        """Those that lie among this boot's facts from `since_boot` on move with them."""
        self._link.execute(
            "UPDATE bookings SET at = at + (:new - offset) * (at - offset >= max(:since, 0)), "
            "made = made + :new - offset, offset = :new, boot = iif(:is_set, NULL, boot) "
            "WHERE boot = :boot AND made - offset >= :since "
            f"AND (:is_set OR abs(offset - :old) < {STEP_MS})",
            {"new": clock.offset, "old": old_offset, "since": since_boot} | clock._asdict(),
        )

    def _read(self, query: str, *values: object) -> list[Booking]:
        return list(map(Booking._make, self._link.execute(query, values)))
