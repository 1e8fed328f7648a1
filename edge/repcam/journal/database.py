"""The journal's SQLite file. docs/reference/files.md gives the format."""

import json
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from math import inf
from pathlib import Path
from typing import Any, TypeVar

from repcam.journal.entry import Entry, Numbers
from repcam.journal.history import bookings, tables
from repcam.journal.history.tables import Batch, HistoryTables
from repcam.journal.ledger import Ledger, ZoneRecord

T = TypeVar("T")
NAME = "journal.db"
FORMAT, FIRST_FORMAT = 3, 2
MAX_BYTES = 32 << 20
"""For all but the history, which has limits of its own."""
HISTORY_PAGES = "history_pages"
HISTORY_LOST = "history_lost"
"""When damage last cost some history, in milliseconds."""
RESTORED = "restored"
"""When it was restored from a backup, if ever, in seconds."""
NUMBERS = "seq", "position", "runs", HISTORY_PAGES, HISTORY_LOST
"""The notes that hold one."""
_PAGE_BYTES = 1024  # each commit writes whole pages, and most change only a few numbers
_WAL_BYTES = 1 << 20
_PRUNED_AT_ONCE, _BATCH = 100, 100

_SCHEMA = """
CREATE TABLE events (position INTEGER PRIMARY KEY, line TEXT NOT NULL);
CREATE TABLE cycles (position INTEGER PRIMARY KEY, batch BLOB NOT NULL);
CREATE TABLE totals (zone TEXT, activity TEXT, cycles INTEGER NOT NULL, PRIMARY KEY (zone, activity))
    WITHOUT ROWID;
CREATE TABLE zones (name TEXT PRIMARY KEY, last_count INTEGER NOT NULL, edges TEXT) WITHOUT ROWID;
CREATE TABLE open_bouts (id INTEGER PRIMARY KEY, stops BLOB NOT NULL);
CREATE TABLE places (sink TEXT PRIMARY KEY, position INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
"""
_UPGRADE = f"CREATE TABLE {bookings.TABLE}; {bookings.INDEX}; PRAGMA user_version = {FORMAT};"
_KEYS = {
    "totals": ("zone", "activity"),
    "zones": ("name",),
    "open_bouts": ("id",),
    "places": ("sink",),
    "notes": ("key",),
}

_Rows = dict[str, set[tuple[Any, ...]]]


class LaterFormatError(sqlite3.OperationalError):
    """The file is left alone."""


@contextmanager
def creating(path: Path) -> Iterator[sqlite3.Connection]:
    """A new journal to fill. It must be a draft, since a kill leaves it broken."""
    with closing(sqlite3.connect(path)) as link:
        link.executescript(
            f"PRAGMA page_size = {_PAGE_BYTES}; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
            f"{_SCHEMA}{tables.SCHEMA}{_UPGRADE}"
        )
        yield link
        link.commit()


def connect(path: Path, *, writable: bool) -> sqlite3.Connection:
    """For the process that has locked the folder."""
    uri = path.absolute().as_uri() + ("?mode=rw" if writable else _without_writing(path))
    link = sqlite3.connect(uri, timeout=1, uri=True, isolation_level=None, check_same_thread=False)
    if not writable:
        link.execute("PRAGMA locking_mode = EXCLUSIVE")  # the log's index then needs no file
    return link


def connect_beside(path: Path) -> sqlite3.Connection:
    """For a reader, while the daemon may be writing."""
    # Without a log there is no writer, and `mode=ro` alone would leave files beside the journal.
    options = "mode=ro" if os.path.lexists(f"{path}-wal") else "mode=ro&immutable=1"
    return sqlite3.connect(f"{path.absolute().as_uri()}?{options}", uri=True, isolation_level=None)


def read_format(link: sqlite3.Connection) -> int:
    """A journal of the first format has no bookings, so this link is given an empty table of them."""
    (version,) = link.execute("PRAGMA user_version").fetchone()
    if version == FIRST_FORMAT:
        link.execute("PRAGMA temp_store = MEMORY")
        link.execute(f"CREATE TEMP TABLE IF NOT EXISTS {bookings.TABLE}")
    return int(version)


