"""The history's part of the journal's file. docs/reference/files.md gives the format.

A commit only appends its facts to a log. Once an hour the log is folded into blocks, and a reader folds
what is still in the log for itself. While the wall clock is not known to be set, facts stay in the log
for a day, so that setting the clock moves them all by changing one row.
"""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import msgspec
import numpy as np

from repcam.journal.history.blocks import ENDED, Table, pack, summed, unpack
from repcam.journal.history.bookings import Bookings
from repcam.journal.history.clock import STEP_MS, Clock
from repcam.journal.history.facts import PACKED, Fact, Series, packed
from repcam.journal.history.fold import Folder, Progress
from repcam.journal.history.jobs import Jobs
from repcam.journal.shifts import DAY, HOUR, Calendar

MAX_DETAIL_BYTES, MAX_SUM_BYTES = 80 << 20, 96 << 20
_ROW_BYTES = 100  # a block's key, its index entry and the room that is left on its page
_FOLD_BYTES = 200_000  # of log at a time, which bounds the memory and the length of a commit
_PIECE_BYTES = 4 << 20  # of unpacked facts
_BLOCK = "WHERE kind = ? AND series = ? AND began = ?"

SCHEMA = """
CREATE TABLE series (id INTEGER PRIMARY KEY, zone TEXT NOT NULL, activity TEXT NOT NULL,
    parts_per_cycle REAL NOT NULL, ideal_cycle_s REAL, cycle_s REAL NOT NULL, pause_s REAL NOT NULL);
CREATE TABLE clocks (id INTEGER PRIMARY KEY, boot TEXT NOT NULL, offset INTEGER NOT NULL,
    is_set INTEGER NOT NULL);
CREATE TABLE log (id INTEGER PRIMARY KEY, clock INTEGER NOT NULL, at INTEGER NOT NULL, facts BLOB NOT NULL);
CREATE TABLE progress (zone TEXT PRIMARY KEY, watch TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE blocks (kind INTEGER NOT NULL, series INTEGER NOT NULL, began INTEGER NOT NULL,
    size INTEGER NOT NULL, rows BLOB NOT NULL);
CREATE INDEX blocks_by_key ON blocks (kind, series, began, size);
"""


class Batch(NamedTuple):
    """What one commit adds. Facts and `now` are on the time since boot."""

    run: int
    """Names this run's clock. It changes if a clock that was set is set again."""
    clock: Clock
    now: int
    facts: Sequence[Fact]
    renames: Sequence[tuple[str, str]]
    """Of what is stored. The facts have their new names."""
    calendar: Calendar
    may_fold: bool = True


