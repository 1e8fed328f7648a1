"""All that the journal holds in memory, and the one lock that guards it."""

import threading

from repcam.journal.history.keeper import Keeper
from repcam.journal.ledger import Ledger
from repcam.journal.numbering import Numbering
from repcam.journal.outbox import Outbox
from repcam.journal.totals import Totals


class Books:
    """Hold `changed` to change a part, and never while using the disk: the frame thread waits for it."""

    def __init__(self, room: int, *, has_disk: bool) -> None:
        self.changed = threading.Condition()
        self.ledger = Ledger()
        self.numbering = Numbering(self.ledger, room)
        self.totals = Totals(self.ledger)
        self.outbox = Outbox(self.ledger, room, has_disk=has_disk)
        self.history = Keeper()
        self.is_loaded = not has_disk
        """Whether they include what earlier runs have stored."""
        self.is_urgent = False
        """Whether a commit is due at once."""
