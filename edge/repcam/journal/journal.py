"""Numbers events, commits them, and only then lets the sinks have them.

This is all that the daemon and the sinks see of it. They change nothing but the books, which are in memory,
and the committer takes those to the disk.
"""

import time
from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import UTC, datetime
from typing import TypeVar

from repcam.config.schema import Config
from repcam.events import Alarm, Cycle, Event, Uncounted
from repcam.journal.books import Books
from repcam.journal.committer import Committer
from repcam.journal.cursor import Cursor
from repcam.journal.entry import Entry, fields_of
from repcam.journal.history.bookings import Booking
from repcam.journal.history.keeper import Period
from repcam.journal.history.tables import HistoryTables
from repcam.journal.identity import adopt_zones
from repcam.journal.store import Store

T = TypeVar("T")
MAX_IN_MEMORY = 10_000
STALL_S = 10.0


class Journal:
    def __init__(self, store: Store | None, device: str) -> None:
        """With no `store`, it begins at nothing and leaves nothing."""
        self._store, self._device = store, device
        self._books = Books(MAX_IN_MEMORY, has_disk=store is not None)
        self._committer = Committer(store, self._books)

    def start(self) -> None:
        """Once the sinks have their cursors, as a bout that the last run left open now gets its stop."""
        self._committer.start()

    @property
    def seq(self) -> int:
        return self._books.ledger.numbers.seq

    @property
    def position(self) -> int:
        return self._books.ledger.numbers.position

    @property
    def settled(self) -> bool:
        """Whether each event so far has its number."""
        return self._committer.settled

    @property
    def crowded(self) -> bool:
        """Whether a sink is so far behind that its events will soon be dropped from memory."""
        return self._books.outbox.backlog + len(self._books.numbering.pending) > MAX_IN_MEMORY // 2

    def health(self) -> tuple[str, str | None]:
        """ok, stalled, unwritable, damaged or faulty, and the cause in words."""
        if (since := self._committer.busy_since) is not None and time.monotonic() - since > STALL_S:
            return "stalled", "the disk does not answer, so events wait; replace the card"
        if self._store and self._store.failure:
            return "unwritable", self._store.failure
        if self._store and self._store.damage:
            return "damaged", self._store.damage
        if self._store and self._store.bug:
            return "faulty", self._store.bug
        return "ok", None

    def record(self, events: Iterable[Event | Alarm], notes: Mapping[str, str] | None = None) -> None:
        """`notes` go into the same commit as the events."""
        books, now = self._books, datetime.now(UTC)
        with books.changed:
            books.ledger.notes |= notes or {}
            for event in events:
                if not isinstance(event, Alarm):
                    books.totals.count(event, self._device, now)
                if isinstance(event, Cycle | Alarm):
                    books.history.add(event)
                if isinstance(event, Cycle) and not books.outbox.takes_cycles:
                    continue
                books.numbering.add(fields_of(event, self._device, now))
                # A commit for each cycle would wear out a card, so cycles wait for the next that is due.
                books.is_urgent |= not isinstance(event, Cycle) or not self._store
            if books.is_urgent:
                books.changed.notify_all()

    def counts(self, zone: str) -> tuple[dict[str, int], int]:
        """Its totals, and the count of its last bout."""
        with self._books.changed:
            return self._books.totals.of(zone)

    def made(self, zone: str, period: Period) -> tuple[int, float] | None:
        """Its cycles and parts; None if there is no such shift."""
        with self._books.changed:
            return self._books.history.made(zone, period)

    def starts(self) -> dict[str, Booking]:
        """Each zone's last start of a job. One with no name has ended a job."""
        return {zone: jobs.starts[-1] for zone, jobs in self._books.history.jobs.items() if jobs}

    def amend(self, change: Callable[[HistoryTables], T]) -> T:
        """For the bookings. It waits for the disk, and raises if that fails."""
        assert self._store
        return self._store.amend(change)

    def recount(self) -> None:
        """After a change to the jobs, which decide the parts of a cycle."""
        with (books := self._books).changed:
            books.history.bookings += 1
            books.history.must_recount = books.is_urgent = True
            books.changed.notify_all()

    def saved_totals(self, zone: str) -> dict[str, int] | None:
        """Those that would outlast a power cut; None while the disk cannot be read."""
        return self._books.totals.saved.get(zone, {}) if self._books.is_loaded else None

    def see(self, t: float | None, hidden: Collection[str] = ()) -> None:
        """The time of a good frame, several times a second, or None once the camera is blind."""
        with self._books.changed:
            self._books.history.recorder.see(t, hidden)

    def add_uncounted(self, work: Uncounted) -> None:
        with self._books.changed:
            self._books.history.recorder.add_uncounted(work)

    def adopt(self, config: Config) -> list[tuple[str, str]]:
        """Returns the old and new name of each zone that was renamed."""
        books = self._books
        with books.changed:
            books.history.adopt(config, renames := adopt_zones(books.ledger, config.zones))
            books.totals.rename_saved(renames)
            books.is_urgent |= bool(renames or config.shifts)  # a shift's count is read after a commit
            books.changed.notify_all()
        return renames

    def note(self, key: str) -> str:
        return self._books.ledger.notes.get(key, "")

    def set_note(self, key: str, value: str) -> None:
        with self._books.changed:
            self._books.ledger.notes[key] = value

    def skip_past(self, seq: int) -> None:
        """For a number that a sink knows to have been used."""
        with self._books.changed:
            self._books.numbering.skip_past(seq)

    def cursor(self, sink: str, ring: Callable[[], object], *, lasting: bool, cycles: bool = False) -> Cursor:
        """A `lasting` sink resumes where its last run ended."""
        with self._books.changed:
            place = self._books.ledger.places.setdefault(sink, self.position) if lasting else self.position
            cursor = self._books.outbox.cursors[sink] = Cursor(self.entries, ring, cycles, place)
            return cursor

    def keep_sinks(self, sinks: Collection[str]) -> None:
        """Any other is forgotten, unless events still wait for it."""
        with self._books.changed:
            self._books.outbox.keep_sinks(sinks)

    def entries(self, after: int, limit: int) -> list[Entry]:
        outbox = self._books.outbox
        with self._books.changed:
            recent, in_memory_from = outbox.after(after, limit), outbox.in_memory_from
            if not self._store or after >= outbox.only_stored_until:
                return recent
        stored = self._store.entries(after, in_memory_from, limit)
        return [] if stored is None else [*stored, *recent][:limit]

    def flush(self) -> None:
        self._committer.flush()

    def close(self) -> None:
        self._committer.close()
