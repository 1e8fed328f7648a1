"""One sink's place among the journal's entries."""

from collections.abc import Callable
from dataclasses import dataclass

from repcam.journal.entry import Entry


@dataclass
class Cursor:
    entries: Callable[[int, int], list[Entry]]
    """The journal's, after a position and up to a number."""
    ring: Callable[[], object]
    """Called when there are new entries."""
    takes_cycles: bool
    """While no sink does, cycles are only counted. If another does, this one must pass over them."""
    place: int
    """The sink sets it to the position of each entry that it has delivered."""
    overrun: bool = False
    """Whether entries were dropped before the sink had them."""

    def read(self, limit: int, after: int = 0) -> list[Entry]:
        """The oldest that wait. `after` leaves out those that are on their way."""
        return self.entries(max(after, self.place), limit)
