"""Takes up what the disk holds: the ledger, the bouts that a kill left open, and the counts of today."""

from repcam.journal.books import Books
from repcam.journal.entry import Fields
from repcam.journal.numbering import clock_ms
from repcam.journal.store import Store


class Recovery:
    def __init__(self, store: Store, books: Books) -> None:
        self._store, self._books = store, books
        self._interrupted: list[Fields] = []  # stops that an earlier run owes

    def load(self) -> None:
        """Once. While the disk cannot be read, each call tries again."""
        store, books = self._store, self._books
        if books.is_loaded:
            return
        stored = store.load()
        with books.changed:
            if stored is None or store.damage or store.follows_unsaved_run:
                books.numbering.skip_past(clock_ms())
            if stored is None:  # beyond whatever is stored, should it be readable later
                books.ledger.numbers.position = books.ledger.numbers.position or 1000 * clock_ms()
                return
        # A write shows a bad disk at once. On one, each restart would end the same bouts again.
        stored.notes["runs"] = str(int(stored.notes.get("runs", 0)) + 1)
        stored.numbers.seq = max(stored.numbers.seq, books.numbering.least_seq - 1)
        is_writable = store.save(stored, (), stored.numbers.position) is not None
        with books.changed:
            # A run that could not save may have printed these stops itself.
            for zone in stored.zones.values() if not store.follows_unsaved_run else ():
                if zone.open_bout:
                    zone.last_count = zone.open_bout["count"]
                    self._interrupted.append(zone.open_bout | {"recovered": True})
            if is_writable:
                self.end_interrupted()
            books.ledger.add(stored)
            books.totals.note_saved(stored)
            books.is_loaded = True
            books.outbox.saved_until = books.outbox.only_stored_until = stored.numbers.position

    def end_interrupted(self) -> None:
        """Only once the disk has taken a write."""
        with self._books.changed:
            self._books.numbering.pending += self._interrupted
            self._books.is_urgent |= bool(self._interrupted)
            self._interrupted = []

    def recount(self) -> None:
        books = self._books
        with books.changed:
            spans, bookings = list(books.history.periods().values()), books.history.bookings
            if not (books.history.must_recount and books.is_loaded):
                return
        if (stored := self._store.read_counts(spans)) is not None:
            with books.changed:
                if bookings == books.history.bookings:
                    books.history.recount(stored)