def used_pages(link: sqlite3.Connection) -> int:
    query = "SELECT page_count - freelist_count FROM pragma_page_count, pragma_freelist_count"
    return int(link.execute(query).fetchone()[0])


class Database:
    """For one thread at a time, of the process that has locked the folder."""

    def __init__(self, path: Path, *, writable: bool) -> None:
        self.writable, self.link = writable, connect(path, writable=writable)
        try:
            self._prepare()
            self._saved: _Rows = {name: set(self.rows(name)) for name in _KEYS}
            # No ledger knows of this note, and so no commit may take it away.
            self._saved["notes"] = {row for row in self._saved["notes"] if row[0] != HISTORY_LOST}
            self._history_pages = sum(
                int(value) for key, value in self._saved["notes"] if key == HISTORY_PAGES
            )
        except BaseException:
            self.link.close()
            raise
        self.history = HistoryTables(self.link)
        self._path, self._files = path, _files(path)

    def is_in_place(self) -> bool:
        """False once its file or log is deleted, replaced or cut short. SQLite would write on unaware."""
        was, self._files = self._files, _files(self._path)
        is_same = all(inode in (0, now) for inode, now in zip(was[1:], self._files[1:], strict=True))
        return is_same and was[0] <= self._files[0]

    def rows(self, table: str) -> list[tuple[Any, ...]]:
        return self.link.execute(f"SELECT * FROM {table}").fetchall()

    def ledger(self) -> Ledger:
        notes: dict[str, str] = dict(self._saved["notes"])
        notes.pop(HISTORY_PAGES, None)
        numbers = Numbers(int(notes.pop("position", 0)), int(notes.pop("seq", 0)))
        ledger = Ledger(numbers, places=dict(self._saved["places"]), notes=notes)
        for name, last_count, edges in self._saved["zones"]:
            ledger.zones[name] = ZoneRecord({}, last_count, edges)
        for _, stops in self._saved["open_bouts"]:
            for stop in json.loads(zlib.decompress(stops)):
                ledger.zone(stop["zone"]).open_bout = stop
        for zone, activity, cycles in sorted(self._saved["totals"]):
            ledger.zone(zone).totals[activity] = cycles
        return ledger

    def entries(self, after: int, before: int, limit: int) -> list[Entry]:
        query = "SELECT position, CAST({} AS BLOB) FROM {} WHERE position > ? ORDER BY position LIMIT ?"
        events = self.link.execute(query.format("line", "events"), (after, limit))
        found = [Entry(position, False, line) for position, line in events]
        for _, batch in self.link.execute(query.format("batch", "cycles"), (after, limit)).fetchall():
            found += _unpacked(batch)
        return sorted(entry for entry in found if after < entry.position < before)[:limit]

    def save(self, ledger: Ledger, entries: Sequence[Entry], after: int, history: Batch | None = None) -> int:
        """One durable commit, or none if nothing is new. `entries` are all that follow `after`.

        Returns the newest position that had to make room, or 0.
        """
        if _rows(ledger, self._history_pages) == self._saved and not entries and not history:
            return 0
        with self.link as link:
            link.execute("BEGIN IMMEDIATE")
            pages = self._history_pages
            if history:
                before = used_pages(self.link)
                self.history.save(history)
                pages += used_pages(self.link) - before
            rows = _rows(ledger, pages)
            # A commit that reported failure may have reached the disk, with numbers that were not used.
            for table in ("events", "cycles"):
                link.execute(f"DELETE FROM {table} WHERE position > ?", (after,))
            events = [(entry.position, entry.line) for entry in entries if not entry.is_cycle]
            link.executemany("INSERT INTO events VALUES (?, CAST(? AS TEXT))", events)
            link.executemany("INSERT INTO cycles VALUES (?, ?)", _packed([e for e in entries if e.is_cycle]))
            for table, keys in _KEYS.items():
                match = " AND ".join(f"{key} = ?" for key in keys)
                for row in self._saved[table] - rows[table]:
                    link.execute(f"DELETE FROM {table} WHERE {match}", row[: len(keys)])
                for row in rows[table] - self._saved[table]:
                    link.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
            pruned = self._prune(min(ledger.places.values(), default=ledger.numbers.position), pages)
        self._saved, self._history_pages = rows, pages
        return pruned

    def amend(self, change: Callable[[HistoryTables], T]) -> T:
        with self.link as link:
            link.execute("BEGIN IMMEDIATE")
            before, result = used_pages(link), change(self.history)
            pages = used_pages(link) - before
        self._history_pages += pages
        return result

    def close(self) -> None:
        self.link.close()

    def _prepare(self) -> None:
        if (version := self._pragma("user_version")) > FORMAT:
            raise LaterFormatError(f"it has format {version}, from a later release; upgrade repcam")
        if version < FIRST_FORMAT:
            raise sqlite3.DatabaseError("it has been emptied")
        if self.writable:
            self._pragma("journal_mode = WAL")
            self._pragma("synchronous = FULL")
            self._pragma(f"journal_size_limit = {_WAL_BYTES}")
            if version < FORMAT:
                self.link.executescript(f"BEGIN IMMEDIATE; {_UPGRADE} COMMIT;")
        read_format(self.link)

    def _prune(self, delivered: int, history_pages: int) -> int:
        """What has been delivered goes first, then cycles that wait, and starts and stops last of all."""
        newest = 0
        for table, until in (("cycles", delivered), ("events", delivered), ("cycles", inf), ("events", inf)):
            oldest = (
                f"SELECT position FROM {table} WHERE position <= ? ORDER BY position LIMIT {_PRUNED_AT_ONCE}"
            )
            while self._is_full(history_pages) and (rows := self.link.execute(oldest, (until,)).fetchall()):
                self.link.execute(f"DELETE FROM {table} WHERE position <= ?", rows[-1])
                newest = max(newest, rows[-1][0])
        return newest

    def _is_full(self, history_pages: int) -> bool:
        return (used_pages(self.link) - history_pages) * _PAGE_BYTES > MAX_BYTES

    def _pragma(self, text: str) -> Any:
        return next(iter(self.link.execute(f"PRAGMA {text}").fetchall()), [None])[0]