class HistoryTables:
    """Its caller owns the transaction."""

    def __init__(self, link: sqlite3.Connection) -> None:
        self._link, self.bookings = link, Bookings(link)

    def series(self) -> dict[int, Series]:
        return {number: Series(*rest) for number, *rest in self._link.execute("SELECT * FROM series")}

    def numbers_of(self, zone: str) -> list[int]:
        """Of its series, but for those of steps."""
        return [number for number, one in self.series().items() if one.zone == zone and not one.step]

    def number(self, series: Series) -> int:
        match = " AND ".join(f"{column} IS ?" for column in Series._fields)
        if found := self._link.execute(f"SELECT id FROM series WHERE {match}", series).fetchone():
            return int(found[0])
        return self._link.execute("INSERT INTO series VALUES (NULL, ?, ?, ?, ?, ?, ?)", series).lastrowid or 0

    def progress(self) -> dict[str, Progress]:
        rows = self._link.execute("SELECT * FROM progress")
        return {zone: Progress(**json.loads(watch)) for zone, watch in rows}

    def jobs(self, zone: str, since: int, until: int) -> Jobs:
        return Jobs(self.bookings.in_force("job", zone, since, until))

    def save(self, batch: Batch) -> None:
        self._set_clock(batch.run, batch.clock, batch.now)
        for old, new in batch.renames:
            self.bookings.rename(old, new)
            self._link.execute("UPDATE series SET zone = ? WHERE zone = ?", (new, old))
            self._link.execute("UPDATE OR IGNORE progress SET zone = ? WHERE zone = ?", (new, old))
        if batch.facts:
            numbers = {series: self.number(series) for series in dict.fromkeys(f.series for f in batch.facts)}
            row = batch.run, batch.now, zlib.compress(packed(batch.facts, numbers).tobytes())
            self._link.execute("INSERT INTO log VALUES (NULL, ?, ?, ?)", row)
        if batch.may_fold:
            self._fold_if_due(batch)

    def fold(self, pieces: Iterable[np.ndarray], calendar: Calendar) -> None:
        """Adds PACKED facts on the wall clock to the blocks."""
        progress = self.progress()
        folder = Folder(calendar, self.series(), progress, lambda *where: self.jobs(*where).edges)
        for facts in pieces:
            folder.fold(facts)
        for (table, series), parts in folder.rows.items():
            rows = np.concatenate(parts)
            blocks = (rows[:, ENDED] - 1) // table.block_ms * table.block_ms
            for began in np.unique(blocks).tolist():
                stored = self._link.execute(
                    f"SELECT began, rows FROM blocks {_BLOCK}", (table, series, began)
                )
                self.rewrite(table, series, began, [unpack(table, stored.fetchall()), rows[blocks == began]])
        watches = [(zone, msgspec.json.encode(watch).decode()) for zone, watch in progress.items()]
        self._link.executemany("REPLACE INTO progress VALUES (?, ?)", watches)
        self._make_room(f"kind < {Table.WORK:d}", MAX_DETAIL_BYTES)
        self._make_room(f"kind >= {Table.WORK:d}", MAX_SUM_BYTES)

    def unfolded(self, last_id: int = 1 << 62) -> Iterator[np.ndarray]:
        """The log's facts on the wall clock, in pieces."""
        query = (
            "SELECT offset, facts FROM log JOIN clocks ON clock = clocks.id WHERE log.id <= ? ORDER BY log.id"
        )
        for offset, rows in groupby(self._link.execute(query, (last_id,)), itemgetter(0)):
            piece = bytearray()
            for _, facts in rows:
                piece += zlib.decompress(facts)
                if len(piece) > _PIECE_BYTES:
                    yield _shifted(piece, offset)
                    piece = bytearray()
            yield _shifted(piece, offset)

    def blocks(self, table: Table, series: int, since: int, until: int) -> list[tuple[int, bytes]]:
        """Those that hold the rows of this time, in order and still packed."""
        query = "SELECT began, rows FROM blocks WHERE kind = ? AND series = ? AND began BETWEEN ? AND ?"
        return self._link.execute(
            f"{query} ORDER BY began", (table, series, since - table.block_ms, until)
        ).fetchall()

    def rows(self, table: Table, series: int, since: int, until: int) -> np.ndarray:
        """All of the blocks that touch this time."""
        return unpack(table, self.blocks(table, series, since + 1, until))

    def rewrite(self, table: Table, series: int, began: int, parts: Sequence[np.ndarray]) -> None:
        """Puts these rows in the place of a block's."""
        self._link.execute(f"DELETE FROM blocks {_BLOCK}", (table, series, began))
        rows = np.concatenate(parts)
        block = pack(summed(rows) if table is Table.TIME else rows, began)
        row = table, series, began, len(block) + _ROW_BYTES, block
        self._link.execute("INSERT INTO blocks VALUES (?, ?, ?, ?, ?)", row)

    def _set_clock(self, run: int, clock: Clock, now: int) -> None:
        """Earlier runs of this boot follow if they had the same wrong time, or if NTP vouches for the new."""
        stored = self._link.execute("SELECT boot, offset, is_set FROM clocks WHERE id = ?", (run,)).fetchone()
        if stored == clock:
            return
        self.bookings.follow_clock(clock, stored[1] if stored else None, now - DAY - HOUR)
        self._link.execute(
            "UPDATE clocks SET offset = ?, is_set = ? WHERE boot = ? AND NOT is_set "
            f"AND (? OR abs(offset - ?) < {STEP_MS})",
            (clock.offset, clock.is_set, clock.boot, clock.is_set, stored[1] if stored else None),
        )
        self._link.execute("REPLACE INTO clocks VALUES (?, ?, ?, ?)", (run, *clock))

    def _fold_if_due(self, batch: Batch) -> None:
        rows = self._link.execute(
            "SELECT log.id, length(facts), CASE WHEN boot != ? OR at > ? THEN ? WHEN is_set THEN ? - at "
            "ELSE ? - at END FROM log JOIN clocks ON clock = clocks.id ORDER BY log.id",
            (batch.clock.boot, batch.now, HOUR, batch.now, batch.now - DAY),
        )
        last_id, size = None, 0  # the newest commit stays, and tells a reader whether the camera sees
        for number, length, waited in rows:
            if waited < (HOUR if last_id is None else 1) or size > _FOLD_BYTES:
                break
            last_id, size = number, size + length
        rows.close()
        if last_id is not None:
            self.fold(self.unfolded(last_id), batch.calendar)
            self._link.execute("DELETE FROM log WHERE id <= ?", (last_id,))
            unused = "id != ? AND id NOT IN (SELECT clock FROM log)"
            self._link.execute(f"DELETE FROM clocks WHERE {unused}", (batch.run,))

    def _make_room(self, kinds: str, limit: int) -> None:
        """The oldest day goes whole, so that what is left has no holes."""
        query = f"SELECT total(size), min(began) FROM blocks WHERE {kinds}"
        while (found := self._link.execute(query).fetchone())[0] > limit:
            self._link.execute(f"DELETE FROM blocks WHERE {kinds} AND began < ?", (found[1] + DAY,))


def _shifted(data: bytearray, offset: int) -> np.ndarray:
    facts = np.frombuffer(data, PACKED)
    facts["ended"] += offset
    return facts
