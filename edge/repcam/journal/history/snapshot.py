"""The history at one moment, taken out of the file at once so that no reader holds up the journal."""

import os
import sqlite3
import zlib
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from repcam.errors import InputError, RepcamError
from repcam.journal import database
from repcam.journal.history.blocks import ENDED, LENGTH, Table, unpack
from repcam.journal.history.facts import Fact, Series, packed
from repcam.journal.history.fold import Folder
from repcam.journal.history.tables import HistoryTables
from repcam.journal.shifts import Calendar

_MOST_CYCLE_BYTES = 2 << 20  # about a million cycles

_Key = tuple[Table, int]


class Snapshot:
    def __init__(self, series: dict[int, Series], folder: Folder, folded_until: int = 0) -> None:
        """`folder` has the rows that are in no block."""
        self.series, self.folded_until, self.progress = series, folded_until, folder.progress
        self.blocks: dict[_Key, list[tuple[int, bytes]]] = {}
        self._fresh = folder.rows

    def extent(self, zone: str | None = None) -> tuple[int, int] | None:
        """From the first moment that is known, of one zone or any, to just after the last."""
        parts = []
        for number in (number for number, one in self.series.items() if zone in (None, one.zone)):
            for table in (Table.SEEN, Table.BLIND, Table.SETS):
                stored = self.blocks.get((table, number), [])
                if (fresh := self._fresh.get((table, number), [])) or stored:
                    parts.append(unpack(table, stored[:1] + stored[-1:], fresh))
        if not parts:
            return None
        first = min((rows[:, ENDED] - rows[:, LENGTH]).min() for rows in parts)
        return int(first), int(max(rows[:, ENDED].max() for rows in parts)) + 1

    def zones(self, since: int, until: int) -> list[str]:
        """Those with history in this time."""
        names = dict.fromkeys(one.zone for one in self.series.values())
        return [name for name in names if (span := self.extent(name)) and span[0] < until and since < span[1]]

    def rows(self, table: Table, series: int, newest: int | None = None, since: int = 0) -> np.ndarray:
        """Older blocks are left out once there are `newest` rows, and so are those before `since`."""
        stored, fresh = self.blocks.get((table, series), []), self._fresh.get((table, series), [])
        if not stored and not fresh:
            return table.empty()
        stored = stored[bisect_left(stored, (since - table.block_ms,)) :]
        days = len(stored) if newest is None else 1
        rows = unpack(table, stored[-days:], fresh)
        while days < len(stored) and len(rows) <= (newest or 0):
            rows = unpack(table, stored[-(days := 4 * days) :], fresh)
        return rows


def snapshot_of(facts: Sequence[Fact], calendar: Calendar, since: int, until: int) -> Snapshot:
    """For facts that were never stored."""
    series = dict(enumerate(dict.fromkeys(fact.series for fact in facts)))
    folder = Folder(calendar, series, {}, (since, until))
    folder.fold(packed(facts, {one: number for number, one in series.items()}))
    folder.end_watches()
    return Snapshot(series, folder)


def read_snapshot(folder: Path, calendar: Calendar, since: int, until: int) -> Snapshot:
    """Single cycles are left out if they are too many to draw or list."""
    if not os.access(path := folder / database.NAME, os.R_OK):
        raise InputError(f"{path}: may not be read by this user; run this with sudo")
    try:
        is_open = os.path.lexists(f"{path}-wal")
        # Without a log there is no writer, and `mode=ro` alone would leave files beside the journal.
        uri = f"{path.absolute().as_uri()}?mode=ro{'' if is_open else '&immutable=1'}"
        with closing(sqlite3.connect(uri, uri=True, isolation_level=None)) as link:
            link.execute("BEGIN")
            (version,) = link.execute("PRAGMA user_version").fetchone()
            if version != database.FORMAT:
                cure = "upgrade repcam" if version > database.FORMAT else "restart repcam, and it keeps one"
                raise InputError(f"{path}: has format {version}, with no history that can be read; {cure}")
            return _take(link, calendar, since, until)
    except (sqlite3.Error, zlib.error) as error:
        raise RepcamError(
            f"{path}: cannot be read ({error}); `systemctl status repcam` may say why"
        ) from None


def _take(link: sqlite3.Connection, calendar: Calendar, since: int, until: int) -> Snapshot:
    tables = HistoryTables(link)
    series, progress = tables.series(), tables.progress()
    folded_until = max((watch.seen_until for watch in progress.values()), default=0)
    folder = Folder(calendar, series, progress, (since, until))
    for facts in tables.unfolded():
        folder.fold(facts)
    folder.end_watches()
    snapshot = Snapshot(series, folder, folded_until)
    query = "SELECT total(size) FROM blocks WHERE kind = ? AND began BETWEEN ? AND ?"
    (cycle_bytes,) = link.execute(query, (Table.CYCLES, since, until)).fetchone()
    for table in set(Table) - ({Table.CYCLES} if cycle_bytes > _MOST_CYCLE_BYTES else set()):
        for number in series:
            snapshot.blocks[table, number] = tables.blocks(table, number, since, until)
    return snapshot
