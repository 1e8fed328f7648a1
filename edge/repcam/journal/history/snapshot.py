"""The history at one moment, taken out of the file at once so that no reader holds up the journal."""

import os
import sqlite3
import zlib
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from repcam.errors import InputError, RepcamError
from repcam.journal import database
from repcam.journal.damage import check_structure, is_disk_fault
from repcam.journal.history.blocks import Table, unpack
from repcam.journal.history.bookings import HOLDS_MS, Booking
from repcam.journal.history.facts import PACKED, Fact, Kind, Series, packed
from repcam.journal.history.fold import Folder
from repcam.journal.history.jobs import FAR
from repcam.journal.history.recorder import IDLE_MARK_MS, SILENT_S
from repcam.journal.history.tables import HistoryTables
from repcam.journal.salvage import salvage
from repcam.journal.shifts import DAY, Calendar, local
from repcam.journal.spare import read_spare

LAG_MS = IDLE_MARK_MS + 10_000
"""History that ends this long ago may only be waiting for its commit."""
_NEWS_MS = 6000  # within which any change is committed
_MOST_CYCLE_BYTES = 2 << 20  # about a million cycles
_DAMAGED = "a part of the history is damaged and left out, so figures may be too low; replace the card"
_LOST = "a part of the history before {:%Y-%m-%d %H:%M} was lost to damage, so figures may be too low"

_SUMS = [table for table in Table if table >= Table.WORK or table is Table.SHORT_STOPPAGES]

_Key = tuple[Table, int]


class Booked(NamedTuple):
    """A zone's bookings, in order. The first two lists begin with the last one before the snapshot's time."""

    jobs: Sequence[Booking] = ()
    reasons: Sequence[Booking] = ()
    scrap: Sequence[Booking] = ()
    corrections: Sequence[Booking] = ()


class Snapshot:
    def __init__(self, series: dict[int, Series], folder: Folder, folded_until: int = 0) -> None:
        """`folder` has the rows that are in no block."""
        self.series, self.folded_until, self.progress = series, folded_until, folder.progress
        self.blocks: dict[_Key, list[tuple[int, bytes]]] = {}
        self.booked: dict[str, Booked] = {}
        self.withdrawn: list[Booking] = []
        self._fresh = folder.rows
        self.warnings: dict[str, str] = {}
        """Blocks are unpacked only when needed, so damage may show late."""

    def extent(self, zone: str | None = None, since: int = 0, until: int = FAR) -> tuple[int, int] | None:
        """From the first moment that is known in this time, of one zone or any, to just after the last."""
        parts = [np.zeros((0, 2), np.int64)]
        for number in (number for number, one in self.series.items() if zone in (None, one.zone)):
            for table in (Table.SEEN, Table.BLIND, Table.SETS):
                stored = [one for one in self.blocks.get((table, number), []) if since - DAY < one[0] < until]
                if (fresh := self._fresh.get((table, number), [])) or stored:
                    # The outermost blocks may hold nothing of this time, and any may be damaged.
                    rows = self._unpack(table, stored[:2] + stored[2:][-2:], fresh)
                    parts.append((self._unpack(table, stored, fresh) if self.warnings else rows)[:, :2])
        ended, length = np.concatenate(parts).T
        inside = (since < ended) & (ended - length < until)
        return (int((ended - length)[inside].min()), int(ended[inside].max()) + 1) if inside.any() else None

    def zones(self, since: int, until: int) -> list[str]:
        """Those with history in this time."""
        names = dict.fromkeys(one.zone for one in self.series.values())
        return [name for name in names if self.extent(name, since, until)]

    def rows(self, table: Table, series: int, newest: int | None = None, since: int = 0) -> np.ndarray:
        """Older blocks are left out once there are `newest` rows, and so are those before `since`."""
        stored, fresh = self.blocks.get((table, series), []), self._fresh.get((table, series), [])
        if not stored and not fresh:
            return table.empty()
        stored = stored[bisect_left(stored, (since - table.block_ms,)) :]
        days = len(stored) if newest is None else 1
        rows = self._unpack(table, stored[-days:], fresh)
        while days < len(stored) and len(rows) <= (newest or 0):
            rows = self._unpack(table, stored[-(days := 4 * days) :], fresh)
        return rows

    def _unpack(
        self, table: Table, blocks: list[tuple[int, bytes]], fresh: Sequence[np.ndarray]
    ) -> np.ndarray:
        try:
            return unpack(table, blocks, fresh)
        except (ValueError, TypeError, zlib.error):
            self.warnings["damage"] = _DAMAGED
            parts = [self._unpack(table, [one], ()) for one in blocks] if len(blocks) > 1 else []
            return unpack(table, [], [*parts, *fresh])


def snapshot_of(facts: Sequence[Fact], calendar: Calendar, since: int, until: int) -> Snapshot:
    """For facts that were never stored."""
    series = dict(enumerate(dict.fromkeys(fact.series for fact in facts)))
    folder = Folder(calendar, series, {}, lambda *_: np.array([since, until]))
    folder.fold(packed(facts, {one: number for number, one in series.items()}))
    folder.end_watches()
    return Snapshot(series, folder)


