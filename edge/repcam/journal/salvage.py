"""Makes a new journal of all that a damaged one still holds."""

import sqlite3
import time
from collections import Counter
from collections.abc import Iterable

from repcam.journal import database
from repcam.journal.damage import COLUMNS, Reader, Row
from repcam.journal.history.keeper import count_cycles
from repcam.journal.history.tables import HistoryTables
from repcam.journal.spare import COUNTING, Tables, is_behind


def salvage(old: sqlite3.Connection, spare: Tables, new: sqlite3.Connection) -> set[str]:
    """`new` has the tables and no rows. Returns those that lost some, which `spare` may have made good."""
    reader, notes = Reader(old), dict[str, int]()
    empty = database.used_pages(new)
    counts = {table: list(reader.rows(table)) for table in ("totals", "notes")}
    if is_stale := not reader.spoilt and is_behind(counts, spare):
        reader.spoilt |= {"log", "totals"}
    for table in COLUMNS:
        if table == "events":  # the first that is no history
            notes[database.HISTORY_PAGES] = database.used_pages(new) - empty
        _insert(new, table, spare.get(table, ()) if is_stale else ())
        _insert(new, table, () if is_stale and table in COUNTING else reader.rows(table))
        # A row that is zeroed whole leaves no trace but in the table's structure.
        if list(reader.query(f"PRAGMA integrity_check({table})")) != [("ok",)]:
            reader.spoilt.add(table)
        if table in reader.spoilt:
            _insert(new, table, spare.get(table, ()))
            reader.known.get(table, set()).update(row[0] for row in spare.get(table, ()))
    if "totals" in reader.spoilt:
        _raise_totals(new)
    if reader.spoilt & {"log", "blocks", "bookings"}:
        notes[database.HISTORY_LOST] = time.time_ns() // 1_000_000
    stored = dict(new.execute("SELECT * FROM notes"))
    positions = (f"SELECT max(position) FROM {table}" for table in ("events", "cycles", "places"))
    notes["position"] = max(
        int(stored.get("position", 0)), *(new.execute(q).fetchone()[0] or 0 for q in positions)
    )
    # The last number that was given out may be among what is lost.
    notes["seq"] = max(int(stored.get("seq", 0)), time.time_ns() // 1_000_000)
    new.executemany("REPLACE INTO notes VALUES (?, ?)", notes.items())
    return reader.spoilt


def _insert(link: sqlite3.Connection, table: str, rows: Iterable[Row]) -> None:
    marks = ", ".join("?" * len(COLUMNS[table].__args__))
    link.executemany(f"INSERT OR IGNORE INTO {table} VALUES ({marks})", rows)


def _raise_totals(link: sqlite3.Connection) -> None:
    """The spare copy may be minutes old, and the history may lack its first years, so the larger is right."""
    totals = Counter[tuple[str, str]]()
    for series, cycles in count_cycles(HistoryTables(link), 0, 1 << 62, {}).items():
        totals[series.zone, series.activity] += cycles
    link.executemany(
        "INSERT INTO totals VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET cycles = max(cycles, excluded.cycles)",
        [(*key, cycles) for key, cycles in totals.items()],
    )
