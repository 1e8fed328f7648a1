"""The numbered entries that are still in memory, and each sink's place among them."""

from bisect import bisect_right
from collections.abc import Collection, Sequence
from operator import attrgetter

from repcam.journal.cursor import Cursor
from repcam.journal.entry import Entry
from repcam.journal.ledger import Ledger


class Outbox:
    def __init__(self, ledger: Ledger, room: int, *, has_disk: bool) -> None:
        self.cursors: dict[str, Cursor] = {}
        self.saved_until = 0
        self.only_stored_until = 0
        """Later entries are in memory."""
        self._ledger, self._room, self._has_disk = ledger, room, has_disk
        self._recent: list[Entry] = []

    @property
    def takes_cycles(self) -> bool:
        return any(cursor.takes_cycles for cursor in self.cursors.values())

    @property
    def backlog(self) -> int:
        """How many entries wait for the slowest sink. It needs no lock."""
        position = self._ledger.numbers.position
        return position - min((cursor.place for cursor in list(self.cursors.values())), default=position)

    @property
    def in_memory_from(self) -> int:
        return self._recent[0].position if self._recent else self._ledger.numbers.position + 1

    def after(self, position: int, limit: int | None = None) -> list[Entry]:
        first = self._count_until(position)
        return self._recent[first : None if limit is None else first + limit]

    def add(self, entries: Sequence[Entry]) -> int:
        """Returns the newest position that had to make room before it was saved, or 0."""
        self._recent += entries
        needless = min((cursor.place for cursor in self.cursors.values()), default=0)
        needless = min(needless, self.saved_until) if self._has_disk else needless
        if not (excess := max(len(self._recent) - self._room, self._count_until(needless))):
            return 0
        forgotten = self._recent[excess - 1].position
        self.only_stored_until = min(forgotten, self.saved_until)
        del self._recent[:excess]
        return forgotten if forgotten > self.saved_until else 0

    def note_places(self) -> None:
        for name in self._ledger.places.keys() & self.cursors.keys():
            self._ledger.places[name] = self.cursors[name].place

    def keep_sinks(self, sinks: Collection[str]) -> None:
        self.note_places()
        self.cursors = {name: cursor for name, cursor in self.cursors.items() if name in sinks}
        places, position = self._ledger.places.items(), self._ledger.numbers.position
        self._ledger.places = {name: at for name, at in places if name in sinks or at < position}

    def _count_until(self, position: int) -> int:
        return bisect_right(self._recent, position, key=attrgetter("position"))
