"""Tells a damaged journal from a bad disk, and reads the rows that the damage has spared."""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from types import GenericAlias
from typing import Any, get_type_hints

import msgspec
import numpy as np

from repcam.journal import database
from repcam.journal.history.blocks import Table, unpack
from repcam.journal.history.bookings import Booking
from repcam.journal.history.facts import PACKED
from repcam.journal.history.fold import Progress

Row = tuple[Any, ...]

_BOOKING = [int if kind is bool else kind for kind in get_type_hints(Booking).values()]
COLUMNS: dict[str, Any] = {
    "series": tuple[int, str, str, float, float | None, float, float],
    "clocks": tuple[int, str, int, int],
    "log": tuple[int, int, int, bytes],
    "progress": tuple[str, str],
    "blocks": tuple[int, int, int, int, bytes],
    "bookings": GenericAlias(tuple, (int, *_BOOKING, str | None, int)),
    "events": tuple[int, str],
    "cycles": tuple[int, bytes],
    "totals": tuple[str, str, int],
    "zones": tuple[str, int, str | None],
    "open_bouts": tuple[int, bytes],
    "places": tuple[str, int],
    "notes": tuple[str, str],
}
_WITHOUT_ROWID = {"progress", "totals", "zones", "places", "notes"}
_DISK_CODES = {
    getattr(sqlite3, f"SQLITE_{name}")
    for name in ("PERM", "BUSY", "LOCKED", "NOMEM", "READONLY", "IOERR", "FULL", "CANTOPEN", "PROTOCOL")
}
_LAST = (1 << 63) - 1


def is_disk_fault(error: Exception) -> bool:
    """Any other error comes of damage, which can take any form, or of a bug."""
    return isinstance(error, OSError) or getattr(error, "sqlite_errorcode", 0) & 0xFF in _DISK_CODES


def check_structure(link: sqlite3.Connection) -> None:
    """Raises on damage that a query would pass over in silence, such as a page whose rows are zeroed."""
    if (verdict := link.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
        raise sqlite3.DatabaseError(verdict.splitlines()[-1])


def is_sound(link: sqlite3.Connection) -> bool:
    """It also unpacks every row."""
    reader = Reader(link)
    is_known = database.FIRST_FORMAT <= reader.format <= database.FORMAT
    if not is_known or list(reader.query("PRAGMA integrity_check(1)")) != [("ok",)]:
        return False
    for table in COLUMNS:
        for _ in reader.rows(table):
            pass
    return not reader.spoilt


class Reader:
    """Tables must be read in the order of `COLUMNS`, since history whose zone or clock is lost is useless."""

    def __init__(self, link: sqlite3.Connection) -> None:
        self.spoilt: set[str] = set()
        """The tables that have lost rows."""
        self.known: dict[str, set[int]] = {"series": set(), "clocks": set()}
        self._link, self._has_failed = link, False
        self.format = 0
        with self._past_damage():
            self.format = database.read_format(link)

    def rows(self, table: str) -> Iterator[Row]:
        self._has_failed = False
        for row in self.query(f"SELECT * FROM {table}") if table in _WITHOUT_ROWID else self._around(table):
            if self._is_whole(table, row):
                self.known.get(table, set()).add(row[0])
                yield row
            else:
                self.spoilt.add(table)
        if self._has_failed:
            self.spoilt.add(table)

    def query(self, text: str, *values: int) -> Iterator[Row]:
        """Its rows, as far as the first damage."""
        with self._past_damage():
            yield from self._link.execute(text, values)

    @contextmanager
    def _past_damage(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            if is_disk_fault(error):
                raise
            self._has_failed = True

    def _around(self, table: str) -> Iterator[Row]:
        """Forwards to a bad page, in growing leaps past it, and from there backwards to its far side."""
        low, leap = -1, 0
        while low + leap < _LAST:
            failed_before, self._has_failed = self._has_failed, False
            query = f"SELECT rowid, * FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT 1"
            found = list(self.query(query, low + leap))
            if self._has_failed:
                leap = 2 * leap + 1
                continue
            self._has_failed, high = failed_before, low + leap
            query = f"SELECT rowid, * FROM {table} WHERE rowid > ? AND rowid <= ? ORDER BY rowid DESC LIMIT 1"
            while low < high and (back := list(self.query(query, low, high))) and low < back[0][0] <= high:
                high = back[0][0] - 1
                yield back[0][1:]
            if not found:
                return
            low, leap = max(found[0][0], low + leap + 1), 0
            yield found[0][1:]

    def _is_whole(self, table: str, row: Row) -> bool:
        """SQLite has no checksums, so each row is unpacked as its readers would."""
        try:
            msgspec.convert(row, COLUMNS[table], builtin_types=(bytes,))
            match table, row:
                case "log", (_, clock, _, facts):
                    series = np.frombuffer(zlib.decompress(facts), PACKED)["series"].tolist()
                    return clock in self.known["clocks"] and self.known["series"].issuperset(series)
                case "progress", (_, watch):
                    return msgspec.json.decode(watch, type=Progress).series in self.known["series"]
                case "blocks", (kind, number, began, _, block):
                    unpack(Table(kind), [(began, block)])
                    return number in self.known["series"]
                case "events", (_, line):
                    json.loads(line)
                case "cycles" | "open_bouts", (_, packed):
                    zlib.decompress(packed)
                case "notes", (key, value) if key in database.NUMBERS:
                    int(value)
        except (ValueError, zlib.error, msgspec.MsgspecError):
            return False
        return True