def read_snapshot(
    folder: Path, calendar: Calendar, since: int, until: int, now: int | None, glance: Sequence[str] = ()
) -> Snapshot:
    """`now` is given while the daemon runs. Single cycles are left out if too many to draw or list.

    The daemon takes a `glance` at some zones: only their sums, and with no search for damage.
    """
    if not os.access(path := folder / database.NAME, os.R_OK):
        raise InputError(f"{path}: may not be read by this user; run this with sudo")
    try:
        with closing(database.connect_beside(path)) as link:
            version = database.read_format(link)
            link.execute("BEGIN")
            if version < database.FIRST_FORMAT:
                raise sqlite3.DatabaseError("it has been emptied")
            if version > database.FORMAT:
                raise InputError(f"{path}: has format {version}, from a later release; upgrade repcam")
            if glance:
                return _take(link, calendar, since, until, now, glance)
            try:
                check_structure(link)
                return _take(link, calendar, since, until, now)
            except Exception as error:
                if is_disk_fault(error):
                    raise
            with TemporaryDirectory() as scratch, database.creating(Path(scratch, database.NAME)) as copy:
                spoilt = salvage(link, read_spare(folder), copy)
                snapshot = _take(copy, calendar, since, until, now)
            if spoilt & {"series", "log", "progress", "blocks", "bookings"}:
                snapshot.warnings["damage"] = _DAMAGED
            return snapshot
    except sqlite3.Error as error:
        raise RepcamError(
            f"{path}: cannot be read ({error}); `systemctl status repcam` may say why"
        ) from None


def _take(
    link: sqlite3.Connection,
    calendar: Calendar,
    since: int,
    until: int,
    now: int | None,
    glance: Sequence[str] = (),
) -> Snapshot:
    tables = HistoryTables(link)
    series = {number: one for number, one in tables.series().items() if not glance or one.zone in glance}
    progress = tables.progress()
    folded_until = max((watch.seen_until for watch in progress.values()), default=0)
    progress = {zone: watch for zone, watch in progress.items() if not glance or zone in glance}
    folder = Folder(
        calendar, series, progress, lambda *where: np.append(tables.jobs(*where).edges, [since, until])
    )
    facts = np.zeros(0, PACKED)
    for facts in tables.unfolded():
        folder.fold(facts := facts[np.isin(facts["series"], list(series))] if glance else facts)
    if now:
        folder.fold(_unchanged_since(facts, series, now))
    folder.end_watches()
    snapshot = Snapshot(series, folder, folded_until)
    for (lost,) in link.execute("SELECT value FROM notes WHERE key = ?", (database.HISTORY_LOST,)).fetchall():
        if since < int(lost):
            snapshot.warnings["damage"] = _LOST.format(local(int(lost)))
    query = "SELECT total(size) FROM blocks WHERE kind = ? AND began BETWEEN ? AND ?"
    sizes = {
        one: link.execute(query, (one, since, until)).fetchone()[0] for one in (Table.CYCLES, Table.REPS)
    }
    zones = glance or {one.zone for one in series.values()}
    snapshot.booked = {zone: _booked(tables, zone, since, until) for zone in zones}
    snapshot.withdrawn = [] if glance else tables.bookings.withdrawn(since, until)
    for table in _SUMS if glance else [one for one in Table if sizes.get(one, 0) <= _MOST_CYCLE_BYTES]:
        for number, one in series.items():
            # A stoppage that is under way at `since` may have been given its reason long before.
            reasons = snapshot.booked[one.zone].reasons[:1] if table is Table.STOPPAGES else ()
            first = min([since, *(reason.at for reason in reasons if reason.at > since - HOLDS_MS)])
            snapshot.blocks[table, number] = tables.blocks(table, number, first, until)
    return snapshot


def _booked(tables: HistoryTables, zone: str, since: int, until: int) -> Booked:
    bookings = tables.bookings
    return Booked(
        bookings.in_force("job", zone, since, until),
        bookings.in_force("reason", zone, since, until),
        bookings.between("scrap", zone, since, until),
        bookings.between("correction", zone, since, until),
    )


def _unchanged_since(facts: np.ndarray, series: dict[int, Series], now: int) -> np.ndarray:
    """A daemon with no news commits only once a minute. So each zone is seen, or not, as it last was."""
    marks = facts[np.isin(facts["kind"], (Kind.SEEN, Kind.BLIND))]
    last = {series[number].zone: place for place, number in enumerate(marks["series"].tolist())}
    marks = marks[list(last.values())]
    newest, ended = marks["ended"].max(initial=0), marks["ended"]
    marks = marks[(ended > newest - 1000 * SILENT_S) & (now - ended > _NEWS_MS) & (now - ended < LAG_MS)]
    marks["ended"], marks["length"] = now - _NEWS_MS, now - _NEWS_MS - marks["ended"]
    return marks
