"""The journal's own thread. It commits each start and stop at once, and the cycles every few seconds.

If a commit fails, the events go out all the same and wait in memory for the disk. The history goes into the
same commits as the totals, so the two agree after any kill.
"""

import logging
import threading
import time
from copy import deepcopy

from repcam.journal.books import Books
from repcam.journal.entry import Entry, Numbers
from repcam.journal.history import clock
from repcam.journal.recovery import Recovery
from repcam.journal.store import Store

SAVE_EVERY_S = 4.0  # with the commit's own time, a power cut then costs under 5 s of counts
_CLOSE_S = 5.0

log = logging.getLogger(__name__)


class Committer:
    def __init__(self, store: Store | None, books: Books) -> None:
        self.busy_since: float | None = None
        self._store, self._books, self._closing = store, books, False
        self._recovery = Recovery(store, books) if store else None
        if self._recovery:
            self._recovery.load()
            self._recovery.recount()
        self._thread = threading.Thread(target=self._keep_saved, name="journal", daemon=True)

    def start(self) -> None:
        self._thread.start()

    @property
    def settled(self) -> bool:
        with self._books.changed:
            return not self._books.numbering.pending and self.busy_since is None

    def flush(self) -> None:
        with (changed := self._books.changed):
            self._books.is_urgent = True
            changed.notify_all()
            changed.wait_for(lambda: self.settled or not self._thread.is_alive(), _CLOSE_S)

    def close(self) -> None:
        with self._books.changed:
            self._closing = True
            self._books.changed.notify_all()
        if self._thread.is_alive():
            self._thread.join(_CLOSE_S)
        elif self._store:
            self._store.close()

    def commit(self, *, is_last: bool = False) -> None:
        """For the thread, or for a caller that takes its place."""
        books, outbox, wall_clock = self._books, self._books.outbox, clock.read_clock()
        with books.changed:
            history = books.history.take(wall_clock, is_last=is_last or self._closing)
            outbox.note_places()
            events, draft, books.is_urgent = books.numbering.take(), deepcopy(books.ledger), False
            renames, unsaved = books.totals.renames, outbox.after(outbox.saved_until)
        entries = books.numbering.give(events, draft)
        pruned = 0 if books.is_loaded else None
        if self._store and books.is_loaded:
            pruned = self._store.save(draft, unsaved + entries, outbox.saved_until, history)
        if pruned is None:
            entries = books.numbering.give_from_clock(events, draft)
            if history:
                with books.changed:
                    books.history.put_back(history)
        elif self._recovery:
            outbox.saved_until = draft.numbers.position
            self._recovery.end_interrupted()
            self._recovery.recount()
        with books.changed:  # a zone that was renamed meanwhile has taken its totals along
            if pruned is not None and renames == books.totals.renames:
                books.totals.note_saved(draft)
        self._release(entries, draft.numbers, pruned or 0)

    def _keep_saved(self) -> None:
        books, closing = self._books, False
        while not closing:
            with books.changed:
                books.changed.wait_for(lambda: books.is_urgent or self._closing, SAVE_EVERY_S)
                closing, self.busy_since = self._closing, time.monotonic()
            if self._recovery:
                self._recovery.load()
            self.commit()
        if self._store:
            self._store.close()

    def _release(self, entries: list[Entry], numbers: Numbers, pruned: int) -> None:
        """`pruned` is the newest position that the disk no longer has."""
        books = self._books
        with books.changed:
            dropped = books.outbox.add(entries) or pruned
            books.ledger.numbers, self.busy_since = numbers, None
            books.changed.notify_all()
            cursors = list(books.outbox.cursors.items())
        for name, cursor in cursors:
            if cursor.place < dropped:
                cursor.overrun = True
                log.warning("the journal is full; dropping the oldest events that wait for %s", name)
            if entries:
                cursor.ring()