def _packed(cycles: Sequence[Entry]) -> Iterator[tuple[int, bytes]]:
    """Cycles are many and alike, so together they compress to a fraction of the writes."""
    for first in range(0, len(cycles), _BATCH):
        batch = cycles[first : first + _BATCH]
        yield batch[-1].position, zlib.compress(b"\n".join(b"%d %s" % (e.position, e.line) for e in batch))


def _unpacked(batch: bytes) -> list[Entry]:
    rows = [row.split(b" ", 1) for row in zlib.decompress(batch).split(b"\n")]
    return [Entry(int(position), True, line) for position, line in rows]


def _files(path: Path) -> tuple[int, int, int]:
    """The file's size, which never falls, its inode, and that of its log. Each is 0 if there is none."""
    file, log = (one.stat() if one.exists() else None for one in (path, Path(f"{path}-wal")))
    return file.st_size if file else 0, file.st_ino if file else 0, log.st_ino if log else 0


def _without_writing(path: Path) -> str:
    """Even `mode=ro` makes files beside the database, which a full or read-only disk refuses."""
    return "?mode=ro&vfs=unix-none" if Path(f"{path}-wal").exists() else "?mode=ro&immutable=1"


def _rows(ledger: Ledger, history_pages: int) -> _Rows:
    zones, numbers = ledger.zones.items(), ledger.numbers
    stops = [zone.open_bout for _, zone in zones if zone.open_bout]
    own = {"seq": numbers.seq, "position": numbers.position, HISTORY_PAGES: history_pages}
    return {
        "totals": {(name, *total) for name, zone in zones for total in zone.totals.items()},
        "zones": {(name, zone.last_count, zone.edges) for name, zone in zones},
        # These change at each commit, and compressed they all fit one page.
        "open_bouts": {(1, zlib.compress(json.dumps(stops).encode()))} if stops else set(),
        "places": set(ledger.places.items()),
        "notes": {*ledger.notes.items(), *((key, str(value)) for key, value in own.items())},
    }
